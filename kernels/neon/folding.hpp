#pragma once

// The vector kernels compute quantised add_mul_add straight from the stored values a and b, once scales and
// zero points are folded into the coefficients. The floating-point form serves nearly any scales:
//   result = round((a + ratio * b) * mul + add) + zero point
// The fixed-point form takes about half the instructions. `mul` holds two 16-bit weights and `add` a bias:
//   result = (a * weight_a + b * weight_b + bias) >> kFractionBits

#include <optional>

#include "kernels/neon/kernel.hpp"

namespace acl_tune::simd {

/// Rounding both weights to this many bits moves a result by at most 1/128 of a step.
inline constexpr int kFractionBits = 14;

/// The real value of the sum where both inputs hold `stored`.
inline double real_sum(const Constants& constants, double stored) {
  return constants.a.scale * (stored - constants.a.zero_point) +
         constants.b.scale * (stored - constants.b.zero_point);
}

/// What is known of the coefficients before a run.
struct CoefficientRange {
  double largest_mul = 0;
  double largest_add = 0;
  double mul_scale = 1;
};

/// The quickest form that is right to 1/64 of a step, if there is one.
std::optional<Arithmetic> choose_arithmetic(const Constants& constants, bool with_sum,
                                            const CoefficientRange& coefficients);

}  // namespace acl_tune::simd
