#include "compiler/maintenance/extract.hpp"

#include <fmt/core.h>

#include "runtime/cache/blobs.hpp"
#include "runtime/cache/encoding.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune {
namespace {

/// Goes on past a table or blob whose pages are lost.
class Reader {
 public:
  explicit Reader(Database& source) : source_(source) {}

  std::vector<Row> rows(const Table& table, const Filter& filter = {}) {
    try {
      return select(source_, table, filter);
    } catch (const Damage&) {
      source_.note_damage(fmt::format("its {} cannot be read", table.name));
      return {};
    }
  }

  bool has_blob(const std::string& id) {
    const auto [entry, fresh] = soundness_.try_emplace(id);
    try {
      if (fresh) entry->second = load_blob(source_, id).has_value();
    } catch (const Damage&) {
      source_.note_damage("a stored binary or text cannot be read");
    }
    return entry->second;
  }

 private:
  Database& source_;
  std::map<std::string, bool> soundness_;
};

Filter trials_of(const Row& search) { return {{{"search", search["id"]}}, "ORDER BY sequence"}; }

bool has_device(const Extract& extract, Database& source, const Row& row) {
  const bool found = extract.devices.contains({row["device"]});
  if (!found) source.note_damage("an entry has lost its device");
  return found;
}

void extract_tunings(Database& source, Reader& reader, Extract& extract) {
  std::map<std::string, Row> evidence;
  for (const Row& row : reader.rows(kEvidence)) {
    if (reader.has_blob(row["case_text"])) evidence.emplace(row["search"], row);
  }
  for (Row& row : reader.rows(kWinners)) {
    auto found = evidence.extract(search_id(row));
    if (!found) source.note_damage("a winner has lost its measurements");
    if (!found || !has_device(extract, source, row)) continue;
    extract.tunings[found.key()] = {&source, std::move(row), std::move(found.mapped())};
  }
  for (Row& row : reader.rows(kSearches)) {
    const std::vector<Row> trials = reader.rows(kTrials, trials_of(row));
    if (trials.empty() || !has_device(extract, source, row)) continue;
    Extract::Tuning& tuning = extract.tunings[row["id"]];
    tuning.source = &source;
    tuning.trial_count = trials.size();
    for (const Row& trial : trials) tuning.trial_digest = digest(tuning.trial_digest + trial.checksum());
    tuning.search = std::move(row);
  }
}

void copy_row(Database& source, const Row& row, std::initializer_list<std::string_view> blob_columns,
              Database& target) {
  for (const std::string_view column : blob_columns) {
    if (!copy_blob(source, target, row[column])) throw Damage(source.name() + " changed while it was read");
  }
  insert(target, row);
}

}  // namespace

Extract extract_all(Database& source) {
  Reader reader(source);
  Extract extract;
  const auto add = [&](Extract::Entries& entries, const Row& row) {
    entries.emplace(row.key(), Extract::Entry{&source, row});
  };
  for (const Row& row : reader.rows(kDevices)) add(extract.devices, row);
  for (const Row& row : reader.rows(kVariants)) {
    if (has_device(extract, source, row) && reader.has_blob(row["binary"]) &&
        reader.has_blob(row["fallback"])) {
      add(extract.variants, row);
    }
  }
  for (const Row& row : reader.rows(kDescriptions)) {
    if (reader.has_blob(row["text"])) add(extract.descriptions, row);
  }
  extract_tunings(source, reader, extract);
  return extract;
}

void write_extract(const Extract& extract, Database& target) {
  Transaction transaction(target, Database::Access::write);
  for (const auto& [key, entry] : extract.devices) insert(target, entry.row);
  for (const auto& [key, entry] : extract.variants)
    copy_row(*entry.source, entry.row, {"binary", "fallback"}, target);
  for (const auto& [key, entry] : extract.descriptions) copy_row(*entry.source, entry.row, {"text"}, target);
  for (const auto& [id, tuning] : extract.tunings) {
    if (tuning.winner && tuning.evidence) {
      insert(target, *tuning.winner);
      copy_row(*tuning.source, *tuning.evidence, {"case_text"}, target);
    }
    if (!tuning.search) continue;
    insert(target, *tuning.search);
    for (const Row& trial : select(*tuning.source, kTrials, trials_of(*tuning.search))) insert(target, trial);
  }
  transaction.commit();
}

}  // namespace acl_tune
