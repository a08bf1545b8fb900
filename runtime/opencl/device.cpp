#include "runtime/opencl/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "runtime/core/process_abi.hpp"
#include "runtime/opencl/hardware_model.hpp"

namespace acl_tune {
namespace {

template <cl_device_info name>
auto query(const cl::Device& device) {
  cl_int status = CL_SUCCESS;
  auto value = device.getInfo<name>(&status);
  check(status, "clGetDeviceInfo");
  return value;
}

std::int64_t to_size(std::uint64_t value) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(value, std::numeric_limits<std::int64_t>::max()));
}

/// Whether the device lists the extension and sets `bit` in the capabilities that come with it.
bool has_capability(const cl::Device& device, std::string_view extension, cl_device_info name,
                    cl_bitfield bit) {
  const std::string extensions = " " + query<CL_DEVICE_EXTENSIONS>(device) + " ";
  cl_bitfield bits = 0;
  return extensions.find(fmt::format(" {} ", extension)) != std::string::npos &&
         device.getInfo(name, &bits) == CL_SUCCESS && (bits & bit) != 0;
}

Limits read_limits(const cl::Device& device) {
  Limits limits;
  const cl_device_type type = query<CL_DEVICE_TYPE>(device);
  limits.kind =
      (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU) ? DeviceKind::cpu : DeviceKind::gpu;
  limits.compute_units = std::max<std::int64_t>(query<CL_DEVICE_MAX_COMPUTE_UNITS>(device), 1);
  limits.max_group_size = to_size(query<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device));
  const auto extents = query<CL_DEVICE_MAX_WORK_ITEM_SIZES>(device);
  for (std::size_t axis = 0; axis < std::min(extents.size(), limits.max_group_extent.size()); ++axis) {
    limits.max_group_extent[axis] = to_size(extents[axis]);
  }
  limits.local_memory = to_size(query<CL_DEVICE_LOCAL_MEM_SIZE>(device));
  limits.max_allocation = to_size(query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device));
  limits.global_memory = to_size(query<CL_DEVICE_GLOBAL_MEM_SIZE>(device));
  limits.cache_bytes = to_size(query<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(device));
  limits.half_arithmetic = has_capability(device, "cl_khr_fp16", CL_DEVICE_HALF_FP_CONFIG, CL_FP_DENORM);
  limits.batch_modifier =
      has_capability(device, "cl_arm_scheduling_controls", CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM,
                     CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM);
  return limits;
}

}  // namespace

std::vector<cl::Device> opencl_devices() {
  std::vector<cl::Platform> platforms;
  if (cl::Platform::get(&platforms) != CL_SUCCESS) return {};
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> found;
    if (platform.getDevices(CL_DEVICE_TYPE_ALL, &found) != CL_SUCCESS) continue;
    devices.insert(devices.end(), found.begin(), found.end());
  }
  return devices;
}

DeviceInfo describe_device(const cl::Device& device) {
  const cl::Platform platform(query<CL_DEVICE_PLATFORM>(device));
  DeviceInfo info{.limits = read_limits(device)};
  Identity& identity = info.identity;
  check(platform.getInfo(CL_PLATFORM_NAME, &identity.platform_name), "clGetPlatformInfo");
  check(platform.getInfo(CL_PLATFORM_VERSION, &identity.platform_version), "clGetPlatformInfo");
  identity.device_vendor = query<CL_DEVICE_VENDOR>(device);
  identity.device_name = query<CL_DEVICE_NAME>(device);
  identity.device_version = query<CL_DEVICE_VERSION>(device);
  identity.driver_version = query<CL_DRIVER_VERSION>(device);
  identity.abi = process_abi();
  identity.model = hardware_model(identity, info.limits.compute_units);
  return info;
}

}  // namespace acl_tune
