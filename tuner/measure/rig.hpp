#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/formats/workload.hpp"
#include "tuner/measure/runner.hpp"

namespace acl_tune {

/// Buffers on which calls are timed by the host's clock. A driver's own timestamps are never asked for:
/// they can be zero, negative or coarser than the call, and they leave out what a launch costs the host.
class Rig {
 public:
  /// With ordinary values for the case. Data that repeated calls would ruin is restored, off the clock.
  Rig(const OpenDevice& device, const Case& item);
  Rig(const OpenDevice& device, const Case& item, const Scratch& scratch);
  Rig(const OpenDevice& device, CallMemory memory) : device_(device), sets_{std::move(memory)} {}

  /// Seconds for that many calls, back to back, and the wait for the last.
  double time(const Runner& run, std::size_t calls);

  [[nodiscard]] const std::vector<CallMemory>& memory() const { return sets_; }
  /// How many calls it takes until the caches hold what a runner needs, whatever ran before.
  [[nodiscard]] std::size_t settling_calls() const;

 private:
  void keep_originals(std::size_t first_output);
  void restore(std::size_t sets);

  const OpenDevice& device_;
  std::vector<CallMemory> sets_;  ///< Several let a batch be longer than one set's data lasts.
  std::optional<std::size_t> safe_repeats_;
  std::vector<std::pair<std::size_t, Memory>> originals_;  ///< Of the buffers with these indices.
};

/// Times one runner in batches of a given length.
class Sampler {
 public:
  explicit Sampler(Runner run) : run_(std::move(run)) {}

  /// One call, outside any timing.
  void run_once(const CallMemory& memory);
  /// The same, unless there has been one. Sampling begins with this.
  void warm_up(Rig& rig);
  /// Calls, outside any timing, after which it no longer matters what ran before.
  void settle(Rig& rig, double most_seconds);
  /// Microseconds per call, over a batch of about `seconds`, or of one call if that takes longer.
  double sample(Rig& rig, double seconds);

 private:
  Runner run_;
  bool warm_ = false;
  double call_seconds_ = 0;
};

}  // namespace acl_tune
