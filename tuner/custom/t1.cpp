#include "tuner/custom/t1.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "runtime/custom/description.hpp"
#include "runtime/custom/source.hpp"

namespace acl_tune {
namespace {

constexpr std::size_t kMostEntries = 4096;
constexpr std::array<const char*, 3> kAxisLetters = {"X", "Y", "Z"};

/// Real files write one string where the schema has a list of them.
std::vector<JsonValue> entries(const JsonValue& owner, std::string_view key) {
  const std::optional<JsonValue> json = owner.find(key);
  if (!json) return {};
  return json->is_list() ? json->items(kMostEntries) : std::vector{*json};
}

/// In lower case.
std::string one_of(const JsonValue& json, const std::vector<std::string>& known) {
  std::string word = lower_case(json.string());
  if (std::ranges::count(known, word, lower_case) == 0)
    json.refuse(fmt::format("unknown word '{:.40}'; {}", json.string(), suggest(word, known)));
  return word;
}

std::string one_of(const JsonValue& owner, std::string_view key, const std::vector<std::string>& known,
                   std::string fallback) {
  const std::optional<JsonValue> json = owner.find(key);
  return json ? one_of(*json, known) : std::move(fallback);
}

/// Ours for T1's: uint16 is a ushort there, and no vector.
std::string opencl_type(const JsonValue& json) {
  std::string name = lower_case(json.string());
  if (name == "bool") return "uchar";
  if (name == "unsignedint") return "uint";
  for (const auto& [theirs, ours] :
       {std::pair("int8", "char"), {"int16", "short"}, {"int32", "int"}, {"int64", "long"}}) {
    if (name == theirs) return ours;
    if (name == std::string("u") + theirs) return std::string("u") + ours;
  }
  if (name != "custom" && !ElementType::named(name))
    json.refuse("must be a type such as float, float4, int32 or uint8");
  return name;
}

std::string value_json(const Value& value) {
  return value.is_string() ? json_string(value.text()) : value.text();
}

class T1Reader {
 public:
  T1Reader(const JsonValue& root, std::filesystem::path folder)
      : space_(root.at("ConfigurationSpace")),
        kernel_(root.at("KernelSpecification")),
        folder_(std::move(folder)) {}

  std::string description() {
    const JsonValue language = kernel_.at("Language");
    if (one_of(language, {"OpenCL", "CUDA", "Vulkan", "HIP", "Hypertuner"}) != "opencl") {
      language.refuse(fmt::format("the kernel is written in {:.40}, and acl-tune tunes only OpenCL kernels",
                                  language.string()));
    }
    const std::string& name = kernel_.at("KernelName").string();
    members_ = {{"kernel", json_string(name)},
                {"name", json_string(is_reserved(name) ? name + "_kernel" : name)},
                {"source", kernel_.at("KernelFile").dump()},
                {"round_up", "true"}};
    add_parameters();
    read_problem_size();
    std::vector<std::string> constraints;
    for (const JsonValue& condition : entries(space_, "Conditions"))
      constraints.push_back(json_string(formula(condition.at("Expression"))));
    members_.emplace_back("constraints", json_list(constraints));
    add_options();
    add_launch();
    add_arguments();
    return json_object(members_);
  }

 private:
  static Value typed(const Value& value, const JsonValue& parameter) {
    const std::string type =
        one_of(parameter.at("Type"), {"int", "uint", "float", "bool", "string", "double", "UnsignedInt"});
    try {
      if (type == "string") return Value(value.text());
      return type == "float" || type == "double" ? Value(value.real()) : Value(value.integer());
    } catch (const Error& error) {
      parameter.at("Values").refuse(error.what());
    }
  }

  /// A list of JSON is also one of Python.
  static std::vector<Value> listed(const JsonValue& json) {
    const Value all = Expression(json.is_string() ? json.string() : json.dump(), {}, json.path()).evaluate();
    return all.is_list() ? std::vector(all.items().begin(), all.items().end()) : std::vector{all};
  }

