#include "runtime/formats/workload.hpp"

#include <limits>
#include <set>

#include "runtime/core/error.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/core/text.hpp"
#include "runtime/custom/kernel.hpp"
#include "runtime/formats/file.hpp"
#include "runtime/formats/json.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {
namespace {

constexpr std::size_t kMaxCases = 100'000;
constexpr std::size_t kMaxKernels = 1024;
constexpr std::size_t kMaxTensors = 64;
constexpr std::size_t kMaxScales = std::size_t{1} << 20;
constexpr std::size_t kMaxNameBytes = 256;

using Kernels = std::map<std::string, OperationPtr>;

/// Text that is short and plain enough to stand in a message or a table.
std::string read_name(const JsonValue& json) {
  const std::string& name = json.string();
  if (name.empty() || name.size() > kMaxNameBytes) {
    json.refuse(fmt::format("must have 1 to {} bytes, but has {}", kMaxNameBytes, name.size()));
  }
  for (const char letter : name) {
    if (static_cast<unsigned char>(letter) < ' ') json.refuse("must not hold control characters");
  }
  return name;
}

DataType read_type(const JsonValue& json) {
  const std::string name = read_name(json);
  try {
    return parse_data_type(name);
  } catch (const Error& error) {
    json.refuse(error.what());
  }
}

Shape read_extents(const JsonValue& list) {
  Shape result;
  for (const JsonValue& item : list.items(kMaxRank)) result.push_back(item.integer());
  return result;
}

Tensor read_tensor(const JsonValue& json, bool is_output) {
  std::vector<std::string> keys = {"shape", "dtype", "scale", "zero_point", "scales", "strides", "offset"};
  if (is_output) keys.emplace_back("alias");
  json.allow_keys(keys);
  const auto describing = [&](std::string_view key) { return is_output ? json.find(key) : json.at(key); };

  Tensor tensor;
  if (const auto shape = describing("shape")) tensor.shape = read_extents(*shape);
  if (const auto dtype = describing("dtype")) tensor.dtype = read_type(*dtype);
  if (const auto scale = json.find("scale")) tensor.scale = static_cast<float>(scale->number());
  if (const auto zero_point = json.find("zero_point")) {
    using Range = std::numeric_limits<std::int32_t>;
    tensor.zero_point = static_cast<std::int32_t>(zero_point->integer(Range::min(), Range::max()));
  }
  if (const auto scales = json.find("scales")) {
    for (const JsonValue& scale : scales->items(kMaxScales)) {
      tensor.scales.push_back(static_cast<float>(scale.number()));
    }
  }
  if (const auto strides = json.find("strides")) tensor.strides = read_extents(*strides);
  if (const auto offset = json.find("offset")) tensor.offset = offset->integer();
  if (const auto alias = json.find("alias")) {
    tensor.alias = static_cast<std::size_t>(alias->integer(0, kMaxTensors - 1));
  }
  return tensor;
}

std::vector<Tensor> read_tensors(const std::optional<JsonValue>& list, bool are_outputs) {
  std::vector<Tensor> tensors;
  if (!list) return tensors;
  for (const JsonValue& item : list->items(kMaxTensors)) tensors.push_back(read_tensor(item, are_outputs));
  return tensors;
}

Activation read_activation(const JsonValue& json) {
  if (json.is_string()) return {read_name(json)};
  json.allow_keys({"function", "a", "b"});
  Activation activation{read_name(json.at("function"))};
  if (const auto a = json.find("a")) activation.a = a->number();
  if (const auto b = json.find("b")) activation.b = b->number();
  return activation;
}

/// Reads a value of the same type as the parameter's default.
Parameter read_parameter(const JsonValue& json, const Parameter& like) {
  if (std::holds_alternative<bool>(like)) return json.boolean();
  if (std::holds_alternative<std::int64_t>(like)) return json.integer();
  if (std::holds_alternative<double>(like)) return json.number();
  if (std::holds_alternative<std::string>(like)) return read_name(json);
  return read_activation(json);
}

std::vector<std::string> case_keys(const Parameters& parameters) {
  std::vector<std::string> keys = {"name", "op", "inputs", "outputs", "in_place", "weight"};
  for (const auto& parameter : parameters) keys.push_back(parameter.first);
  return keys;
}

/// A required key that is absent has most likely been mistyped, so the keys are checked first.
JsonValue required(const JsonValue& json, std::string_view key, const Kernels& kernels) {
  if (!json.find(key)) {
    Parameters any;
    for (const OperationPtr& operation : builtin_operations()) any.merge(operation->defaults());
    for (const auto& kernel : kernels) any.merge(kernel.second->defaults());
    json.allow_keys(case_keys(any));
  }
  return json.at(key);
}

OperationPtr find_operation(const std::string& name, const Kernels& kernels) {
  if (const auto kernel = kernels.find(name); kernel != kernels.end()) return kernel->second;
  std::vector<std::string> known;
  for (const auto& kernel : kernels) known.push_back(kernel.first);
  return find_builtin(name, std::move(known));
}

Case read_case(const JsonValue& json, std::string name, const Kernels& kernels) {
  Case result{std::move(name), find_operation(read_name(required(json, "op", kernels)), kernels)};
  const Parameters defaults = result.operation->defaults();
  json.allow_keys(case_keys(defaults));

  Call call{result.operation->name(), read_tensors(json.find("inputs"), false),
            read_tensors(json.find("outputs"), true)};
  for (const auto& [key, like] : defaults) {
    if (const auto value = json.find(key)) call.parameters.emplace(key, read_parameter(*value, like));
  }
  if (const auto in_place = json.find("in_place")) call.in_place = in_place->boolean();
  if (const auto weight = json.find("weight")) {
    result.weight = weight->number();
    if (result.weight < 0) weight->refuse("must not be negative");
  }
  result.call = result.operation->complete(call);
  return result;
}

/// Each entry is a description, or the name of a file that holds one.
Kernels read_kernels(const JsonValue& list, const std::filesystem::path& folder, Workload& workload) {
  Kernels kernels;
  for (const JsonValue& entry : list.items(kMaxKernels)) {
    const std::filesystem::path file = entry.is_string() ? folder / entry.string() : "";
    const std::string text = entry.is_string() ? read_file(file, kMaxJsonBytes) : "";
    OperationPtr kernel;
    try {
      kernel = entry.is_string() ? kernel_operation(JsonValue::parse(text), file.parent_path())
                                 : kernel_operation(entry.as_root(), folder);
    } catch (const Error& error) {
      reject("{}: {}", entry.is_string() ? file.string() : entry.path(), error.what());
    }
    if (!kernels.emplace(kernel->name(), kernel).second) {
      entry.refuse(fmt::format("an earlier kernel is also named '{}'", kernel->name()));
    }
    if (entry.is_string()) workload.kernel_files[kernel->name()] = entry.string();
  }
  return kernels;
}

Workload read_cases(const JsonValue& root, const std::filesystem::path& folder) {
  if (!root.is_object()) root.refuse(R"(a workload must be an object of the form {"cases": [...]})");
  root.allow_keys({"cases", "kernels", "$schema"});
  const JsonValue cases = root.at("cases");
  if (cases.size() == 0) cases.refuse("the list is empty");

  Workload workload;
  const std::optional<JsonValue> listed = root.find("kernels");
  const Kernels kernels = listed ? read_kernels(*listed, folder, workload) : Kernels();
  std::set<std::string> names;
  for (const JsonValue& item : cases.items(kMaxCases)) {
    std::string name = read_name(required(item, "name", kernels));
    if (!names.insert(name).second) item.refuse(fmt::format("an earlier case is also named '{}'", name));
    try {
      workload.cases.push_back(read_case(item.as_root(), name, kernels));
    } catch (const Error& error) {
      fail(error.code(), "case '{}': {}", name, error.what());
    }
  }
  return workload;
}

}  // namespace

Workload read_workload(const std::filesystem::path& path) {
  return parse_workload(read_file(path, kMaxJsonBytes), path);
}

Workload parse_workload(std::string_view text, const std::filesystem::path& path) {
  try {
    return read_cases(JsonValue::parse(text), path.parent_path());
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", path.string(), error.what());
  }
}

}  // namespace acl_tune
