#include <array>
#include <string_view>

#include "runtime/core/error.hpp"
#include "tuner/reference/elementwise.hpp"

namespace acl_tune::reference {
namespace {

struct Function {
  std::string_view op;
  double (*value)(double);
  double f32_ulps;  ///< 0 for a result that is exact, the sign of a zero included.
  Domain domain;
  Domain in_place_domain = domain;  ///< Chosen to survive as many calls as can be.
};

constexpr double kF16Ulps = 2;

const auto kFunctions = std::to_array<Function>({
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }, 2, {0.01, 100, 1}},
    {"exp", [](double x) { return std::exp(x); }, 3, {0, 8}, {2, 8, -1}},
    {"log", [](double x) { return std::log(x); }, 3, {0.01, 100, 1}, {20, 60000, 1}},
    {"sin", [](double x) { return std::sin(x); }, 4, {0.1, 3}},
    {"neg", [](double x) { return -x; }, 0, {}},
    {"abs", [](double x) { return std::abs(x); }, 0, {}},
    {"round", [](double x) { return std::nearbyint(x); }, 0, {0, 100}},
});

class FloatUnary final : public Elementwise {
 public:
  FloatUnary(const Call& call, const Function& function) : Elementwise(call), function_(function) {}

 private:
  void evaluate(Block& block) const override {
    const DataType type = output_type();
    const double ulps = type == DataType::f16 ? kF16Ulps : function_.f32_ulps;
    for (std::size_t i = 0; i < block.size; ++i) {
      const double y = function_.value(block.in[0][i]);
      block.out[0][i] = sign_of_zero_matters() ? Allowed::exactly(y) : Allowed::near(y, ulps * ulp(type, y));
    }
  }

  [[nodiscard]] Domain domain(std::size_t /*input*/) const override {
    return in_place() ? function_.in_place_domain : function_.domain;
  }
  [[nodiscard]] bool sign_of_zero_matters() const override { return function_.f32_ulps == 0; }

  Function function_;
};

class IntegerNeg final : public Elementwise {
  using Elementwise::Elementwise;

  void evaluate(Block& block) const override {
    for (std::size_t i = 0; i < block.size; ++i) {
      const double x = block.in[0][i];
      block.out[0][i] = Allowed::exactly(x == -0x1p31 ? x : -x);
    }
  }
};

class QuantizedRsqrt final : public Elementwise {
  using Elementwise::Elementwise;

  void evaluate(Block& block) const override {
    const Quantizer quantize(call().outputs[0]);
    const double step = call().outputs[0].scale.value_or(1);
    for (std::size_t i = 0; i < block.size; ++i) {
      const double x = real_value(call().inputs[0], block.in[0][i]);
      const double steps = x < 0 ? 0 : 1 / (std::sqrt(x) * step);  // Infinite for 0, which saturates.
      block.out[0][i] = quantize(steps, steps);
    }
  }
};

}  // namespace

ReferencePtr unary(const Call& call) {
  const TypeInfo& type = info(call.inputs[0].dtype);
  if (call.op == "rsqrt" && type.is_quantized) return std::make_shared<QuantizedRsqrt>(call);
  if (call.op == "neg" && type.type == DataType::s32) return std::make_shared<IntegerNeg>(call);
  for (const Function& function : kFunctions) {
    if (function.op == call.op && type.is_float) return std::make_shared<FloatUnary>(call, function);
  }
  fail(Code::unsupported, "'{}' has no reference for {}", call.op, type.name);
}

}  // namespace acl_tune::reference
