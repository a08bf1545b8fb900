#include "tuner/reference/activation.hpp"
#include "tuner/reference/elementwise.hpp"

namespace acl_tune::reference {
namespace {

class FloatMul final : public Elementwise {
  using Elementwise::Elementwise;

  static Allowed scaled(double product, double scale) {
    if (scale == 1) return Allowed::exactly(product);
    // The product is an F32 value before it is scaled, so it overflows and underflows as one.
    const double size = std::abs(product);
    const double y = (size > kF32Max || size < kF32MinNormal ? to_f32(product) : product) * scale;
    Allowed allowed = Allowed::near(y, 4 * kU * std::abs(y));
    if (size < kF32MinNormal) allowed.include(Allowed::exactly(0));
    return allowed;
  }

  void evaluate(Block& block) const override {
    const auto scale = parameter<double>("scale");
    for (std::size_t i = 0; i < block.size; ++i) {
      block.out[0][i] = scaled(block.in[0][i] * block.in[1][i], scale);
    }
    activate(parameter<Activation>("activation"), std::span(block.out[0]).first(block.size));
  }

  [[nodiscard]] Domain domain(std::size_t input) const override {
    const double sign = parameter<Activation>("activation").function == "sqrt" ? 1 : 0;
    if (!in_place() || overwrites(input)) return {0.5, 2, sign};
    // Each call then changes the overwritten input's size only a little.
    const double neutral = 1 / std::clamp(parameter<double>("scale"), 0x1p-15, 0x1p13);
    return {0.98 * neutral, 1.02 * neutral, sign};
  }
};

class QuantizedMul final : public Elementwise {
  using Elementwise::Elementwise;

  void evaluate(Block& block) const override {
    const std::vector<Tensor>& inputs = call().inputs;
    const Quantizer quantize(call().outputs[0]);
    const double factor = parameter<double>("scale") / call().outputs[0].scale.value_or(1);
    for (std::size_t i = 0; i < block.size; ++i) {
      const double steps =
          real_value(inputs[0], block.in[0][i]) * real_value(inputs[1], block.in[1][i]) * factor;
      block.out[0][i] = quantize(steps, std::abs(steps));
    }
  }
};

/// Holds a 63-bit product times a 24-bit significand, shifted left by 32.
using Wide = __int128_t;

class IntegerMul final : public Elementwise {
 public:
  explicit IntegerMul(const Call& call)
      : Elementwise(call),
        lowest_(lowest(output_type())),
        highest_(highest(output_type())),
        wraps_(parameter<std::string>("overflow") == "wrap"),
        to_zero_(parameter<std::string>("rounding") == "to_zero"),
        ties_up_(parameter<std::string>("rounding") == "to_nearest_up"),
        by_255_(parameter<double>("scale") == to_f32(1.0 / 255)) {
    int exponent = 0;
    const double significand = std::frexp(parameter<double>("scale"), &exponent) * 0x1p24;
    // Longer shifts change nothing: the result has left every output type, or is 0 in every rounding.
    multiplier_ = static_cast<Wide>(significand) << std::clamp(exponent - 24, 0, 32);
    shift_ = std::clamp(24 - exponent, 0, 100);
  }

 private:
  /// `floor + remainder / divisor` rounded, where 0 <= remainder < divisor.
  [[nodiscard]] Wide round(Wide floor, Wide remainder, Wide divisor) const {
    if (to_zero_) return floor + static_cast<int>((floor < 0) & (remainder != 0));
    const bool tie_goes_up = ties_up_ || (floor & 1) != 0;
    return floor + static_cast<int>(2 * remainder + static_cast<int>(tie_goes_up) > divisor);
  }

  [[nodiscard]] Wide scaled(std::int64_t product) const {
    if (by_255_) {
      const std::int64_t remainder = (product % 255 + 255) % 255;
      return round((product - remainder) / 255, remainder, 255);
    }
    const Wide numerator = product * multiplier_;
    const Wide divisor = Wide{1} << shift_;
    return round(numerator >> shift_, numerator & (divisor - 1), divisor);
  }

  void evaluate(Block& block) const override {
    for (std::size_t i = 0; i < block.size; ++i) {
      const Wide exact =
          scaled(static_cast<std::int64_t>(block.in[0][i]) * static_cast<std::int64_t>(block.in[1][i]));
      const Wide stored = wraps_ ? ((exact - lowest_) & (highest_ - lowest_)) + lowest_
                                 : std::clamp<Wide>(exact, lowest_, highest_);
      block.out[0][i] = Allowed::exactly(static_cast<std::int32_t>(stored));
    }
  }

  std::int64_t lowest_;
  std::int64_t highest_;
  bool wraps_;
  bool to_zero_;
  bool ties_up_;
  bool by_255_;
  Wide multiplier_;  ///< The scale is multiplier_ / 2^shift_.
  int shift_;
};

}  // namespace

ReferencePtr mul(const Call& call) {
  const TypeInfo& output = info(call.outputs[0].dtype);
  if (output.is_float) return std::make_shared<FloatMul>(call);
  if (output.is_quantized) return std::make_shared<QuantizedMul>(call);
  return std::make_shared<IntegerMul>(call);
}

}  // namespace acl_tune::reference
