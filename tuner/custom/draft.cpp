#include "tuner/custom/draft.hpp"

#include <algorithm>

#include "runtime/core/error.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/core/text.hpp"
#include "runtime/custom/source.hpp"
#include "tuner/custom/signature.hpp"

namespace acl_tune {
namespace {

using Words = std::vector<std::string>;

const KernelSignature& pick_kernel(const SourceOutline& outline, const std::string& wanted) {
  if (outline.kernels.empty()) reject("holds no kernel");
  if (wanted.empty() && outline.kernels.size() == 1) return outline.kernels.front();
  Words names;
  for (const KernelSignature& kernel : outline.kernels) {
    if (kernel.name == wanted) return kernel;
    names.push_back(kernel.name);
  }
  if (wanted.empty()) reject("holds the kernels {}; name one with --kernel", join(names, ", "));
  reject("holds no kernel '{}'; {}", wanted, suggest(wanted, names));
}

std::string unreserved(const std::string& name, std::string_view suffix) {
  return is_reserved(name) ? name + std::string(suffix) : name;
}

bool is_dimension(const FormalArgument& argument) {
  const bool counts = argument.type == "int" || argument.type == "uint" || argument.type == "long" ||
                      argument.type == "ulong";
  return counts && argument.kind == KernelArgument::Kind::scalar;
}

std::string values_around(const std::optional<std::int64_t>& fallback) {
  if (!fallback) return "[1, 2, 4, 8, 16]";
  if (*fallback < 2) return *fallback == 0 ? "[0, 1]" : "[1, 2, 4]";
  return *fallback > INT32_MAX ? to_text({*fallback}) : to_text({*fallback / 2, *fallback, *fallback * 2});
}

std::string strings_json(Words words) {
  for (std::string& word : words) word = json_string(word);
  return json_list(words);
}

std::string argument_json(const FormalArgument& argument, const Words& dimensions) {
  if (!ElementType::named(argument.type)) {
    reject("argument {} has the type {}; only the scalar and vector types of OpenCL C can be described",
           argument.name, argument.type);
  }
  const std::string name = json_string(unreserved(argument.name, "_"));
  JsonMembers members = {{"name", name}, {"type", json_string(argument.type)}};
  if (argument.kind == KernelArgument::Kind::scalar) {
    members.emplace_back(
        "value",
        is_dimension(argument) && std::ranges::count(dimensions, name, json_string) > 0 ? name : "1");
  } else if (argument.kind == KernelArgument::Kind::local_memory) {
    members.emplace_back("local", "1024");
  } else {
    members.emplace_back("shape", strings_json(dimensions));
    members.emplace_back("access", json_string(!argument.written ? "read"
                                               : argument.read   ? "read_write"
                                                                 : "write"));
  }
  return json_object(members);
}

std::string draft(const SourceOutline& outline, const KernelSignature& kernel,
                  const std::string& source_name) {
  constexpr std::size_t kMostDimensions = 3;
  Words dimensions;
  for (const FormalArgument& argument : kernel.arguments) {
    if (is_dimension(argument) && dimensions.size() < kMostDimensions)
      dimensions.push_back(unreserved(argument.name, "_"));
  }
  while (dimensions.size() < outline.axes)
    dimensions.push_back(std::string("size_") + "xyz"[dimensions.size()]);
  const char* example = dimensions.size() == 1 ? "1048576" : dimensions.size() == 2 ? "1024" : "128";
  JsonMembers examples;
  for (const std::string& name : dimensions) examples.emplace_back(name, example);

  JsonMembers parameters;
  JsonMembers defaults;
  for (const auto& [name, fallback] : outline.tunables) {
    parameters.emplace_back(name, values_around(fallback));
    if (fallback) defaults.emplace_back(name, std::to_string(*fallback));
  }
  Words arguments;
  for (const FormalArgument& argument : kernel.arguments)
    arguments.push_back(argument_json(argument, dimensions));
  const auto per_axis = [&](Words words) {
    words.resize(outline.axes, "1");
    return strings_json(std::move(words));
  };

  JsonMembers members = {{"source", json_string(source_name)},
                         {"kernel", json_string(kernel.name)},
                         {"name", json_string(unreserved(kernel.name, "_kernel"))},
                         {"dimensions", json_object(examples)},
                         {"parameters", json_object(parameters)},
                         {"constraints", "[]"}};
  if (defaults.size() == parameters.size()) members.emplace_back("default", json_object(defaults));
  members.emplace_back("global", per_axis(dimensions));
  if (!kernel.required_group.empty()) members.emplace_back("local", per_axis(kernel.required_group));
  members.emplace_back("arguments", "[\n    " + join(arguments, ",\n    ") + "\n  ]");
  Words lines;
  for (const auto& [key, value] : members) lines.push_back(json_string(key) + ": " + value);
  return "{\n  " + join(lines, ",\n  ") + "\n}\n";
}

}  // namespace

std::string draft_description(const std::filesystem::path& source, const std::string& kernel,
                              const std::filesystem::path& folder) {
  const SourceOutline outline = outline_source(expand_includes(source, {}));
  try {
    const auto relative =
        std::filesystem::proximate(source.parent_path() / ".", folder / ".") / source.filename();
    return draft(outline, pick_kernel(outline, kernel), relative.lexically_normal().string());
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", source.string(), error.what());
  }
}

}  // namespace acl_tune
