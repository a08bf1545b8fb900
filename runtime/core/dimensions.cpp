#include "runtime/core/dimensions.hpp"

#include <algorithm>

namespace acl_tune {

std::vector<Dimension> broadcast_dimensions(const Shape& shape, std::span<const Tensor* const> tensors) {
  std::vector<Dimension> dimensions(shape.size());
  for (std::size_t d = 0; d < shape.size(); ++d) {
    dimensions[d].extent = shape.rbegin()[static_cast<std::ptrdiff_t>(d)];
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      const Tensor& tensor = *tensors[i];
      if (d >= tensor.shape.size()) continue;
      const std::size_t axis = tensor.shape.size() - 1 - d;
      if (tensor.shape[axis] > 1) dimensions[d].strides.at(i) = tensor.strides[axis];
    }
  }
  return dimensions;
}

std::vector<Dimension> merge_dimensions(std::vector<Dimension> dimensions,
                                        std::optional<std::size_t> order_by) {
  std::erase_if(dimensions, [](const Dimension& dimension) { return dimension.extent == 1; });
  if (order_by) {
    std::ranges::stable_sort(dimensions, {},
                             [&](const Dimension& dimension) { return dimension.strides[*order_by]; });
  }
  std::vector<Dimension> merged;
  for (const Dimension& outer : dimensions) {
    const auto continues = [&](std::int64_t inner_stride, std::int64_t outer_stride) {
      return inner_stride * merged.back().extent == outer_stride;
    };
    if (!merged.empty() && std::ranges::equal(merged.back().strides, outer.strides, continues)) {
      merged.back().extent *= outer.extent;
    } else {
      merged.push_back(outer);
    }
  }
  if (merged.empty()) merged.emplace_back().strides.fill(1);
  return merged;
}

std::int64_t element_count(std::span<const Dimension> dimensions) {
  std::int64_t count = 1;
  for (const Dimension& dimension : dimensions) count *= dimension.extent;
  return count;
}

}  // namespace acl_tune
