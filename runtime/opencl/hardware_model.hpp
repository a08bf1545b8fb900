#pragma once

#include <cstdint>
#include <string>

#include "runtime/core/device_info.hpp"

namespace acl_tune {

/// Identity::model from the driver's strings: what they say of the hardware, less what an update changes.
/// The platform's name stays, since two vendors' compilers for one chip favour different choices.
std::string hardware_model(const Identity& driver, std::int64_t compute_units);

}  // namespace acl_tune
