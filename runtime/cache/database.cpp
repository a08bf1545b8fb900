#include "runtime/cache/database.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <charconv>
#include <system_error>
#include <utility>

#include "runtime/cache/draft_file.hpp"
#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

constexpr std::string_view kTakeReadLock = "PRAGMA schema_version";

Database::Fields current_row(sqlite3_stmt* statement) {
  Database::Fields fields(static_cast<std::size_t>(sqlite3_column_count(statement)));
  int column = 0;
  for (std::string& field : fields) {
    if (const void* bytes = sqlite3_column_blob(statement, column)) {
      field.assign(static_cast<const char*>(bytes),
                   static_cast<std::size_t>(sqlite3_column_bytes(statement, column)));
    }
    ++column;
  }
  return fields;
}

}  // namespace

void Database::Close::operator()(sqlite3* handle) const { sqlite3_close_v2(handle); }
void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

// The path is made absolute so that SQLite reads no meaning into names such as ":memory:" or "file:x".
Database::Database(const std::filesystem::path& path, Access access, std::chrono::milliseconds patience)
    : name_(path.string()), path_(std::filesystem::absolute(path)), patience_(patience) {
  connect(path_, access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  harden();
}

Database::Database(std::span<const std::byte> bytes) : name_("the cache in memory") {
  connect(":memory:", SQLITE_OPEN_READWRITE);
  auto* data = reinterpret_cast<unsigned char*>(const_cast<std::byte*>(bytes.data()));
  const int status = sqlite3_deserialize(handle_.get(), "main", data, std::ssize(bytes), std::ssize(bytes),
                                         SQLITE_DESERIALIZE_READONLY);
  if (status != SQLITE_OK) raise(status);
  harden();
}

void Database::connect(const std::filesystem::path& path, int flags) {
  // An application that has its own SQLite may have put it in place of the one that we were linked with.
  constexpr int kOldestSqlite = 3'036'000;
  if (sqlite3_libversion_number() < kOldestSqlite) {
    fail(Code::unsupported, "caches need SQLite 3.36 or later, but this process has {}",
         sqlite3_libversion());
  }
  statements_.clear();
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  if (status != SQLITE_OK) raise(status);
  sqlite3_extended_result_codes(handle, 1);
  sqlite3_busy_timeout(handle, static_cast<int>(patience_.count()));
}

// See https://sqlite.org/security.html. None of this reads the file.
void Database::harden() {
  constexpr int kLongestStatement = 10'000;
  sqlite3* handle = handle_.get();
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, static_cast<int>(kMaxStoredBytes));
  sqlite3_limit(handle, SQLITE_LIMIT_SQL_LENGTH, kLongestStatement);
  sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
  const int status =
      sqlite3_exec(handle, "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0; PRAGMA temp_store = MEMORY",
                   nullptr, nullptr, nullptr);
  if (status != SQLITE_OK) raise(status);
}

// Through SQLite's own descriptor: closing a second one would drop this process's locks on the file.
std::string Database::first_bytes(std::size_t count) {
  sqlite3_file* file = nullptr;
  sqlite3_int64 size = 0;
  int status = sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_FILE_POINTER, &file);
  if (status == SQLITE_OK) status = file->pMethods->xFileSize(file, &size);
  std::string bytes(static_cast<std::size_t>(std::min(static_cast<sqlite3_int64>(count), size)), '\0');
  if (!bytes.empty()) status = file->pMethods->xRead(file, bytes.data(), static_cast<int>(bytes.size()), 0);
  if (status != SQLITE_OK) raise(status);
  return bytes;
}

int Database::attempt(std::string_view sql, const std::vector<std::string_view>& parameters,
                      std::vector<Fields>& rows) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) {
    sqlite3_stmt* fresh = nullptr;
    const int status =
        sqlite3_prepare_v2(handle_.get(), sql.data(), static_cast<int>(sql.size()), &fresh, nullptr);
    if (status != SQLITE_OK) return status;
    found = statements_.emplace(sql, std::unique_ptr<sqlite3_stmt, Close>(fresh)).first;
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> running(found->second.get(), sqlite3_reset);
  int position = 0;
  for (const std::string_view value : parameters) {
    const int status = sqlite3_bind_text64(running.get(), ++position, value.empty() ? "" : value.data(),
                                           value.size(), SQLITE_STATIC, SQLITE_UTF8);
    if (status != SQLITE_OK) return status;
  }
  int status = SQLITE_OK;
  while ((status = sqlite3_step(running.get())) == SQLITE_ROW) rows.push_back(current_row(running.get()));
  return status;
}

