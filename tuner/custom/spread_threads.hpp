#pragma once

#include <sched.h>
#include <sys/types.h>

#include <utility>
#include <vector>

namespace acl_tune {

/// While it lives, the process's threads are pinned to the cores in turn. Left alone, the system often runs a
/// processor driver's threads on one core, and then a race between groups cannot show.
class SpreadThreads {
 public:
  SpreadThreads();
  SpreadThreads(const SpreadThreads&) = delete;
  SpreadThreads& operator=(const SpreadThreads&) = delete;
  ~SpreadThreads();

 private:
  std::vector<std::pair<pid_t, cpu_set_t>> before_;
};

}  // namespace acl_tune
