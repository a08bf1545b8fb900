#pragma once

// The whole C++ API.
#include <acl_tune/call.hpp>
#include <acl_tune/context.hpp>
#include <acl_tune/operator.hpp>
#include <acl_tune/scheduler.hpp>
#include <acl_tune/selection.hpp>
#include <acl_tune/status.hpp>
