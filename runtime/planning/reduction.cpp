#include "runtime/planning/reduction.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/planning/common.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

// Keeps every plane of partial results aligned for the widest vector.
constexpr std::int64_t kPlaneAlignment = 16;

// The structures of kernels/cl/segment.h and norm_columns.cl.
struct Partials {
  std::int64_t offset = 0;
  std::int64_t plane = 0;

  [[nodiscard]] std::int64_t end() const { return offset + 3 * plane; }
};

struct Lookahead {
  std::int64_t while_gathering;
  std::int64_t while_writing;
  std::int64_t per_vector;
};

struct ReductionWalk {
  std::int64_t values;
  std::int64_t unit_count;
  std::int64_t units_per_item;
  kernel::Divisor segments;
  std::int64_t segment_vectors;
  std::int64_t team_shift;
  std::int64_t partial_count;
  std::int64_t sink;
  std::int64_t stream;
  std::int64_t variance_offset;
  Lookahead lookahead;
  Partials partials_in;
  Partials partials_out;
  kernel::Divisor row_length;
  kernel::Lines lines;
};

struct ColumnGeometry {
  std::int64_t columns;
  std::int64_t whole_rows;
  std::int64_t last_row_columns;
  kernel::Divisor strips;
  std::int64_t x_column_step;
  std::int64_t y_column_step;
  std::int64_t copies;
};

/// What one launch reads and writes.
struct Pass {
  Division division;
  Sink sink;
  std::int64_t partial_count = 0;
  Partials in;
  Partials out;
  std::int64_t copies = 1;
};

std::span<const Dimension> line_dimensions(const Reduction& reduction, const ReductionTactic& tactic) {
  return std::span(reduction.kept).subspan(tactic.columns() ? 1 : 0);
}

/// How many pixels make a whole number of vectors, if they are dense.
std::int64_t best_fold(const Reduction& reduction, const ReductionTactic& tactic) {
  if (!tactic.columns() || tactic.split == 0 || reduction.reduced.size() > 1) return 1;
  const Dimension& channels = reduction.kept[0];
  const Dimension& pixels = reduction.reduced[0];
  const auto is_dense = [&](std::size_t i) {
    return channels.strides[i] == 1 && pixels.strides[i] == channels.extent;
  };
  const std::int64_t fold = tactic.vec / std::gcd(channels.extent, tactic.vec);
  return is_dense(0) && (reduction.sink != Sink::normalize || is_dense(1)) && fold <= pixels.extent ? fold
                                                                                                    : 1;
}

std::int64_t team_for(std::int64_t shares, std::int64_t most, const ReductionTactic& tactic) {
  return tactic.teams ? std::min(power_of_two_from(shares), most) : 1;
}

std::int64_t units_per_segment(const Reduction& reduction, const ReductionTactic& tactic, std::int64_t fold) {
  const std::int64_t strips = tactic.columns() ? ceil_div(reduction.kept[0].extent * fold, tactic.vec) : 1;
  return element_count(line_dimensions(reduction, tactic)) * strips;
}

/// For a launch that only joins `count` partial results for each statistic.
Division joining_division(const Reduction& reduction, const ReductionTactic& tactic, std::int64_t count) {
  return {.fold = 1,
          .vectors = 0,
          .team = team_for(count, tactic.local, tactic),
          .segments = 1,
          .segment_vectors = 0,
          .units = units_per_segment(reduction, tactic, 1),
          .units_per_item = tactic.teams ? 1 : std::max<std::int64_t>(tactic.rounds / count, 1)};
}

Argument geometry_argument(const Reduction& reduction, const ReductionTactic& tactic, const Pass& pass) {
  const std::int64_t values = element_count(reduction.reduced);
  if (!tactic.columns()) {
    // Aligning costs a short line more than it gains.
    const bool aligns =
        reduction.reduced.size() == 1 &&
        (tactic.teams ? values >= 4 * tactic.vec : tactic.stream || values >= 256 * tactic.vec);
    return Argument::value(aligns ? tactic.vec - 1 : std::int64_t{0});
  }
  const Dimension& channels = reduction.kept[0];
  const std::int64_t fold = pass.division.fold;
  return Argument::value(
      ColumnGeometry{.columns = channels.extent * fold,
                     .whole_rows = values / fold,
                     .last_row_columns = values % fold * channels.extent,
                     .strips = kernel::Divisor(ceil_div(channels.extent * fold, tactic.vec)),
                     .x_column_step = channels.strides[0],
                     .y_column_step = channels.strides[1],
                     .copies = pass.copies});
}

/// A unit that stays cached between its two reads leaves memory idle, so both fetch half of the next unit.
Lookahead lookahead_of(const Reduction& reduction, const ReductionTactic& tactic, const Pass& pass) {
  constexpr std::int64_t kNear = 2048;
  constexpr std::int64_t kLongestFetchedRow = 1 << 20;
  const std::int64_t vector = tactic.vec * reduction.element_bytes;
  const std::int64_t unit = pass.division.segment_vectors * vector;
  const bool reads_twice = pass.sink == Sink::normalize && pass.partial_count == 0;
  if (!tactic.columns() && (!reads_twice || unit > kLongestFetchedRow)) {
    return {tactic.block * vector + kNear, kNear, vector};
  }
  const std::int64_t row = pass.division.fold * reduction.reduced[0].strides[0] * reduction.element_bytes;
  const std::int64_t next = std::max(tactic.columns() ? pass.division.segment_vectors * row : unit, kNear);
  return reads_twice ? Lookahead{next, next + unit / 2, vector / 2} : Lookahead{next, next, vector};
}

