#include "runtime/custom/kernel.hpp"

#include <algorithm>

#include "runtime/core/error.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune {
namespace {

Value number_of(const Parameter& parameter) {
  if (const auto* integer = std::get_if<std::int64_t>(&parameter)) return *integer;
  if (const auto* flag = std::get_if<bool>(&parameter)) return std::int64_t{*flag ? 1 : 0};
  if (const auto* real = std::get_if<double>(&parameter)) return Value(*real);
  reject("must be a number");
}

Tensor tensor_of(const KernelArgument& buffer, std::span<const Value> dimensions) {
  Tensor tensor{.dtype = buffer.type.scalar};
  for (const Expression& extent : buffer.expressions) tensor.shape.push_back(extent.integer(dimensions));
  if (buffer.type.lanes > 1) tensor.shape.push_back(buffer.type.stored_lanes());
  check_tensor(tensor, buffer.name);
  tensor.strides = dense_strides(tensor.shape);
  return tensor;
}

class KernelOperation : public Operation {
 public:
  explicit KernelOperation(Description description)
      : description_(std::make_shared<const Description>(std::move(description))) {}

  [[nodiscard]] std::string name() const override { return description_->name; }
  [[nodiscard]] const Description* description() const override { return description_.get(); }

  [[nodiscard]] Parameters defaults() const override {
    Parameters parameters;
    for (std::size_t i = 0; i < description_->dimension_count(); ++i) {
      parameters.emplace(description_->names[i], description_->example_dimensions[i]);
    }
    for (const KernelArgument& argument : description_->arguments) {
      if (argument.setting) parameters.emplace(argument.name, *argument.setting);
    }
    return parameters;
  }

  [[nodiscard]] Call complete(const Call& call) const override {
    Call result{.op = name(), .parameters = complete_parameters(call.parameters)};
    const std::vector<Value> dimensions = dimension_values(*description_, result);
    for (const KernelArgument& argument : description_->arguments) {
      if (argument.input) result.inputs.push_back(tensor_of(argument, dimensions));
      if (!argument.output) continue;
      result.outputs.push_back(tensor_of(argument, dimensions));
      result.outputs.back().alias = argument.input;
    }
    const bool tensors_given = !call.inputs.empty() || !call.outputs.empty();
    if (call.in_place ||
        (tensors_given && (call.inputs != result.inputs || call.outputs != result.outputs))) {
      reject("{}: its description decides its buffers, so leave out inputs, outputs and in_place", name());
    }
    return result;
  }

  [[nodiscard]] std::unique_ptr<Problem> opencl_problem(const Call& call) const override {
    return kernel_problem(description_, call);
  }

  [[nodiscard]] std::vector<Call> samples() const override {
    return {{.op = name(), .parameters = defaults()}};
  }

 private:
  [[nodiscard]] Parameters complete_parameters(const Parameters& given) const {
    Parameters parameters = defaults();
    for (const auto& entry : given) {
      if (parameters.contains(entry.first)) continue;
      std::vector<std::string> known;
      for (const auto& parameter : parameters) known.push_back(parameter.first);
      reject("{} has no dimension or scalar '{}'; {}", name(), entry.first, suggest(entry.first, known));
    }
    for (auto& [key, value] : parameters) {
      const auto found = given.find(key);
      try {
        if (std::ranges::count(description_->names, key) == 0) {
          if (found != given.end()) value = like(value, found->second);
          scalar_bytes(*description_, key, value);
        } else if (found == given.end()) {
          reject("this dimension is missing");
        } else if (value = like(value, found->second); std::get<std::int64_t>(value) < 1) {
          reject("a dimension must be at least 1");
        }
      } catch (const Error& error) {
        reject("{}: {}", key, error.what());
      }
    }
    return parameters;
  }

  static Parameter like(const Parameter& model, const Parameter& given) {
    const Value number = number_of(given);
    return std::holds_alternative<double>(model) ? Parameter(number.real()) : Parameter(number.integer());
  }

  std::shared_ptr<const Description> description_;
};

}  // namespace

OperationPtr kernel_operation(const JsonValue& description, const std::filesystem::path& folder) {
  return std::make_shared<const KernelOperation>(read_description(description, folder));
}

std::vector<Value> dimension_values(const Description& description, const Call& call) {
  std::vector<Value> values;
  for (std::size_t i = 0; i < description.dimension_count(); ++i)
    values.push_back(number_of(call.parameters.at(description.names[i])));
  return values;
}

std::string lane_bytes(const ElementType& type, std::span<const Value> values) {
  const auto size = static_cast<std::size_t>(info(type.scalar).bytes);
  std::string bytes(size * static_cast<std::size_t>(type.stored_lanes()), '\0');
  for (std::size_t lane = 0; lane < static_cast<std::size_t>(type.lanes); ++lane) {
    store_value(type.scalar, values[lane % values.size()], &bytes[lane * size]);
  }
  return bytes;
}

ScalarBytes scalar_bytes(const Description& description, std::string_view name, const Parameter& value) {
  for (std::size_t position = 0; position < description.arguments.size(); ++position) {
    const KernelArgument& argument = description.arguments[position];
    if (argument.setting && argument.name == name)
      return {position, lane_bytes(argument.type, std::array{number_of(value)})};
  }
  std::vector<std::string> known;
  for (const KernelArgument& argument : description.arguments) {
    if (argument.setting) known.push_back(argument.name);
  }
  reject("{} has no scalar '{}' that can be set; {}", description.name, name, suggest(name, known));
}

}  // namespace acl_tune
