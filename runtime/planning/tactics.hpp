#pragma once

#include <array>
#include <cstdint>

#include "runtime/core/device_info.hpp"
#include "runtime/planning/reduction.hpp"

namespace acl_tune {

inline constexpr std::array<std::int64_t, 8> kRounds = {1, 2, 4, 8, 16, 64, 256, 1024};
/// As many as an item of a team can hold without costing a GPU its occupancy.
inline constexpr std::int64_t kMostValuesHeld = 32;
inline constexpr std::int64_t kItemBlock = 32;

/// Whether its launch settings are safe to compute with.
bool is_well_formed(const ReductionTactic& tactic);

/// The launches and workspace of any well-formed tactic whose kernel takes these tensors.
std::optional<Plan> plan_tactic(const Reduction& reduction, const ReductionTactic& tactic);

/// Rules of thumb on how to run one reduction on one device. It refers to both.
class Tactics {
 public:
  Tactics(const Reduction& reduction, const Limits& limits);

  /// What is likely to be fastest, if the tensors are dense.
  [[nodiscard]] ReductionTactic usual() const;
  /// Fills in the launch settings that are 0, and bends the others to this shape.
  [[nodiscard]] ReductionTactic completed(ReductionTactic tactic) const;

  /// Whether its kernel takes this layout and fits the device.
  [[nodiscard]] bool suits(const ReductionTactic& tactic) const;
  /// Whether another shape's winner, completed, is likely to be good here too.
  [[nodiscard]] bool trusts(const ReductionTactic& tactic) const;
  /// True for just one of the tactics that give the same launches, and for none that cannot make sense.
  [[nodiscard]] bool is_distinct(const ReductionTactic& tactic) const;
  [[nodiscard]] bool is_likely(const ReductionTactic& tactic) const;

 private:
  [[nodiscard]] Lanes plain_lanes() const { return channels_ > 1 ? Lanes::columns : Lanes::rows; }
  [[nodiscard]] ReductionTactic usual_on_cpu() const;
  [[nodiscard]] ReductionTactic usual_on_gpu() const;
  [[nodiscard]] bool is_likely_on_cpu(const ReductionTactic& tactic) const;
  [[nodiscard]] bool is_likely_on_gpu(const ReductionTactic& tactic) const;
  [[nodiscard]] bool prefers_tiles() const;
  [[nodiscard]] bool prefers_large_group() const;
  [[nodiscard]] bool prefers_images() const;
  [[nodiscard]] std::int64_t usual_group_size(const ReductionTactic& tactic) const;
  [[nodiscard]] std::int64_t usual_width(const ReductionTactic& tactic) const;
  [[nodiscard]] bool suits_streaming(const ReductionTactic& tactic) const;
  [[nodiscard]] ReductionTactic completed_tiles(ReductionTactic tactic) const;
  [[nodiscard]] ReductionTactic completed_images(ReductionTactic tactic) const;
  [[nodiscard]] ReductionTactic completed_segments(ReductionTactic tactic, bool is_winner) const;
  [[nodiscard]] bool wants_split(const ReductionTactic& tactic) const;
  void settle_split(ReductionTactic& tactic) const;

  const Reduction& reduction_;
  const Limits& limits_;
  std::int64_t values_;    ///< Behind each statistic.
  std::int64_t channels_;  ///< 1 unless they come last.
  std::int64_t bytes_;
  std::int64_t gpu_vec_;
};

}  // namespace acl_tune
