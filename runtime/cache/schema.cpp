#include "runtime/cache/schema.hpp"

#include <algorithm>
#include <array>

#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

constexpr std::string_view kInteger = "INTEGER";

// docs/cache.md says what each column means.
constexpr auto kDeviceColumns = std::to_array<Column>({{"id"},
                                                       {"model"},
                                                       {"platform_name"},
                                                       {"platform_version"},
                                                       {"device_vendor"},
                                                       {"device_name"},
                                                       {"device_version"},
                                                       {"driver_version"},
                                                       {"abi"},
                                                       {"limits"},
                                                       {"hints_only", kInteger}});
constexpr auto kVariantColumns = std::to_array<Column>({{"device"},
                                                        {"variant"},
                                                        {"launched"},
                                                        {"family"},
                                                        {"source_hash"},
                                                        {"options"},
                                                        {"binary"},
                                                        {"fallback"},
                                                        {"evictable", kInteger},
                                                        {"stored_at", kInteger}});
constexpr auto kWinnerColumns = std::to_array<Column>({{"model"},
                                                       {"signature"},
                                                       {"size", kInteger},
                                                       {"pattern"},
                                                       {"extents"},
                                                       {"device"},
                                                       {"version"},
                                                       {"choice"},
                                                       {"mode"},
                                                       {"stored_at", kInteger}});
constexpr auto kEvidenceColumns = std::to_array<Column>({{"search"},
                                                         {"case_name"},
                                                         {"case_text"},
                                                         {"checked_against"},
                                                         {"time"},
                                                         {"default_time"},
                                                         {"copy_time"}});
constexpr auto kSearchColumns =
    std::to_array<Column>({{"device"}, {"id"}, {"signature"}, {"pattern"}, {"extents"}, {"version"}});
constexpr auto kTrialColumns = std::to_array<Column>(
    {{"search"}, {"sequence", kInteger}, {"choice"}, {"outcome"}, {"samples"}, {"at_seconds"}, {"detail"}});
constexpr auto kDescriptionColumns = std::to_array<Column>({{"name"}, {"text"}, {"stored_at", kInteger}});

// The layout of SQLite's header: https://sqlite.org/fileformat.html.
constexpr std::string_view kMagic{"SQLite format 3\0", 16};
constexpr std::size_t kHeaderBytes = 100;
constexpr std::size_t kUserVersionAt = 60;
constexpr std::size_t kApplicationIdAt = 68;
constexpr std::uint32_t kApplicationId = 0x41434c54;  // "ACLT"

std::uint32_t header_field(std::string_view header, std::size_t at) {
  std::uint32_t value = 0;
  for (const char byte : header.substr(at, sizeof value))
    value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

std::string definition(const Table& table) {
  std::string columns;
  std::string key;
  for (const Column& column : table.columns) columns += fmt::format("{} {}, ", column.name, column.type);
  for (const Column& column : table.columns.first(table.key_size)) {
    key += fmt::format("{}{}", key.empty() ? "" : ", ", column.name);
  }
  return fmt::format("CREATE TABLE {} ({}checksum TEXT, PRIMARY KEY ({})) WITHOUT ROWID", table.name, columns,
                     key);
}

std::vector<std::string> definitions() {
  std::vector<std::string> statements;
  for (const Table* table :
       {&kDevices, &kVariants, &kWinners, &kEvidence, &kSearches, &kTrials, &kDescriptions}) {
    statements.push_back(definition(*table));
  }
  statements.emplace_back("CREATE TABLE blobs (id TEXT PRIMARY KEY, size INTEGER, zstd BLOB)");
  statements.emplace_back("CREATE INDEX winners_by_pattern ON winners (device, signature, pattern, size)");
  statements.emplace_back("CREATE UNIQUE INDEX trials_by_choice ON trials (search, choice)");
  return statements;
}

void check_header(Database& database) {
  const std::string header = database.first_bytes(kHeaderBytes);
  const std::string& name = database.name();
  const bool whole = header.size() == kHeaderBytes;
  const bool sqlite = kMagic.starts_with(std::string_view(header).substr(0, kMagic.size()));
  const bool ours = whole && header_field(header, kApplicationIdAt) == kApplicationId;
  if (header.empty()) throw Damage(name + " is not a cache, or has lost its contents: it is empty");
  if (header.find_first_not_of('\0') == std::string::npos || (sqlite && !whole) || (ours && !sqlite)) {
    throw Damage(name + " is damaged: its header is lost");
  }
  if (!ours) {
    fail(Code::bad_cache, "{} is not a cache: it is {}", name,
         sqlite ? "another program's SQLite database" : "not an SQLite database");
  }
  const std::uint32_t format = header_field(header, kUserVersionAt);
  if (format > kCacheFormat) {
    fail(Code::bad_cache, "{} has cache format {}, newer than format {} that this version of acl-tune reads",
         name, format, kCacheFormat);
  }
  if (format != kCacheFormat) throw Damage(name + " is damaged: its format version is lost");
}

}  // namespace

constexpr Table kDevices{"devices", kDeviceColumns, 1};
constexpr Table kVariants{"variants", kVariantColumns, 3};
constexpr Table kWinners{"winners", kWinnerColumns, 7};
constexpr Table kEvidence{"evidence", kEvidenceColumns, 1};
constexpr Table kSearches{"searches", kSearchColumns, 2};
constexpr Table kTrials{"trials", kTrialColumns, 2};
constexpr Table kDescriptions{"descriptions", kDescriptionColumns, 1};

void check_format(Database& database) {
  check_header(database);
  const std::vector<Database::Fields> stored = database.query("SELECT sql FROM sqlite_schema");
  for (std::string& statement : definitions()) {
    if (std::ranges::find(stored, Database::Fields{std::move(statement)}) == stored.end()) {
      throw Damage(fmt::format("{} is damaged: its tables are not those of a cache", database.name()));
    }
  }
}

void prepare_to_write(Database& database) {
  if (!database.first_bytes(1).empty()) check_header(database);
  // Asked only now, since a rollback of a killed writer's first transaction empties the file again.
  if (database.number("PRAGMA page_count") == 0) {
    // Makes the file shrink when rows are deleted. The setting takes effect as it is parsed; running it too
    // would commit a header that lacks the application id.
    database.query("EXPLAIN PRAGMA auto_vacuum = FULL");
    Transaction transaction(database, Database::Access::write);
    if (database.number("SELECT count(*) FROM sqlite_schema") == 0) {
      database.query(fmt::format("PRAGMA application_id = {}", kApplicationId));
      database.query(fmt::format("PRAGMA user_version = {}", kCacheFormat));
      for (const std::string& statement : definitions()) database.query(statement);
    }
    transaction.commit();
  }
  check_format(database);
}

}  // namespace acl_tune
