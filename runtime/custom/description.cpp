#include "runtime/custom/description.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <set>

#include "runtime/core/error.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/core/text.hpp"
#include "runtime/custom/source.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxNameBytes = 128;
constexpr std::size_t kMaxDimensions = 16;
constexpr std::size_t kMaxParameters = 64;
constexpr std::size_t kMaxValues = 4096;
constexpr std::size_t kMaxConstraints = 256;
constexpr std::size_t kMaxArguments = 128;
constexpr std::size_t kMaxOptions = 256;

constexpr auto kScalars = std::to_array<std::pair<std::string_view, DataType>>({
    {"char", DataType::s8},
    {"uchar", DataType::u8},
    {"short", DataType::s16},
    {"ushort", DataType::u16},
    {"int", DataType::s32},
    {"uint", DataType::u32},
    {"long", DataType::s64},
    {"ulong", DataType::u64},
    {"half", DataType::f16},
    {"float", DataType::f32},
    {"double", DataType::f64},
});

constexpr auto kCaseKeys =
    std::to_array<std::string_view>({"name", "op", "inputs", "outputs", "in_place", "weight"});

/// Runs `action`, and puts the value's path before the message of its Error.
template <typename Action>
auto about(const JsonValue& json, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    json.refuse(error.what());
  }
}

const std::string& identifier(const JsonValue& where, const std::string& name) {
  if (name.empty() || name.size() > kMaxNameBytes || name[0] <= '9' ||
      !std::ranges::all_of(name, is_name_letter)) {
    where.refuse(fmt::format("'{:.40}' is not a name of C with at most {} letters", name, kMaxNameBytes));
  }
  return name;
}

std::vector<JsonValue> one_or_many(const std::optional<JsonValue>& json, std::size_t most) {
  if (!json) return {};
  return json->is_list() ? json->items(most) : std::vector{*json};
}

std::vector<std::string> keys_of(const std::optional<JsonValue>& object, std::size_t most) {
  std::vector<std::string> keys = object ? object->keys() : std::vector<std::string>();
  if (object && keys.size() > most)
    object->refuse(fmt::format("has {} entries, but the limit is {}", keys.size(), most));
  return keys;
}

/// The change that puts a source in place of its file's name.
JsonMembers inlined_source(const JsonValue& owner, const fs::path& folder,
                           std::span<const fs::path> include_paths) {
  const std::optional<JsonValue> source = owner.find("source");
  if (!source) return {};
  if (owner.find("source_text")) source->refuse("cannot be given together with 'source_text'");
  const fs::path file = folder / source->string();
  return {{"source", ""},
          {"source_text", json_string(about(*source, [&] { return expand_includes(file, include_paths); }))}};
}

bool names_data_files(const JsonValue& json) {
  for (const JsonValue& argument : json.at("arguments").items(kMaxArguments)) {
    for (const std::string_view key : {"fill", "expected"}) {
      const std::optional<JsonValue> data = argument.find(key);
      if (data && data->is_object() && data->find("file")) return true;
    }
  }
  return false;
}

std::string self_contained(const JsonValue& json, fs::path folder) {
  if (const auto own = json.find("folder")) folder /= own->string();
  std::vector<fs::path> include_paths;
  for (const JsonValue& path : one_or_many(json.find("include_paths"), kMaxOptions))
    include_paths.push_back(folder / path.string());
  if (!json.find("source") && !json.find("source_text")) reject("source: is missing");
  JsonMembers changes = inlined_source(json, folder, include_paths);
  if (const auto reference = json.find("reference")) {
    changes.emplace_back("reference",
                         with_members(*reference, inlined_source(*reference, folder, include_paths)));
  }
  const bool with_folder = names_data_files(json);
  changes.emplace_back(
      "folder", with_folder ? json_string(fs::weakly_canonical(fs::absolute(folder / ".")).string()) : "");
  changes.insert(changes.end(), {{"include_paths", ""}, {"$schema", ""}});
  return with_members(json, changes);
}

