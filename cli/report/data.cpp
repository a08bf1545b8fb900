#include "cli/report/data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "cli/report/words.hpp"
#include "compiler/maintenance/contents.hpp"
#include "compiler/session.hpp"
#include "runtime/cache/database.hpp"
#include "runtime/core/error.hpp"
#include "runtime/formats/json.hpp"

#include "runtime/operators/catalog.hpp"
#include "tuner/trials.hpp"

namespace acl_tune::cli {
namespace {

constexpr std::size_t kMostDetailBytes = 8000;

std::string real_json(double value) { return std::isfinite(value) ? fmt::format("{:.5g}", value) : "0"; }
std::string flag_json(bool value) { return value ? "true" : "false"; }

std::string timing_json(const Timing& timing) {
  if (!(timing.median_us > 0)) return "null";
  return json_object({{"median", real_json(timing.median_us)},
                      {"low", real_json(timing.low_us)},
                      {"high", real_json(timing.high_us)}});
}

/// Why candidates failed, each reason once, since thousands can share a build log.
class Reasons {
 public:
  std::size_t index_of(const Trial& trial) {
    const bool cut = trial.detail.size() > kMostDetailBytes;
    const std::string detail = trial.detail.substr(0, kMostDetailBytes) +
                               (cut ? "\n... 'acl-tune cache export --format json' has the rest." : "");
    const auto [entry, is_new] = indices_.try_emplace(
        json_object({{"outcome", json_string(describe(trial.outcome))}, {"detail", json_string(detail)}}),
        in_order_.size());
    if (is_new) in_order_.push_back(entry->first);
    return entry->second;
  }

  [[nodiscard]] std::string json() const { return json_list(in_order_); }

 private:
  std::map<std::string, std::size_t> indices_;
  std::vector<std::string> in_order_;
};

/// What this build can work out from a winner's case. The cache may come from another build, or hold no
/// winner.
struct Background {
  Background(const CachedTuning& tuning, const Limits& device_limits)
      : limits(device_limits),
        call(tuning.problem.text()),
        match(call),
        vocabulary(limits.kind == DeviceKind::host ? Vocabulary::host : Vocabulary::opencl) {
    if (!tuning.winner) return;
    const Status understood = to_status([&] {
      const Case item = parse_case(tuning.winner->case_text);
      if (item.operation->description() != nullptr) vocabulary = Vocabulary::users;
      call = plain_words(item.call);
      bytes = bytes_moved(item.call);
      // The host has keys of its own.
      match = item.operation->opencl_problem(item.call)->key().text();
      problem = make_problem(*item.operation, item.call, limits);
    });
    stale = understood.ok() && problem->version() != tuning.version;
    if (stale) problem.reset();
  }

  /// Of the launch with the most work-items.
  [[nodiscard]] std::optional<LocalSize> local_size(const Choice& choice) const {
    const std::optional<Plan> plan = problem ? problem->plan(choice, limits) : std::nullopt;
    if (!plan || plan->launches.empty()) {
      const std::int64_t local = choice.number("local");
      return local > 0 ? std::optional(LocalSize{local, 1, 1}) : std::nullopt;
    }
    return std::ranges::max_element(plan->launches, {},
                                    [](const Launch& launch) {
                                      const auto [x, y, z] = launch.global;
                                      return static_cast<double>(x) * static_cast<double>(y) *
                                             static_cast<double>(z);
                                    })
        ->local;
  }

  const Limits& limits;
  std::string call;
  std::string match;  ///< Equal for the same problem on different devices.
  Vocabulary vocabulary;
  std::int64_t bytes = 0;
  bool stale = false;
  std::unique_ptr<Problem> problem;  ///< Null unless the choices still mean what they meant.
};

/// Writes a case's choices as lists of values, so that the names of the axes stand only once.
class AxisNames {
 public:
  explicit AxisNames(const CachedTuning& tuning) {
    if (tuning.winner) add(tuning.winner->choice);
    for (const Trial& trial : tuning.trials) add(trial.choice);
  }

  [[nodiscard]] std::string json() const {
    std::vector<std::string> names;
    std::ranges::transform(names_, std::back_inserter(names), json_string);
    return json_list(names);
  }

  [[nodiscard]] std::string values_json(const Choice& choice) const {
    std::vector<std::string> values;
    values.reserve(names_.size());
    for (const std::string& name : names_) {
      values.push_back(choice.values().contains(name) ? json_string(choice.word(name)) : "null");
    }
    return json_list(values);
  }

 private:
  void add(const Choice& choice) {
    for (const auto& [name, value] : choice.values()) names_.insert(name);
  }

