#include "benchmarks/replay/recorded_space.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <sstream>
#include <stdexcept>

namespace acl_tune {
namespace {

using Row = std::vector<std::string>;

std::string read_text(const std::filesystem::path& path) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  std::string text;
  std::array<char, 1 << 16> chunk{};
  int count = -1;
  while (file && (count = gzread(file.get(), chunk.data(), chunk.size())) > 0)
    text.append(chunk.data(), static_cast<std::size_t>(count));
  if (count < 0) throw std::runtime_error("cannot read " + path.string());
  std::erase(text, '\r');
  return text;
}

std::vector<Row> read_rows(const std::filesystem::path& path) {
  std::vector<Row> rows;
  std::istringstream lines(read_text(path));
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    std::istringstream cells(line + ',');
    Row& row = rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) row.push_back(cell);
  }
  return rows;
}

std::size_t index_of(const Row& row, const std::string& cell) {
  return static_cast<std::size_t>(std::ranges::find(row, cell) - row.begin());
}

}  // namespace

RecordedSpace read_recorded_space(const std::filesystem::path& path) {
  const std::vector<Row> rows = read_rows(path);
  const std::size_t time_column = rows.empty() ? 0 : index_of(rows.front(), "time_ms");
  RecordedSpace space{std::vector<Row>(time_column), {}, std::numeric_limits<double>::infinity()};
  if (rows.size() < 2 || std::ranges::any_of(rows, [&](const Row& row) { return row.size() <= time_column; }))
    throw std::runtime_error(path.string() + " needs a time_ms column and rows that reach it");
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    Point point;
    for (std::size_t axis = 0; axis < time_column; ++axis) {
      point.push_back(index_of(space.axes[axis], (*row)[axis]));
      if (point.back() == space.axes[axis].size()) space.axes[axis].push_back((*row)[axis]);
    }
    std::optional<double>& time = space.times[point];
    if ((*row)[time_column].empty()) continue;
    time = std::stod((*row)[time_column]);
    space.best_time = std::min(space.best_time, *time);
  }
  return space;
}

}  // namespace acl_tune
