#include "runtime/cache/winners.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "runtime/cache/blobs.hpp"
#include "runtime/cache/cache.hpp"
#include "runtime/cache/encoding.hpp"

namespace acl_tune {
namespace {

void append(std::vector<Row>& rows, std::vector<Row> more) {
  for (Row& row : more) {
    if (std::ranges::find(rows, row.fields, &Row::fields) == rows.end()) rows.push_back(std::move(row));
  }
}

/// The first sound winner of each problem, in the order of the rows.
std::vector<Winner> load_distinct(Database& database, const std::vector<Row>& rows, std::size_t count) {
  std::vector<Winner> winners;
  std::set<std::string> seen;
  for (const Row& row : rows) {
    if (winners.size() == count) break;
    std::string problem = problem_of(row).text();
    if (seen.contains(problem)) continue;
    if (std::optional<Winner> winner = load_winner(database, row)) {
      winners.push_back(std::move(*winner));
      seen.insert(std::move(problem));
    }
  }
  return winners;
}

}  // namespace

std::vector<Row> select_exact_winners(Database& database, const Identity& driver, const ProblemKey& problem) {
  return select(database, kWinners,
                {{{"model", driver.model},
                  {"signature", problem.signature},
                  {"size", std::to_string(problem_size(problem))},
                  {"pattern", problem.pattern},
                  {"extents", extents_text(problem)}},
                 "ORDER BY device = ? DESC, stored_at DESC LIMIT 4",
                 {device_id(driver)}});
}

std::optional<std::vector<Row>> select_few_winners(Database& database, const Identity& driver,
                                                   std::string_view signature) {
  if (database.number("SELECT 1 FROM winners WHERE model = ? AND signature = ? LIMIT 1 OFFSET 48",
                      {driver.model, signature}) != 0) {
    return std::nullopt;
  }
  return select(database, kWinners, {{{"model", driver.model}, {"signature", signature}}});
}

int size_class(const ProblemKey& problem) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(problem_size(problem))));
}

std::vector<Row> select_neighbours(Database& database, const Identity& driver, const ProblemKey& problem) {
  const std::int64_t lowest = std::int64_t{1} << (size_class(problem) - 1);
  const std::string middle = std::to_string(lowest + lowest / 2);
  const std::string device = device_id(driver);
  std::vector<Row> rows;
  for (const std::string_view side :
       {"AND size >= ? ORDER BY size LIMIT 12", "AND size < ? ORDER BY size DESC LIMIT 12"}) {
    append(rows, select(database, kWinners,
                        {{{"device", device}, {"signature", problem.signature}, {"pattern", problem.pattern}},
                         side,
                         {middle},
                         "winners_by_pattern"}));
    append(rows, select(database, kWinners,
                        {{{"model", driver.model}, {"signature", problem.signature}}, side, {middle}}));
  }
  return rows;
}

void sort_by_preference(std::vector<Row>& winners, const Identity& driver) {
  const std::string own = device_id(driver);
  std::ranges::stable_sort(winners, std::greater(), [&](const Row& row) {
    return std::pair(row["device"] == own, row.number("stored_at"));
  });
}

std::optional<Winner> load_winner(Database& database, const Row& row) {
  const std::optional<Row> device = select_one(database, kDevices, {{{"id", row["device"]}}});
  const std::optional<Row> evidence = select_one(database, kEvidence, {{{"search", search_id(row)}}});
  if (!device || !evidence) {
    database.note_damage("a winner has lost its driver or its measurements");
    return std::nullopt;
  }
  std::optional<std::string> case_text = load_blob(database, (*evidence)["case_text"]);
  if (!case_text) return std::nullopt;
  return Winner{.problem = problem_of(row),
                .version = row["version"],
                .choice = settings_of(row["choice"]),
                .tuned_on = device_of(*device).identity,
                .case_name = (*evidence)["case_name"],
                .case_text = std::move(*case_text),
                .mode = row["mode"],
                .checked_against = (*evidence)["checked_against"],
                .time = timing_of((*evidence)["time"]),
                .default_time = timing_of((*evidence)["default_time"]),
                .copy_time = timing_of((*evidence)["copy_time"])};
}

std::optional<Winner> Cache::winner(const Identity& driver, const ProblemKey& problem) {
  const Transaction snapshot(*database_, Database::Access::read);
  std::vector<Winner> found = load_distinct(*database_, select_exact_winners(*database_, driver, problem), 1);
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

std::vector<Winner> Cache::nearest_winners(const Identity& driver, const ProblemKey& problem,
                                           std::size_t count) {
  const Transaction snapshot(*database_, Database::Access::read);
  std::optional<std::vector<Row>> rows = select_few_winners(*database_, driver, problem.signature);
  if (!rows) {
    rows = select_neighbours(*database_, driver, problem);
    append(*rows, select_exact_winners(*database_, driver, problem));
  }
  sort_by_preference(*rows, driver);
  std::ranges::stable_sort(*rows, {}, [&](const Row& row) { return distance(problem, problem_of(row)); });
  return load_distinct(*database_, *rows, count);
}

std::vector<Winner> Cache::winners(const Identity& driver) {
  const Transaction snapshot(*database_, Database::Access::read);
  std::vector<Row> rows = select(*database_, kWinners, {{{"model", driver.model}}});
  sort_by_preference(rows, driver);
  std::vector<Winner> winners = load_distinct(*database_, rows, rows.size());
  // The order must not depend on when they were stored: programs are grouped by it.
  std::ranges::sort(winners, {}, [](const Winner& winner) {
    return std::tie(winner.problem.signature, winner.problem.pattern, winner.problem.extents);
  });
  return winners;
}

void Cache::store_winner(const DeviceInfo& device, const Winner& winner) {
  Database& database = *database_;
  const ProblemKey& problem = winner.problem;
  const Identity& driver = winner.tuned_on == Identity() ? device.identity : winner.tuned_on;
  const std::string id = device_id(driver);
  const std::string size = std::to_string(problem_size(problem));
  const std::string extents = extents_text(problem);
  store_together([&] {
    if (driver == device.identity || !select_one(database, kDevices, {{{"id", id}}})) {
      Row row = device_row({driver, device.limits});
      if (driver != device.identity) row.set("hints_only", "1");
      insert(database, row);
    }
    const std::string case_text = store_blob(database, winner.case_text);
    for (const Database::Fields& earlier :
         database.query("DELETE FROM winners WHERE (model, signature, size, pattern, extents, device) ="
                        " (?, ?, ?, ?, ?, ?) RETURNING version",
                        {driver.model, problem.signature, size, problem.pattern, extents, id})) {
      for (const Database::Fields& text :
           database.query("DELETE FROM evidence WHERE search = ? RETURNING case_text",
                          {search_id(id, problem, earlier[0])})) {
        if (text[0] != case_text) drop_blob_if_unused(database, text[0]);
      }
    }
    insert(database, {&kWinners,
                      {driver.model, problem.signature, size, problem.pattern, extents, id, winner.version,
                       winner.choice.text(), winner.mode, timestamp()}});
    insert(database,
           {&kEvidence,
            {search_id(id, problem, winner.version), winner.case_name, case_text, winner.checked_against,
             timing_text(winner.time), timing_text(winner.default_time), timing_text(winner.copy_time)}});
  });
}

}  // namespace acl_tune