  std::set<std::string> names_;
};

/// Each is [seconds into the search, time, index of the reason for failing, local size, values]. The time is
/// that of its fastest batch, by which the tuner too ranks candidates.
std::string trials_json(std::vector<Trial> trials, const Background& background, const AxisNames& axes,
                        Reasons& reasons) {
  std::ranges::stable_sort(trials, {}, &Trial::at_seconds);
  std::vector<std::string> rows;
  for (const Trial& trial : trials) {
    const bool failed = trial.outcome != Outcome::measured;
    if (!failed && trial.samples_us.empty()) continue;
    const std::optional<LocalSize> local = background.local_size(trial.choice);
    rows.push_back(json_list(
        {real_json(trial.at_seconds), failed ? "null" : real_json(std::ranges::min(trial.samples_us)),
         failed ? std::to_string(reasons.index_of(trial)) : "null",
         local ? fmt::format("[{},{},{}]", (*local)[0], (*local)[1], (*local)[2]) : "null",
         axes.values_json(trial.choice)}));
  }
  return json_list(rows);
}

std::string case_json(const CachedTuning& tuning, const Limits& limits, Reasons& reasons) {
  const Background background(tuning, limits);
  const AxisNames axes(tuning);
  JsonMembers members = {
      {"name", json_string(tuning.winner ? tuning.winner->case_name : tuning.problem.signature)},
      {"call", json_string(background.call)},
      {"match", json_string(background.match)},
      {"axes", axes.json()},
      {"trials", trials_json(tuning.trials, background, axes, reasons)}};
  if (!tuning.winner) return json_object(members);

  const Winner& winner = *tuning.winner;
  const std::string words =
      plain_words(winner.choice, background.vocabulary, background.local_size(winner.choice));
  // The tuner stores one timing twice when the default wins.
  const bool kept = winner.time.median_us > 0 && winner.time.median_us == winner.default_time.median_us;
  const std::string untuned = kept ? axes.values_json(winner.choice)
                              : background.problem
                                  ? axes.values_json(background.problem->default_choice(limits))
                                  : "null";
  members.insert(members.end(), {{"winner", axes.values_json(winner.choice)},
                                 {"untuned", untuned},
                                 {"kept", flag_json(kept)},
                                 {"stale", flag_json(background.stale)},
                                 {"words", json_string(words)},
                                 {"mode", json_string(winner.mode)},
                                 {"checked", json_string(winner.checked_against)},
                                 {"bytes", std::to_string(background.bytes)},
                                 {"tuned", timing_json(winner.time)},
                                 {"default", timing_json(winner.default_time)},
                                 {"copy", timing_json(winner.copy_time)}});
  return json_object(members);
}

std::string device_json(Cache& cache, const CachedDevice& device, Reasons& reasons) {
  // A problem may also have searches at other versions, which its winner has made obsolete.
  std::map<std::string, std::string> by_problem;
  for_each_tuning(cache, device, [&](const CachedTuning& tuning) {
    std::string& entry = by_problem[tuning.problem.text()];
    if (entry.empty() || tuning.winner) entry = case_json(tuning, device.info.limits, reasons);
  });
  std::vector<std::string> cases;
  cases.reserve(by_problem.size());
  for (auto& [problem, entry] : by_problem) cases.push_back(std::move(entry));

  const auto& [identity, limits] = device.info;
  const bool host = limits.kind == DeviceKind::host;
  const std::string about =
      host ? fmt::format("SIMD kernels on the host · {} threads · {}", limits.compute_units, identity.abi)
           : fmt::format("{} · driver {} · {} compute units · {}", identity.platform_name,
                         identity.driver_version, limits.compute_units, identity.abi);
  return json_object({{"name", json_string(identity.device_name)},
                      {"label", json_string(device.label())},
                      {"about", json_string(about)},
                      {"cases", json_list(cases)}});
}

}  // namespace

std::string report_data(Cache& cache, std::string_view source) {
  const Transaction snapshot(cache.database(), Database::Access::read);
  Reasons reasons;
  std::vector<std::string> devices;
  for (const CachedDevice& device : cached_devices(cache))
    devices.push_back(device_json(cache, device, reasons));
  refuse_damage(cache);

  const std::string json = json_object(
      {{"source", json_string(source)}, {"devices", json_list(devices)}, {"reasons", reasons.json()}});
  std::string escaped;
  escaped.reserve(json.size());
  for (const char& letter : json) escaped += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return escaped;
}

}  // namespace acl_tune::cli
