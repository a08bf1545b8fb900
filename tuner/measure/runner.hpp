#pragma once

#include <acl_tune/operator.hpp>

#include <functional>

#include "tuner/measure/memory.hpp"

namespace acl_tune {

/// Makes one call on the buffers. On OpenCL it only enqueues.
using Runner = std::function<void(const CallMemory&)>;

/// Runs plans without the runtime's look-up, all in one workspace that grows as needed.
class PlanRunners {
 public:
  explicit PlanRunners(const OpenDevice& device);

  /// `program` is null for the host. The runner refers to this object.
  Runner make(const Plan& plan, const cl::Program& program);
  /// Overwrites the workspace, so that a result cannot rest on what an earlier call left there.
  void poison_workspace();
  void release_workspace() { workspace_ = Memory(device_, 0); }

  [[nodiscard]] const OpenDevice& device() const { return device_; }
  [[nodiscard]] const Scheduler& scheduler() const { return scheduler_; }

 private:
  const OpenDevice& device_;
  Scheduler scheduler_;
  Memory workspace_;
};

/// Runs a configured operator as an application would. The runner refers to it.
Runner operator_runner(const OpenDevice& device, Operator& configured);

}  // namespace acl_tune
