#include "tuner/reference/activation.hpp"
#include "tuner/reference/elementwise.hpp"

namespace acl_tune::reference {
namespace {

constexpr std::size_t kMultiplier = 2;
constexpr std::size_t kAddend = 3;

class FloatAddMulAdd final : public Elementwise {
  using Elementwise::Elementwise;

  static Allowed multiply_add(double sum, double multiplier, double addend) {
    const double product = sum * multiplier;
    Allowed allowed = Allowed::near(product + addend, 2 * kU * (std::abs(product) + std::abs(addend)));
    // Unless it is fused, the product overflows and underflows as an F32 value.
    if (std::abs(product) > kF32Max || std::abs(product) < kF32MinNormal) {
      allowed.include(Allowed::exactly(to_f32(product) + addend));
    }
    if (is_f32_subnormal(sum) || is_f32_subnormal(product)) {
      allowed.include(Allowed::exactly(0 * multiplier + addend));
    }
    return allowed;
  }

  void evaluate(Block& block) const override {
    const DataType type = output_type();
    for (std::size_t i = 0; i < block.size; ++i) {
      const double sum = rounded(type, block.in[0][i] + block.in[1][i]);
      block.out[0][i] = multiply_add(sum, block.in[kMultiplier][i], block.in[kAddend][i]);
      block.out[1][i] = Allowed::exactly(sum);
    }
    activate(parameter<Activation>("activation"), std::span(block.out[0]).first(block.size));
  }

  [[nodiscard]] Domain domain(std::size_t input) const override {
    return input == kMultiplier ? Domain{0.25, 0.75} : Domain{};  // Calls in place then converge.
  }
};

class QuantizedAddMulAdd final : public Elementwise {
  using Elementwise::Elementwise;

  static double coefficient(const Tensor& tensor, std::size_t channel, double stored) {
    return to_f32(tensor.scales.empty() ? real_value(tensor, stored) : tensor.scales[channel] * stored);
  }

  /// The stored value of a bound, which is divided by the scale in F32 and so may cross a tie.
  static Allowed quantize_bound(const Tensor& output, double bound) {
    const double steps = bound / output.scale.value_or(1);
    const double one = std::round(steps);
    const double other = std::round(to_f32(steps));
    return Quantizer(output).saturated(std::min(one, other), std::max(one, other));
  }

  void evaluate(Block& block) const override {
    const std::vector<Tensor>& inputs = call().inputs;
    const Tensor& result = call().outputs.front();
    const Tensor& sum = call().outputs.back();  // Without a second output, nothing reads block.out[1].
    const Quantizer quantize_result(result);
    const Quantizer quantize_sum(sum);
    const double result_steps = 1.0 / result.scale.value_or(1);
    const double sum_steps = 1.0 / sum.scale.value_or(1);
    const Bounds bounds = clamp_bounds(parameter<Activation>("activation"));
    const Allowed lower = quantize_bound(result, bounds.lower);
    const Allowed upper = quantize_bound(result, bounds.upper);

    const auto channels = static_cast<std::size_t>(result.shape.back());
    std::size_t channel = static_cast<std::size_t>(block.first) % channels;
    for (std::size_t i = 0; i < block.size; ++i) {
      const double u = real_value(inputs[0], block.in[0][i]);
      const double v = real_value(inputs[1], block.in[1][i]);
      const double m = coefficient(inputs[kMultiplier], channel, block.in[kMultiplier][i]);
      const double c = coefficient(inputs[kAddend], channel, block.in[kAddend][i]);
      const double terms = std::abs(u) + std::abs(v);
      const Allowed y = quantize_result(((u + v) * m + c) * result_steps,
                                        (terms * std::abs(m) + std::abs(c)) * result_steps);
      block.out[0][i] = {std::min(std::max(y.low, lower.low), upper.low),
                         std::min(std::max(y.high, lower.high), upper.high)};
      block.out[1][i] = quantize_sum((u + v) * sum_steps, terms * sum_steps);
      if (++channel == channels) channel = 0;
    }
  }
};

}  // namespace

ReferencePtr add_mul_add(const Call& call) {
  if (info(call.inputs[0].dtype).is_float) return std::make_shared<FloatAddMulAdd>(call);
  return std::make_shared<QuantizedAddMulAdd>(call);
}

}  // namespace acl_tune::reference
