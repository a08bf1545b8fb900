#include "compiler/maintenance/t4.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/maintenance/contents.hpp"
#include "runtime/cache/database.hpp"
#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "runtime/formats/json.hpp"

namespace acl_tune {
namespace {

const char* invalidity(Outcome outcome) {
  switch (outcome) {
    case Outcome::measured:
      return "correct";
    case Outcome::build_failed:
      return "compile";
    case Outcome::wrong_result:
      return "correctness";
    case Outcome::timed_out:
      return "timeout";
    default:
      return "runtime";
  }
}

std::string configuration_json(const Choice& choice) {
  JsonMembers members;
  for (const auto& [name, value] : choice.values()) {
    std::string& json = members.emplace_back(name, json_string(value)).second;
    const std::string& text = value;
    if (!text.empty() && text.find_first_not_of("0123456789+-.e") == std::string::npos) {
      to_status([&] { json = JsonValue::parse(text).dump(); });
    }
  }
  return json_object(members);
}

std::string result_json(const CachedDevice& device, const CachedTuning& tuning, const Trial& trial) {
  const bool correct = trial.outcome == Outcome::measured;
  std::vector<double> milliseconds;
  std::vector<std::string> runtimes;
  for (const double microseconds : trial.samples_us) {
    if (std::isfinite(microseconds))
      runtimes.push_back(fmt::format("{}", milliseconds.emplace_back(microseconds / 1e3)));
  }
  std::ranges::sort(milliseconds);
  std::vector<std::string> measurements;
  if (const std::size_t count = milliseconds.size(); correct && count > 0) {
    const double middle = (milliseconds[(count - 1) / 2] + milliseconds[count / 2]) / 2;
    measurements.push_back(fmt::format(R"({{"name": "time", "value": {}, "unit": "ms"}})", middle));
  }
  return json_object({{"configuration", configuration_json(trial.choice)},
                      {"times", json_object({{"runtimes", json_list(runtimes)}})},
                      {"invalidity", json_string(invalidity(trial.outcome))},
                      {"correctness", correct ? "1" : "0"},
                      {"objectives", R"(["time"])"},
                      {"measurements", json_list(measurements)},
                      {"device", json_string(device.label())},
                      {"problem", json_string(tuning.problem.text())},
                      {"winner", tuning.winner && tuning.winner->choice == trial.choice ? "true" : "false"},
                      {"detail", json_string(trial.detail)}});
}

void require_case(Cache& cache, const std::vector<CachedDevice>& devices, std::string_view case_name) {
  std::vector<std::string> names;
  for (const CachedDevice& device : devices) {
    for (const Winner& winner : cache.winners(device.info.identity)) names.push_back(winner.case_name);
  }
  if (std::ranges::count(names, case_name) == 0)
    reject("no case '{}' has a winner; {}", case_name, suggest(case_name, names));
}

}  // namespace

void export_t4(Cache& cache, std::string_view device, std::string_view case_name, const TextSink& write) {
  const Transaction snapshot(cache.database(), Database::Access::read);
  const std::vector<CachedDevice> devices = matching_devices(cached_devices(cache), device);
  if (!case_name.empty()) require_case(cache, devices, case_name);
  write(
      R"({"schema_version": "1.0.0", "metadata": {"timeunit": "milliseconds", "autotuner": "acl-tune"}, "results": [)");
  std::string separator = "\n ";
  for (const CachedDevice& cached : devices) {
    for_each_tuning(cache, cached, [&](const CachedTuning& tuning) {
      const std::optional<Winner>& winner = tuning.winner;
      if (!case_name.empty() && !(winner && winner->case_name == case_name)) return;
      const auto add = [&](const Trial& trial) {
        write(std::exchange(separator, ",\n ") + result_json(cached, tuning, trial));
      };
      std::ranges::for_each(tuning.trials, add);
      // A pruned cache has only the winners.
      if (winner && tuning.trials.empty())
        add({.choice = winner->choice, .samples_us = winner->time.samples_us});
    });
  }
  write("\n]}\n");
  refuse_damage(cache);
}

}  // namespace acl_tune
