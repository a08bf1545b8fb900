#include "runtime/core/tensor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune {
namespace {

// In the order of DataType.
constexpr auto kTypes = std::to_array<TypeInfo>({
    {DataType::unspecified, "unspecified", 0, false, false, false},
    {DataType::f32, "f32", 4, true, false, true},
    {DataType::f16, "f16", 2, true, false, true},
    {DataType::u8, "u8", 1, false, false, false},
    {DataType::s16, "s16", 2, false, false, true},
    {DataType::s32, "s32", 4, false, false, true},
    {DataType::qasymm8, "qasymm8", 1, false, true, false},
    {DataType::qasymm8_signed, "qasymm8_signed", 1, false, true, true},
    {DataType::qsymm16, "qsymm16", 2, false, true, true},
    {DataType::qsymm8, "qsymm8", 1, false, true, true},
    {DataType::qsymm8_per_channel, "qsymm8_per_channel", 1, false, true, true},
    {DataType::f64, "f64", 8, true, false, true},
    {DataType::s8, "s8", 1, false, false, true},
    {DataType::u16, "u16", 2, false, false, false},
    {DataType::u32, "u32", 4, false, false, false},
    {DataType::s64, "s64", 8, false, false, true},
    {DataType::u64, "u64", 8, false, false, false},
});

// Far above any device's memory, and low enough that no index arithmetic overflows.
constexpr double kMaxElements = 0x1p48;
// Keeps stored value minus zero point exact in F32, with room for rounding by addition.
constexpr int kMaxZeroPoint = 65535;

void check_view(const Tensor& tensor, std::string_view label) {
  const Shape& shape = tensor.shape;
  if (shape.empty() || shape.size() > kMaxRank) {
    reject("{}.shape: needs 1 to {} extents, but has {}", label, kMaxRank, shape.size());
  }
  if (std::ranges::min(shape) < 1) reject("{}.shape: {} has an extent below 1", label, to_text(shape));
  if (std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>()) > kMaxElements) {
    reject("{}.shape: {} is too large: the limit is 2^48 elements", label, to_text(shape));
  }
  if (tensor.offset < 0) reject("{}.offset: {} is negative", label, tensor.offset);
  if (!tensor.strides.empty() && tensor.strides.size() != shape.size()) {
    reject("{}.strides: needs one for each of the {} extents, but has {}", label, shape.size(),
           tensor.strides.size());
  }
  auto reach = static_cast<double>(tensor.offset);
  for (std::size_t i = 0; i < tensor.strides.size(); ++i) {
    if (tensor.strides[i] < 0) reject("{}.strides: {} is negative", label, tensor.strides[i]);
    reach += static_cast<double>(tensor.strides[i]) * static_cast<double>(shape[i] - 1);
  }
  if (reach > kMaxElements) reject("{}: its offset and strides reach too far: the limit is 2^48", label);
}

void check_scale(float scale, std::string_view label, std::string_view field) {
  if (!std::isfinite(scale) || scale <= 0) {
    reject("{}.{}: must be finite and above 0 in F32, but is {}", label, field, scale);
  }
}

void check_quantization(const Tensor& tensor, std::string_view label) {
  const TypeInfo& type = info(tensor.dtype);
  if (tensor.dtype == DataType::qsymm8_per_channel) {
    if (tensor.scale || std::ssize(tensor.scales) != element_count(tensor.shape)) {
      reject("{}.scales: {} takes one scale for each of its {} elements, and no 'scale'", label, type.name,
             element_count(tensor.shape));
    }
    for (const float scale : tensor.scales) check_scale(scale, label, "scales");
  } else if (!tensor.scales.empty()) {
    reject("{}.scales: only qsymm8_per_channel takes a list of scales, not {}", label, type.name);
  } else if (type.is_quantized) {
    if (!tensor.scale) reject("{}.scale: a {} tensor needs a scale", label, type.name);
    check_scale(*tensor.scale, label, "scale");
  } else if (tensor.scale) {
    reject("{}.scale: {} is not a quantised type, so it takes no scale", label, type.name);
  }
  const bool asymmetric = tensor.dtype == DataType::qasymm8 || tensor.dtype == DataType::qasymm8_signed;
  if (!asymmetric && tensor.zero_point != 0) reject("{}.zero_point: must be 0 for {}", label, type.name);
  if (tensor.zero_point < -kMaxZeroPoint || tensor.zero_point > kMaxZeroPoint) {
    reject("{0}.zero_point: {1} is outside -{2} to {2}", label, tensor.zero_point, kMaxZeroPoint);
  }
}

}  // namespace

const TypeInfo& info(DataType type) {
  const auto index = static_cast<std::size_t>(type);
  if (index >= kTypes.size()) reject("dtype: {} is not a data type", static_cast<int>(type));
  return kTypes[index];
}

DataType parse_data_type(std::string_view name) {
  const std::string wanted = lower_case(name);
  std::vector<std::string> known;
  for (const TypeInfo& type : std::span(kTypes).subspan(1)) {
    if (type.name == wanted) return type.type;
    known.emplace_back(type.name);
  }
  reject("unknown type '{}'; {}", name, suggest(name, known));
}

std::int64_t highest(DataType type) {
  if (info(type).bytes == 8) return INT64_MAX;
  return (std::int64_t{1} << (8 * info(type).bytes - (info(type).is_signed ? 1 : 0))) - 1;
}

std::int64_t lowest(DataType type) { return info(type).is_signed ? -highest(type) - 1 : 0; }

std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

Shape dense_strides(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::int64_t{1}, std::multiplies<>());
  return strides;
}

std::string to_text(const Shape& shape) {
  std::vector<std::string> extents;
  for (const std::int64_t extent : shape) extents.push_back(std::to_string(extent));
  return "[" + join(extents, ", ") + "]";
}

void check_tensor(const Tensor& tensor, std::string_view label) {
  if (tensor.dtype == DataType::unspecified) reject("{}.dtype: is missing", label);
  check_view(tensor, label);
  check_quantization(tensor, label);
}

bool overlaps_itself(const Tensor& tensor) {
  std::vector<std::pair<std::int64_t, std::int64_t>> by_stride;
  for (std::size_t i = 0; i < tensor.strides.size(); ++i) {
    if (tensor.shape[i] > 1) by_stride.emplace_back(tensor.strides[i], tensor.shape[i]);
  }
  std::ranges::sort(by_stride);
  std::int64_t reach = 0;
  for (const auto& [stride, extent] : by_stride) {
    if (stride <= reach) return true;
    reach += stride * (extent - 1);
  }
  return false;
}

std::uint64_t buffer_bytes(const Tensor& tensor) {
  check_view(tensor, "tensor");
  std::int64_t elements = tensor.strides.empty() ? element_count(tensor.shape) : 1;
  for (std::size_t i = 0; i < tensor.strides.size(); ++i)
    elements += tensor.strides[i] * (tensor.shape[i] - 1);
  return static_cast<std::uint64_t>((tensor.offset + elements) * info(tensor.dtype).bytes);
}

}  // namespace acl_tune
