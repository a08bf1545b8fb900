#include "runtime/operators/builtin.hpp"
#include "runtime/operators/list.hpp"
#include "runtime/planning/normalization.hpp"

namespace acl_tune {
namespace {

class MeanStddevNorm final : public Builtin {
 public:
  MeanStddevNorm() : Builtin("mean_stddev_norm", 1, 1) {}

  [[nodiscard]] Parameters defaults() const override { return {{"epsilon", 1e-8}}; }

  [[nodiscard]] std::unique_ptr<Problem> opencl_problem(const Call& call) const override {
    Reduction reduction = reduce_over(call.inputs[0], call.outputs[0], 0, 1);
    reduction.affine.epsilon = real_parameter(call, "epsilon");
    return normalization_problem(call, std::move(reduction));
  }

  [[nodiscard]] std::vector<Call> samples() const override {
    return with_in_place({sample({DataType::f32}, {3, 40}), sample({DataType::f16}, {3, 40})});
  }

 private:
  [[nodiscard]] std::vector<Tensor> expected_outputs(const Call& call) const override {
    require_type(call, 0, {DataType::f32, DataType::f16});
    const float epsilon = real_parameter(call, "epsilon");
    if (epsilon < 0) reject("epsilon: must be at least 0, but is {}", epsilon);
    return {{call.inputs[0].shape, call.inputs[0].dtype}};
  }
};

}  // namespace

OperationPtr mean_stddev_norm_operation() { return std::make_shared<MeanStddevNorm>(); }

}  // namespace acl_tune
