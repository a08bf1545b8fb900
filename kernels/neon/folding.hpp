#pragma once

// The vector kernels compute quantised add_mul_add straight from stored values, in two multiply-adds:
//   u = a + ratio * b        result = round(u * mul + add) + zero point
// which works once the scales and the inputs' zero points are folded into the coefficients.

#include <cstddef>

#include "kernels/neon/kernel.hpp"

namespace acl_tune::simd {

/// The real value of the inputs' sum is u * a.scale + sum_offset().
inline double sum_offset(const Constants& constants) {
  return -(double{constants.a.scale} * constants.a.zero_point +
           double{constants.b.scale} * constants.b.zero_point);
}

/// Whether the folded form is right to 1/64 of a step for coefficients up to these magnitudes.
bool can_fold(const Constants& constants, bool with_sum, double largest_mul, double largest_add);

/// fold() works on whole groups of this many entries.
inline constexpr std::size_t kFoldGroup = 16;

/// Folds dequantised coefficients in place, up to the next whole group after `count`.
void fold(const Constants& constants, float* mul, float* add, std::size_t count);

}  // namespace acl_tune::simd
