#pragma once

#include <cstddef>

#include "runtime/core/device_info.hpp"
#include "runtime/opencl/api.hpp"

namespace acl_tune::test {

struct TestDevice {
  std::size_t index = 0;  ///< In opencl_devices(), and so a value for --device.
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;  ///< In order.
  DeviceInfo info;
};

/// The OpenCL device under test, opened once. $ACL_TUNE_TEST_DEVICE holds an index or part of a name;
/// the default is the first GPU, else the first device. Throws if there is none.
const TestDevice& test_device();

}  // namespace acl_tune::test
