#include "runtime/core/kernel_source.hpp"
#include "runtime/operators/activation.hpp"
#include "runtime/operators/builtin.hpp"
#include "runtime/operators/list.hpp"
#include "runtime/planning/elementwise.hpp"
#include "runtime/planning/quantizer.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

constexpr std::size_t kFactors = 2;
constexpr std::size_t kAddends = 3;

// The structures of kernels/cl/add_mul_add.cl.
struct Dequantizer {
  float scale = 0;
  float zero_point = 0;
};

struct AddMulAddParameters {
  Bounds bounds;
  std::array<Dequantizer, 4> inputs = {};
  std::array<std::int32_t, 2> flips = {};
  kernel::Quantizer y;
  kernel::Quantizer sum;
};

struct Coefficients {
  std::int64_t offset;
  std::int64_t step;
  std::int32_t bytes;
  std::int32_t is_signed;
  std::int64_t zero_point;
};

AddMulAddParameters kernel_parameters(const Call& call) {
  AddMulAddParameters parameters{clamp_bounds(activation_of(call)).value()};
  if (info(call.inputs[0].dtype).is_float) return parameters;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    const Tensor& input = call.inputs[i];
    const int flip = i >= kFactors && info(input.dtype).is_signed ? 0x80 : 0;
    parameters.inputs[i] = {input.scale.value_or(0), static_cast<float>(input.zero_point + flip)};
    if (i >= kFactors) parameters.flips[i - kFactors] = flip;
  }
  const auto quantizer = [](const Tensor& output) {
    return kernel::Quantizer::rounding_away_to(output, 1.0 / output.scale.value());
  };
  parameters.y = quantizer(call.outputs.front());
  parameters.sum = quantizer(call.outputs.back());
  const StoredBounds stored = quantize_bounds(parameters.bounds, call.outputs.front());
  parameters.y.lowest = stored.lowest;
  parameters.y.highest = stored.highest;
  return parameters;
}

/// Has a first launch turn coefficients of any quantised type into F32, in the workspace.
ElementwiseForm with_coefficients_in_workspace(ElementwiseForm form, const Call& call) {
  const std::int64_t channels = call.inputs[kFactors].shape[0];
  Plan& plan = form.preparation;
  Launch launch{"dequantize_coefficients", {2 * channels, 1, 1}};
  for (const std::size_t i : {kFactors, kAddends}) {
    const Tensor& input = call.inputs[i];
    launch.arguments.push_back(Argument::tensor(i));
    launch.arguments.push_back(
        Argument::value(Coefficients{input.offset, input.strides[0], info(input.dtype).bytes,
                                     info(input.dtype).is_signed, input.zero_point}));
    form.inputs[i] = {
        Argument::workspace(),
        {.shape = {channels}, .dtype = DataType::f32, .strides = {1}, .offset = std::ssize(plan.constants)}};
    plan.constants.insert(plan.constants.end(), input.scales.begin(), input.scales.end());
    if (input.scale)
      plan.constants.insert(plan.constants.end(), static_cast<std::size_t>(channels), *input.scale);
  }
  launch.arguments.insert(launch.arguments.end(),
                          {Argument::constants(), Argument::workspace(), Argument::value(channels)});
  plan.launches.push_back(std::move(launch));
  plan.workspace_bytes = 2 * channels * std::int64_t{sizeof(float)};
  form.options.set("COEFFICIENTS", "F32");
  return form;
}

class AddMulAdd final : public Builtin {
 public:
  AddMulAdd() : Builtin("add_mul_add", 4, 2) {}

  [[nodiscard]] Parameters defaults() const override { return {{"activation", Activation{}}}; }

  [[nodiscard]] std::unique_ptr<Problem> opencl_problem(const Call& call) const override {
    static const auto family = embedded_family("add_mul_add", kElementwiseLaunchRule);
    const DataType type = call.inputs[0].dtype;
    Settings options;
    options.set("TYPE", kernel::storage_name(type));
    options.set("COEFFICIENTS", info(type).is_float ? kernel::storage_name(type) : "U8");
    ElementwiseKernel kernel{family,
                             elementwise_form(call, options, Argument::value(kernel_parameters(call)))};
    kernel.has_dense_variants = false;
    if (call.outputs.size() == 1) {
      kernel.form.outputs.push_back(kernel.form.outputs[0]);
      kernel.form.outputs[1].present = false;
    } else {
      kernel.pattern = "with_sum";
    }
    if (info(type).is_quantized) {
      kernel.generic_form = with_coefficients_in_workspace(kernel.form, call);
      const auto is_plain = [&](std::size_t i) {
        return info(call.inputs[i].dtype).bytes == 1 && call.inputs[i].scale;
      };
      if (!is_plain(kFactors) || !is_plain(kAddends)) kernel.form = *kernel.generic_form;
    }
    return elementwise_problem(call, std::move(kernel));
  }

  [[nodiscard]] std::vector<Call> samples() const override {
    using enum DataType;
    std::vector<Call> calls;
    for (const auto& [type, coefficients] : {std::pair{f32, f32},
                                             {f16, f16},
                                             {qasymm8, qasymm8},
                                             {qasymm8, qsymm16},
                                             {qasymm8_signed, qsymm8},
                                             {qasymm8_signed, qsymm16}}) {
      Call& call = calls.emplace_back(sample({type, type}, {3, 40}));
      call.inputs.resize(4, sample_tensor(coefficients, {40}));
      call.outputs.resize(2, sample_tensor(type, {}));
    }
    return calls;
  }

 private:
  [[nodiscard]] std::vector<Tensor> expected_outputs(const Call& call) const override {
    using enum DataType;
    const Tensor& a = call.inputs[0];
    require_type(call, 0, {f32, f16, qasymm8, qasymm8_signed});
    require_type(call, 1, {a.dtype});
    if (call.inputs[1].shape != a.shape) {
      reject("inputs[1].shape: must be {}, as add_mul_add does not broadcast, but is {}", to_text(a.shape),
             to_text(call.inputs[1].shape));
    }
    for (const std::size_t i : {kFactors, kAddends}) {
      require_type(call, i,
                   info(a.dtype).is_float
                       ? std::vector{a.dtype}
                       : std::vector{qasymm8, qasymm8_signed, qsymm8, qsymm8_per_channel, qsymm16});
      if (call.inputs[i].shape != Shape{a.shape.back()}) {
        reject("inputs[{}].shape: must be [{}], one coefficient for each channel, but is {}", i,
               a.shape.back(), to_text(call.inputs[i].shape));
      }
    }
    if (!clamp_bounds(activation_of(call))) {
      reject("activation: add_mul_add takes identity, relu, bounded_relu or lu_bounded_relu, not {}",
             activation_of(call).function);
    }
    return std::vector<Tensor>(call.outputs.size() > 1 ? 2 : 1, {a.shape, a.dtype});
  }
};

}  // namespace

OperationPtr add_mul_add_operation() { return std::make_shared<AddMulAdd>(); }

}  // namespace acl_tune
