#pragma once

#include <cstdint>
#include <optional>

#include "runtime/planning/reduction.hpp"

/// Launches of kernels/cl/norm_images.cl. A tactic's `rounds` are the blocks for an item of a group,
/// or the thousands of elements for a lone item.
namespace acl_tune {

struct ImageDivision {
  std::int64_t segments;
  std::int64_t fold;
  std::int64_t images_per_item;

  bool operator==(const ImageDivision&) const = default;
};

ImageDivision divide_images(const Reduction& reduction, const ReductionTactic& tactic);

/// The launches and workspace, without the variant. The reduction must be over dense images.
std::optional<Plan> plan_images(const Reduction& reduction, const ReductionTactic& tactic);

}  // namespace acl_tune
