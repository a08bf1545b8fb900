#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tuner/measure/rig.hpp"

namespace acl_tune {

/// A plain copy, ready to be timed.
struct CopyRig {
  Rig rig;
  Sampler sampler;
};

/// Finds the fastest plain copy: the yardstick for operators that memory limits.
class Copier {
 public:
  explicit Copier(PlanRunners& runners) : runners_(runners) {}

  /// The fastest copy that moves as many bytes as the call. It races the driver's own copy against
  /// copy_operation(), unless `kernels` is false.
  CopyRig fastest(const Call& call, bool kernels = true);

 private:
  std::vector<Runner> kernel_runners(std::int64_t bytes);

  PlanRunners& runners_;
  std::map<std::string, cl::Program> programs_;  ///< By variant.
};

}  // namespace acl_tune