  void add_parameters() {
    JsonMembers parameters;
    JsonMembers defaults;
    for (const JsonValue& parameter : space_.at("TuningParameters").items(kMostEntries)) {
      const std::string& name = parameter.at("Name").string();
      if (std::ranges::count(names_, name) > 0)
        parameter.at("Name").refuse("an earlier parameter has this name too");
      std::vector<Value> values = listed(parameter.at("Values"));
      if (values.empty()) parameter.at("Values").refuse("the list is empty");
      std::vector<std::string> texts;
      texts.reserve(values.size());
      for (Value& value : values) texts.push_back(value_json(value = typed(value, parameter)));
      // Numbers go as an expression, in which 1.0 stays a real.
      parameters.emplace_back(name,
                              values.front().is_string() ? json_list(texts) : json_string(json_list(texts)));
      // Some files have defaults that are not among the values.
      for (const JsonValue& given : entries(parameter, "Default")) {
        const std::string text =
            given.is_string() ? given.string() : Expression::read(given, {}).evaluate().text();
        const auto is_it = [&](const Value& it) {
          return it.text() == text || (given.is_number() && it == Value(given.number()));
        };
        const auto found = std::ranges::find_if(values, is_it);
        if (found != values.end()) defaults.emplace_back(name, value_json(*found));
        break;
      }
      names_.push_back(name);
      greatest_.push_back(*std::max_element(values.begin(), values.end()));
      lists_.emplace_back(std::move(values));
    }
    members_.emplace_back("parameters", json_object(parameters));
    if (!defaults.empty() && defaults.size() == parameters.size())
      members_.emplace_back("default", json_object(defaults));
  }

  void read_problem_size() {
    for (const JsonValue& size : entries(kernel_, "ProblemSize")) problem_size_.push_back(formula(size));
  }

  /// The expression with Kernel Tuner's ProblemSize written out.
  [[nodiscard]] std::string spelt_out(const JsonValue& json) const {
    constexpr std::string_view kName = "ProblemSize";
    std::vector<std::string> known = names_;
    if (!problem_size_.empty()) known.emplace_back(kName);
    const std::string text = Expression::read(json, known).text();
    std::string result;
    for (auto start = text.begin(); start != text.end();) {
      const auto end = std::max(std::find_if_not(start, text.end(), is_name_letter), start + 1);
      const std::string_view word(start, end);
      result += word == kName && !problem_size_.empty() ? json_list(problem_size_) : std::string(word);
      if (result.size() > kMaxJsonBytes) json.refuse("is too long");
      start = end;
    }
    return result;
  }

  [[nodiscard]] std::string formula(const JsonValue& json) const {
    return Expression(spelt_out(json), names_, json.path()).text();
  }

  /// One buffer serves all configurations. Kernel Tuner lets a parameter stand for the list of its values, as
  /// in max(filter_width); where that makes no sense, it stands for the greatest.
  [[nodiscard]] std::int64_t buffer_length(const JsonValue& json) const {
    const Expression size("int(" + formula(json) + ")", names_, json.path());
    std::int64_t length = 0;
    if (!to_status([&] { length = size.integer(lists_); }).ok()) length = size.integer(greatest_);
    if (length < 1) json.refuse("must be at least 1");
    return length;
  }

  void add_options() {
    // Kernels written for Kernel Tuner count on these macros.
    std::vector<std::string> options = {"-Dkernel_tuner=1"};
    for (const std::string name : {"block_size_y", "block_size_z"}) {
      const bool implied =
          std::ranges::count(names_, "block_size_x") > 0 && std::ranges::count(names_, name) == 0;
      if (implied) options.push_back("-D" + name + "=1");
    }
    std::vector<std::string> include_paths;
    std::vector<std::string> words;
    for (const JsonValue& entry : entries(kernel_, "CompilerOptions")) {
      const std::string& text = entry.string();
      // An entry that is one existing folder may hold spaces.
      std::error_code absent;
      const bool whole =
          text.starts_with("-I") && std::filesystem::is_directory(folder_ / text.substr(2), absent);
      for (std::size_t start = 0; (start = text.find_first_not_of(' ', start)) != std::string::npos;) {
        start +=
            words.emplace_back(text.substr(start, whole ? std::string::npos : text.find(' ', start) - start))
                .size();
      }
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i].starts_with("-I")) {
        include_paths.push_back(
            json_string(words[i] == "-I" && i + 1 < words.size() ? words[++i] : words[i].substr(2)));
      } else if (!words[i].starts_with(
                     "-std=")) {  // Left over from CUDA in published files; no driver takes it.
        options.push_back(words[i]);
      }
    }
    members_.emplace_back("options", json_string(join(options, " ")));
    members_.emplace_back("include_paths", json_list(include_paths));
  }

