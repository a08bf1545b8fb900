#include "compiler/maintenance/verify.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "runtime/cache/blobs.hpp"
#include "runtime/cache/encoding.hpp"

namespace acl_tune {
namespace {

using Ids = std::set<std::string>;

void check_pages(Database& database) {
  constexpr std::size_t kJournalModeAt = 18;
  if (database.first_bytes(kJournalModeAt + 1).back() != 1) {
    database.note_damage("it is in WAL mode, and so opens neither in a read-only folder nor from memory");
  }
  for (const Database::Fields& row : database.query("PRAGMA integrity_check(10)")) {
    if (row[0] != "ok") database.note_damage(row[0]);
  }
}

Ids stored_ids(Database& database, std::string_view sql) {
  Ids ids;
  for (Database::Fields& row : database.query(sql)) ids.insert(std::move(row[0]));
  return ids;
}

void expect_all_in(Database& database, const Ids& ids, const Ids& known, std::string_view otherwise) {
  for (const std::string& id : ids) {
    if (!known.contains(id)) database.note_damage(otherwise);
  }
}

/// Reading a row checks it. What is left is that rows and blobs which belong together are all there.
void check_rows(Database& database) {
  Ids devices, used_devices, used_blobs, winners, evidence, searches;
  for (const Row& row : select(database, kDevices)) devices.insert(row["id"]);
  for (const Row& row : select(database, kVariants)) {
    used_devices.insert(row["device"]);
    used_blobs.insert({row["binary"], row["fallback"]});
  }
  for (const Row& row : select(database, kWinners)) {
    used_devices.insert(row["device"]);
    winners.insert(search_id(row));
  }
  for (const Row& row : select(database, kEvidence)) {
    evidence.insert(row["search"]);
    used_blobs.insert(row["case_text"]);
  }
  for (const Row& row : select(database, kSearches)) {
    used_devices.insert(row["device"]);
    searches.insert(row["id"]);
    select(database, kTrials, {{{"search", row["id"]}}});
  }
  for (const Row& row : select(database, kDescriptions)) used_blobs.insert(row["text"]);
  used_blobs.erase("");
  for (const std::string& id : used_blobs) load_blob(database, id);

  expect_all_in(database, used_devices, devices, "an entry has lost its device");
  expect_all_in(database, winners, evidence, "a winner has lost its measurements");
  expect_all_in(database, evidence, winners, "a winner is lost");
  expect_all_in(database, stored_ids(database, "SELECT DISTINCT search FROM trials"), searches,
                "trials have lost their problem");
  expect_all_in(database, stored_ids(database, "SELECT id FROM blobs"), used_blobs,
                "a binary or text has lost the entry that used it");
}

}  // namespace

std::vector<std::string> verify_cache(Cache& cache) {
  Database& database = cache.database();
  std::map<std::string, int> counts;
  for (const auto check : {check_pages, check_rows}) {
    try {
      const Transaction snapshot(database, Database::Access::read);
      check(database);
    } catch (const Damage& damage) {
      counts[damage.what()] = 1;
    }
    for (const std::string& damage : database.take_damage()) ++counts[damage];
  }
  std::vector<std::string> faults;
  faults.reserve(counts.size());
  for (const auto& [fault, count] : counts) {
    faults.push_back(count == 1 ? fault : fmt::format("{} ({} times)", fault, count));
  }
  return faults;
}

std::vector<std::string> verify_cache(const std::filesystem::path& path) {
  try {
    Cache cache = Cache::open_to_read(path);
    return verify_cache(cache);
  } catch (const Damage& damage) {
    return {damage.what()};
  }
}

}  // namespace acl_tune
