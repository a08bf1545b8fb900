#include "runtime/operators/mul_integer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/core/kernel_source.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

/// The Parameters of kernels/cl/mul_integer.cl, which describes the fields.
struct MulIntegerParameters {
  std::int64_t bias = 0;
  std::int64_t negative_bias = 0;
  std::int32_t odd_bias = 0;
  std::int32_t multiplier = 0;
  std::int32_t right_shift = 0;
  std::int32_t left_shift = 0;
  std::int32_t by_255 = 0;
  std::int32_t drops_30_bits = 0;
  std::int32_t saturates = 0;
  std::int32_t lowest = 0;
  std::int32_t highest = 0;
  std::uint32_t fraction = 0;
};

// With it, the rounded product of two 16-bit values still fits 32 bits.
constexpr int kLongestFastShift = 30;
// From it on, no shift is cut short.
constexpr float kLeastFraction = 0x1p-32F;

/// Writes the scale as an odd multiplier and a shift. Shifts stop where longer ones would change nothing.
void set_scale(MulIntegerParameters& parameters, float scale, bool has_wide_product) {
  if (scale == 0) return;
  int exponent = 0;
  const auto mantissa = static_cast<std::uint32_t>(std::ldexp(std::frexp(scale, &exponent), 24));
  parameters.multiplier = static_cast<std::int32_t>(mantissa >> std::countr_zero(mantissa));
  exponent += std::countr_zero(mantissa) - 24;
  parameters.left_shift = std::clamp(exponent, 0, parameters.saturates ? 31 : 32);
  parameters.drops_30_bits = has_wide_product && exponent <= -32;
  parameters.right_shift = std::clamp(-exponent - (parameters.drops_30_bits ? 30 : 0), 0, 62);
}

void set_rounding(MulIntegerParameters& parameters, Rounding rounding) {
  if (parameters.right_shift == 0) return;
  const std::int64_t half = std::int64_t{1} << (parameters.right_shift - 1);
  if (rounding == Rounding::to_zero) {
    parameters.negative_bias = 2 * half - 1;
  } else {
    parameters.odd_bias = rounding == Rounding::to_nearest_even;
    parameters.bias = half - parameters.odd_bias;
  }
}

MulIntegerParameters as_fraction(MulIntegerParameters parameters, Rounding rounding) {
  // For 1/255, 2^39 / 255 rounded up: too close for any product of 16-bit values to tell.
  const int shift = parameters.by_255 ? 39 : std::max(parameters.right_shift, 32);
  parameters.fraction = parameters.by_255 ? 0x80808081U
                                          : static_cast<std::uint32_t>(parameters.multiplier)
                                                << (shift - parameters.right_shift);
  parameters.right_shift = shift - 32;
  parameters.bias = rounding == Rounding::to_zero ? 0 : std::int64_t{1} << (shift - 1);
  parameters.negative_bias = rounding == Rounding::to_nearest_up ? -1 : 0;
  return parameters;
}

}  // namespace

ElementwiseKernel integer_mul_kernel(const Call& call, float scale, Rounding rounding, bool saturates) {
  static const auto family = embedded_family("mul_integer", kElementwiseLaunchRule);
  const DataType type = call.outputs[0].dtype;
  MulIntegerParameters parameters{.by_255 = scale == 1.0F / 255,
                                  .saturates = saturates,
                                  .lowest = static_cast<std::int32_t>(lowest(type)),
                                  .highest = static_cast<std::int32_t>(highest(type))};
  if (parameters.by_255) {
    parameters.bias = rounding == Rounding::to_zero ? 0 : 127;
  } else {
    set_scale(parameters, scale, call.inputs[0].dtype == DataType::s32);
    set_rounding(parameters, rounding);
  }

  Settings options{{"SCALE", "ANY"}};
  options.set("TYPE_A", kernel::storage_name(call.inputs[0].dtype));
  options.set("TYPE_B", kernel::storage_name(call.inputs[1].dtype)).set("TYPE_Y", kernel::storage_name(type));
  ElementwiseKernel result{family, elementwise_form(call, options, Argument::value(parameters))};
  const bool only_shifts = parameters.multiplier == 1 && parameters.left_shift == 0 &&
                           !parameters.drops_30_bits && parameters.right_shift <= kLongestFastShift;
  const bool is_fraction =
      !only_shifts && scale < 1 && scale >= kLeastFraction && call.inputs[0].dtype != DataType::s32;
  if (only_shifts || is_fraction) {
    result.generic_form = result.form;
    result.form.options.set("SCALE", is_fraction ? "FRACTION" : "SHIFT");
  }
  if (is_fraction) result.form.parameters = Argument::value(as_fraction(parameters, rounding));
  result.pattern = is_fraction ? "scale:fraction" : only_shifts ? "scale:shift" : "scale:any";
  return result;
}

}  // namespace acl_tune
