#include "runtime/core/kernel_source.hpp"
#include "runtime/operators/activated.hpp"
#include "runtime/operators/builtin.hpp"
#include "runtime/operators/list.hpp"

namespace acl_tune {
namespace {

class ComplexMul final : public Builtin {
 public:
  ComplexMul() : Builtin("complex_mul", 2, 2) {}

  [[nodiscard]] Parameters defaults() const override { return {{"activation", Activation{}}}; }

  [[nodiscard]] std::unique_ptr<Problem> opencl_problem(const Call& call) const override {
    static const auto family = embedded_family("complex_mul", kElementwiseLaunchRule);
    ElementwiseKernel kernel =
        activated_kernel(call, family, Argument::value(kernel::Activation(activation_of(call))));
    kernel.lanes_are_pairs = true;
    return elementwise_problem(call, std::move(kernel));
  }

  [[nodiscard]] std::vector<Call> samples() const override {
    std::vector<Call> calls;
    for (const DataType type : {DataType::f32, DataType::f16}) {
      for (const char* function : {"relu", "logistic"}) {
        calls.emplace_back(sample({type, type}, {3, 20, 2})).parameters["activation"] = function;
      }
    }
    return with_in_place(calls);
  }

 private:
  [[nodiscard]] std::vector<Tensor> expected_outputs(const Call& call) const override {
    require_type(call, 0, {DataType::f32, DataType::f16});
    require_type(call, 1, {call.inputs[0].dtype});
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      const Shape& shape = call.inputs[i].shape;
      if (shape.back() != 2) {
        reject(
            "inputs[{}].shape: the last extent of a complex tensor must be 2 (re, im), but the shape is {}",
            i, to_text(shape));
      }
    }
    return {{broadcast_shape(call), call.inputs[0].dtype}};
  }
};

}  // namespace

OperationPtr complex_mul_operation() { return std::make_shared<ComplexMul>(); }

}  // namespace acl_tune