  /// Kernel Tuner ignores GlobalSize where it has a problem size and divisors, so files that have those get
  /// it wrong.
  [[nodiscard]] std::string global_size(std::size_t axis, const std::string& local) const {
    std::vector<std::string> divisors;
    for (const JsonValue& divisor : entries(kernel_, std::string("GridDiv") + kAxisLetters[axis]))
      divisors.push_back('(' + formula(divisor) + ')');
    if (!divisors.empty() && axis < problem_size_.size()) {
      return fmt::format("ceil_div({}, {}) * ({})", problem_size_[axis], join(divisors, " * "), local);
    }
    const std::optional<JsonValue> json =
        axis == 0 ? kernel_.at("GlobalSize").at("X") : kernel_.at("GlobalSize").find(kAxisLetters[axis]);
    const std::string size = json ? fmt::format("ceil({})", formula(*json)) : "1";
    const bool counts_groups =
        one_of(kernel_, "GlobalSizeType", {"OpenCL", "CUDA", "Vulkan"}, "opencl") != "opencl";
    return counts_groups ? fmt::format("{} * ({})", size, local) : size;
  }

  void add_launch() {
    if (const auto modifiers = kernel_.find("Modifiers"))
      modifiers->refuse("are not part of T1; write GlobalSize and LocalSize as expressions");
    std::vector<std::string> global;
    std::vector<std::string> local;
    for (std::size_t axis = 0; axis < kAxisLetters.size(); ++axis) {
      const std::optional<JsonValue> json =
          axis == 0 ? kernel_.at("LocalSize").at("X") : kernel_.at("LocalSize").find(kAxisLetters[axis]);
      const std::string size = json ? formula(*json) : "1";
      local.push_back(json_string(size));
      global.push_back(json_string(global_size(axis, size)));
    }
    members_.emplace_back("global", json_list(global));
    members_.emplace_back("local", json_list(local));
  }

  static std::string contents(const JsonValue& json) {
    const std::optional<JsonValue> value = json.find("FillValue");
    const std::string type =
        one_of(json, "FillType", {"Constant", "Random", "Generator", "BinaryRaw", "Script", "BinaryHDF"},
               value ? "constant" : "random");
    if (type == "constant") return json_string(value ? Expression::read(*value, {}).text() : "0");
    if (type == "generator")
      return json_string(Expression::read(json.at("DataSource"), std::array{std::string("i")}).text());
    if (type == "binaryraw") return json_object({{"file", json_string(json.at("DataSource").string())}});
    if (type != "random")
      json.at("FillType").refuse("acl-tune runs no scripts and reads no HDF; save the data as BinaryRaw");
    const double end = value && value->number() != 0 ? value->number() : 1;
    JsonMembers members = {{"random", fmt::format("[{}, {}]", std::min(end, 0.0), std::max(end, 0.0))}};
    if (const auto seed = json.find("RandomSeed"))
      members.emplace_back("seed", std::to_string(seed->integer()));
    return json_object(members);
  }

  void add_expected(const std::string& name, JsonMembers& members) {
    const auto names_it = [&](const JsonValue& reference) {
      return reference.at("TargetName").string() == name;
    };
    const auto reference = std::ranges::find_if(references_, names_it);
    if (reference == references_.end()) return;
    members.emplace_back("expected", contents(*reference));
    const std::string method =
        one_of(*reference, "ValidationMethod",
               {"AbsoluteDifference", "SideBySideComparison", "SideBySideRelativeComparison"},
               "sidebysidecomparison");
    const char* key = method == "absolutedifference"     ? "total"
                      : method == "sidebysidecomparison" ? "absolute"
                                                         : "relative";
    if (const auto threshold = reference->find("ValidationThreshold")) {
      members.emplace_back("tolerance", json_object({{key, fmt::format("{}", threshold->number())}}));
    }
    references_.erase(reference);
  }

