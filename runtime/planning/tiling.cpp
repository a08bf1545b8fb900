#include "runtime/planning/tiling.hpp"

#include <algorithm>
#include <bit>

#include "runtime/planning/common.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

// As in kernels/cl/tile_item.h.
constexpr std::int64_t kRowsAtOnce = 8;
constexpr std::int64_t kMostRows = 256;

/// The structure of that name in kernels/cl/norm_tiles.cl.
struct Tiling {
  std::int64_t x_offset;
  std::int64_t values;
  kernel::Divisor columns;
  std::int64_t cell_count;
  std::int64_t cells_per_tile;
  std::int64_t tiles_per_group;
  std::int64_t team_shift;
  std::int64_t sink;
  std::int64_t stream;
  std::int64_t variance_offset;
  kernel::Lines statistics;
};

std::int64_t columns_of(const Reduction& reduction) {
  return reduction.is_channels_last() ? reduction.kept[0].extent : 1;
}

}  // namespace

std::int64_t cell_size(const Reduction& reduction) {
  std::vector<Dimension> all = reduction.kept;
  all.insert(all.begin() + reduction.is_channels_last(), reduction.reduced.begin(), reduction.reduced.end());
  std::erase_if(all, [](const Dimension& dimension) { return dimension.extent == 1; });
  for (std::size_t operand = 0; operand < reduction.full_tensors(); ++operand) {
    if (stride_pattern(all, operand).find_first_not_of('1') != std::string::npos) return 0;
  }
  return element_count(reduction.reduced) * columns_of(reduction);
}

TileDivision divide_into_tiles(const Reduction& reduction, const ReductionTactic& tactic) {
  const std::int64_t columns = columns_of(reduction);
  const std::int64_t cell_count = element_count(reduction.kept) / columns;
  const std::int64_t room = tactic.width * tactic.vec * (tactic.teams ? tactic.local : 32);
  std::int64_t cells = std::min(room / (element_count(reduction.reduced) * columns), cell_count);
  std::int64_t team = 1;
  if (cells == 0) return {};
  if (tactic.teams) {
    // Every item should have work in every pass over the statistics.
    team = std::min(power_of_two_from(ceil_div(tactic.local, cells * columns)) * tactic.rounds, tactic.local);
    const std::int64_t per_pass = tactic.local / team;
    if (cells < cell_count)
      cells = std::max<std::int64_t>(cells * columns / per_pass * per_pass / columns, 1);
  } else {
    cells = std::min(cells < cell_count ? cells - cells % kRowsAtOnce : cells, kMostRows);
  }
  if (cells == 0) return {};
  const std::int64_t tiles = ceil_div(cell_count, cells);
  const std::int64_t tiles_per_group = tactic.teams ? 1 : std::min(tactic.rounds, tiles);
  return {cells, team, tiles_per_group, ceil_div(tiles, tiles_per_group)};
}

std::optional<Plan> plan_tiling(const Reduction& reduction, const ReductionTactic& tactic) {
  const TileDivision division = divide_into_tiles(reduction, tactic);
  if (division.cells_per_tile == 0 || (!tactic.teams && tactic.local != 1)) return std::nullopt;
  const std::int64_t columns = columns_of(reduction);
  const Tiling tiling{.x_offset = reduction.x_offset,
                      .values = element_count(reduction.reduced),
                      .columns = kernel::Divisor(columns),
                      .cell_count = element_count(reduction.kept) / columns,
                      .cells_per_tile = division.cells_per_tile,
                      .tiles_per_group = division.tiles_per_group,
                      .team_shift = std::countr_zero(static_cast<std::uint64_t>(division.team)),
                      .sink = static_cast<std::int64_t>(reduction.sink),
                      .stream = tactic.stream,
                      .variance_offset = reduction.variance_offset,
                      .statistics = kernel::Lines(reduction.kept)};
  const std::int64_t cells = round_up(division.cells_per_tile, tactic.teams ? 1 : kRowsAtOnce);
  // A vector before the values holds the head, and one after them takes what runs past the end.
  const std::int64_t floats = round_up(cells * tiling.values * columns, tactic.vec) + 2 * tactic.vec;
  const std::int64_t scratch_floats = tactic.teams ? round_up(2 * tactic.local, tactic.vec) : floats;
  Launch launch = linear_launch("normalize_tiles", division.groups * tactic.local, tactic.local);
  launch.arguments = {Argument::tensor(0),
                      Argument::tensor(1),
                      Argument::value(kernel::View(1, reduction.y_offset, reduction.reduced, reduction.kept)),
                      Argument::local_memory(floats * std::int64_t{sizeof(float)}),
                      Argument::local_memory(scratch_floats * std::int64_t{sizeof(float)}),
                      Argument::value(tiling),
                      Argument::value(reduction.affine)};
  return Plan{.launches = {std::move(launch)}};
}

}  // namespace acl_tune
