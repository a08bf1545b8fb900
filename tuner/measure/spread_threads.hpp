#pragma once

#include <sched.h>
#include <sys/types.h>

#include <utility>
#include <vector>

#include "compiler/device.hpp"

namespace acl_tune {

/// While it lives, the threads of a CPU device's driver are pinned to the cores in turn. Left alone, they
/// often share one core: then a batch takes twice its time, and a race between groups cannot show. It must
/// not cover the process's first launch, since threads that the driver starts then would inherit one core for
/// good.
class SpreadThreads {
 public:
  explicit SpreadThreads(const OpenDevice& device);
  SpreadThreads(const SpreadThreads&) = delete;
  SpreadThreads& operator=(const SpreadThreads&) = delete;
  ~SpreadThreads();

 private:
  std::vector<std::pair<pid_t, cpu_set_t>> before_;
};

}  // namespace acl_tune
