#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/core/dimensions.hpp"

/// The structures of kernels/cl/view.h, which describes their fields.
namespace acl_tune::kernel {

struct Divisor {
  explicit Divisor(std::int64_t divisor = 1);
  std::int64_t value;
  std::uint64_t inverse;
};

struct Lines {
  explicit Lines(std::span<const Dimension> outer = {});
  std::int64_t rank;
  std::array<Divisor, kMaxRank> extents;
};

struct View {
  /// `inner` holds the one or two dimensions within a line, and `outer` the others.
  View(std::size_t operand, std::int64_t first, std::span<const Dimension> inner,
       std::span<const Dimension> outer);
  std::int64_t offset;
  std::int64_t step;
  std::int64_t jump;
  std::array<std::int64_t, kMaxRank> line_strides = {};
};

/// Whether the 32-bit indices of every SCOPE but GENERIC reach this far, with room for rounding up.
inline bool is_narrow(std::int64_t count) { return count < (std::int64_t{1} << 31) - (1 << 24); }

/// The same for all distances within a line of these one or two dimensions.
bool has_narrow_line(std::size_t operand, std::span<const Dimension> inner);

/// What the kernels' TYPE options call the type's storage.
std::string_view storage_name(DataType type);

/// A choice's word, such as "dense", as the kernels spell it.
std::string option_word(std::string_view word);

}  // namespace acl_tune::kernel
