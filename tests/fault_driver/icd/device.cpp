// Scripted identity strings, limits and extensions.

#include <algorithm>
#include <sstream>

#include "tests/fault_driver/icd/driver.hpp"

namespace acl_tune::fault {
namespace {

/// Where a clGet...Info call wants its answer.
struct Reply {
  std::size_t room;
  void* out;
  std::size_t* size_out;

  template <typename T>
  cl_int operator()(const T& value) const {
    return answer(&value, sizeof value, room, out, size_out);
  }
  cl_int operator()(const std::string& text) const {
    return answer(text.c_str(), text.size() + 1, room, out, size_out);
  }
};

std::optional<cl_device_type> scripted_type() {
  if (!word("type")) return std::nullopt;
  return word("type") == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

std::string extensions(cl_device_id device) {
  std::size_t size = 0;
  real.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, nullptr, &size);
  std::string listed(size, '\0');
  real.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, listed.data(), nullptr);
  std::erase(listed, '\0');
  for (const std::string& name : all_words("add_extension")) listed += " " + name;
  const std::vector<std::string> hidden = all_words("hide_extension");
  std::istringstream names(listed);
  std::string result;
  for (std::string name; names >> name;) {
    if (std::ranges::count(hidden, name) == 0) result += name + " ";
  }
  return result;
}

cl_bitfield scheduling_capabilities() {
  const bool listed = std::ranges::count(all_words("add_extension"), "cl_arm_scheduling_controls") > 0;
  return listed ? static_cast<cl_bitfield>(number("scheduling", 7)) : 0;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t room, void* out,
                         std::size_t* size_out) {
  const auto text = word(name == CL_PLATFORM_NAME      ? "platform"
                         : name == CL_PLATFORM_VERSION ? "platform_version"
                                                       : "");
  return text ? Reply{room, out, size_out}(*text)
              : real.clGetPlatformInfo(platform, name, room, out, size_out);
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  const auto scripted = scripted_type();
  if (scripted && !(type & (*scripted | CL_DEVICE_TYPE_DEFAULT))) {
    if (count) *count = 0;
    return CL_DEVICE_NOT_FOUND;
  }
  return real.clGetDeviceIDs(platform, scripted ? CL_DEVICE_TYPE_ALL : type, room, devices, count);
}

const char* key_of(cl_device_info name) {
  switch (name) {
    case CL_DEVICE_NAME:
      return "name";
    case CL_DEVICE_VENDOR:
      return "vendor";
    case CL_DEVICE_VENDOR_ID:
      return "vendor_id";
    case CL_DEVICE_VERSION:
      return "version";
    case CL_DRIVER_VERSION:
      return "driver";
    case CL_DEVICE_TYPE:
      return "type";
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return "units";
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return "max_group";
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return "max_extent";
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return "local_memory";
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return "max_allocation";
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return "global_memory";
    default:
      return "";
  }
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t room, void* out,
                       std::size_t* size_out) {
  const Reply reply{room, out, size_out};
  if (name == CL_DEVICE_EXTENSIONS) return reply(extensions(device));
  if (name == CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM) return reply(scheduling_capabilities());
  const auto text = word(key_of(name));
  if (!text) return real.clGetDeviceInfo(device, name, room, out, size_out);
  const double value = number(key_of(name), 0);
  switch (name) {
    case CL_DEVICE_TYPE:
      return reply(*scripted_type());
    case CL_DEVICE_VENDOR_ID:
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return reply(static_cast<cl_uint>(value));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return reply(static_cast<std::size_t>(value));
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return reply(parse_extent(*text));
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return reply(static_cast<cl_ulong>(value));
    default:
      return reply(*text);
  }
}

cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, std::size_t room,
                      void* out, std::size_t* size_out) {
  const double limit = number("claimed_max_group", number("kernel_max_group", number("max_group", 0)));
  if (name == CL_KERNEL_WORK_GROUP_SIZE && limit > 0)
    return Reply{room, out, size_out}(static_cast<std::size_t>(limit));
  return real.clGetKernelWorkGroupInfo(kernel, device, name, room, out, size_out);
}

cl_int set_exec_info(cl_kernel kernel, cl_kernel_exec_info name, std::size_t size, const void* value) {
  if (name != CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_MODIFIER_ARM) return CL_INVALID_VALUE;
  if (!(scheduling_capabilities() & CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM))
    return CL_INVALID_OPERATION;
  if (size != sizeof(cl_int) || !value) return CL_INVALID_VALUE;
  KernelFacts facts = kernels.get(kernel);
  std::memcpy(&facts.modifier, value, size);
  kernels.set(kernel, std::move(facts));
  return CL_SUCCESS;
}

}  // namespace

std::string identity() {
  std::string text;
  for (const char* key : {"name", "vendor", "version", "driver", "platform", "platform_version"}) {
    const std::vector<std::string> values = all_words(key);
    text += (values.empty() ? "" : values.back()) + "\n";
  }
  return text;
}

void script_device(cl_icd_dispatch& table) {
  table.clGetPlatformInfo = get_platform_info;
  table.clGetDeviceIDs = get_device_ids;
  table.clGetDeviceInfo = get_device_info;
  table.clGetKernelWorkGroupInfo = get_group_info;
  table.clSetKernelExecInfo = set_exec_info;
}

}  // namespace acl_tune::fault
