#include "runtime/operators/builtin.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/core/text.hpp"
#include "runtime/operators/activation.hpp"

namespace acl_tune {
namespace {

double to_f32(double value, std::string_view name) {
  const auto rounded = static_cast<float>(value);
  if (!std::isfinite(rounded)) reject("{}: must be finite in F32, but is {}", name, value);
  return rounded;
}

Parameter canonical_parameter(std::string_view name, const Parameter& given, const Parameter& model) {
  const auto* word = std::get_if<std::string>(&given);
  if (std::holds_alternative<double>(model)) {
    if (const auto* whole = std::get_if<std::int64_t>(&given))
      return to_f32(static_cast<double>(*whole), name);
    if (const auto* real = std::get_if<double>(&given)) return to_f32(*real, name);
    reject("{}: must be a number", name);
  }
  if (std::holds_alternative<std::string>(model)) {
    if (!word) reject("{}: must be a word, such as '{}'", name, std::get<std::string>(model));
    return lower_case(*word);
  }
  if (std::holds_alternative<Activation>(model)) {
    if (word) return canonical_activation({*word});
    const auto* activation = std::get_if<Activation>(&given);
    if (!activation) reject("{}: must be an activation: a function, with its a and b if it has any", name);
    return canonical_activation(
        {activation->function, to_f32(activation->a, "activation.a"), to_f32(activation->b, "activation.b")});
  }
  if (!std::holds_alternative<bool>(given)) reject("{}: must be true or false", name);
  return given;
}

Parameters complete_parameters(const Call& call, Parameters parameters) {
  for (auto& [name, value] : parameters) value = canonical_parameter(name, value, value);
  for (const auto& [name, given] : call.parameters) {
    const auto found = parameters.find(lower_case(name));
    if (found == parameters.end()) {
      std::vector<std::string> known;
      for (const auto& parameter : parameters) known.push_back(parameter.first);
      reject("{} has no parameter '{}'; {}", call.op, name, suggest(name, known));
    }
    found->second = canonical_parameter(found->first, given, found->second);
  }
  return parameters;
}

void complete_tensor(Tensor& tensor, std::string_view label) {
  check_tensor(tensor, label);
  if (tensor.strides.empty()) tensor.strides = dense_strides(tensor.shape);
}

void take_view(Tensor& output, const Tensor& input, std::string_view label) {
  if (input.shape != output.shape || input.dtype != output.dtype) {
    reject("{}.alias: the output is {} {}, so it cannot overwrite an input that is {} {}", label,
           info(output.dtype).name, to_text(output.shape), info(input.dtype).name, to_text(input.shape));
  }
  const bool has_own_view = !output.strides.empty() || output.offset != 0;
  if (has_own_view &&
      (output.offset != input.offset || (!output.strides.empty() && output.strides != input.strides))) {
    reject("{}: an output that is in place must have exactly its input's strides and offset", label);
  }
  output.strides = input.strides;
  output.offset = input.offset;
}

}  // namespace

Call Builtin::complete(const Call& given) const {
  Call call = given;
  call.op = name_;
  if (call.inputs.size() != inputs_)
    reject("inputs: {} takes {}, but got {}", name_, inputs_, call.inputs.size());
  for (std::size_t i = 0; i < inputs_; ++i) {
    if (call.inputs[i].alias) reject("inputs[{}].alias: only an output can be an alias", i);
    complete_tensor(call.inputs[i], fmt::format("inputs[{}]", i));
  }
  call.parameters = complete_parameters(call, defaults());

  const std::vector<Tensor> expected = expected_outputs(call);
  if (call.outputs.size() > expected.size()) {
    reject("outputs: {} has at most {}, but got {}", name_, expected.size(), call.outputs.size());
  }
  call.outputs.resize(expected.size());
  if (call.in_place) find_alias(call, expected[0]);
  call.in_place = false;
  for (std::size_t i = 0; i < expected.size(); ++i) complete_output(call, i, expected[i]);
  return call;
}

void Builtin::find_alias(Call& call, const Tensor& expected) const {
  if (overwritable_inputs_ == 0) reject("in_place: {} is never in place", name_);
  for (std::size_t i = 0; i < overwritable_inputs_ && !call.outputs[0].alias; ++i) {
    if (call.inputs[i].shape == expected.shape && call.inputs[i].dtype == expected.dtype)
      call.outputs[0].alias = i;
  }
  if (!call.outputs[0].alias) {
    reject("in_place: no input has the output's shape and type, {} {}", info(expected.dtype).name,
           to_text(expected.shape));
  }
}

void Builtin::complete_output(Call& call, std::size_t index, const Tensor& expected) const {
  Tensor& output = call.outputs[index];
  const std::string label = fmt::format("outputs[{}]", index);
  if (!output.shape.empty() && output.shape != expected.shape) {
    reject("{}.shape: must be {}, but is {}", label, to_text(expected.shape), to_text(output.shape));
  }
  if (output.dtype != DataType::unspecified && output.dtype != expected.dtype) {
    reject("{}.dtype: must be {} for these inputs, but is {}", label, info(expected.dtype).name,
           info(output.dtype).name);
  }
  output.shape = expected.shape;
  output.dtype = expected.dtype;
  if (output.alias) {
    if (overwritable_inputs_ == 0) reject("{}.alias: {} is never in place", label, name_);
    if (*output.alias >= overwritable_inputs_) {
      reject("{}.alias: must name an input below {}, but is {}", label, overwritable_inputs_, *output.alias);
    }
    if (index > 0 && output.alias == call.outputs[0].alias)
      reject("{}.alias: two outputs cannot overwrite one input", label);
    take_view(output, call.inputs[*output.alias], label);
  }
  if (!output.scale && output.zero_point == 0) {
    const Tensor& model = output.alias ? call.inputs[*output.alias] : expected;
    output.scale = model.scale;
    output.zero_point = model.zero_point;
  }
  complete_tensor(output, label);
  if (overlaps_itself(output))
    reject("{}.strides: {} make elements of an output overlap", label, to_text(output.strides));
}

Call Builtin::sample(std::initializer_list<DataType> types, const Shape& shape) const {
  Call call{name_};
  for (const DataType type : types) call.inputs.push_back(sample_tensor(type, shape));
  return call;
}

float real_parameter(const Call& call, std::string_view name) {
  return static_cast<float>(std::get<double>(call.parameters.find(name)->second));
}

bool flag_parameter(const Call& call, std::string_view name) {
  return std::get<bool>(call.parameters.find(name)->second);
}

std::size_t word_parameter(const Call& call, std::string_view name, const std::vector<std::string>& words) {
  const auto& word = std::get<std::string>(call.parameters.find(name)->second);
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) reject("{}: unknown value '{}'; {}", name, word, suggest(word, words));
  return static_cast<std::size_t>(found - words.begin());
}