Launch make_launch(const Reduction& reduction, const ReductionTactic& tactic, const Pass& pass) {
  const Division& division = pass.division;
  const auto lines = line_dimensions(reduction, tactic);
  const auto view = [&](std::size_t operand, std::int64_t offset) {
    kernel::View result(operand, offset, reduction.reduced, lines);
    result.step *= division.fold;
    return Argument::value(result);
  };
  const ReductionWalk walk{.values = element_count(reduction.reduced),
                           .unit_count = division.units,
                           .units_per_item = division.units_per_item,
                           .segments = kernel::Divisor(division.segments),
                           .segment_vectors = division.segment_vectors,
                           .team_shift = std::countr_zero(static_cast<std::uint64_t>(division.team)),
                           .partial_count = pass.partial_count,
                           .sink = static_cast<std::int64_t>(pass.sink),
                           .stream = tactic.stream,
                           .variance_offset = reduction.variance_offset,
                           .lookahead = lookahead_of(reduction, tactic, pass),
                           .partials_in = pass.in,
                           .partials_out = pass.out,
                           .row_length = kernel::Divisor(reduction.reduced[0].extent),
                           .lines = kernel::Lines(lines)};
  const std::int64_t statistic_bytes = std::int64_t{sizeof(float)} * (tactic.columns() ? tactic.vec : 1);
  const bool uses_workspace = pass.partial_count > 0 || pass.sink == Sink::partials;
  Launch launch = linear_launch(
      "normalize_units", ceil_div(division.units, division.units_per_item) * division.team, tactic.local);
  launch.arguments = {Argument::tensor(0),
                      view(0, reduction.x_offset),
                      Argument::tensor(1),
                      view(1, reduction.y_offset),
                      uses_workspace ? Argument::workspace() : Argument::tensor(1),
                      Argument::local_memory((tactic.teams ? 2 * tactic.local : 1) * statistic_bytes),
                      Argument::value(walk),
                      geometry_argument(reduction, tactic, pass),
                      Argument::value(reduction.affine)};
  return launch;
}

std::vector<Pass> passes_of(const Reduction& reduction, const ReductionTactic& tactic) {
  const Division division = divide_work(reduction, tactic);
  if (division.segments == 1 && division.fold == 1) return {{division, reduction.sink}};

  const std::int64_t statistics = element_count(reduction.kept);
  const std::int64_t count = division.segments * division.fold;
  const Partials partials{0, round_up(statistics * count, kPlaneAlignment)};
  const Division joining = joining_division(reduction, tactic, count);
  const Pass gather{.division = division, .sink = Sink::partials, .out = partials};
  if (reduction.sink != Sink::normalize) return {gather, {joining, reduction.sink, count, partials}};
  if (tactic.split == 1 && division.fold == 1) return {gather, {division, Sink::normalize, count, partials}};
  const Partials joined{partials.end(), round_up(statistics * division.fold, kPlaneAlignment)};
  return {gather,
          {joining, Sink::partials, count, partials, joined, division.fold},
          {division, Sink::normalize, 1, joined}};
}

}  // namespace

Division divide_work(const Reduction& reduction, const ReductionTactic& tactic) {
  Division division{.fold = best_fold(reduction, tactic)};
  const std::int64_t values = element_count(reduction.reduced);
  division.vectors = std::max<std::int64_t>(values / (tactic.columns() ? division.fold : tactic.vec), 1);
  const std::int64_t share = tactic.block * tactic.rounds;
  const std::int64_t largest_team =
      std::max<std::int64_t>(tactic.local / (tactic.columns() ? tactic.width : 1), 1);
  division.team = team_for(ceil_div(division.vectors, share), largest_team, tactic);
  division.segment_vectors =
      tactic.split > 0 ? std::min(division.team * share, division.vectors) : division.vectors;
  division.segments = ceil_div(division.vectors, division.segment_vectors);
  division.units = units_per_segment(reduction, tactic, division.fold) * division.segments;
  division.units_per_item =
      tactic.teams ? 1 : std::clamp<std::int64_t>(share / division.segment_vectors, 1, division.units);
  return division;
}

std::optional<Plan> plan_reduction(const Reduction& reduction, const ReductionTactic& tactic) {
  Plan plan;
  for (const Pass& pass : passes_of(reduction, tactic)) {
    const std::int64_t steps = std::max(pass.division.segment_vectors / tactic.block, pass.partial_count);
    if (steps > kMaxStepsPerItem * pass.division.team) return std::nullopt;
    plan.workspace_bytes = std::max(plan.workspace_bytes, pass.out.end() * std::int64_t{sizeof(float)});
    plan.launches.push_back(make_launch(reduction, tactic, pass));
  }
  return plan;
}

}  // namespace acl_tune
