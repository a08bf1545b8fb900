#include "runtime/host/device.hpp"

#include <pthreadpool.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <mutex>

#include "runtime/core/error.hpp"
#include "runtime/core/process_abi.hpp"
#include "runtime/host/processor.hpp"

namespace acl_tune {
namespace {

std::int64_t usable_threads() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/// From sysfs, since the C library reports no cache sizes on Arm. Zero if the kernel does not know either.
std::int64_t last_level_cache_bytes() {
  std::int64_t largest = 0;
  for (int index = 0;; ++index) {
    std::int64_t kibibytes = 0;
    std::ifstream size(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/size", index));
    if (!(size >> kibibytes)) return largest;
    largest = std::max(largest, kibibytes << 10);
  }
}

class ThreadPool {
 public:
  explicit ThreadPool(std::size_t threads) : pool_(pthreadpool_create(threads), pthreadpool_destroy) {
    if (!pool_) fail(Code::out_of_memory, "cannot start {} threads", threads);
  }

  void parallel_for(Scheduler::Task task, void* argument, std::size_t count) {
    const std::unique_lock lock(busy_, std::try_to_lock);
    pthreadpool_parallelize_1d(lock.owns_lock() ? pool_.get() : nullptr, task, argument, count, 0);
  }

 private:
  std::unique_ptr<pthreadpool, void (*)(pthreadpool_t)> pool_;
  std::mutex busy_;
};

}  // namespace

DeviceInfo describe_host() {
  DeviceInfo info;
  Limits& limits = info.limits;
  limits.kind = DeviceKind::host;
  limits.compute_units = usable_threads();
  limits.global_memory = std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  limits.max_allocation = limits.global_memory;
  limits.cache_bytes = last_level_cache_bytes();

  std::ifstream cpuinfo("/proc/cpuinfo");
  const Processor processor = read_processor(cpuinfo);
  Identity& identity = info.identity;
  identity.platform_name = "host";
  identity.device_vendor = processor.vendor;
  identity.device_name = fmt::format("host ({})", processor.name);
  identity.device_version = processor.cores;
  identity.abi = process_abi();
  identity.model =
      fmt::format("host ({} {}), {} threads", processor.name, processor.cores, limits.compute_units);
  return info;
}

Scheduler make_thread_pool(std::size_t threads) {
  threads = std::max<std::size_t>(threads, 1);
  return {threads, std::bind_front(&ThreadPool::parallel_for, std::make_shared<ThreadPool>(threads))};
}

}  // namespace acl_tune