std::string read_options(const JsonValue& json) {
  std::string options = "-w";  // PoCL prints its count of warnings, and a library must not print.
  for (const JsonValue& option : one_or_many(json.find("options"), kMaxOptions)) {
    options += ' ' + option.string();
    if (options.find(" -I") != std::string::npos)
      option.refuse("name header folders in 'include_paths', not with -I");
  }
  return options;
}

/// A JSON number is an integer if it is whole, so that 128.0 means 128.
Value read_value(const JsonValue& json, bool as_real = false) {
  if (json.is_boolean()) return std::int64_t{json.boolean() ? 1 : 0};
  if (json.is_string()) return Value(json.string());
  return as_real || std::trunc(json.number()) != json.number() ? Value(json.number()) : Value(json.integer());
}

std::vector<Value> read_values(const JsonValue& json) {
  std::vector<Value> values;
  if (json.is_string()) {
    const Value listed = Expression::read(json, {}).evaluate();
    return listed.is_list() ? std::vector(listed.items().begin(), listed.items().end()) : std::vector{listed};
  }
  const std::vector<JsonValue> items = one_or_many(json, kMaxValues);
  const bool reals = std::ranges::any_of(items, [](const JsonValue& item) {
    return item.is_number() && std::trunc(item.number()) != item.number();
  });
  values.reserve(items.size());
  for (const JsonValue& item : items) values.push_back(read_value(item, reals));
  return values;
}

TuningParameter read_parameter(const JsonValue& json, const std::string& name,
                               const std::optional<JsonValue>& by_default) {
  TuningParameter parameter{name};
  std::vector<Value> listed = read_values(json);
  if (listed.empty() || listed.size() > kMaxValues)
    json.refuse(fmt::format("must have 1 to {} values", kMaxValues));
  const Value preferred = by_default ? read_value(*by_default) : listed.front();
  if (std::ranges::all_of(listed, &Value::is_number)) std::sort(listed.begin(), listed.end());
  std::set<std::string> seen;
  for (const Value& value : listed) {
    std::string text = value.text();
    if (std::ranges::any_of(
            text, [](char letter) { return static_cast<unsigned char>(letter) < ' ' || letter == '\\'; })) {
      json.refuse("a value must not hold control characters or backslashes");
    }
    if (!seen.insert(text).second) continue;
    parameter.values.push_back(value);
    parameter.texts.push_back(std::move(text));
  }
  parameter.preferred =
      static_cast<std::size_t>(std::ranges::find(parameter.values, preferred) - parameter.values.begin());
  if (by_default && parameter.preferred == parameter.values.size())
    by_default->refuse("is not one of the parameter's values");
  return parameter;
}

void read_space(Description& description, const std::string& options) {
  const JsonValue& json = description.json;
  for (const std::string& name : keys_of(json.find("dimensions"), kMaxDimensions)) {
    const JsonValue example = json.at("dimensions").at(name);
    if (std::ranges::count(kCaseKeys, name) > 0)
      example.refuse("this name is a key of every case; choose another");
    description.names.push_back(identifier(example, name));
    description.example_dimensions.push_back(example.integer(1, INT64_MAX));
  }
  const std::vector<std::string> names = keys_of(json.find("parameters"), kMaxParameters);
  const std::optional<JsonValue> defaults = json.find("default");
  if (defaults) defaults->allow_keys(names);
  std::string users = json.at("source_text").string() + ' ' + options;
  for (const std::string& name : names) {
    const JsonValue values = json.at("parameters").at(name);
    if (std::ranges::count(description.names, name) > 0) values.refuse("a dimension has this name too");
    description.names.push_back(identifier(values, name));
    description.parameters.push_back(
        read_parameter(values, name, defaults ? defaults->find(name) : std::nullopt));
    users += ' ' + join(description.parameters.back().texts, " ");
  }
  // A header that was not expanded could use any of them.
  const bool opaque = users.find("#include") != std::string::npos;
  for (TuningParameter& parameter : description.parameters)
    parameter.compiled = opaque || may_mention(users, parameter.name);
  for (const JsonValue& constraint : one_or_many(json.find("constraints"), kMaxConstraints)) {
    description.constraints.push_back(Expression::read(constraint, description.names));
  }
}

