#include "tuner/reference/allowed.hpp"

#include <fmt/core.h>

namespace acl_tune::reference {
namespace {

Shape coordinates(const Shape& shape, std::int64_t position) {
  Shape result(shape.size());
  for (std::size_t i = shape.size(); i-- > 0; position /= shape[i]) result[i] = position % shape[i];
  return result;
}

std::string allowed_text(DataType type, const Allowed& allowed) {
  if (!allowed.has_numbers()) return "nan";
  const bool is_float = info(type).is_float;
  const std::string low = value_text(type, is_float ? allowed.low : std::ceil(allowed.low));
  const std::string high = value_text(type, is_float ? allowed.high : std::floor(allowed.high));
  return (low == high ? low : fmt::format("from {} to {}", low, high)) + (allowed.nan ? " or nan" : "");
}

}  // namespace

std::string value_text(DataType type, double value) {
  if (info(type).is_float) return fmt::format("{}", static_cast<float>(rounded(type, value)));
  return std::to_string(static_cast<std::int64_t>(value));
}

std::string describe_mismatch(const Call& call, std::size_t output, std::int64_t position,
                              const Allowed& allowed, double got) {
  const Tensor& tensor = call.outputs[output];
  return fmt::format("outputs[{}]{} is {}, but must be {}", output,
                     to_text(coordinates(tensor.shape, position)), value_text(tensor.dtype, got),
                     allowed_text(tensor.dtype, allowed));
}

}  // namespace acl_tune::reference
