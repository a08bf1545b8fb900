#include "runtime/planning/images.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/planning/common.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

constexpr std::int64_t kElementsPerRound = 1024;
// Every unit of the second launch joins all segments of its image.
constexpr std::int64_t kMostImageSegments = 128;
constexpr std::int64_t kLeastSegmentPixels = 1024;

/// The structure of that name in kernels/cl/norm_images.cl.
struct Images {
  std::int64_t x_offset;
  std::int64_t pixels;
  std::int64_t channels;
  std::int64_t fold;
  std::int64_t table_size;
  std::int64_t unit_count;
  std::int64_t units_per_item;
  kernel::Divisor segments;
  std::int64_t segment_pixels;
  std::int64_t partial_count;
  std::int64_t sink;
  std::int64_t stream;
  std::int64_t variance_offset;
  std::int64_t y_channel_step;
  std::int64_t y_offset;
  std::int64_t y_image_step;
};

/// For a lone item: rows of whole vectors waste no lanes, but each folded pixel has to be joined in the end.
std::int64_t item_fold(std::int64_t channels, std::int64_t pixels, std::int64_t vec) {
  const std::int64_t even = vec / std::gcd(channels, vec);
  if (channels < 4 * vec && pixels >= 64 * even) return even;
  return channels >= vec ? 1 : std::max(ceil_div(vec, channels), std::min(2 * vec / channels, pixels / 8));
}

/// For a group: as many pixels as make whole vectors, at most one for each item. 0 if none do.
std::int64_t team_fold(std::int64_t channels, const ReductionTactic& tactic) {
  return tactic.local * tactic.vec / std::lcm(channels, tactic.vec) *
         (tactic.vec / std::gcd(channels, tactic.vec));
}

/// A group's items carry no rounding errors along, so they must take few steps beside the whole count.
bool is_accurate(const ImageDivision& division, std::int64_t pixels, const ReductionTactic& tactic) {
  const std::int64_t steps = ceil_div(pixels / division.segments, division.fold * tactic.block);
  if (!tactic.teams) return pixels >= division.fold && steps <= kMaxStepsPerItem;
  return pixels >= 64 && steps <= 256 && steps * steps <= pixels;
}

}  // namespace

ImageDivision divide_images(const Reduction& reduction, const ReductionTactic& tactic) {
  const std::int64_t pixels = element_count(reduction.reduced);
  const std::int64_t channels = reduction.kept[0].extent;
  const std::int64_t share =
      tactic.rounds * (tactic.teams ? tactic.local * tactic.block * tactic.vec : kElementsPerRound);
  const std::int64_t most = tactic.teams ? std::min(pixels / 16, 4 * kMostImageSegments)
                                         : std::min(pixels / kLeastSegmentPixels, kMostImageSegments);
  const std::int64_t segments =
      tactic.split > 0 ? std::max<std::int64_t>(std::min(pixels * channels / share, most), 1) : 1;
  if (tactic.teams) return {segments, team_fold(channels, tactic), 1};
  return {segments, item_fold(channels, pixels / segments, tactic.vec),
          std::clamp<std::int64_t>(share / (pixels * channels), 1, element_count(reduction.kept) / channels)};
}

std::optional<Plan> plan_images(const Reduction& reduction, const ReductionTactic& tactic) {
  const ImageDivision division = divide_images(reduction, tactic);
  const std::int64_t pixels = element_count(reduction.reduced);
  const std::int64_t channels = reduction.kept[0].extent;
  const std::int64_t image_count = element_count(reduction.kept) / channels;
  const std::int64_t fold = division.fold;
  if ((!tactic.teams && tactic.local != 1) || fold == 0 || !is_accurate(division, pixels, tactic))
    return std::nullopt;
  Images images{
      .x_offset = reduction.x_offset,
      .pixels = pixels,
      .channels = channels,
      .fold = fold,
      .table_size = tactic.teams ? fold * channels : round_up(fold * channels, tactic.vec) + tactic.vec,
      .unit_count = image_count * division.segments,
      .units_per_item = division.images_per_item,
      .segments = kernel::Divisor(division.segments),
      .segment_pixels = pixels / division.segments,
      .partial_count = 0,
      .sink = static_cast<std::int64_t>(reduction.sink),
      .stream = tactic.stream,
      .variance_offset = reduction.variance_offset,
      .y_channel_step = reduction.kept[0].strides[1],
      .y_offset = reduction.y_offset,
      .y_image_step = reduction.kept.back().strides[1]};
  constexpr std::int64_t kFloat = sizeof(float);
  Plan plan;
  const auto add_launch = [&](const Images& pass) {
    Launch launch = linear_launch(
        "normalize_images", ceil_div(pass.unit_count, pass.units_per_item) * tactic.local, tactic.local);
    launch.arguments = {Argument::tensor(0), Argument::tensor(1),
                        division.segments > 1 ? Argument::workspace() : Argument::tensor(1)};
    // A group has three tables. A lone item has five, and accumulators of five vectors.
    const Argument tables = Argument::local_memory((tactic.teams ? 3 : 5) * images.table_size * kFloat);
    launch.arguments.insert(launch.arguments.end(), tactic.teams ? 1 : 2, tables);
    launch.arguments.push_back(Argument::value(pass));
    launch.arguments.push_back(Argument::value(reduction.affine));
    plan.launches.push_back(std::move(launch));
  };
  if (division.segments > 1) {
    Images gather = images;
    gather.sink = static_cast<std::int64_t>(Sink::partials);
    add_launch(gather);
    plan.workspace_bytes = 3 * images.unit_count * (tactic.teams ? channels : images.table_size) * kFloat;
    images.partial_count = division.segments;
    if (reduction.sink != Sink::normalize) {
      images.unit_count = image_count;
      images.segments = kernel::Divisor(1);
    }
  }
  add_launch(images);
  return plan;
}

}  // namespace acl_tune
