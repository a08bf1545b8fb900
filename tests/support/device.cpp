#include "tests/support/device.hpp"

#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "runtime/opencl/device.hpp"
#include "tests/support/paths.hpp"

namespace acl_tune::test {
namespace {

std::size_t chosen_index(const std::vector<cl::Device>& devices) {
  const std::string wanted = lower_case(environment_value("ACL_TUNE_TEST_DEVICE"));
  const auto matches = [&](std::size_t index) {
    const DeviceInfo info = describe_device(devices[index]);
    if (wanted.empty()) return info.limits.kind == DeviceKind::gpu;
    if (wanted.find_first_not_of("0123456789") == std::string::npos) return wanted == std::to_string(index);
    return lower_case(info.identity.device_name).find(wanted) != std::string::npos;
  };
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (matches(index)) return index;
  }
  if (devices.empty()) fail(Code::no_device, "the tests need an OpenCL device, and there is none");
  if (!wanted.empty()) fail(Code::no_device, "ACL_TUNE_TEST_DEVICE: no device matches '{}'", wanted);
  return 0;
}

TestDevice open_device() {
  const std::vector<cl::Device> devices = opencl_devices();
  TestDevice result{chosen_index(devices)};
  result.device = devices[result.index];
  result.info = describe_device(result.device);
  cl_int status = CL_SUCCESS;
  result.context = cl::Context(result.device, nullptr, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  result.queue = cl::CommandQueue(result.context, result.device, 0, &status);
  check(status, "clCreateCommandQueue");
  return result;
}

}  // namespace

const TestDevice& test_device() {
  // Never destroyed: a driver may have shut down by the time that static objects are.
  static const auto* const device = new TestDevice(open_device());
  return *device;
}

}  // namespace acl_tune::test
