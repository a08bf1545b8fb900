#include <fmt/core.h>

#include <charconv>

#include "runtime/core/tensor.hpp"
#include "runtime/core/text.hpp"
#include "runtime/custom/description.hpp"
#include "runtime/formats/json.hpp"
#include "runtime/formats/workload.hpp"

namespace acl_tune {
namespace {

using Texts = std::vector<std::string>;

std::string member(std::string_view key, std::string_view value) {
  return fmt::format("{}: {}", json_string(key), value);
}

std::string object(const Texts& members) { return "{" + join(members, ", ") + "}"; }

template <typename Item, typename Write>
std::string list(const std::vector<Item>& items, Write write) {
  Texts texts;
  texts.reserve(items.size());
  for (const Item& item : items) texts.push_back(write(item));
  return json_list(texts);
}

/// 0.05 for the F32 value 0.05000000074505806, provided that it reads back as that value.
std::string real_text(double value) {
  const std::string brief = fmt::format("{}", static_cast<float>(value));
  double parsed = 0;
  std::from_chars(brief.data(), brief.data() + brief.size(), parsed);
  return static_cast<float>(parsed) == value ? brief : fmt::format("{}", value);
}

std::string tensor_text(const Tensor& tensor) {
  Texts members = {member("shape", to_text(tensor.shape)),
                   member("dtype", json_string(info(tensor.dtype).name))};
  if (tensor.scale) members.push_back(member("scale", real_text(*tensor.scale)));
  if (tensor.zero_point != 0) members.push_back(member("zero_point", std::to_string(tensor.zero_point)));
  if (!tensor.scales.empty()) members.push_back(member("scales", list(tensor.scales, real_text)));
  if (!tensor.strides.empty() && tensor.strides != dense_strides(tensor.shape)) {
    members.push_back(member("strides", to_text(tensor.strides)));
  }
  if (tensor.offset != 0) members.push_back(member("offset", std::to_string(tensor.offset)));
  if (tensor.alias) members.push_back(member("alias", std::to_string(*tensor.alias)));
  return object(members);
}

struct ParameterText {
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const { return real_text(value); }
  std::string operator()(const std::string& value) const { return json_string(value); }
  std::string operator()(const Activation& value) const {
    Texts members = {member("function", json_string(value.function))};
    if (value.a != 0) members.push_back(member("a", real_text(value.a)));
    if (value.b != 0) members.push_back(member("b", real_text(value.b)));
    return object(members);
  }
};

std::string case_text(const Case& item) {
  const Call& call = item.call;
  Texts members = {member("name", json_string(item.name)), member("op", json_string(call.op))};
  if (item.weight != 1) members.push_back(member("weight", fmt::format("{}", item.weight)));
  // A user's kernel may take doubles, and derives its tensors.
  const bool described = item.operation->description() != nullptr;
  for (const auto& [key, value] : call.parameters) {
    const double* exact = described ? std::get_if<double>(&value) : nullptr;
    members.push_back(
        member(key, exact != nullptr ? fmt::format("{}", *exact) : std::visit(ParameterText(), value)));
  }
  if (described) return object(members);
  if (call.in_place) members.push_back(member("in_place", "true"));
  members.push_back(member("inputs", list(call.inputs, tensor_text)));
  members.push_back(member("outputs", list(call.outputs, tensor_text)));
  return object(members);
}

}  // namespace

std::string call_text(const Case& item) { return case_text({"", item.operation, item.call}); }

std::string workload_text(const Workload& workload) {
  Texts lines;
  std::map<std::string, const Description*> described;
  for (const Case& item : workload.cases) {
    lines.push_back("\n  " + case_text(item));
    if (const Description* kernel = item.operation->description()) described[kernel->name] = kernel;
  }
  Texts kernels;
  for (const auto& file : workload.kernel_files) kernels.push_back(json_string(file.second));
  for (const auto& [name, kernel] : described) {
    if (!workload.kernel_files.contains(name)) kernels.push_back("\n  " + kernel->text);
  }
  const std::string head = kernels.empty() ? "" : member("kernels", json_list(kernels)) + ",\n ";
  return "{" + head + "\"cases\": [" + join(lines, ",") + "\n]}\n";
}

}  // namespace acl_tune
