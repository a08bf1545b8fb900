#include "runtime/planning/tactics.hpp"

#include <algorithm>

#include "runtime/planning/common.hpp"
#include "runtime/planning/images.hpp"
#include "runtime/planning/tiling.hpp"

namespace acl_tune {
namespace {

constexpr std::int64_t kWidestTile = 32;
constexpr std::int64_t kKilobyte = 1024;
constexpr std::int64_t kLongestCachedRow = 512 * kKilobyte;

/// Joining in every team costs the square of the number of segments.
bool joins_cheaply(const ReductionTactic& tactic, const Division& division) {
  return division.fold == 1 && division.segments <= division.segment_vectors / (tactic.columns() ? 2 : 1);
}

}  // namespace

bool is_well_formed(const ReductionTactic& tactic) {
  const auto is_power_of_two = [](std::int64_t value) {
    return value >= 1 && value <= kRounds.back() && value == power_of_two_from(value);
  };
  return is_power_of_two(tactic.local) && is_power_of_two(tactic.rounds) && is_power_of_two(tactic.width) &&
         is_one_of(tactic.split, {0, 1, 2});
}

std::optional<Plan> plan_tactic(const Reduction& reduction, const ReductionTactic& tactic) {
  if (tactic.lanes == Lanes::tiles) return plan_tiling(reduction, tactic);
  return tactic.lanes == Lanes::images ? plan_images(reduction, tactic) : plan_reduction(reduction, tactic);
}

Tactics::Tactics(const Reduction& reduction, const Limits& limits)
    : reduction_(reduction),
      limits_(limits),
      values_(element_count(reduction.reduced)),
      channels_(reduction.is_channels_last() ? reduction.kept[0].extent : 1),
      bytes_(values_ * element_count(reduction.kept) * reduction.element_bytes *
             static_cast<std::int64_t>(reduction.full_tensors())),
      gpu_vec_(kGpuVectorBytes / reduction.element_bytes) {}

ReductionTactic Tactics::usual() const {
  return limits_.kind == DeviceKind::cpu ? usual_on_cpu() : usual_on_gpu();
}

ReductionTactic Tactics::usual_on_cpu() const {
  const std::int64_t cell = cell_size(reduction_);
  const bool is_tiny = channels_ > 1 ? cell <= 256 : values_ < (values_ % kCpuVec == 0 ? 128 : 256);
  if (cell > 0 && (channels_ > 1 || is_tiny)) {
    const ReductionTactic tactic =
        is_tiny ? completed({.lanes = Lanes::tiles, .vec = 8, .block = 1})
                : completed({.lanes = Lanes::images, .vec = kCpuVec, .block = kItemBlock});
    if (suits(tactic)) return tactic;
  }
  return completed({.lanes = plain_lanes(), .vec = kCpuVec, .block = kItemBlock});
}

/// The thresholds are where the winners of a sweep on an H100 change.
ReductionTactic Tactics::usual_on_gpu() const {
  const std::int64_t cell = cell_size(reduction_);
  if (cell > 0 && prefers_tiles()) {
    const ReductionTactic tiles =
        completed({.lanes = Lanes::tiles, .teams = true, .vec = gpu_vec_, .block = 4});
    if (suits(tiles)) return tiles;
  }
  if (channels_ == 1) {
    if (!prefers_large_group()) return completed({.teams = true, .vec = gpu_vec_, .block = 4});
    const std::int64_t local = values_ > 16384 ? 128 * gpu_vec_ : 512;
    return completed({.teams = true, .vec = gpu_vec_, .block = kMostValuesHeld / gpu_vec_, .local = local});
  }
  if (cell > 0 && prefers_images()) {
    const bool large = limits_.max_group_size >= 1024 && cell * reduction_.element_bytes <= 256 * kKilobyte &&
                       cell >= 32 * kKilobyte;
    for (const std::int64_t local : {large ? 512 : 256, 256, 512}) {
      const ReductionTactic images =
          completed({.lanes = Lanes::images, .teams = true, .vec = 4, .block = 8, .local = local});
      if (images.local == local && suits(images)) return images;
    }
  }
  return completed(
      {.lanes = Lanes::columns, .teams = true, .vec = gpu_vec_, .block = kMostValuesHeld / gpu_vec_});
}

bool Tactics::prefers_tiles() const {
  if (channels_ > 1)
    return values_ * channels_ <= 256 * gpu_vec_ * 2 && (channels_ % gpu_vec_ != 0 || channels_ <= 32);
  return values_ <= 32 || (values_ % gpu_vec_ != 0 && values_ <= 112);
}

/// One group for each row keeps few enough rows in flight for their second read to be cached.
bool Tactics::prefers_large_group() const {
  const std::int64_t row = values_ * reduction_.element_bytes;
  const bool has_many_rows = 2 * element_count(reduction_.kept) >= limits_.compute_units;
  if (limits_.max_group_size < 1024 || reduction_.sink != Sink::normalize) return false;
  return has_many_rows ? row >= 96 * kKilobyte && row <= kLongestCachedRow
                       : row >= 16 * kKilobyte && row <= 128 * kKilobyte;
}

bool Tactics::prefers_images() const {
  const bool has_many_strips = element_count(reduction_.kept) >= 64 * limits_.compute_units;
  const bool strips_stay_cached =
      values_ <= 1024 && reduction_.element_bytes == 4 && channels_ % 8 == 0 && has_many_strips;
  return values_ >= (channels_ % gpu_vec_ == 0 ? 128 : 64) && !strips_stay_cached &&
         (channels_ <= 512 || (values_ > 1024 && channels_ % 8 != 0));
}

ReductionTactic Tactics::completed(ReductionTactic tactic) const {
  const std::int64_t statistic_bytes = 8 * (tactic.columns() ? tactic.vec : 1);
  const bool is_winner = tactic.rounds > 0;
  if (tactic.local == 0) tactic.local = usual_group_size(tactic);
  tactic.local = legal_group_size(std::min(tactic.local, limits_.local_memory / statistic_bytes), limits_);
  // What a GPU streams leaves its cache first, and so leaves room for what is read twice.
  const bool is_huge =
      tactic.teams ? !is_winner && bytes_ > 16 * limits_.cache_bytes : streams_by_default(bytes_, limits_);
  tactic.stream = suits_streaming(tactic) && (is_huge || (may_stream(bytes_, limits_) && tactic.stream));
  if (tactic.rounds == 0) tactic.rounds = tactic.teams ? 1 : 64;
  // The best tile of a group follows the shape too closely to be carried over.
  const bool is_group_tile = tactic.teams && tactic.lanes == Lanes::tiles;
  if (is_group_tile) tactic.rounds = 1;
  if (tactic.width == 0 || is_group_tile) tactic.width = usual_width(tactic);
  if (!is_well_formed(tactic)) return tactic;
  if (tactic.lanes == Lanes::tiles) return completed_tiles(tactic);
  if (tactic.lanes == Lanes::images) return completed_images(tactic);
  return completed_segments(tactic, is_winner);
}

ReductionTactic Tactics::completed_segments(ReductionTactic tactic, bool is_winner) const {
  if (tactic.teams || tactic.split == 0) tactic.split = wants_split(tactic);
  if (tactic.teams) {
    tactic.rounds = tactic.split > 0 ? 1 : std::min<std::int64_t>(tactic.rounds, 2);
    while (tactic.split > 0 && tactic.rounds < 16 &&
           divide_work(reduction_, tactic).segments > (tactic.columns() ? 32 : 64))
      tactic.rounds *= 2;
  } else if (tactic.split > 0 && !is_winner) {
    tactic.rounds = tactic.columns() ? 8 : 256;
  }
  if (tactic.split > 0) settle_split(tactic);
  return tactic;
}

std::int64_t Tactics::usual_group_size(const ReductionTactic& tactic) const {
  if (!tactic.teams) return 1;
  if (tactic.lanes == Lanes::tiles) return bytes_ < 1024 * kKilobyte ? 256 : 128;
  if (tactic.lanes == Lanes::rows)
    return std::clamp<std::int64_t>(power_of_two_from(ceil_div(values_, tactic.vec * tactic.block)), 64, 256);
  return tactic.columns() && values_ <= 256 ? 128 : 256;
}

std::int64_t Tactics::usual_width(const ReductionTactic& tactic) const {
  if (tactic.lanes == Lanes::tiles) {
    if (!tactic.teams) return channels_ == 1 && values_ > 8 && values_ <= 64 ? 4 : 8;
    if (bytes_ < 1024 * kKilobyte) return 1;
    const std::int64_t cell = values_ * channels_;
    if (cell <= 8) return 2;
    return channels_ > 1 && cell > tactic.local * tactic.vec ? 8 : 4;
  }
  if (!tactic.columns() || !tactic.teams) return 1;
  return values_ <= 16 ? 32 : values_ <= 256 ? 16 : 8;
}

/// A CPU streams very slowly to cache lines that it has just read, or also writes in the ordinary way.
bool Tactics::suits_streaming(const ReductionTactic& tactic) const {
  if (reduction_.sink != Sink::normalize) return false;
  const std::int64_t run = values_ * channels_;
  // Short rows that share cache lines with their neighbours would fetch those twice.
  if (tactic.teams) return tactic.lanes != Lanes::rows || run % gpu_vec_ == 0 || run >= 512;
  const bool fills_lines =
      (tactic.lanes == Lanes::tiles || run % kCpuVec == 0) && reduction_.y_offset % kCpuVec == 0;
  return !reduction_.in_place && !tactic.columns() && (fills_lines || run >= kLeastStreamedRun);
}

ReductionTactic Tactics::completed_tiles(ReductionTactic tactic) const {
  tactic.split = 0;
  while (tactic.width < kWidestTile && divide_into_tiles(reduction_, tactic).cells_per_tile == 0)
    tactic.width *= 2;
  while (!tactic.teams && tactic.rounds > 4 &&
         divide_into_tiles(reduction_, tactic).groups < 4 * limits_.compute_units) {
    tactic.rounds = std::ranges::lower_bound(kRounds, tactic.rounds)[-1];
  }
  return tactic;
}

ReductionTactic Tactics::completed_images(ReductionTactic tactic) const {
  const std::int64_t images = element_count(reduction_.kept) / channels_;
  if (tactic.teams) {
    // The longest segments that still give each compute unit a group.
    tactic.split = 0;
    tactic.rounds = 1;
    const bool is_brief = values_ * channels_ <= (4 * images >= limits_.compute_units ? 4 : 2) *
                                                     tactic.local * tactic.block * tactic.vec;
    if ((is_brief || images >= limits_.compute_units) && plan_images(reduction_, tactic)) return tactic;
    tactic.split = 1;
    for (const std::int64_t rounds : {64, 16, 8, 4, 2, 1}) {
      tactic.rounds = rounds;
      const std::int64_t groups = images * divide_images(reduction_, tactic).segments;
      if (10 * groups >= 9 * limits_.compute_units && groups > images && plan_images(reduction_, tactic))
        break;
    }
    tactic.split = divide_images(reduction_, tactic).segments > 1;
    return tactic;
  }
  const bool leaves_cores_idle = images < 4 * limits_.compute_units && images % limits_.compute_units != 0;
  tactic.split = tactic.split > 0 || leaves_cores_idle || values_ > kMaxStepsPerItem;
  if (divide_images(reduction_, tactic).segments == 1) tactic.split = 0;
  return tactic;
}

bool Tactics::wants_split(const ReductionTactic& tactic) const {
  ReductionTactic whole = tactic;
  whole.split = 0;
  whole.rounds = 1;
  const Division division = divide_work(reduction_, whole);
  const std::int64_t steps = division.vectors / division.team;
  if (tactic.teams) {
    const bool starves = division.units * division.team <
                         limits_.compute_units * std::min<std::int64_t>(tactic.local / 2, 256);
    const bool outgrows_cache = values_ * reduction_.element_bytes > kLongestCachedRow;
    return outgrows_cache || (starves && steps > 4 * tactic.block);
  }
  // A CPU's strip of an image shares cache lines and pages with the next strip, so both should be short.
  return steps > (1 << 20) ||
         (tactic.columns() ? steps > 1024 : steps > 8192 && division.units < 2 * limits_.compute_units);
}

void Tactics::settle_split(ReductionTactic& tactic) const {
  constexpr std::int64_t kMostSegments = 4096;
  while (tactic.rounds < kRounds.back() && divide_work(reduction_, tactic).segments > kMostSegments) {
    tactic.rounds = *std::ranges::upper_bound(kRounds, tactic.rounds);
  }
  const Division division = divide_work(reduction_, tactic);
  if (division.segments == 1 && division.fold == 1) {
    tactic.split = 0;
  } else if (reduction_.sink != Sink::normalize || !joins_cheaply(tactic, division)) {
    tactic.split = 2;
  }
}

bool Tactics::suits(const ReductionTactic& tactic) const {
  if (tactic.lanes <= Lanes::columns) return tactic.lanes == plain_lanes();
  if (tactic.lanes == Lanes::images && !reduction_.over_planes) return false;
  const std::optional<Plan> plan = plan_tactic(reduction_, tactic);
  // NVIDIA's driver keeps a few bytes for itself.
  return plan && local_memory_bytes(plan->launches[0]) < limits_.local_memory - 256;
}

bool Tactics::trusts(const ReductionTactic& tactic) const {
  if (!suits(tactic)) return false;
  const ReductionTactic plain = usual();
  const auto is_large = [](const ReductionTactic& it) { return it.local > kLargestOrdinaryGroup; };
  if (tactic.lanes == Lanes::rows && plain.lanes == Lanes::rows && tactic.teams &&
      is_large(tactic) != is_large(plain))
    return false;
  if (tactic.lanes == plain.lanes) return true;
  // Between rows of a middling length and tiles there is little to choose, so the winner knows best.
  return channels_ == 1 && values_ > 64 && values_ <= 1024;
}

}  // namespace acl_tune
