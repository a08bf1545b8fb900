#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/search/search.hpp"

namespace acl_tune {

/// A search space in which every legal point has been measured.
struct RecordedSpace {
  std::vector<std::vector<std::string>> axes;
  std::map<Point, std::optional<double>> times;  ///< No time means that the point failed.
  double best_time = 0;
};

/// Reads a CSV file, gzipped or not, with a row for each legal point. The columns before `time_ms` are the
/// parameters, and an empty time is a failure.
RecordedSpace read_recorded_space(const std::filesystem::path& path);

}  // namespace acl_tune
