// instance_norm, and its first stage as an operator of its own: mean_variance.
#include "runtime/operators/builtin.hpp"
#include "runtime/operators/list.hpp"
#include "runtime/planning/normalization.hpp"

namespace acl_tune {
namespace {

bool is_nhwc(const Call& call) { return word_parameter(call, "layout", {"nchw", "nhwc"}) == 1; }

bool stays_in_half(const Call& call) {
  return call.inputs[0].dtype == DataType::f16 && !flag_parameter(call, "mixed_precision");
}

Reduction reduce_planes(const Call& call, const Tensor& y) {
  const std::size_t first = is_nhwc(call) ? 1 : 0;
  Reduction reduction = reduce_over(call.inputs[0], y, first, first + 2);
  reduction.over_planes = true;
  return reduction;
}

class OverPlanes : public Builtin {
 public:
  OverPlanes(std::string name, std::size_t overwritable_inputs)
      : Builtin(std::move(name), 1, overwritable_inputs) {}

  [[nodiscard]] Parameters defaults() const override {
    return {{"layout", "nchw"}, {"mixed_precision", true}};
  }

  [[nodiscard]] std::vector<Call> samples() const override {
    std::vector<Call> calls;
    for (const char* layout : {"nchw", "nhwc"}) {
      for (const auto& [type, mixed] :
           {std::pair{DataType::f32, true}, {DataType::f16, true}, {DataType::f16, false}}) {
        calls.emplace_back(sample({type}, {2, 8, 8, 8})).parameters = {{"layout", layout},
                                                                       {"mixed_precision", mixed}};
      }
    }
    return calls;
  }

 protected:
  static void check_input(const Call& call) {
    require_type(call, 0, {DataType::f32, DataType::f16});
    const Shape& shape = call.inputs[0].shape;
    const bool nhwc = is_nhwc(call);
    if (shape.size() != 3 && shape.size() != 4) {
      reject("inputs[0].shape: {} needs rank 4 ({}), or rank 3 for one image, but the shape is {}", call.op,
             nhwc ? "N, H, W, C" : "N, C, H, W", to_text(shape));
    }
  }
};

class InstanceNorm final : public OverPlanes {
 public:
  InstanceNorm() : OverPlanes("instance_norm", 1) {}

  [[nodiscard]] Parameters defaults() const override {
    Parameters parameters = OverPlanes::defaults();
    parameters.insert({{"gamma", 1.0}, {"beta", 0.0}, {"epsilon", 1e-12}});
    return parameters;
  }

  [[nodiscard]] std::unique_ptr<Problem> opencl_problem(const Call& call) const override {
    Reduction reduction = reduce_planes(call, call.outputs[0]);
    reduction.affine = {real_parameter(call, "epsilon"), real_parameter(call, "gamma"),
                        real_parameter(call, "beta")};
    return normalization_problem(call, std::move(reduction), stays_in_half(call));
  }

  [[nodiscard]] std::vector<Call> samples() const override { return with_in_place(OverPlanes::samples()); }

 private:
  [[nodiscard]] std::vector<Tensor> expected_outputs(const Call& call) const override {
    check_input(call);
    const float epsilon = real_parameter(call, "epsilon");
    if (epsilon <= 0) reject("epsilon: must be above 0 in F32, but is {}", epsilon);
    return {{call.inputs[0].shape, call.inputs[0].dtype}};
  }
};

class MeanVariance final : public OverPlanes {
 public:
  MeanVariance() : OverPlanes("mean_variance", 0) {}

  [[nodiscard]] std::unique_ptr<Problem> opencl_problem(const Call& call) const override {
    const Tensor& y = call.outputs[0];
    // The means, as a tensor that broadcasts to x.
    Tensor means{.shape = {y.shape[0], 1, 1, 1}, .strides = {y.strides[0], 0, 0, 0}, .offset = y.offset};
    const std::size_t channel_axis = is_nhwc(call) ? 3 : 1;
    means.shape[channel_axis] = y.shape[2];
    means.strides[channel_axis] = y.strides[2];
    Reduction reduction = reduce_planes(call, means);
    reduction.sink = stays_in_half(call) ? Sink::f16_statistics : Sink::f32_statistics;
    reduction.variance_offset = y.strides[1];
    return normalization_problem(call, std::move(reduction));
  }

 private:
  [[nodiscard]] std::vector<Tensor> expected_outputs(const Call& call) const override {
    check_input(call);
    const Shape& shape = call.inputs[0].shape;
    const std::int64_t channels = is_nhwc(call) ? shape.back() : shape[shape.size() - 3];
    return {{{shape.size() == 4 ? shape[0] : 1, 2, channels},
             stays_in_half(call) ? DataType::f16 : DataType::f32}};
  }
};

}  // namespace

OperationPtr instance_norm_operation() { return std::make_shared<InstanceNorm>(); }
OperationPtr mean_variance_operation() { return std::make_shared<MeanVariance>(); }

}  // namespace acl_tune
