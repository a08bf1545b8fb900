#include "kernels/neon/folding.hpp"

#include <cmath>

namespace acl_tune::simd {
namespace {

// The folded form errs by under 8 * 2^-24 of its terms, which is 1/64 at 2^15 steps. Below that, results
// also fit 16 bits, which the kernels rely on.
constexpr double kMaxSteps = 32000;
constexpr double kLargestStored = 255;

/// Whether products and quotients of such scales stay well inside F32's range.
bool is_moderate(const Quantization& quantization) { return std::abs(std::ilogb(quantization.scale)) <= 40; }

bool fits(double largest, const Quantization& output) {
  return is_moderate(output) && largest / output.scale + std::abs(output.zero_point) < kMaxSteps;
}

}  // namespace

bool can_fold(const Constants& constants, bool with_sum, double largest_mul, double largest_add) {
  const double largest_sum =
      kLargestStored * (double{constants.a.scale} + constants.b.scale) + std::abs(sum_offset(constants));
  return is_moderate(constants.a) && is_moderate(constants.b) &&
         fits(largest_sum * largest_mul + largest_add, constants.out) &&
         (!with_sum || fits(largest_sum, constants.sum));
}

void fold(const Constants& constants, float* __restrict mul, float* __restrict add, std::size_t count) {
  const float slope = constants.a.scale / constants.out.scale;
  const auto offset = static_cast<float>(sum_offset(constants));
  const float inverse = 1 / constants.out.scale;
  for (std::size_t group = 0; group < count; group += kFoldGroup) {
    for (std::size_t i = 0; i < kFoldGroup; ++i) {  // A fixed length lets the compiler vectorise it.
      add[group + i] = (mul[group + i] * offset + add[group + i]) * inverse;
      mul[group + i] *= slope;
    }
  }
}

}  // namespace acl_tune::simd
