// Which tactics the tuner should try.
#include <algorithm>

#include "runtime/planning/common.hpp"
#include "runtime/planning/images.hpp"
#include "runtime/planning/tactics.hpp"
#include "runtime/planning/tiling.hpp"

namespace acl_tune {
namespace {

/// Whether the next fewer rounds would divide the work in another way.
template <typename Divide>
bool needs_its_rounds(const Reduction& reduction, const ReductionTactic& tactic, Divide divide) {
  if (tactic.rounds == 1) return true;
  ReductionTactic fewer = tactic;
  fewer.rounds = std::ranges::lower_bound(kRounds, tactic.rounds)[-1];
  return divide(reduction, tactic) != divide(reduction, fewer);
}

}  // namespace

bool Tactics::is_distinct(const ReductionTactic& tactic) const {
  if (tactic.teams ? tactic.local < 32 : tactic.local != 1) return false;
  if (tactic.stream && (!may_stream(bytes_, limits_) || reduction_.sink != Sink::normalize)) return false;
  if (tactic.lanes == Lanes::tiles) {
    ReductionTactic narrower = tactic;
    narrower.width /= 2;
    return tactic.split == 0 && needs_its_rounds(reduction_, tactic, divide_into_tiles) &&
           divide_into_tiles(reduction_, tactic) != divide_into_tiles(reduction_, narrower) && suits(tactic);
  }
  if (tactic.lanes == Lanes::images) {
    return tactic.width == 1 && tactic.split == (divide_images(reduction_, tactic).segments > 1) &&
           needs_its_rounds(reduction_, tactic, divide_images);
  }
  if (!suits(tactic)) return false;
  ReductionTactic settled = tactic;
  if (tactic.split > 0) settle_split(settled);
  if (settled.split != tactic.split || settled.rounds != tactic.rounds) return false;
  const std::int64_t strips =
      tactic.columns() && tactic.teams ? tactic.local / divide_work(reduction_, tactic).team : 1;
  return tactic.width == std::min<std::int64_t>(strips, 32) &&
         needs_its_rounds(reduction_, tactic, divide_work);
}

bool Tactics::is_likely(const ReductionTactic& tactic) const {
  if (limits_.kind == DeviceKind::cpu) return !tactic.teams && is_likely_on_cpu(tactic);
  return tactic.teams && is_likely_on_gpu(tactic);
}

bool Tactics::is_likely_on_cpu(const ReductionTactic& tactic) const {
  if (tactic.lanes == Lanes::images)
    return tactic.rounds == 1 ? values_ * channels_ >= 16384 : tactic.rounds >= 16;
  if (tactic.lanes == Lanes::tiles) return tactic.width >= 4 && is_one_of(tactic.rounds, {4, 64});
  const Division division = divide_work(reduction_, tactic);
  const bool fills_cores = division.units >= 8 * limits_.compute_units * division.segments;
  if (tactic.split > 0) return tactic.columns() ? tactic.rounds >= 2 : tactic.rounds >= 8 && !fills_cores;
  return tactic.rounds >= 8 || division.units == division.units_per_item;
}

bool Tactics::is_likely_on_gpu(const ReductionTactic& tactic) const {
  if (tactic.local < 64 || tactic.rounds > 64) return false;
  if (tactic.lanes == Lanes::images) return true;
  if (tactic.lanes == Lanes::tiles) return tactic.rounds <= 4 && tactic.width <= 16;
  const std::int64_t side_by_side = tactic.width * tactic.vec;
  const bool wastes_sectors = side_by_side * reduction_.element_bytes < 32 && side_by_side < channels_;
  if (tactic.columns() && wastes_sectors) return false;

  const Division division = divide_work(reduction_, tactic);
  const bool is_large = tactic.local > kLargestOrdinaryGroup;
  if (tactic.split > 0) {
    if (is_large || tactic.local < 128 || tactic.rounds > 16) return false;
    return wants_split(tactic) || division.vectors > 8 * division.team * tactic.block || division.fold > 1;
  }
  const bool shares_its_group = division.team * tactic.width < tactic.local;
  if (shares_its_group && (is_large || tactic.rounds > 2)) return false;
  return !wants_split(tactic) || division.vectors <= 256 * division.team;
}

}  // namespace acl_tune
