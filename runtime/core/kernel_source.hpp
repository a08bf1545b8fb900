#pragma once

#include <memory>
#include <string_view>

#include "runtime/core/family.hpp"

namespace acl_tune {

/// The family of the embedded file NAME.cl, with each header that it includes expanded once.
/// Raise `launch_rule` whenever the meaning of a choice changes, so that stored winners become stale.
std::shared_ptr<const Family> embedded_family(std::string_view name, int launch_rule);

}  // namespace acl_tune
