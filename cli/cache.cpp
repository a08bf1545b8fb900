#include <fmt/core.h>

#include <memory>

#include "cli/cache_listings.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "compiler/maintenance/export.hpp"
#include "compiler/maintenance/merge.hpp"
#include "compiler/maintenance/prune.hpp"
#include "compiler/maintenance/t4.hpp"
#include "compiler/maintenance/verify.hpp"
#include "runtime/core/error.hpp"
#include "tuner/custom/load.hpp"

namespace acl_tune::cli {
namespace {

struct CacheArguments {
  std::filesystem::path file;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  std::filesystem::path workload;
  std::string device;
  std::string without_device;
  std::string format;
  std::string case_name;
  bool json = false;
  bool keep_trials = false;
  bool salvage = false;
};

int show_info(const CacheArguments& arguments) {
  Cache cache = Cache::open_to_read(arguments.file);
  Results().print(arguments.json ? info_json(cache) : info_text(cache));
  return kDone;
}

int verify(const CacheArguments& arguments) {
  const std::vector<std::string> faults = verify_cache(arguments.file);
  if (faults.empty()) fmt::print("{} is sound\n", arguments.file.string());
  for (const std::string& fault : faults) fmt::print(stderr, "acl-tune: {}\n", fault);
  return faults.empty() ? kDone : kFailed;
}

int check(const CacheArguments& arguments) {
  Cache cache = Cache::open_to_read(arguments.file);
  const auto coverage = check_coverage(cache, load_workload(arguments.workload), arguments.device);
  Results().print(arguments.json ? coverage_json(coverage) : coverage_text(coverage));
  if (is_covered(coverage)) return kDone;
  fmt::print(stderr, "acl-tune: {} does not cover {}{}\n", arguments.file.string(),
             arguments.workload.string(), coverage.empty() ? ": it holds no device" : "");
  return kFailed;
}

int show_output(const CacheArguments& arguments, const std::vector<std::string>& left_out) {
  for (const std::string& damage : left_out) fmt::print(stderr, "Left out because {}\n", damage);
  Cache cache = Cache::open_to_read(arguments.output);
  Results().print(info_text(cache));
  return kDone;
}

int merge(const CacheArguments& arguments) {
  return show_output(arguments, merge_caches(arguments.inputs, arguments.output, arguments.salvage));
}

int prune(const CacheArguments& arguments) {
  PruneOptions options{
      {}, arguments.device, arguments.without_device, arguments.keep_trials, arguments.salvage};
  if (!arguments.workload.empty()) options.workload = load_workload(arguments.workload);
  return show_output(arguments, prune_cache(arguments.file, arguments.output, options));
}

int export_cache(const CacheArguments& arguments) {
  if (arguments.format != "t4" && !(arguments.device + arguments.case_name).empty())
    reject("--device and --case go only with --format t4");
  Cache cache = Cache::open_to_read(arguments.file);
  const Results results;
  const TextSink write = [&](std::string_view text) { results.print(text); };
  if (arguments.format == "json") export_json(cache, write);
  if (arguments.format == "csv") export_csv(cache, write);
  if (arguments.format == "t4") export_t4(cache, arguments.device, arguments.case_name, write);
  return kDone;
}

}  // namespace

Command cache_command() {
  const auto a = std::make_shared<CacheArguments>();
  const auto bound = [a](int (*run)(const CacheArguments&)) { return [a, run] { return run(*a); }; };
  const Option file{"FILE", "The cache", &a->file, true};
  const Option output{"--output", "The cache to write; it may be an input", &a->output, true};
  const Option salvage{"--salvage", "Leave out what is damaged, instead of refusing the input", &a->salvage};
  const Option device{"--device",
                      "Only these: an index or id from 'cache info', or part of a name or driver version",
                      &a->device};
  return {
      .name = "cache",
      .summary = "Inspect, check, merge and prune cache files; needs no device",
      .examples = {"acl-tune cache info model.db", "acl-tune cache merge --help"},
      .subcommands = {
          {"info",
           "Show the devices in a cache and what it holds for each",
           {"acl-tune cache info model.db"},
           {file, json_option(a->json)},
           bound(show_info)},
          {"verify",
           "Check every page, row and binary for damage",
           {"acl-tune cache verify model.db"},
           {file},
           bound(verify)},
          {"check",
           "Fail if any case would compile from source on any device in the cache",
           {"acl-tune cache check fleet.db model.json"},
           {file, workload_option(a->workload), device, json_option(a->json)},
           bound(check)},
          {"merge",
           "Join the caches of several boards or shards",
           {"acl-tune cache merge boards/*.db --output fleet.db"},
           {{"FILE", "The caches", &a->inputs, true}, output, salvage},
           bound(merge)},
          {"prune",
           "Drop the trials, and whatever a workload or device does not need",
           {"acl-tune cache prune fleet.db --workload model.json --output ship.db",
            "acl-tune cache prune fleet.db --device mali-g610 --output g610.db"},
           {file,
            output,
            {"--workload", "Keep only what its cases use, and their generic variants", &a->workload},
            device,
            {"--without-device", "Drop these devices, named in the same way", &a->without_device},
            {"--keep-trials", "Keep the losing candidates' times, for reports and resuming", &a->keep_trials},
            salvage},
           bound(prune)},
          {"export",
           "Print the winners and measurements",
           {"acl-tune cache export model.db --format csv > winners.csv"},
           {file,
            {"--format",
             "json has everything but the binaries; csv has the winners; t4 has the trials, for other tuners",
             &a->format,
             true,
             {"json", "csv", "t4"}},
            device,
            {"--case", "Only this tuned case", &a->case_name}},
           bound(export_cache)},
      }};
}

}  // namespace acl_tune::cli
