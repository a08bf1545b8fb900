#pragma once

#include <acl_tune/scheduler.hpp>

#include <cstddef>

#include "runtime/core/device_info.hpp"

namespace acl_tune {

/// The calling processor as a device. Its compute units are the threads that this process may use.
DeviceInfo describe_host();

/// A pool of `threads` threads, the caller's included, that lives as long as any copy of the result.
/// Several threads may call it at once: those that find it busy do their own work instead of waiting.
Scheduler make_thread_pool(std::size_t threads);

}  // namespace acl_tune
