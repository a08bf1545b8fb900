#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace acl_tune {

/// Everything that decides whether a binary fits a driver. Whole strings are compared.
struct Identity {
  std::string platform_name;
  std::string platform_version;
  std::string device_vendor;
  std::string device_name;
  std::string device_version;
  std::string driver_version;
  std::string abi;    ///< The process's architecture and pointer size.
  std::string model;  ///< The hardware alone, which outlasts a driver update. Winners belong to it.

  bool operator==(const Identity&) const = default;
};

enum class DeviceKind { gpu, cpu, host };

/// What planning needs to know. A cache stores it, so that plans can be made with no device at hand.
struct Limits {
  DeviceKind kind = DeviceKind::gpu;
  std::int64_t compute_units = 1;  ///< For the host: threads.
  std::int64_t max_group_size = 1;
  std::array<std::int64_t, 3> max_group_extent = {1, 1, 1};
  std::int64_t local_memory = 0;
  std::int64_t max_allocation = 0;
  std::int64_t global_memory = 0;
  std::int64_t cache_bytes = 0;  ///< The last-level cache, as far as the driver tells.
  bool half_arithmetic = false;  ///< cl_khr_fp16, with subnormals.
  bool batch_modifier = false;   ///< cl_arm_scheduling_controls can modify the work-group batch size.

  bool operator==(const Limits&) const = default;
};

struct DeviceInfo {
  Identity identity;
  Limits limits;
};

}  // namespace acl_tune
