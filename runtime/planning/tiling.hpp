#pragma once

#include <cstdint>
#include <optional>

#include "runtime/planning/reduction.hpp"

/// Launches of kernels/cl/norm_tiles.cl. For them a tactic's `width` is the vectors that a tile has room for:
/// for each item of a team's group, or in thirty-twos for a lone item. Its `rounds` multiply the size of a
/// team, or count the tiles of a lone item.
namespace acl_tune {

/// The elements of one row, plane or image if the tensors are dense runs of them, and else 0.
std::int64_t cell_size(const Reduction& reduction);

struct TileDivision {
  std::int64_t cells_per_tile;  ///< 0 if the tile is too small.
  std::int64_t team;
  std::int64_t tiles_per_group;
  std::int64_t groups;

  bool operator==(const TileDivision&) const = default;
};

TileDivision divide_into_tiles(const Reduction& reduction, const ReductionTactic& tactic);

/// The launch, without the variant.
std::optional<Plan> plan_tiling(const Reduction& reduction, const ReductionTactic& tactic);

}  // namespace acl_tune