std::vector<Database::Fields> Database::query(std::string_view sql,
                                              const std::vector<std::string_view>& parameters) {
  constexpr int kMostRecoveries = 3;
  const bool in_transaction = sqlite3_get_autocommit(handle_.get()) == 0;
  std::vector<Fields> rows;
  int status = attempt(sql, parameters, rows);
  // Only a transaction's first read can meet a killed writer's journal, so it can start again.
  for (int i = 0; status == SQLITE_READONLY_ROLLBACK && i < kMostRecoveries; ++i) {
    recover_from_killed_writer();
    if (in_transaction) attempt("BEGIN", {}, rows);
    status = attempt(sql, parameters, rows);
  }
  if (status != SQLITE_DONE) raise(status);
  return rows;
}

std::int64_t Database::number(std::string_view sql, const std::vector<std::string_view>& parameters) {
  const std::vector<Fields> rows = query(sql, parameters);
  return rows.empty() ? 0 : to_integer(rows.front().front());
}

// A read-only connection cannot undo a half-written transaction. A second one does it, in the file itself
// if that may be written, or else in a private copy.
void Database::recover_from_killed_writer() {
  const auto roll_back_and_read = [&](const std::filesystem::path& path) {
    std::vector<Fields> ignored;
    connect(path, SQLITE_OPEN_READWRITE);
    harden();
    const int status = attempt(kTakeReadLock, {}, ignored);
    connect(path, SQLITE_OPEN_READONLY);
    harden();
    return status == SQLITE_DONE;
  };
  if (roll_back_and_read(path_)) return;

  std::error_code error;
  const DraftFile copy(std::filesystem::temp_directory_path(error) / "acl-tune-recovery");
  const auto duplicate = [&](const std::filesystem::path& from, const std::filesystem::path& to) {
    if (!error) std::filesystem::copy_file(from, to, error);
    if (!error) std::filesystem::permissions(to, std::filesystem::perms::owner_all, error);
  };
  duplicate(journal_path(path_), journal_path(copy.path()));
  duplicate(path_, copy.path());
  if (error || !roll_back_and_read(copy.path())) {
    throw Damage(fmt::format("{} is damaged: a writer was killed, and its journal cannot be undone", name_));
  }
}

bool Database::was_replaced() {
  int moved = 0;
  sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

// Merging or pruning puts a new file in the old one's place, holding the old one's lock until then.
void Database::begin(Access access) {
  if (access == Access::read) {
    query("BEGIN");
    return;
  }
  do {
    if (was_replaced()) {
      connect(path_, SQLITE_OPEN_READWRITE);
      harden();
    }
    query("BEGIN IMMEDIATE");
  } while (was_replaced());
}

void Database::raise(int status) const {
  constexpr int kPrimaryCode = 0xff;
  const bool detailed = handle_ && sqlite3_extended_errcode(handle_.get()) == status;
  const std::string cause = detailed ? sqlite3_errmsg(handle_.get()) : sqlite3_errstr(status);
  switch (status & kPrimaryCode) {
    case SQLITE_NOMEM:
      fail(Code::out_of_memory, "{}: {}", name_, cause);
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
      if (const int number = handle_ ? sqlite3_system_errno(handle_.get()) : 0) {
        fail(Code::io, "{}: {} ({})", name_, cause, std::generic_category().message(number));
      }
      [[fallthrough]];
    case SQLITE_BUSY:
    case SQLITE_FULL:
    case SQLITE_PERM:
    case SQLITE_READONLY:
      fail(Code::io, "{}: {}", name_, cause);
    default:
      throw Damage(fmt::format("{} is damaged: {}", name_, cause));
  }
}

void Database::note_damage(std::string_view what) {
  constexpr std::size_t kMostNotes = 100;
  if (damage_.size() < kMostNotes) damage_.push_back(fmt::format("{} is damaged: {}", name_, what));
}

std::vector<std::string> Database::take_damage() { return std::exchange(damage_, {}); }

Transaction::Transaction(Database& database, Database::Access access)
    : database_(database), outermost_(sqlite3_get_autocommit(database.handle_.get()) != 0) {
  if (outermost_) database_.begin(access);
}

Transaction::~Transaction() {
  sqlite3* handle = database_.handle_.get();
  if (outermost_ && sqlite3_get_autocommit(handle) == 0) {
    sqlite3_exec(handle, "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Transaction::commit() {
  if (outermost_) database_.query("COMMIT");
}

std::int64_t to_integer(std::string_view text) {
  std::int64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::filesystem::path journal_path(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(file, error);
  return (error ? file : target).string() + "-journal";
}

}  // namespace acl_tune
