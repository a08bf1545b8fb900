#include "runtime/cache/cache.hpp"
#include "runtime/cache/encoding.hpp"

namespace acl_tune {

std::vector<Trial> Cache::trials(const Identity& driver, const ProblemKey& problem,
                                 const std::string& version) {
  const std::string search = search_id(device_id(driver), problem, version);
  std::vector<Trial> trials;
  for (const Row& row : select(*database_, kTrials, {{{"search", search}}, "ORDER BY sequence"})) {
    trials.push_back(trial_of(row));
  }
  return trials;
}

void Cache::store_trials(const DeviceInfo& device, const ProblemKey& problem, const std::string& version,
                         std::span<const Trial> trials) {
  if (trials.empty()) return;
  Database& database = *database_;
  const std::string id = device_id(device.identity);
  const std::string search = search_id(id, problem, version);
  store_together([&] {
    insert(database, device_row(device));
    insert(database,
           {&kSearches, {id, search, problem.signature, problem.pattern, extents_text(problem), version}});
    // The bound keeps a damaged number from overflowing.
    std::int64_t sequence =
        database.number("SELECT max(sequence) FROM trials WHERE search = ? AND sequence < 1e15", {search});
    for (const Trial& trial : trials) {
      insert(database, {&kTrials,
                        {search, std::to_string(++sequence), trial.choice.text(),
                         std::string(outcome_name(trial.outcome)), reals_text(trial.samples_us),
                         reals_text({trial.at_seconds}), trial.detail}});
    }
  });
}

}  // namespace acl_tune
