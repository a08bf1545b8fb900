#include "kernels/neon/folding.hpp"

#include <algorithm>
#include <cmath>

namespace acl_tune::simd {
namespace {

// Folding errs by under 8 * 2^-24 of its terms, which is 1/64 at 2^15 steps. Below that, results also fit
// 16 bits, which the kernels rely on. Fixed point has to leave most of the error to its weights.
constexpr double kMaxSteps = 32000;
constexpr double kMaxFixedPointSteps = kMaxSteps / 4;
constexpr double kMaxWeight = double{INT16_MAX} / (1 << kFractionBits);
constexpr double kLargestStored = 255;

/// Whether products and quotients of such scales stay well inside F32's range.
bool is_moderate(const Quantization& quantization) { return std::abs(std::ilogb(quantization.scale)) <= 40; }

/// Such a weight puts many results exactly on a tie, which only floating point rounds away from zero.
bool makes_ties(double weight) { return weight < 1 && weight == std::exp2(std::ilogb(weight)); }

std::optional<Arithmetic> arithmetic_for(const Constants& constants, const Quantization& output,
                                         const CoefficientRange& coefficients) {
  const double a = constants.a.scale;
  const double b = constants.b.scale;
  const double largest_sum = kLargestStored * (a + b) + std::abs(real_sum(constants, 0));
  const double steps = (largest_sum * coefficients.largest_mul + coefficients.largest_add) / output.scale +
                       std::abs(output.zero_point);
  if (!is_moderate(output) || !(steps < kMaxSteps)) return std::nullopt;
  const bool fits =
      steps < kMaxFixedPointSteps && std::max(a, b) * coefficients.largest_mul / output.scale < kMaxWeight;
  const double unit = coefficients.mul_scale;
  const bool has_ties = makes_ties(a * unit / output.scale) || makes_ties(b * unit / output.scale);
  return fits && !has_ties ? Arithmetic::fixed_point : Arithmetic::floating_point;
}

}  // namespace

std::optional<Arithmetic> choose_arithmetic(const Constants& constants, bool with_sum,
                                            const CoefficientRange& coefficients) {
  if (!is_moderate(constants.a) || !is_moderate(constants.b)) return std::nullopt;
  const std::optional<Arithmetic> for_result = arithmetic_for(constants, constants.out, coefficients);
  if (!with_sum) return for_result;
  return std::min(for_result, arithmetic_for(constants, constants.sum, {.largest_mul = 1}));
}

}  // namespace acl_tune::simd
