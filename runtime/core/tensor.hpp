#pragma once

#include <acl_tune/call.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace acl_tune {

using Shape = std::vector<std::int64_t>;

inline constexpr std::size_t kMaxRank = 6;

struct TypeInfo {
  DataType type;
  std::string_view name;
  int bytes;
  bool is_float;
  bool is_quantized;
  bool is_signed;
};

const TypeInfo& info(DataType type);
/// Accepts any letter case, and rejects an unknown name with a suggestion.
DataType parse_data_type(std::string_view name);
/// The range of an integer or quantised type's stored values.
std::int64_t lowest(DataType type);
std::int64_t highest(DataType type);

std::int64_t element_count(const Shape& shape);
Shape dense_strides(const Shape& shape);
/// Such as "[2, 3]".
std::string to_text(const Shape& shape);

/// Rejects a tensor whose shape, view or quantisation is invalid. `label` is such as "inputs[0]".
void check_tensor(const Tensor& tensor, std::string_view label);
/// Whether two indices of the view can reach one element.
bool overlaps_itself(const Tensor& tensor);

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return ceil_div(value, step) * step;
}

}  // namespace acl_tune
