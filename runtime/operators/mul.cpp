#include "runtime/core/kernel_source.hpp"
#include "runtime/operators/activated.hpp"
#include "runtime/operators/builtin.hpp"
#include "runtime/operators/list.hpp"
#include "runtime/operators/mul_integer.hpp"
#include "runtime/planning/quantizer.hpp"

namespace acl_tune {
namespace {

struct MulParameters {
  float scale;
  kernel::Activation activation;
  float a_zero_point;
  float b_zero_point;
  kernel::Quantizer output;
};

bool saturates(const Call& call) { return word_parameter(call, "overflow", {"wrap", "saturate"}) == 1; }

Rounding rounding_of(const Call& call) {
  return static_cast<Rounding>(
      word_parameter(call, "rounding", {"to_zero", "to_nearest_up", "to_nearest_even"}));
}

/// The type that the call asks for if the inputs allow it, and else their usual one.
DataType output_type(const Call& call) {
  using enum DataType;
  const DataType a = call.inputs[0].dtype;
  const DataType b = call.inputs[1].dtype;
  require_type(call, 0, {f32, f16, u8, s16, s32, qasymm8, qasymm8_signed, qsymm16});
  require_type(call, 1, a == u8 || a == s16 ? std::vector{u8, s16} : std::vector{a});
  const DataType wanted = call.outputs.empty() ? unspecified : call.outputs[0].dtype;
  if (b == s16 || (a == u8 && wanted == s16)) return s16;
  return a == qsymm16 && wanted == s32 ? s32 : a;
}

class Mul final : public Builtin {
 public:
  Mul() : Builtin("mul", 2, 2) {}

  [[nodiscard]] Parameters defaults() const override {
    return {{"scale", 1.0}, {"overflow", "saturate"}, {"rounding", "to_zero"}, {"activation", Activation{}}};
  }

  [[nodiscard]] std::unique_ptr<Problem> opencl_problem(const Call& call) const override {
    static const auto family = embedded_family("mul", kElementwiseLaunchRule);
    const Tensor& a = call.inputs[0];
    const Tensor& b = call.inputs[1];
    const Tensor& y = call.outputs[0];
    const float scale = real_parameter(call, "scale");
    MulParameters parameters{scale, kernel::Activation(activation_of(call)), static_cast<float>(a.zero_point),
                             static_cast<float>(b.zero_point)};
    if (info(y.dtype).is_float)
      return elementwise_problem(call, activated_kernel(call, family, Argument::value(parameters)));
    if (!y.scale)
      return elementwise_problem(call, integer_mul_kernel(call, scale, rounding_of(call), saturates(call)));
    parameters.output =
        kernel::Quantizer::to(y, double{scale} * a.scale.value() * b.scale.value() / *y.scale);
    const Settings options = Settings().set("TYPE", kernel::storage_name(y.dtype));
    return elementwise_problem(call, {family, elementwise_form(call, options, Argument::value(parameters))});
  }

  [[nodiscard]] std::vector<Call> samples() const override {
    using enum DataType;
    const Shape shape{3, 40};
    std::vector<Call> calls;
    for (const DataType type : {f32, f16, qasymm8, qasymm8_signed, qsymm16}) {
      calls.push_back(sample({type, type}, shape));
      if (info(type).is_float)
        calls.emplace_back(sample({type, type}, shape)).parameters["activation"] = "gelu";
    }
    std::vector<Call> widening;
    for (const double scale : {0.25, 1.0 / 255, 0.3, 1.5}) {
      for (const auto& [a, b, y] : {std::array{u8, u8, u8},
                                    {u8, s16, s16},
                                    {s16, u8, s16},
                                    {s16, s16, s16},
                                    {s32, s32, s32},
                                    {u8, u8, s16},
                                    {qsymm16, qsymm16, s32}}) {
        Call& call = (y == a || y == b ? calls : widening).emplace_back(sample({a, b}, shape));
        call.outputs = {{.dtype = y}};
        call.parameters["scale"] = scale;
      }
    }
    calls = with_in_place(calls);
    calls.insert(calls.end(), widening.begin(), widening.end());
    return calls;
  }

 private:
  [[nodiscard]] std::vector<Tensor> expected_outputs(const Call& call) const override {
    const DataType type = output_type(call);
    const float scale = real_parameter(call, "scale");
    if (scale < 0) reject("scale: must be at least 0, but is {}", scale);
    saturates(call);
    rounding_of(call);
    if (!info(type).is_float && activation_of(call).function != "identity") {
      reject("activation: mul takes one only for f32 and f16, not for {}", info(type).name);
    }
    Tensor output{broadcast_shape(call), type};
    if (info(type).is_quantized) {
      output.scale = call.inputs[0].scale;
      output.zero_point = call.inputs[0].zero_point;
    }
    return {output};
  }
};

}  // namespace

OperationPtr mul_operation() { return std::make_shared<Mul>(); }

}  // namespace acl_tune
