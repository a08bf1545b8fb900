#include "tests/support/random_call.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "runtime/operators/catalog.hpp"
#include "tuner/reference/random.hpp"

namespace acl_tune::test {
namespace {

bool has_coefficients(const Call& call) { return call.op == "add_mul_add"; }

bool has_zero_point(DataType type) { return type == DataType::qasymm8 || type == DataType::qasymm8_signed; }

Call completed(const Call& call) {
  return (call.op == "copy" ? copy_operation() : find_builtin(call.op))->complete(call);
}

/// Gives a per-channel tensor one scale for each element, all near its first.
void fit_scales(Tensor& tensor) {
  if (tensor.scales.empty()) return;
  tensor.scales.resize(static_cast<std::size_t>(tensor.shape[0]));
  for (std::size_t i = 1; i < tensor.scales.size(); ++i) {
    tensor.scales[i] = tensor.scales[0] * (1 - static_cast<float>(i % 7) / 9);
  }
}

/// The largest real magnitude of a quantised tensor.
double reach(const Tensor& tensor) {
  const std::int64_t steps =
      std::max(highest(tensor.dtype) - tensor.zero_point, tensor.zero_point - lowest(tensor.dtype));
  return static_cast<double>(steps) * (tensor.scale ? *tensor.scale : tensor.scales.at(0));
}

/// About the largest real magnitude of a quantised output.
double result_reach(const Call& call, std::size_t output) {
  const std::vector<Tensor>& in = call.inputs;
  if (call.op == "rsqrt") return 1 / std::sqrt(in[0].scale.value_or(1));
  if (call.op == "mul") {
    const double scale = std::get<double>(call.parameters.at("scale"));
    return reach(in[0]) * reach(in[1]) * std::clamp(scale, 1e-6, 1e6);
  }
  const double sum = reach(in[0]) + reach(in[1]);
  return output == 1 ? sum : sum * reach(in[2]) + reach(in[3]);
}

}  // namespace

Draw seeded_draw(std::uint64_t seed) {
  return [random = reference::Random(seed)](std::int64_t low, std::int64_t high) mutable {
    return random.integer(low, high);
  };
}

void set_shape(Call& call, Shape shape) {
  if (call.op == "complex_mul") shape.push_back(2);
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    call.inputs[i].shape = has_coefficients(call) && i >= 2 ? Shape{shape.back()} : shape;
    fit_scales(call.inputs[i]);
  }
}

Call CallGenerator::call(const Operation& operation) {
  const std::vector<Call> samples = operation.samples();
  Call call = samples[static_cast<std::size_t>(draw_(0, std::ssize(samples) - 1))];
  vary_parameters(call);
  vary_shapes(call);
  if (one_in(2)) vary_views(call);
  return call;
}

void CallGenerator::vary_parameters(Call& call) {
  Parameters& parameters = call.parameters;
  const bool is_float = info(call.inputs[0].dtype).is_float;
  if (call.op == "instance_norm") {
    parameters["gamma"] = pick({1.0, 1.3, -0.5, 0.0, 20.0});
    parameters["beta"] = pick({0.0, -0.7, 100.0});
    parameters["epsilon"] = pick({1e-12, 1e-5, 1e-16, 0.5});
  }
  if (call.op == "mean_stddev_norm") parameters["epsilon"] = pick({1e-8, 1e-3, 0.0, 1e-16, 2.0});
  if (call.op == "mul") {
    const double power = std::ldexp(1, -static_cast<int>(draw_(0, 15)));
    const double any =
        static_cast<double>(draw_(1, 1 << 24)) * std::ldexp(1, -static_cast<int>(draw_(16, 56)));
    const double extreme = pick({0.0, 0x1p-31, 0x1p-62, 1e-30, 65536.0, 1e10, 1e30});
    parameters["scale"] = pick({1.0, power, power, 1.0 / 255, 1.0 / 255, any, any, 1.5, 2.0, 3.0, extreme});
    parameters["overflow"] = pick({"saturate", "wrap"});
    parameters["rounding"] = pick({"to_zero", "to_nearest_up", "to_nearest_even"});
  }
  if (is_float && (call.op == "mul" || call.op == "complex_mul"))
    parameters["activation"] = activation(one_in(3));
  if (has_coefficients(call)) {
    parameters["activation"] = activation(true);
    call.outputs.resize(static_cast<std::size_t>(draw_(1, 2)));
    if (!is_float) vary_coefficient_types(call);
  }
  if (info(call.inputs[0].dtype).is_quantized) vary_quantization(call);
}

Activation CallGenerator::activation(bool only_clamps) {
  if (only_clamps) {
    const double upper = pick({6.0, 0.75, 0.0, 1e6});
    return {pick({"identity", "relu", "bounded_relu", "lu_bounded_relu"}), upper,
            pick({-2.0, 0.0, upper, upper / 2})};
  }
  return {pick({"leaky_relu", "linear", "abs", "square", "sqrt", "logistic", "tanh", "soft_relu", "elu",
                "hard_swish", "swish", "gelu"}),
          pick({1.0, 0.1, 1.702, -2.0, 0.0}), pick({1.0, -0.5, 3.0, 0.0})};
}

void CallGenerator::vary_coefficient_types(Call& call) {
  using enum DataType;
  for (Tensor& tensor : std::span(call.inputs).subspan(2)) {
    tensor = {tensor.shape, pick({qasymm8, qasymm8_signed, qsymm8, qsymm8_per_channel, qsymm16})};
  }
}

