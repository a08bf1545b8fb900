#pragma once

#include <acl_tune/call.hpp>

#include <memory>

#include "runtime/core/problem.hpp"

namespace acl_tune {

/// The problem that a complete call poses on the host, whose plans carry a host task. Throws
/// Code::unsupported, listing the host's operators, for any other.
std::unique_ptr<Problem> host_problem(const Call& completed);

}  // namespace acl_tune