void read_launch(Description& description) {
  const JsonValue& json = description.json;
  description.global = read_expressions(json.at("global"), description.names, 3);
  if (const auto round_up = json.find("round_up")) description.round_up = round_up->boolean();
  if (const auto local = json.find("local")) {
    description.local = read_expressions(*local, description.names, 3);
    if (description.local.size() != description.global.size())
      local->refuse("must have as many sizes as 'global'");
  }
  for (const std::string name : {"batch_modifier", "local_x", "local_y", "local_z"}) {
    const bool taken = description.local.empty() || !name.starts_with("local");
    if (taken && std::ranges::count(description.parameters, name, &TuningParameter::name) > 0) {
      json.at("parameters").at(name).refuse("the tuner has a setting of this name; choose another");
    }
  }
}

void read_scalar(const JsonValue& json, const Description& description, KernelArgument& argument) {
  json.allow_keys({"name", "type", "value"});
  const JsonValue value = json.at("value");
  if (argument.type.scalar == DataType::f16)
    json.at("type").refuse("a half cannot be passed by value; pass a float");
  const auto lanes = static_cast<std::size_t>(argument.type.lanes);
  argument.kind = KernelArgument::Kind::scalar;
  argument.expressions = read_expressions(value, description.names, lanes);
  if (value.is_list() && value.size() != lanes) value.refuse(fmt::format("must be one value or {}", lanes));
  if (!value.is_number()) return;
  if (std::ranges::count(kCaseKeys, argument.name) + std::ranges::count(description.names, argument.name) >
      0) {
    json.at("name").refuse("a dimension, a parameter or a key of every case has this name too");
  }
  if (info(argument.type.scalar).is_float) {
    argument.setting.emplace(value.number());
  } else {
    argument.setting.emplace(value.integer());
  }
}

/// Counts inputs and outputs.
using Places = std::array<std::size_t, 2>;

void read_buffer(const JsonValue& json, const Description& description, KernelArgument& argument,
                 Places& places) {
  json.allow_keys({"name", "type", "shape", "access", "fill", "expected", "tolerance", "check"});
  argument.expressions =
      read_expressions(json.at("shape"), description.names, kMaxRank - (argument.type.lanes > 1 ? 1 : 0));
  for (const Expression& extent : argument.expressions) {
    if (!extent.used().empty() && extent.used().back() >= description.dimension_count()) {
      extent.refuse("the application makes the buffer, so its shape cannot depend on a tuning parameter");
    }
  }
  const std::vector<std::string> known = {"read", "write", "read_write"};
  const std::string access = lower_case(json.at("access").string());
  if (std::ranges::count(known, access) == 0)
    json.at("access").refuse("unknown word; " + suggest(access, known));
  if (access != "write") argument.input = places[0]++;
  if (access != "read") argument.output = places[1]++;
}

void read_arguments(Description& description) {
  const JsonValue list = description.json.at("arguments");
  Places places{};
  for (const JsonValue& json : list.items(kMaxArguments)) {
    json.allow_keys(
        {"name", "type", "shape", "access", "fill", "expected", "tolerance", "check", "value", "local"});
    KernelArgument argument{identifier(json.at("name"), json.at("name").string())};
    if (std::ranges::count(description.arguments, argument.name, &KernelArgument::name) > 0)
      json.at("name").refuse("an earlier argument has this name too");
    const std::optional<ElementType> type = ElementType::named(lower_case(json.at("type").string()));
    if (!type)
      json.at("type").refuse("must be a scalar or vector type of OpenCL C, such as float, uint or uchar4");
    argument.type = *type;
    if (json.find("value")) {
      read_scalar(json, description, argument);
    } else if (const auto local = json.find("local")) {
      json.allow_keys({"name", "type", "local"});
      argument.kind = KernelArgument::Kind::local_memory;
      argument.expressions = read_expressions(*local, description.names, 1);
    } else if (json.find("shape")) {
      read_buffer(json, description, argument, places);
    } else {
      json.refuse("needs a 'shape' if it is a buffer, a 'value' if a scalar, or 'local' if local memory");
    }
    description.arguments.push_back(std::move(argument));
  }
  if (places[1] == 0) list.refuse("no buffer is written, so there would be nothing to check");
}

}  // namespace

