// Matches calls against the script, and keeps the log.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "tests/fault_driver/icd/driver.hpp"

namespace acl_tune::fault {
namespace {

struct Script {
  std::mutex mutex;
  std::string text;
  std::string log_path;
  std::vector<Rule> rules;
  std::vector<double> matches;
};
Script& script = *new Script;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

double to_number(const std::string& text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

double number_in(const Rule& rule, std::string_view key, double fallback) {
  const auto found = rule.find(key);
  return found == rule.end() ? fallback : to_number(found->second);
}

/// A program may hold several variants, each with its macros ahead of the line that names its kernel.
bool defines(const KernelFacts& kernel, const std::string& definition) {
  const std::string& source = *kernel.program.source;
  const std::string line = "#define " + definition + "\n";
  const std::size_t named = kernel.name.empty() ? std::string::npos : source.find(" " + kernel.name + "\n");
  if (named == std::string::npos) return source.find(line) != std::string::npos;
  const std::size_t last = source.rfind("#define " + definition.substr(0, definition.find(' ')) + " ", named);
  return last != std::string::npos && source.compare(last, line.size(), line) == 0;
}

bool meets(const Subject& subject, const std::string& key, const std::string& value) {
  const KernelFacts& kernel = subject.kernel;
  const auto& source = kernel.program.source;
  if (key == "call") return subject.call == value;
  if (key == "kernel") return kernel.name.find(value) != std::string::npos;
  if (key == "source") return source && source->find(value) != std::string::npos;
  if (key == "define") return source && defines(kernel, value);
  if (key == "from") return kernel.program.from == value;
  if (key == "local") return subject.local == parse_extent(value);
  if (key == "modifier") return !kernel.name.empty() && kernel.modifier == to_number(value);
  return true;
}

bool applies(const Rule& rule, const Subject& subject, double& matches) {
  const bool about_launches = !rule.contains("call") && (rule.contains("after") || rule.contains("times"));
  if (about_launches && !subject.local) return false;
  if (!std::ranges::all_of(rule, [&](const auto& word) { return meets(subject, word.first, word.second); }))
    return false;
  const double place = matches++ - number_in(rule, "after", 0);
  return place >= 0 && place < number_in(rule, "times", place + 1);
}

std::string log_line(const Subject& subject) {
  std::string line = subject.call;
  if (!subject.kernel.name.empty()) line += " kernel=" + subject.kernel.name;
  if (const auto& local = subject.local) {
    line += " local=" + std::to_string((*local)[0]) + "x" + std::to_string((*local)[1]) + "x" +
            std::to_string((*local)[2]) + " modifier=" + std::to_string(subject.kernel.modifier);
  }
  if (!subject.kernel.program.from.empty()) line += " from=" + subject.kernel.program.from;
  return line + subject.note;
}

/// A test may change the script while its process runs.
void refresh_script() {
  if (script.text == variable(kScriptVariable) && script.log_path == variable(kLogVariable)) return;
  script.text = variable(kScriptVariable);
  script.log_path = variable(kLogVariable);
  script.rules = parse_script(script.text);
  script.matches.assign(script.rules.size(), 0);
}

}  // namespace

Rule effects_on(const Subject& subject) {
  write_log(log_line(subject));
  const std::lock_guard lock(script.mutex);
  refresh_script();
  Rule effects;
  double factor = 1;
  for (std::size_t i = 0; i < script.rules.size(); ++i) {
    const Rule& rule = script.rules[i];
    if (!applies(rule, subject, script.matches[i])) continue;
    factor *= number_in(rule, "factor", 1);
    for (const auto& [key, value] : rule) {
      const bool is_fault = key == "fail" || key == "hang" || key == "crash" || key == "delay";
      if (!is_fault || subject.local || rule.contains("call")) effects[key] = value;
    }
  }
  std::array<char, 32> digits{};
  effects["factor"].assign(digits.data(), std::to_chars(digits.begin(), digits.end(), factor).ptr);
  return effects;
}

std::optional<std::string> word(std::string_view key) {
  const auto found = current_effects->find(key);
  return found == current_effects->end() ? std::nullopt : std::optional(found->second);
}

double number(std::string_view key, double fallback) { return number_in(*current_effects, key, fallback); }

std::vector<std::string> all_words(std::string_view key) {
  const std::lock_guard lock(script.mutex);
  refresh_script();
  std::vector<std::string> values;
  for (const Rule& rule : script.rules) {
    if (const auto found = rule.find(key); found != rule.end()) values.push_back(found->second);
  }
  return values;
}

void write_log(const std::string& line) {
  const int file = open(variable(kLogVariable).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  [[maybe_unused]] const auto written = write(file, (line + "\n").data(), line.size() + 1);
  close(file);
}

cl_int answer(const void* value, std::size_t size, std::size_t room, void* out, std::size_t* size_out) {
  if (out && room < size) return CL_INVALID_VALUE;
  if (out) std::memcpy(out, value, size);
  if (size_out) *size_out = size;
  return CL_SUCCESS;
}

}  // namespace acl_tune::fault
