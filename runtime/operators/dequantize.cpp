#include "runtime/core/kernel_source.hpp"
#include "runtime/operators/builtin.hpp"
#include "runtime/operators/list.hpp"
#include "runtime/planning/elementwise.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

constexpr std::array kTypes = {DataType::qasymm8, DataType::qasymm8_signed, DataType::qsymm16};

struct DequantizeParameters {
  float scale;
  float zero_point;
};

class Dequantize final : public Builtin {
 public:
  Dequantize() : Builtin("dequantize", 1, 0) {}

  [[nodiscard]] std::unique_ptr<Problem> opencl_problem(const Call& call) const override {
    static const auto family = embedded_family("dequantize", kElementwiseLaunchRule);
    const Tensor& x = call.inputs[0];
    const Settings options = Settings().set("TYPE", kernel::storage_name(x.dtype));
    const DequantizeParameters parameters{x.scale.value(), static_cast<float>(x.zero_point)};
    return elementwise_problem(call, {family, elementwise_form(call, options, Argument::value(parameters))});
  }

  [[nodiscard]] std::vector<Call> samples() const override {
    std::vector<Call> calls;
    calls.reserve(kTypes.size());
    for (const DataType type : kTypes) calls.push_back(sample({type}, {3, 40}));
    return calls;
  }

 private:
  [[nodiscard]] std::vector<Tensor> expected_outputs(const Call& call) const override {
    require_type(call, 0, {kTypes.begin(), kTypes.end()});
    return {{call.inputs[0].shape, DataType::f32}};
  }
};

}  // namespace

OperationPtr dequantize_operation() { return std::make_shared<Dequantize>(); }

}  // namespace acl_tune
