#include "compiler/maintenance/prune.hpp"

#include <algorithm>
#include <set>

#include "compiler/maintenance/coverage.hpp"
#include "compiler/maintenance/rewrite.hpp"
#include "runtime/cache/encoding.hpp"
#include "runtime/core/error.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {
namespace {

struct Needs {
  std::set<std::string> devices;
  std::set<std::pair<std::string, std::string>> programs;  ///< Device and binary.
  std::set<std::string> tunings;
};

std::vector<CachedDevice> kept_devices(Cache& cache, const PruneOptions& options) {
  const std::vector<CachedDevice> all = cached_devices(cache);
  std::vector<CachedDevice> kept = matching_devices(all, options.device);
  std::erase_if(kept, [](const CachedDevice& device) { return device.hints_only; });
  if (options.without_device.empty()) return kept;
  for (const CachedDevice& dropped : matching_devices(all, options.without_device)) {
    std::erase_if(kept, [&](const CachedDevice& device) { return device.id == dropped.id; });
  }
  return kept;
}

/// Any program that holds the variant will do, so one that is kept anyway is best.
void need_variant(const std::vector<Row>& binaries, Needs& needs) {
  const auto program = [](const Row& row) { return std::pair(row["device"], row["binary"]); };
  const auto kept = [&](const Row& row) { return needs.programs.contains(program(row)); };
  if (!binaries.empty() && std::ranges::none_of(binaries, kept))
    needs.programs.insert(program(binaries.front()));
}

void need_workload(Cache& cache, const CachedDevice& device, const Workload& workload, Needs& needs) {
  const Limits& limits = device.info.limits;
  OfflineLookup lookup(cache, device.info);
  std::vector<Variant> generics;
  for (const Case& item : workload.cases) {
    std::unique_ptr<Problem> problem;
    if (!to_status([&] { problem = make_problem(*item.operation, item.call, limits); }).ok()) continue;
    for (const bool may_rebuild : {false, true}) {
      const std::optional<Candidate> used = lookup.find(*problem, may_rebuild).accepted;
      if (used && used->winner != nullptr) needs.tunings.insert(search_id(used->winner->row));
      if (used && used->binary) needs.programs.emplace(device.id, (*used->binary->row)["binary"]);
    }
    if (auto generic = problem->variant(problem->generic_choice(limits)))
      generics.push_back(std::move(*generic));
  }
  for (const Variant& generic : generics) need_variant(lookup.view().binaries(generic), needs);
}

/// Its own entries, and the winners of its model's other drivers for problems that it has not tuned.
void need_everything(const Extract& extract, const std::vector<CachedDevice>& devices, Needs& needs) {
  for (const auto& [key, entry] : extract.variants) {
    if (needs.devices.contains(entry.row["device"]))
      needs.programs.emplace(entry.row["device"], entry.row["binary"]);
  }
  std::multimap<std::string, std::string> drivers_of_model;
  for (const CachedDevice& device : devices) drivers_of_model.emplace(device.info.identity.model, device.id);
  for (const auto& [id, tuning] : extract.tunings) {
    if (tuning.search && needs.devices.contains((*tuning.search)["device"])) needs.tunings.insert(id);
    if (!tuning.winner) continue;
    const Row& row = *tuning.winner;
    const auto uses_it = [&](const auto& driver) {
      const auto own = extract.tunings.find(search_id(driver.second, problem_of(row), row["version"]));
      return own == extract.tunings.end() || !own->second.winner;
    };
    const auto [first, last] = drivers_of_model.equal_range(row["model"]);
    if (needs.devices.contains(row["device"]) || std::any_of(first, last, uses_it)) needs.tunings.insert(id);
  }
}

void keep_programs(Extract& extract, const Needs& needs) {
  std::erase_if(extract.variants, [&](const auto& item) {
    const Row& row = item.second.row;
    return !needs.programs.contains({row["device"], row["binary"]});
  });
  // A program that was kept for one choice serves the variant's other choices too, if theirs is gone.
  for (auto [key, entry] : Extract::Entries(extract.variants)) {
    entry.row.set("launched", "");
    extract.variants.emplace(entry.row.key(), entry);
  }
}

void keep_tunings(Extract& extract, const Needs& needs, bool keep_trials) {
  std::erase_if(extract.tunings, [&](const auto& item) {
    return !needs.tunings.contains(item.first) || (!item.second.winner && !keep_trials);
  });
  std::set<std::string> givers;
  for (auto& [id, tuning] : extract.tunings) {
    if (!keep_trials) tuning.search.reset();
    if (tuning.winner) givers.insert((*tuning.winner)["device"]);
  }
  for (auto& [key, entry] : extract.devices) {
    if (!needs.devices.contains(key[0])) entry.row.set("hints_only", "1");
  }
  std::erase_if(extract.devices, [&](const auto& item) {
    return !needs.devices.contains(item.first[0]) && !givers.contains(item.first[0]);
  });
}

void keep_descriptions(Extract& extract, const Workload& workload) {
  std::set<std::string> names;
  for (const Case& item : workload.cases) names.insert(item.operation->name());
  std::erase_if(extract.descriptions, [&](const auto& item) { return !names.contains(item.first[0]); });
}

}  // namespace

std::vector<std::string> prune_cache(const std::filesystem::path& input, const std::filesystem::path& output,
                                     const PruneOptions& options) {
  Rewrite rewrite(output, options.salvage);
  Cache& cache = rewrite.open(input);
  Extract extract = rewrite.extract(cache);
  const std::vector<CachedDevice> devices = kept_devices(cache, options);
  Needs needs;
  for (const CachedDevice& device : devices) needs.devices.insert(device.id);
  if (options.workload) {
    for (const CachedDevice& device : devices) need_workload(cache, device, *options.workload, needs);
    keep_descriptions(extract, *options.workload);
  } else {
    need_everything(extract, devices, needs);
  }
  const bool filtered = options.workload || !options.without_device.empty() || !options.device.empty();
  if (filtered && needs.programs.empty() && needs.tunings.empty()) {
    reject("nothing in {} matches, so the output would be empty", input.string());
  }
  keep_programs(extract, needs);
  keep_tunings(extract, needs, options.keep_trials);
  return rewrite.publish(extract);
}

}  // namespace acl_tune
