#include "tuner/measure/spread_threads.hpp"

#include <unistd.h>

#include <filesystem>

namespace acl_tune {

SpreadThreads::SpreadThreads(const OpenDevice& device) {
  if (device.info.limits.kind != DeviceKind::cpu) return;
  std::error_code unlisted;
  std::size_t core = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", unlisted)) {
    const pid_t thread = std::stoi(entry.path().filename());
    cpu_set_t cores;
    if (thread == gettid() || sched_getaffinity(thread, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
      continue;
    before_.emplace_back(thread, cores);
    do {
      core = (core + 1) % CPU_SETSIZE;
    } while (!CPU_ISSET(core, &cores));
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    sched_setaffinity(thread, sizeof cores, &cores);
  }
}

SpreadThreads::~SpreadThreads() {
  for (const auto& [thread, cores] : before_) sched_setaffinity(thread, sizeof cores, &cores);
}

}  // namespace acl_tune
