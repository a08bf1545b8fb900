#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/core/tensor.hpp"

namespace acl_tune {

inline constexpr std::size_t kMaxOperands = 6;

/// One dimension of a loop nest, with the stride of each tensor that the loop walks.
struct Dimension {
  std::int64_t extent = 1;
  std::array<std::int64_t, kMaxOperands> strides = {};
};

/// The dimensions of `shape`, innermost first. The tensors, which must have strides, are broadcast to it.
std::vector<Dimension> broadcast_dimensions(const Shape& shape, std::span<const Tensor* const> tensors);

/// Drops extents of 1 and merges neighbours that are contiguous in every tensor, after sorting by the strides
/// of one tensor if `order_by` names it. A single element is left as one dimension with strides of 1.
std::vector<Dimension> merge_dimensions(std::vector<Dimension> dimensions,
                                        std::optional<std::size_t> order_by = std::nullopt);

std::int64_t element_count(std::span<const Dimension> dimensions);

}  // namespace acl_tune
