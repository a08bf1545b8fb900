#include "tuner/bench.hpp"

#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/timing.hpp"
#include "cli/work.hpp"
#include "tuner/custom/load.hpp"

namespace acl_tune::cli {
namespace {

struct BenchArguments : RuntimeArguments {
  std::filesystem::path workload;
  bool json = false;
};

std::string as_json(const Device& device, const BenchResult& result) {
  Json cases = Json::array();
  for (const CaseTimes& times : result.cases) {
    Json entry = {{"name", times.name}, {"match", match_name(times.selection.match)}};
    add_timing(entry, "time", times.time);
    add_timing(entry, "default", times.default_time.value_or(Timing{}));
    add_timing(entry, "copy", times.copy_time);
    entry.update({{"bytes", times.bytes},
                  {"choice", times.selection.choice},
                  {"binary", origin_name(times.selection.origin)},
                  {"misses", times.selection.misses}});
    cases.push_back(entry);
  }
  return json_text({{"device", device.info.identity.device_name},
                    {"startup_ms", result.startup_ms},
                    {"source_builds", result.source_builds},
                    {"cases", cases}});
}

std::string as_table(const Device& device, const BenchResult& result) {
  Table table = timing_table("time us", {"match", "choice"});
  for (const CaseTimes& times : result.cases) {
    table.add_row(timing_row(times.name, times.bytes, times.time, times.default_time.value_or(Timing{}),
                             times.copy_time, {match_name(times.selection.match), times.selection.choice}));
  }
  return table.text() + fmt::format("Start-up took {} ms on {}, with {} compiled from source.\n",
                                    rounded(result.startup_ms), device.info.identity.device_name,
                                    counted(result.source_builds, "program"));
}

int bench_workload(const BenchArguments& arguments) {
  const Results results;
  const Workload workload = load_workload(arguments.workload);
  const OpenDevice device(choose_device(arguments.device));
  Progress progress;
  const BenchResult result = bench(device, workload, arguments.runtime_options(), reporter_for(progress));
  for (const CaseTimes& times : result.cases) arguments.report_misses(times.name, times.selection, progress);
  progress.clear();
  results.print(arguments.json ? as_json(device, result) : as_table(device, result));
  return kDone;
}

}  // namespace

Command bench_command() {
  const auto arguments = std::make_shared<BenchArguments>();
  return {
      .name = "bench",
      .summary = "Time a workload as an application would run it",
      .examples = {"acl-tune bench model.json --cache model.db --strict", "acl-tune bench model.json --json"},
      .options = arguments->after({workload_option(arguments->workload), json_option(arguments->json)}),
      .run = [arguments] {
        return naming_workload(arguments->workload, [&] { return bench_workload(*arguments); });
      }};
}

}  // namespace acl_tune::cli
