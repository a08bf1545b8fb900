#include "compiler/maintenance/export.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "compiler/maintenance/contents.hpp"
#include "runtime/cache/encoding.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/core/text.hpp"
#include "runtime/formats/json.hpp"

namespace acl_tune {
namespace {

std::string number_json(double value) { return std::isfinite(value) ? fmt::format("{}", value) : "null"; }

template <typename Items, typename ToJson>
std::string list_json(const Items& items, ToJson to_json) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const auto& item : items) parts.push_back(to_json(item));
  return "[" + join(parts, ", ") + "]";
}

std::string settings_json(const Settings& settings) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : settings.values())
    parts.push_back(json_string(name) + ": " + json_string(value));
  return "{" + join(parts, ", ") + "}";
}

std::string timing_json(const Timing& timing) {
  return fmt::format(R"({{"median_us": {}, "low_us": {}, "high_us": {}, "samples_us": {}}})",
                     number_json(timing.median_us), number_json(timing.low_us), number_json(timing.high_us),
                     list_json(timing.samples_us, number_json));
}

std::string winner_json(const Winner& winner) {
  return fmt::format(R"({{"case": {}, "choice": {}, "mode": {}, "checked_against": {}, )"
                     R"("time": {}, "default_time": {}, "copy_time": {}, "workload": {}}})",
                     json_string(winner.case_name), settings_json(winner.choice), json_string(winner.mode),
                     json_string(winner.checked_against), timing_json(winner.time),
                     timing_json(winner.default_time), timing_json(winner.copy_time),
                     json_string(winner.case_text));
}

std::string trial_json(const Trial& trial) {
  return fmt::format(R"({{"choice": {}, "outcome": "{}", "samples_us": {}, "at_seconds": {}, "detail": {}}})",
                     settings_json(trial.choice), outcome_name(trial.outcome),
                     list_json(trial.samples_us, number_json), number_json(trial.at_seconds),
                     json_string(trial.detail));
}

std::string tuning_json(const CachedTuning& tuning) {
  const ProblemKey& problem = tuning.problem;
  return fmt::format(
      R"({{"signature": {}, "pattern": {}, "extents": {}, "version": {}, "winner": {}, "trials": {}}})",
      json_string(problem.signature), json_string(problem.pattern), to_text(problem.extents),
      json_string(tuning.version), tuning.winner ? winner_json(*tuning.winner) : "null",
      list_json(tuning.trials, trial_json));
}

std::string variant_json(const CachedVariant& variant) {
  return fmt::format(R"({{"family": {}, "options": {}, "source_hash": {}, "binary": {}}})",
                     json_string(variant.family), settings_json(variant.options),
                     json_string(variant.source_hash), json_string(variant.binary_id));
}

/// Writes a list's items, one on each line.
class Lines {
 public:
  explicit Lines(const TextSink& write) : write_(write) {}
  void add(const std::string& item) { write_(std::exchange(separator_, ",\n") + item); }

 private:
  const TextSink& write_;
  std::string separator_ = "\n";
};

std::string device_members(const CachedDevice& device) {
  std::string text = R"("id": )" + json_string(device.id);
  for (const auto& [name, member] : kIdentityFields) {
    text += fmt::format(R"(, "{}": {})", name, json_string(device.info.identity.*member));
  }
  return text + fmt::format(R"(, "limits": {}, "hints_only": {})",
                            settings_json(limits_as_settings(device.info.limits)), device.hints_only);
}

/// Quoted, and with an apostrophe before anything that a spreadsheet would take for a formula.
std::string csv_text(std::string_view text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

std::string csv_line(const CachedDevice& device, const Winner& winner) {
  const Identity& identity = device.info.identity;
  std::string line;
  for (const std::string& text : {device.id, identity.device_name, identity.driver_version, identity.abi,
                                  winner.case_name, winner.problem.signature, winner.problem.pattern,
                                  to_text(winner.problem.extents), winner.choice.text(), winner.mode}) {
    line += csv_text(text) + ',';
  }
  return line + fmt::format("{},{},{},{},{}\n", winner.time.median_us, winner.time.low_us,
                            winner.time.high_us, winner.default_time.median_us, winner.copy_time.median_us);
}

}  // namespace

void export_json(Cache& cache, const TextSink& write) {
  const Transaction snapshot(cache.database(), Database::Access::read);
  write(fmt::format(R"({{"format": {}, "devices": [)", kCacheFormat));
  Lines devices(write);
  for (const CachedDevice& device : cached_devices(cache)) {
    devices.add(" {" + device_members(device) + ",\n  \"variants\": [");
    Lines variants(write);
    for (const CachedVariant& variant : cached_variants(cache, device))
      variants.add("   " + variant_json(variant));
    write("],\n  \"problems\": [");
    Lines problems(write);
    for_each_tuning(cache, device,
                    [&](const CachedTuning& tuning) { problems.add("   " + tuning_json(tuning)); });
    write("]}");
  }
  write("],\n \"kernels\": [");
  Lines kernels(write);
  for (const std::string& name : cache.description_names()) {
    kernels.add(fmt::format(R"(  {{"name": {}, "description": {}}})", json_string(name),
                            json_string(cache.description(name).value_or(""))));
  }
  write("]}\n");
  refuse_damage(cache);
}

void export_csv(Cache& cache, const TextSink& write) {
  const Transaction snapshot(cache.database(), Database::Access::read);
  write(
      "device_id,device,driver,abi,case,signature,pattern,extents,choice,mode,time_us,low_us,high_us,default_"
      "us,copy_us\n");
  for (const CachedDevice& device : cached_devices(cache)) {
    for_each_tuning(cache, device, [&](const CachedTuning& tuning) {
      if (tuning.winner) write(csv_line(device, *tuning.winner));
    });
  }
  refuse_damage(cache);
}

}  // namespace acl_tune
