#include "tuner/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/timing.hpp"
#include "cli/work.hpp"
#include "tuner/custom/load.hpp"
#include "tuner/mode.hpp"
#include "tuner/trials.hpp"

namespace acl_tune::cli {
namespace {

using State = ProblemResult::State;

struct TuneArguments : WorkerArguments {
  std::filesystem::path workload;
  TuneOptions options;
  double budget = kForever;
  std::size_t seed = 1;
  bool json = false;
};

std::string state_name(const ProblemResult& problem) {
  if (problem.state == State::waiting) return "not reached";
  if (problem.state == State::failed) return "failed";
  if (problem.state == State::kept) return "kept";
  return problem.winner && problem.winner->mode == kPartial ? "partial" : "tuned";
}

std::string as_json(const Device& device, const TuneSummary& summary, double seconds) {
  Json cases = Json::array();
  for (const ProblemResult& problem : summary.problems) {
    const Winner winner = problem.winner.value_or(Winner{});
    Json failures = Json::array();
    for (const Trial& trial : problem.failures) {
      failures.push_back(
          {{"choice", trial.choice.text()}, {"outcome", describe(trial.outcome)}, {"detail", trial.detail}});
    }
    for (const std::string& name : problem.cases) {
      Json entry = {{"name", name}, {"state", state_name(problem)}, {"choice", winner.choice.text()}};
      add_timing(entry, "time", winner.time);
      add_timing(entry, "default", winner.default_time);
      add_timing(entry, "copy", winner.copy_time);
      entry.update({{"checked_against", winner.checked_against},
                    {"tried", problem.tried},
                    {"drift", problem.drift},
                    {"failures", failures},
                    {"error", problem.error}});
      cases.push_back(entry);
    }
  }
  return json_text({{"device", device.info.identity.device_name},
                    {"seconds", seconds},
                    {"drift", summary.drift},
                    {"cases", cases}});
}

std::string as_table(const TuneSummary& summary) {
  Table table = timing_table("tuned us", {"state", "winner"});
  for (const ProblemResult& problem : summary.problems) {
    const Winner winner = problem.winner.value_or(Winner{});
    for (const std::string& name : problem.cases) {
      table.add_row(timing_row(name, problem.bytes, winner.time, winner.default_time, winner.copy_time,
                               {state_name(problem), winner.choice.text()}));
    }
  }
  return table.text();
}

void report_drift(const TuneSummary& summary, Progress& progress) {
  constexpr double kNotable = 0.1;
  if (std::abs(summary.drift) < kNotable) return;
  progress.message(fmt::format(
      "note: the device's times drifted by {:+.0f}% during the run; paired batches allow for that",
      100 * summary.drift));
}

/// Says what is amiss, and whether that is a failure.
bool report_shortfall(const TuneSummary& summary, bool interrupted, Progress& progress) {
  const auto count = [&](std::string_view state) {
    return static_cast<std::size_t>(std::ranges::count(summary.problems, state, state_name));
  };
  for (const Unbuilt& item : summary.unbuilt)
    progress.message("error: " + item.variant + " could not be built");
  if (count("failed") > 0) progress.message("error: no winner for " + counted(count("failed"), "problem"));
  if (!summary.serves_workload) progress.message("error: the cache lacks binaries for some of the cases");
  const std::size_t unfinished = count("not reached") + count("partial");
  if (unfinished > 0) {
    progress.message(fmt::format("{} of {} unfinished; the same command carries on", unfinished,
                                 counted(summary.problems.size(), "problem")));
  }
  return interrupted || !summary.serves_workload || !summary.unbuilt.empty() || count("failed") > 0;
}

int tune_workload(const TuneArguments& arguments) {
  const double began = seconds_now();
  const Results results;
  TuneOptions options = arguments.options;
  const TuningTask task = load_task(arguments.workload);
  const bool own_budget = std::isfinite(arguments.budget);
  options.workers = arguments.worker_options(own_budget ? arguments.budget : task.seconds.value_or(kForever));
  if (!own_budget) options.most_candidates = task.candidates;
  options.shard = Shard::parse(arguments.shard);
  options.seed = arguments.seed;
  const Device device = arguments.open_device();
  Progress progress;
  const TuneSummary summary = tune(device, task.workload, arguments.cache, options, reporter_for(progress));
  const double seconds = seconds_now() - began;
  progress.message(fmt::format("{:.1f} s on {}", seconds, device.info.identity.device_name));
  results.print(arguments.json ? as_json(device, summary, seconds) : as_table(summary));
  report_drift(summary, progress);
  return report_shortfall(summary, options.workers.deadline.interrupted(), progress) ? kFailed : kDone;
}

}  // namespace

Command tune_command() {
  const auto arguments = std::make_shared<TuneArguments>();
  return {
      .name = "tune",
      .summary = "Find the fastest way to run each case, and store it with its binary",
      .examples = {"acl-tune tune model.json --cache model.db",
                   "acl-tune tune model.json --cache model.db --mode exhaustive --budget 600",
                   "acl-tune tune model.json --cache board2.db --shard 2/4"},
      .options = arguments->after(
          {workload_option(arguments->workload),
           {"--mode", "How hard to search (default: normal)", &arguments->options.mode, false, mode_names()},
           {"--budget", "Seconds for the whole command, compiling included", &arguments->budget},
           {"--again", "Search afresh, even where the cache has a winner", &arguments->options.again},
           {"--seed", "For the search's random choices (default: 1)", &arguments->seed},
           json_option(arguments->json)}),
      .run = [arguments] {
        return naming_workload(arguments->workload, [&] { return tune_workload(*arguments); });
      }};
}

}  // namespace acl_tune::cli