void CallGenerator::vary_quantization(Call& call) {
  const auto zero_point = [&](DataType type) {
    if (!has_zero_point(type)) return 0;
    return static_cast<std::int32_t>(one_in(8) ? draw_(-300, 300) : draw_(lowest(type), highest(type)));
  };
  for (Tensor& input : call.inputs) {
    const float scale =
        pick({0.25F, 0.05F, 2.0F / 255, 0.001F, 3.0F}) / (info(input.dtype).bytes == 2 ? 256.0F : 1);
    input.zero_point = zero_point(input.dtype);
    input.scale = scale;
    if (input.dtype == DataType::qsymm8_per_channel) {
      input.scale.reset();
      input.scales = {scale};
      fit_scales(input);
    }
  }
  if (call.op == "dequantize") return;
  call.outputs.resize(std::max<std::size_t>(call.outputs.size(), 1));
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    Tensor& output = call.outputs[i];
    if (output.dtype == DataType::unspecified) output.dtype = call.inputs[0].dtype;
    if (!info(output.dtype).is_quantized) continue;
    // From results that all fit to results that nearly all saturate. A power of two makes ties.
    const double steps = pick({1.0, 0.3, 4.0, 30.0, 700.0}) * static_cast<double>(highest(output.dtype));
    const double scale = result_reach(call, i) / std::min(steps, 1e5);
    output.scale = static_cast<float>(one_in(3) ? std::exp2(std::round(std::log2(scale))) : scale);
    output.zero_point = zero_point(output.dtype);
  }
}

Shape CallGenerator::shape(std::int64_t least_rank, std::int64_t most_rank) {
  Shape extents(static_cast<std::size_t>(draw_(least_rank, most_rank)), 1);
  std::int64_t room = most_elements_;
  // Mostly the innermost extent has the first pick of the room, but not always.
  const auto start = static_cast<std::size_t>(one_in(3) ? draw_(0, std::ssize(extents) - 1) : 0);
  for (std::size_t i = 0; i < extents.size(); ++i) {
    std::int64_t& extent = extents[extents.size() - 1 - (start + i) % extents.size()];
    const std::int64_t most = std::min(room, pick<std::int64_t>({1, 3, 5, 9, 20, 70, 600, room}));
    extent = one_in(4) ? static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(most)))
                       : draw_(1, most);
    room /= extent;
  }
  return extents;
}

void CallGenerator::vary_shapes(Call& call) {
  const bool is_complex = call.op == "complex_mul";
  set_shape(call, takes_images(call) ? shape(3, 4) : shape(1, is_complex ? 5 : 6));
  if (has_coefficients(call) && one_in(2)) {
    call.outputs.resize(std::max<std::size_t>(call.outputs.size(), 1));
    const auto input = static_cast<std::size_t>(draw_(0, 1));
    const bool both = call.outputs.size() == 2 && one_in(2);
    call.outputs[0].alias = input;
    if (call.outputs.size() == 2) call.outputs[1].alias = both ? std::optional(1 - input) : std::nullopt;
    if (both && one_in(2)) call.outputs[0].alias.reset();
  }
  if (call.op == "mul" || is_complex) broadcast(call);
}

void CallGenerator::broadcast(Call& call) {
  std::optional<std::size_t> overwritten = completed(call).outputs[0].alias;
  if (overwritten && call.inputs[0].dtype == call.inputs[1].dtype && one_in(2)) {
    call.outputs.resize(1);
    call.outputs[0].alias = overwritten = 1;
  }
  const std::size_t kept = call.op == "complex_mul" ? 1 : 0;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (i == overwritten || !one_in(2)) continue;
    Shape& extents = call.inputs[i].shape;
    for (std::int64_t& extent : std::span(extents).first(extents.size() - kept))
      extent = one_in(2) ? 1 : extent;
    extents.erase(extents.begin(), extents.begin() + (one_in(3) ? draw_(0, std::ssize(extents) - 1) : 0));
  }
}

void CallGenerator::vary_views(Call& call) {
  const std::vector<Tensor> outputs = completed(call).outputs;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    vary_view(call.inputs[i], std::ranges::none_of(outputs, [&](const Tensor& y) { return y.alias == i; }));
  }
  call.outputs.resize(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].alias) continue;
    call.outputs[i].shape = outputs[i].shape;
    vary_view(call.outputs[i], false);
  }
}

void CallGenerator::vary_view(Tensor& tensor, bool may_repeat) {
  tensor.offset = pick({0, 0, 1, 3, 16, 61});
  if (!one_in(2)) return;
  std::vector<std::size_t> inner_to_outer(tensor.shape.size());
  std::iota(inner_to_outer.rbegin(), inner_to_outer.rend(), 0);
  const auto any_axis = [&] { return static_cast<std::size_t>(draw_(0, std::ssize(tensor.shape) - 1)); };
  while (one_in(3)) {
    const std::size_t axis = any_axis();
    std::swap(inner_to_outer[axis], inner_to_outer[any_axis()]);
  }
  tensor.strides.resize(tensor.shape.size());
  std::int64_t stride = pick({1, 1, 1, 2, 3});
  for (const std::size_t axis : inner_to_outer) {
    tensor.strides[axis] = may_repeat && one_in(10) ? 0 : stride;
    stride *= tensor.shape[axis];
    if (one_in(2)) stride = one_in(2) ? round_up(stride, 8) : stride + draw_(1, 3);
  }
}

}  // namespace acl_tune::test
