#include <set>

#include "runtime/cache/blobs.hpp"
#include "runtime/cache/cache.hpp"
#include "runtime/cache/encoding.hpp"
#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

std::optional<Row> find_variant(Database& database, std::string_view device, const Variant& variant) {
  return select_one(database, kVariants,
                    {{{"device", device}, {"variant", variant.key()}, {"launched", ""}}});
}

Variant variant_of(const Row& row, const Variant& known) {
  if (row["variant"] == known.key()) return known;
  if (row["source_hash"] == known.family->source_hash) return {known.family, settings_of(row["options"])};
  return {std::make_shared<const Family>(Family{.name = row["family"], .source_hash = row["source_hash"]}),
          settings_of(row["options"])};
}

/// Deletes the variants that meet the condition, and adds their blobs to `orphans`.
void delete_variants(Database& database, std::string_view condition,
                     const std::vector<std::string_view>& values, std::set<std::string>& orphans) {
  const std::string sql = fmt::format("DELETE FROM variants WHERE {} RETURNING binary, fallback", condition);
  for (const Database::Fields& ids : database.query(sql, values)) orphans.insert(ids.begin(), ids.end());
}

/// Returns the binary's id.
std::string write_program(Database& database, const DeviceInfo& info, const ProgramRecord& program,
                          bool evictable) {
  if (program.binary.empty() || program.variants.empty())
    fail(Code::internal, "an empty program is not stored");
  const Row device = device_row(info);
  insert(database, device);
  std::string binary = store_blob(database, program.binary);
  const std::string fallback = store_blob(database, program.fallback_binary);
  const std::string now = timestamp();
  std::set<std::string> orphans;
  for (const Variant& variant : program.variants) {
    const std::string key = variant.key();
    delete_variants(database, "device = ? AND variant = ?", {device["id"], key}, orphans);
    Row row{&kVariants,
            {device["id"], key, "", variant.family->name, variant.family->source_hash, variant.options.text(),
             binary, fallback, evictable ? "1" : "0", now}};
    insert(database, row);
    for (const LaunchedChoice& launched : program.launched) {
      if (launched.variant_key != key) continue;
      row.set("launched", launched.choice.text());
      insert(database, row);
    }
  }
  for (const std::string& id : orphans) drop_blob_if_unused(database, id);
  return binary;
}

/// False if there is none but `spared`.
bool evict_oldest(Database& database, std::string_view spared) {
  constexpr std::string_view kOldest =
      "evictable = 1 AND binary ="
      " (SELECT binary FROM variants WHERE evictable = 1 AND binary != ? ORDER BY stored_at LIMIT 1)";
  std::set<std::string> orphans;
  delete_variants(database, kOldest, {spared}, orphans);
  for (const std::string& id : orphans) drop_blob_if_unused(database, id);
  database.query(
      "DELETE FROM devices WHERE id NOT IN"
      " (SELECT device FROM variants UNION SELECT device FROM winners UNION SELECT device FROM searches)");
  return !orphans.empty();
}

}  // namespace

bool Cache::has_variant(const Identity& driver, const Variant& variant) {
  const Transaction snapshot(*database_, Database::Access::read);
  const std::optional<Row> row = find_variant(*database_, device_id(driver), variant);
  return row && load_blob(*database_, (*row)["binary"]) && load_blob(*database_, (*row)["fallback"]);
}

std::optional<ProgramRecord> Cache::program(const Identity& driver, const Variant& variant) {
  const Transaction snapshot(*database_, Database::Access::read);
  const std::string device = device_id(driver);
  const std::optional<Row> found = find_variant(*database_, device, variant);
  if (!found) return std::nullopt;
  std::optional<std::string> binary = load_blob(*database_, (*found)["binary"]);
  std::optional<std::string> fallback = load_blob(*database_, (*found)["fallback"]);
  if (!binary || !fallback) return std::nullopt;
  ProgramRecord program{{}, std::move(*binary), std::move(*fallback)};
  for (const Row& row :
       select(*database_, kVariants, {{{"device", device}, {"binary", (*found)["binary"]}}})) {
    if (row["launched"].empty()) {
      program.variants.push_back(variant_of(row, variant));
    } else {
      program.launched.push_back({row["variant"], settings_of(row["launched"])});
    }
  }
  return program;
}

void Cache::store_program(const DeviceInfo& device, const ProgramRecord& program) {
  store_together([&] { write_program(*database_, device, program, false); });
}

bool Cache::store_evictable_program(const DeviceInfo& device, const ProgramRecord& program,
                                    std::uint64_t limit) {
  Database& database = *database_;
  const auto bytes = [&](std::string_view pragma) {
    return static_cast<std::uint64_t>(database.number(pragma) * database.number("PRAGMA page_size"));
  };
  Transaction transaction(database, Database::Access::write);
  const std::string binary = write_program(database, device, program, true);
  while (bytes("PRAGMA page_count") - bytes("PRAGMA freelist_count") > limit) {
    if (!evict_oldest(database, binary)) return false;
  }
  transaction.commit();
  return true;
}

}  // namespace acl_tune
