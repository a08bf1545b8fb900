#include "compiler/device.hpp"

#include <algorithm>
#include <utility>

#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "runtime/host/device.hpp"
#include "runtime/opencl/device.hpp"

namespace acl_tune {
namespace {

bool matches(const Device& device, const std::string& wanted, bool by_index) {
  if (by_index) return device.id == wanted;
  const Identity& identity = device.info.identity;
  return lower_case(identity.device_name).find(wanted) != std::string::npos ||
         lower_case(identity.platform_name).find(wanted) != std::string::npos;
}

}  // namespace

std::vector<Device> list_devices() {
  std::vector<Device> devices;
  for (const cl::Device& handle : opencl_devices()) {
    devices.push_back({std::to_string(devices.size()), describe_device(handle), handle});
  }
  return devices;
}

Device choose_device(std::string_view wanted) {
  const std::string name = lower_case(wanted);
  if (name == "host") return {name, describe_host()};
  const std::vector<Device> devices = list_devices();
  if (devices.empty()) {
    fail(
        Code::no_device,
        "no OpenCL device was found; install your GPU's OpenCL driver, or pocl-opencl-icd for the processor");
  }
  if (name.empty()) {
    const auto gpu =
        std::ranges::find(devices, DeviceKind::gpu, [](auto& it) { return it.info.limits.kind; });
    return gpu != devices.end() ? *gpu : devices.front();
  }
  // A longer number is part of a name, such as 4090.
  const bool by_index = name.size() <= 2 && name.find_first_not_of("0123456789") == std::string::npos;
  std::vector<std::string> known;
  for (const Device& device : devices) {
    if (matches(device, name, by_index)) return device;
    known.push_back(fmt::format("{} ({})", device.id, device.info.identity.device_name));
  }
  reject("unknown device '{}'; there are {} and host", wanted, join(known, ", "));
}

OpenDevice::OpenDevice(Device device) : Device(std::move(device)) {
  if (is_host()) return;
  cl_int status = CL_SUCCESS;
  context = cl::Context(handle, nullptr, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  queue = cl::CommandQueue(context, handle, 0, &status);
  check(status, "clCreateCommandQueue");
}

void OpenDevice::finish() const {
  if (!is_host()) check(queue.finish(), "clFinish");
}

}  // namespace acl_tune
