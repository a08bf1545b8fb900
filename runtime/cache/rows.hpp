#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cache/schema.hpp"

namespace acl_tune {

/// One row of a table, without its checksum.
struct Row {
  const Table* table;
  Database::Fields fields;

  [[nodiscard]] const std::string& operator[](std::string_view column) const;
  [[nodiscard]] std::int64_t number(std::string_view column) const { return to_integer((*this)[column]); }
  void set(std::string_view column, std::string value);
  [[nodiscard]] Database::Fields key() const;
  [[nodiscard]] std::string checksum() const;
};

/// Rows whose columns have these values, narrowed further by `rest`: SQL such as "AND size < ? LIMIT 4".
struct Filter {
  std::vector<std::pair<std::string_view, std::string_view>> equal;
  std::string_view rest;
  std::vector<std::string_view> rest_parameters;
  std::string_view index;  ///< Named where SQLite would otherwise pick the primary key.
};

/// Only sound rows come back. One that fails its checksum, or that a damaged index gave in another's
/// place, is passed over and noted.
std::vector<Row> select(Database& database, const Table& table, const Filter& filter = {});
std::optional<Row> select_one(Database& database, const Table& table, const Filter& filter);
/// Replaces any row with the same key.
void insert(Database& database, const Row& row);

/// A digest that tells any two lists of fields apart.
std::string digest_of_fields(const std::vector<std::string_view>& fields);

/// For `stored_at` columns: milliseconds since 1970.
std::string timestamp();

}  // namespace acl_tune
