#pragma once

#include <acl_tune/status.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace acl_tune {

/// The file is a cache, but what was asked for cannot be read from it.
class Damage : public Error {
 public:
  explicit Damage(const std::string& message) : Error(Code::bad_cache, message) {}
};

/// No stored value is larger, before or after compression.
inline constexpr std::int64_t kMaxStoredBytes = std::int64_t{256} << 20;

/// A connection with SQLite's settings for untrusted files. Every value goes in and comes out as text.
class Database {
 public:
  enum class Access { read, write };
  using Fields = std::vector<std::string>;

  /// `patience` is how long to wait for another process's lock.
  Database(const std::filesystem::path& path, Access access, std::chrono::milliseconds patience);
  /// Reads the bytes in place.
  explicit Database(std::span<const std::byte> bytes);

  /// For messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  void set_name(std::string name) { name_ = std::move(name); }
  /// The file's first bytes, read without locking it or touching any side file.
  [[nodiscard]] std::string first_bytes(std::size_t count);

  std::vector<Fields> query(std::string_view sql, const std::vector<std::string_view>& parameters = {});
  /// The first field of the first row; 0 if there is none.
  std::int64_t number(std::string_view sql, const std::vector<std::string_view>& parameters = {});

  /// Notes a damaged row that was passed over.
  void note_damage(std::string_view what);
  std::vector<std::string> take_damage();

 private:
  friend class Transaction;
  struct Close {
    void operator()(sqlite3* handle) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  void connect(const std::filesystem::path& path, int flags);
  void harden();
  void begin(Access access);
  bool was_replaced();
  void recover_from_killed_writer();
  int attempt(std::string_view sql, const std::vector<std::string_view>& parameters,
              std::vector<Fields>& rows);
  [[noreturn]] void raise(int status) const;

  std::string name_;
  std::filesystem::path path_;
  std::chrono::milliseconds patience_{};
  std::unique_ptr<sqlite3, Close> handle_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>, std::less<>> statements_;
  std::vector<std::string> damage_;
};

/// Rolls back unless committed. Inside another transaction it is just a part of that one.
class Transaction {
 public:
  Transaction(Database& database, Database::Access access);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
  bool outermost_;
};

/// The integer that the text spells; 0 if it spells none.
std::int64_t to_integer(std::string_view text);

/// Where SQLite keeps the old pages while it writes to the file.
std::filesystem::path journal_path(const std::filesystem::path& file);

}  // namespace acl_tune
