#include "runtime/planning/view.hpp"

#include <limits>

namespace acl_tune::kernel {

Divisor::Divisor(std::int64_t divisor)
    : value(divisor),
      inverse(std::numeric_limits<std::uint64_t>::max() / static_cast<std::uint64_t>(divisor)) {}

Lines::Lines(std::span<const Dimension> outer) : rank(std::ssize(outer)) {
  for (std::size_t d = 0; d < outer.size(); ++d) extents.at(d) = Divisor(outer[d].extent);
}

View::View(std::size_t operand, std::int64_t first, std::span<const Dimension> inner,
           std::span<const Dimension> outer)
    : offset(first),
      step(inner[0].strides[operand]),
      jump(inner.size() > 1 ? inner[1].strides[operand] - step * inner[0].extent : 0) {
  for (std::size_t d = 0; d < outer.size(); ++d) line_strides.at(d) = outer[d].strides[operand];
}

bool has_narrow_line(std::size_t operand, std::span<const Dimension> inner) {
  const auto has_narrow_product = [](std::int64_t a, std::int64_t b) {
    return is_narrow(a) && is_narrow(b) && is_narrow(a * b);
  };
  // The kernel's two terms, index * step and row * jump, and their sum must each fit.
  const std::int64_t step = inner[0].strides[operand];
  if (!has_narrow_product(step, element_count(inner))) return false;
  if (inner.size() == 1) return true;
  const std::int64_t row_stride = inner[1].strides[operand];
  return has_narrow_product(row_stride, inner[1].extent + 1) &&
         is_narrow(step * inner[0].extent + row_stride * (inner[1].extent - 1));
}

std::string_view storage_name(DataType type) {
  const TypeInfo& facts = info(type);
  if (facts.is_float) return facts.bytes == 4 ? "F32" : "F16";
  if (facts.bytes == 1) return facts.is_signed ? "S8" : "U8";
  return facts.bytes == 4 ? "S32" : "S16";
}

std::string option_word(std::string_view word) {
  std::string result(word);
  for (char& letter : result) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return result;
}

}  // namespace acl_tune::kernel
