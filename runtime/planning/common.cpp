#include "runtime/planning/common.hpp"

#include <algorithm>
#include <bit>

namespace acl_tune {

std::string signature_of(const Call& call) {
  std::string signature = call.op;
  for (const Tensor& input : call.inputs) (signature += ' ') += info(input.dtype).name;
  return (signature += ' ') += info(call.outputs[0].dtype).name;
}

std::string stride_pattern(std::span<const Dimension> dimensions, std::size_t operand) {
  std::string pattern;
  std::int64_t dense_stride = 1;
  for (const Dimension& dimension : dimensions) {
    const std::int64_t stride = dimension.strides[operand];
    pattern += stride == 0 ? '0' : stride == dense_stride ? '1' : 's';
    if (stride != 0) dense_stride = stride * dimension.extent;
  }
  return pattern;
}

std::int64_t legal_group_size(std::int64_t wanted, const Limits& limits) {
  const std::int64_t most = std::min({wanted, limits.max_group_size, limits.max_group_extent[0]});
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(most, 1))));
}

Axis group_size_axis(const Limits& limits) {
  std::vector<std::int64_t> sizes;
  for (const std::int64_t size : {1, 8, 32, 64, 128, 256, 512, 1024}) {
    if (size == legal_group_size(size, limits)) sizes.push_back(size);
  }
  return numeric_axis("local", sizes);
}

std::int64_t power_of_two_from(std::int64_t value) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(value)));
}

Launch linear_launch(std::string kernel, std::int64_t items, std::int64_t group_size) {
  return {std::move(kernel), {round_up(items, group_size), 1, 1}, {group_size, 1, 1}};
}

bool streams_by_default(std::int64_t bytes, const Limits& limits) {
  return limits.kind == DeviceKind::cpu && limits.cache_bytes > 0 && bytes > limits.cache_bytes;
}

bool may_stream(std::int64_t bytes, const Limits& limits) {
  // An output that a CPU's cache can keep is worth more there, to the next operator, than any timing shows.
  return (limits.kind == DeviceKind::cpu ? 2 : 4) * bytes > limits.cache_bytes;
}

}  // namespace acl_tune