void require_type(const Call& call, std::size_t input, const std::vector<DataType>& allowed) {
  const DataType type = call.inputs[input].dtype;
  if (std::ranges::find(allowed, type) != allowed.end()) return;
  std::vector<std::string> names(allowed.size());
  std::ranges::transform(allowed, names.begin(), [](DataType each) { return std::string(info(each).name); });
  reject("inputs[{}].dtype: {} takes {} here, not {}", input, call.op, join(names, " or "), info(type).name);
}

Shape broadcast_shape(const Call& call) {
  const Shape& a = call.inputs[0].shape;
  const Shape& b = call.inputs[1].shape;
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  auto extent = result.rbegin();
  for (auto other = shorter.rbegin(); other != shorter.rend(); ++other, ++extent) {
    if (*other != *extent && *other != 1 && *extent != 1) {
      reject("inputs[1].shape: {} does not broadcast with {}: {} and {} differ and neither is 1", to_text(b),
             to_text(a), *other, *extent);
    }
    *extent = std::max(*extent, *other);
  }
  return result;
}

Tensor sample_tensor(DataType type, const Shape& shape) {
  constexpr float kScale = 0.0371F;
  Tensor tensor{shape, type};
  if (info(type).is_quantized) tensor.scale = kScale;
  if (type == DataType::qasymm8) tensor.zero_point = 100;
  return tensor;
}

std::vector<Call> with_in_place(const std::vector<Call>& calls) {
  std::vector<Call> result;
  for (const Call& call : calls) {
    result.push_back(call);
    result.emplace_back(call).in_place = true;
  }
  return result;
}

}  // namespace acl_tune