std::optional<ElementType> ElementType::named(std::string_view name) {
  for (const auto& [word, scalar] : kScalars) {
    if (name == word) return ElementType{scalar};
    for (const std::int64_t lanes : {2, 3, 4, 8, 16}) {
      if (name.starts_with(word) && name.substr(word.size()) == std::to_string(lanes))
        return ElementType{scalar, lanes};
    }
  }
  return std::nullopt;
}

Description read_description(const JsonValue& json, const fs::path& folder) {
  json.allow_keys({"$schema", "name", "kernel", "source", "source_text", "folder", "include_paths", "options",
                   "dimensions", "parameters", "constraints", "default", "global", "local", "round_up",
                   "arguments", "reference", "tolerance"});
  std::string text = self_contained(json, folder);
  Description description{JsonValue::parse(text), std::move(text)};
  const JsonValue& whole = description.json;
  const std::string& source = whole.at("source_text").string();
  description.kernel = identifier(whole.at("kernel"), whole.at("kernel").string());
  if (!may_mention(source, description.kernel))
    whole.at("kernel").refuse("the source has no kernel " + description.kernel);
  const JsonValue name = whole.find("name").value_or(whole.at("kernel"));
  description.name = identifier(name, name.string());
  if (is_operator(description.name))
    name.refuse("a built-in operator has this name; give the description another 'name'");
  std::string options = read_options(whole);
  read_space(description, options);
  read_launch(description);
  read_arguments(description);
  // A winner was the best of this space and passed this check, so a change to either makes it stale.
  const std::string rule =
      with_members(whole, {{"folder", ""}, {"dimensions", json_string(join(description.names, " "))}});
  description.family = make_family(description.name, source, rule, std::move(options));
  return description;
}

std::vector<Expression> read_expressions(const JsonValue& json, Expression::Names names, std::size_t most) {
  std::vector<Expression> expressions;
  for (const JsonValue& item : one_or_many(json, most)) expressions.push_back(Expression::read(item, names));
  if (expressions.empty()) json.refuse("the list is empty");
  return expressions;
}

std::string with_members(const JsonValue& object, const JsonMembers& changes) {
  std::map<std::string, std::string> members;
  for (const std::string& key : object.keys()) {
    if (const auto value = object.find(key)) members[key] = value->dump();
  }
  for (const auto& [key, value] : changes) members[key] = value;
  std::erase_if(members, [](const auto& member) { return member.second.empty(); });
  return JsonValue::parse(json_object({members.begin(), members.end()})).dump();
}

bool is_operator(std::string_view word) {
  return word == "copy" || std::ranges::count(builtin_operations(), lower_case(word), &Operation::name) > 0;
}

bool is_reserved(std::string_view word) {
  return is_operator(word) || std::ranges::count(kCaseKeys, word) > 0;
}

void store_value(DataType type, const Value& value, void* element) {
  static_assert(std::endian::native == std::endian::little);  // An integer's first bytes are its low ones.
  const auto store = [&](auto number) {
    std::memcpy(element, &number, std::min(sizeof number, static_cast<std::size_t>(info(type).bytes)));
  };
  if (type == DataType::f64) return store(value.real());
  const bool fits = type == DataType::f32
                        ? std::isfinite(static_cast<float>(value.real()))
                        : value.integer() >= lowest(type) && value.integer() <= highest(type);
  if (!fits)
    reject("{} does not fit the type {}", value.text(),
           std::ranges::find(kScalars, type, &decltype(kScalars)::value_type::second)->first);
  type == DataType::f32 ? store(static_cast<float>(value.real())) : store(value.integer());
}

}  // namespace acl_tune
