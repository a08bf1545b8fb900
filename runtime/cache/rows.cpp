#include "runtime/cache/rows.hpp"

#include <algorithm>

#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune {
namespace {

std::size_t position(const Table& table, std::string_view column) {
  const auto found = std::ranges::find(table.columns, column, &Column::name);
  if (found == table.columns.end()) fail(Code::internal, "table {} has no column {}", table.name, column);
  return static_cast<std::size_t>(found - table.columns.begin());
}

}  // namespace

const std::string& Row::operator[](std::string_view column) const { return fields[position(*table, column)]; }

void Row::set(std::string_view column, std::string value) {
  fields[position(*table, column)] = std::move(value);
}

Database::Fields Row::key() const {
  return {fields.begin(), fields.begin() + static_cast<std::ptrdiff_t>(table->key_size)};
}

std::string Row::checksum() const { return digest_of_fields({fields.begin(), fields.end()}); }

std::vector<Row> select(Database& database, const Table& table, const Filter& filter) {
  std::string sql = "SELECT * FROM ";
  sql += table.name;
  if (!filter.index.empty()) sql.append(" INDEXED BY ").append(filter.index);
  sql += " WHERE 1 ";
  std::vector<std::string_view> parameters;
  for (const auto& [column, value] : filter.equal) {
    sql.append("AND ").append(column).append(" = ? ");
    parameters.push_back(value);
  }
  sql += filter.rest;
  parameters.insert(parameters.end(), filter.rest_parameters.begin(), filter.rest_parameters.end());

  std::vector<Row> rows;
  for (Database::Fields& fields : database.query(sql, parameters)) {
    const std::string checksum = std::move(fields.back());
    fields.pop_back();
    Row row{&table, std::move(fields)};
    const auto matches = [&](const auto& wanted) { return row[wanted.first] == wanted.second; };
    if (row.fields.size() == table.columns.size() && row.checksum() == checksum &&
        std::ranges::all_of(filter.equal, matches)) {
      rows.push_back(std::move(row));
    } else {
      database.note_damage(fmt::format("a row of its {} fails its checksum", table.name));
    }
  }
  return rows;
}

std::optional<Row> select_one(Database& database, const Table& table, const Filter& filter) {
  std::vector<Row> rows = select(database, table, filter);
  if (rows.empty()) return std::nullopt;
  return std::move(rows.front());
}

void insert(Database& database, const Row& row) {
  const std::string checksum = row.checksum();
  std::vector<std::string_view> parameters(row.fields.begin(), row.fields.end());
  parameters.push_back(checksum);
  std::string marks;
  for (std::size_t i = 0; i < row.fields.size(); ++i) marks += "?, ";
  database.query(fmt::format("REPLACE INTO {} VALUES ({}?)", row.table->name, marks), parameters);
}

std::string digest_of_fields(const std::vector<std::string_view>& fields) {
  std::string text;
  for (const std::string_view field : fields)
    text.append(std::to_string(field.size())).append(":").append(field);
  return digest(text);
}

std::string timestamp() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::to_string(std::chrono::duration_cast<std::chrono::milliseconds>(now).count());
}

}  // namespace acl_tune
