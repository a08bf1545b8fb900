#include <cmath>

#include "runtime/core/kernel_source.hpp"
#include "runtime/operators/builtin.hpp"
#include "runtime/operators/list.hpp"
#include "runtime/planning/elementwise.hpp"
#include "runtime/planning/quantizer.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

struct UnaryParameters {
  float zero_point = 0;
  kernel::Quantizer output;
};

/// The same bytes as fewer, wider elements where that is possible: a CPU moves those faster.
Call as_words(Call call) {
  constexpr std::int64_t kWord = 4;
  for (const Tensor* tensor : {call.inputs.data(), call.outputs.data()}) {
    if (tensor->strides != Shape{1} || tensor->shape[0] % kWord != 0 || tensor->offset != 0) return call;
  }
  for (Tensor* tensor : {call.inputs.data(), call.outputs.data()}) {
    tensor->shape[0] /= kWord;
    tensor->dtype = DataType::s32;
  }
  return call;
}

class Unary final : public Builtin {
 public:
  explicit Unary(std::string function) : Builtin(std::move(function), 1, 1) {}

  [[nodiscard]] std::unique_ptr<Problem> opencl_problem(const Call& given) const override {
    static const auto family = embedded_family("unary", kElementwiseLaunchRule);
    const Call call = name() == "copy" ? as_words(given) : given;
    const Tensor& x = call.inputs[0];
    const Tensor& y = call.outputs[0];
    UnaryParameters parameters;
    if (x.scale && y.scale) {
      parameters = {static_cast<float>(x.zero_point),
                    kernel::Quantizer::rounding_away_to(y, 1 / (std::sqrt(double{*x.scale}) * *y.scale))};
    }
    Settings options;
    options.set("FUNCTION", kernel::option_word(name())).set("TYPE", kernel::storage_name(x.dtype));
    return elementwise_problem(call, {family, elementwise_form(call, options, Argument::value(parameters))});
  }

  [[nodiscard]] std::vector<Call> samples() const override {
    std::vector<Call> calls;
    for (const DataType type : types()) {
      calls.push_back(sample({type}, {3, 40}));
      calls.back().outputs = {sample_tensor(type, {})};
    }
    return with_in_place(calls);
  }

 private:
  [[nodiscard]] std::vector<DataType> types() const {
    using enum DataType;
    if (name() == "copy") return {u8};
    if (name() == "rsqrt") return {f32, f16, qasymm8, qasymm8_signed};
    if (name() == "neg") return {f32, f16, s32};
    return {f32, f16};
  }

  [[nodiscard]] std::vector<Tensor> expected_outputs(const Call& call) const override {
    require_type(call, 0, types());
    return {{call.inputs[0].shape, call.inputs[0].dtype}};
  }
};

}  // namespace

OperationPtr unary_operation(std::string function) { return std::make_shared<Unary>(std::move(function)); }

}  // namespace acl_tune
