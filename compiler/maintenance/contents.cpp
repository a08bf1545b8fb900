#include "compiler/maintenance/contents.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "runtime/cache/encoding.hpp"
#include "runtime/cache/winners.hpp"
#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune {

std::string CachedDevice::label() const {
  const Identity& identity = info.identity;
  if (identity.driver_version.empty()) return fmt::format("{} ({})", identity.device_name, identity.abi);
  return fmt::format("{} (driver {}, {})", identity.device_name, identity.driver_version, identity.abi);
}

std::vector<CachedDevice> cached_devices(Cache& cache) {
  std::vector<CachedDevice> devices;
  for (const Row& row : select(cache.database(), kDevices, {{}, "ORDER BY model, driver_version, abi, id"})) {
    devices.push_back({row["id"], device_of(row), row.number("hints_only") != 0});
  }
  return devices;
}

std::vector<CachedDevice> matching_devices(const std::vector<CachedDevice>& devices,
                                           std::string_view wanted) {
  constexpr std::size_t kShortestId = 8;
  const std::string text = lower_case(wanted);
  const bool index =
      !text.empty() && text.size() < 3 && text.find_first_not_of("0123456789") == std::string::npos;
  std::vector<CachedDevice> found;
  std::vector<std::string> labels;
  for (const CachedDevice& device : devices) {
    const bool named =
        lower_case(device.label() + "\n" + device.info.identity.model).find(text) != std::string::npos ||
        (text.size() >= kShortestId && device.id.starts_with(text));
    if (index ? text == std::to_string(labels.size()) : named) found.push_back(device);
    labels.push_back(fmt::format("{}: {}", labels.size(), device.label()));
  }
  if (found.empty() && !wanted.empty()) {
    reject("no device in the cache matches '{}'; it holds {}", wanted,
           labels.empty() ? "none" : join(labels, "; "));
  }
  return found;
}

DeviceCounts count_contents(Cache& cache, const CachedDevice& device) {
  const auto count = [&](std::string_view sql) { return cache.database().number(sql, {device.id}); };
  return {count("SELECT count(DISTINCT variant) FROM variants WHERE device = ?"),
          count("SELECT count(DISTINCT binary) FROM variants WHERE device = ?"),
          count("SELECT sum(length(zstd)) FROM blobs WHERE id IN"
                " (SELECT binary FROM variants WHERE device = ?1 UNION SELECT fallback FROM variants WHERE "
                "device = ?1)"),
          count("SELECT count(*) FROM winners WHERE device = ?"),
          count("SELECT count(*) FROM trials WHERE search IN (SELECT id FROM searches WHERE device = ?)")};
}

std::vector<CachedVariant> cached_variants(Cache& cache, const CachedDevice& device) {
  std::vector<CachedVariant> variants;
  const Filter filter{{{"device", device.id}, {"launched", ""}}, "ORDER BY family, options, variant"};
  for (const Row& row : select(cache.database(), kVariants, filter)) {
    variants.push_back({row["family"], settings_of(row["options"]), row["source_hash"], row["binary"]});
  }
  return variants;
}

void for_each_tuning(Cache& cache, const CachedDevice& device,
                     const std::function<void(const CachedTuning&)>& visit) {
  Database& database = cache.database();
  const Transaction snapshot(database, Database::Access::read);
  std::map<std::tuple<std::string, std::string, std::vector<std::int64_t>, std::string>, Row> rows;
  for (const Table* table : {&kWinners, &kSearches}) {
    for (Row& row : select(database, *table, {{{"device", device.id}}})) {
      const ProblemKey problem = problem_of(row);
      auto key = std::tuple(problem.signature, problem.pattern, problem.extents, row["version"]);
      rows.try_emplace(std::move(key), std::move(row));
    }
  }
  for (const auto& [key, row] : rows) {
    CachedTuning tuning{problem_of(row), row["version"]};
    if (row.table == &kWinners) tuning.winner = load_winner(database, row);
    tuning.trials = cache.trials(device.info.identity, tuning.problem, tuning.version);
    visit(tuning);
  }
}

std::int64_t file_bytes(Cache& cache) {
  return cache.database().number("PRAGMA page_count") * cache.database().number("PRAGMA page_size");
}

void refuse_damage(Cache& cache) {
  const std::vector<std::string> damage = cache.database().take_damage();
  if (damage.empty()) return;
  throw Damage(damage.front() + "; 'acl-tune cache prune --salvage' keeps what is sound");
}

}  // namespace acl_tune
