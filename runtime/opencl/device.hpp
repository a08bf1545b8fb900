#pragma once

#include <vector>

#include "runtime/core/device_info.hpp"
#include "runtime/opencl/api.hpp"

namespace acl_tune {

/// Every device of every platform, in the loader's order. Empty if there is no platform.
std::vector<cl::Device> opencl_devices();

DeviceInfo describe_device(const cl::Device& device);

}  // namespace acl_tune
