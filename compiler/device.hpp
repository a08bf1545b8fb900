#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/device_info.hpp"
#include "runtime/opencl/api.hpp"

namespace acl_tune {

/// An OpenCL device, or the host.
struct Device {
  std::string id;  ///< Its index or "host": names it to choose_device(), in another process too.
  DeviceInfo info;
  cl::Device handle;  ///< Null for the host.

  [[nodiscard]] bool is_host() const { return info.limits.kind == DeviceKind::host; }
};

/// The OpenCL devices in the loader's order. The host is not among them.
std::vector<Device> list_devices();

/// Takes an index, part of a name or "host". Without any, the first GPU, else the first OpenCL device.
Device choose_device(std::string_view wanted);

/// A device with a context and an in-order queue of its own, which are null for the host.
struct OpenDevice : Device {
  explicit OpenDevice(Device device);

  cl::Context context;
  cl::CommandQueue queue;

  /// Waits for everything that was enqueued.
  void finish() const;
};

}  // namespace acl_tune
