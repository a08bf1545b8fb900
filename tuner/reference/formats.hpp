#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "runtime/core/tensor.hpp"

// The floating-point formats, as seen from double precision, which holds every stored value exactly.
namespace acl_tune::reference {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kU = 0x1p-24;  ///< The relative error of one rounding to F32.
inline constexpr double kF32MinNormal = 0x1p-126;
inline constexpr double kF32Max = std::numeric_limits<float>::max();
inline constexpr double kF16MinNormal = 0x1p-14;
inline constexpr double kF16Max = 65504;

/// The largest power of two that is not above the magnitude.
inline double leading_power(double value) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & 0x7ff0'0000'0000'0000);
}

/// The spacing of the type's values near `value`.
inline double ulp(DataType type, double value) {
  return type == DataType::f16 ? std::max(leading_power(value), kF16MinNormal) * 0x1p-10
                               : std::max(leading_power(value), kF32MinNormal) * 0x1p-23;
}

inline double to_f32(double value) { return static_cast<float>(value); }

inline double to_f16(double value) {
  if (std::abs(value) >= 65520) return std::copysign(kInfinity, value);
  const double shifter = ulp(DataType::f16, value) * 0x1p52;  // Adding it rounds to a whole ulp.
  return std::copysign((std::abs(value) + shifter) - shifter, value);
}

/// Rounds to nearest, ties to even, if the type is a float.
inline double rounded(DataType type, double value) {
  if (type == DataType::f32) return to_f32(value);
  return type == DataType::f16 ? to_f16(value) : value;
}

inline bool is_f32_subnormal(double value) { return std::abs(value) < kF32MinNormal && value != 0; }

/// The storage of an F16 value.
struct Half {
  std::uint16_t bits;

  Half() = default;
  explicit Half(double value) {
    const double size = std::abs(to_f16(value));
    std::uint64_t code = (std::bit_cast<std::uint64_t>(size) >> 42) - kBiasGap;
    if (size < kF16MinNormal) code = static_cast<std::uint32_t>(size * 0x1p24);
    if (!std::isfinite(size)) code = std::isnan(size) ? 0x7e00 : 0x7c00;
    bits = static_cast<std::uint16_t>(code | (std::bit_cast<std::uint64_t>(value) >> 63 << 15));
  }

  explicit operator double() const {
    const std::uint64_t code = bits & 0x7fffU;
    auto size = std::bit_cast<double>((code + kBiasGap) << 42);
    if (code < 0x400) size = static_cast<int>(code) * 0x1p-24;
    if (code >= 0x7c00) size = code == 0x7c00 ? kInfinity : kNan;  // NOLINT(*-narrowing-*): NaN != NaN.
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | (std::uint64_t{bits} >> 15 << 63));
  }

 private:
  static constexpr std::uint64_t kBiasGap = (1023 - 15) << 10;
};

}  // namespace acl_tune::reference