  void add_buffer(const JsonValue& json, const std::string& name, std::int64_t element_size,
                  JsonMembers& members) {
    const std::string access =
        one_of(json, "AccessType", {"ReadOnly", "WriteOnly", "ReadWrite"}, "readwrite");
    const bool written = access != "readonly" ||
                         (json.find("Output") && Expression::read(json.at("Output"), {}).evaluate().truth());
    // Kernels add to WriteOnly buffers, and leave parts of them alone, trusting in their fill.
    const bool filled = access != "writeonly" || json.find("FillType") || json.find("FillValue");
    members.emplace_back("shape",
                         json_string(fmt::format("{} * {}", buffer_length(json.at("Size")), element_size)));
    members.emplace_back("access", json_string(!written ? "read" : filled ? "read_write" : "write"));
    if (filled) members.emplace_back("fill", contents(json));
    if (written) add_expected(name, members);
  }

  std::string argument(const JsonValue& json, std::size_t position) {
    const std::string given = json.find("Name") ? json.at("Name").string() : "";
    const bool usable = !given.empty() && given[0] > '9' && std::ranges::all_of(given, is_name_letter) &&
                        !is_reserved(given) &&
                        std::ranges::count(names_, given) + std::ranges::count(argument_names_, given) == 0;
    const std::string& name =
        argument_names_.emplace_back(usable ? given : fmt::format("argument{}", position));
    const std::string type = opencl_type(json.at("Type"));
    const std::int64_t element_size = type == "custom" ? json.at("TypeSize").integer(1, INT32_MAX) : 1;
    JsonMembers members = {{"name", json_string(name)},
                           {"type", json_string(type == "custom" ? "uchar" : type)}};
    const std::string memory = one_of(json.at("MemoryType"), {"Scalar", "Vector", "Local", "Symbol"});
    if (memory == "symbol") json.at("MemoryType").refuse("OpenCL has no symbol arguments");
    if (memory == "local")
      members.emplace_back("local",
                           json_string(fmt::format("({}) * {}", formula(json.at("Size")), element_size)));
    if (memory == "vector") add_buffer(json, given, element_size, members);
    if (memory == "scalar") {
      if (type == "custom") json.at("Type").refuse("a structure cannot be passed by value");
      const JsonValue value = json.at("FillValue");
      members.emplace_back("value", value.is_number() ? value.dump() : json_string(formula(value)));
    }
    return json_object(members);
  }

  void add_arguments() {
    references_ = entries(kernel_, "ReferenceArguments");
    std::vector<std::string> arguments;
    for (const JsonValue& json : kernel_.at("Arguments").items(kMostEntries))
      arguments.push_back(argument(json, arguments.size()));
    if (!references_.empty())
      references_.front().at("TargetName").refuse("names no vector that the kernel writes");
    members_.emplace_back("arguments", json_list(arguments));
  }

  JsonValue space_;
  JsonValue kernel_;
  std::filesystem::path folder_;
  JsonMembers members_;
  std::vector<std::string> names_;  ///< Of the parameters.
  std::vector<Value> lists_;
  std::vector<Value> greatest_;
  std::vector<std::string> problem_size_;
  std::vector<std::string> argument_names_;
  std::vector<JsonValue> references_;  ///< Those that no argument has claimed yet.
};

}  // namespace

bool is_t1(const JsonValue& json) {
  return json.is_object() && (json.find("KernelSpecification") || json.find("ConfigurationSpace"));
}

std::string description_from_t1(const JsonValue& json, const std::filesystem::path& folder) {
  return T1Reader(json, folder).description();
}

T1Budget read_t1_budget(const JsonValue& json) {
  T1Budget budget;
  for (const JsonValue& entry : entries(json, "Budget")) {
    const std::string type =
        one_of(entry.at("Type"), {"TuningDuration", "ConfigurationCount", "ConfigurationFraction"});
    const JsonValue value = entry.at("BudgetValue");
    if (value.number() <= 0) value.refuse("must be above 0");
    (type == "tuningduration"       ? budget.seconds
     : type == "configurationcount" ? budget.configurations
                                    : budget.fraction) = value.number();
  }
  return budget;
}

}  // namespace acl_tune
