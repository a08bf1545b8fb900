#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/core/dimensions.hpp"
#include "runtime/core/plan.hpp"

namespace acl_tune {

/// Counts are floats, which stop growing by 1 at 2^24.
inline constexpr std::int64_t kMaxStepsPerItem = 1 << 22;

/// In the order of kernels/cl/moments.h.
enum class Sink { normalize, partials, f32_statistics, f16_statistics };

/// The structure of that name in kernels/cl/moments.h.
struct Affine {
  float epsilon = 1;
  float gamma = 1;
  float beta = 0;
};

/// Statistics over some dimensions of x, for each index of the others. Strides are x's, then y's.
struct Reduction {
  std::vector<Dimension> reduced;  ///< Merged: one or two.
  std::vector<Dimension> kept;     ///< Merged.
  std::int64_t x_offset = 0;
  std::int64_t y_offset = 0;
  std::int64_t variance_offset = 0;  ///< From a mean in y, where y holds statistics.
  Sink sink = Sink::normalize;
  Affine affine;
  std::int64_t element_bytes = 4;
  bool in_place = false;
  bool over_planes = false;  ///< Rows come with their channels last too seldom to earn the kernel for images.

  /// Whether neighbours in memory belong to different statistics, as in NHWC.
  [[nodiscard]] bool is_channels_last() const {
    return kept[0].extent > 1 && kept[0].strides[0] < reduced[0].strides[0];
  }
  /// How many of x and y hold a value for each element.
  [[nodiscard]] std::size_t full_tensors() const { return sink == Sink::normalize ? 2 : 1; }
};

/// The kernel files, by what a vector's lanes hold or pass through.
enum class Lanes { rows, columns, tiles, images };

/// A choice for a reduction, as numbers. tiling.hpp and images.hpp say what they mean for those kernels.
struct ReductionTactic {
  Lanes lanes;
  bool teams;
  std::int64_t vec;
  std::int64_t block;
  std::int64_t local;
  std::int64_t rounds;  ///< The blocks that an item should take. Team and segment sizes follow from it.
  std::int64_t width;   ///< With columns: the least number of strips side by side in a group.
  std::int64_t split;   ///< 0: one segment. 1: several. 2: several, joined by a launch of their own.
  bool stream;

  [[nodiscard]] bool columns() const { return lanes == Lanes::columns; }
};

/// How a tactic divides a reduction.
struct Division {
  std::int64_t fold;     ///< Pixels in a matrix row, with columns.
  std::int64_t vectors;  ///< Behind each statistic.
  std::int64_t team;
  std::int64_t segments;
  std::int64_t segment_vectors;
  std::int64_t units;
  std::int64_t units_per_item;

  bool operator==(const Division&) const = default;
};

Division divide_work(const Reduction& reduction, const ReductionTactic& tactic);

/// The launches and workspace, without the variant. Empty if an item would sum more than it can count.
std::optional<Plan> plan_reduction(const Reduction& reduction, const ReductionTactic& tactic);

}  // namespace acl_tune
