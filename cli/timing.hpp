#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <vector>

#include "cli/json.hpp"
#include "cli/output.hpp"
#include "runtime/cache/records.hpp"

// How `tune` and `bench` show times. A timing that has no samples is missing.
namespace acl_tune::cli {

/// Adds NAME_us, and the ends of its 95% interval as NAME_low_us and NAME_high_us.
inline void add_timing(Json& object, const std::string& name, const Timing& timing) {
  const auto value = [&](double microseconds) { return timing.median_us > 0 ? Json(microseconds) : Json(); };
  object[name + "_us"] = value(timing.median_us);
  object[name + "_low_us"] = value(timing.low_us);
  object[name + "_high_us"] = value(timing.high_us);
}

/// A table with the columns of timing_row(), and then `others`.
inline Table timing_table(const std::string& time_heading, const std::vector<std::string>& others) {
  std::vector<std::string> headings = {"case",      ">default us", ">" + time_heading, ">+-",
                                       ">speed-up", ">GB/s",       ">of copy"};
  headings.insert(headings.end(), others.begin(), others.end());
  return Table(headings);
}

inline std::vector<std::string> timing_row(const std::string& name, std::int64_t bytes, const Timing& time,
                                           const Timing& default_time, const Timing& copy_time,
                                           const std::vector<std::string>& others) {
  const double us = time.median_us;
  const auto if_known = [&](const Timing& other, const std::string& cell) {
    return us > 0 && other.median_us > 0 ? cell : "-";
  };
  std::vector<std::string> cells = {
      name,
      if_known(default_time, rounded(default_time.median_us)),
      if_known(time, rounded(us)),
      if_known(time, fmt::format("{:.1f}%", 50 * (time.high_us - time.low_us) / us)),
      if_known(default_time, fmt::format("{:.2f}x", default_time.median_us / us)),
      if_known(time, rounded(static_cast<double>(bytes) / us / 1e3)),
      if_known(copy_time, fmt::format("{:.0f}%", 100 * copy_time.median_us / us))};
  cells.insert(cells.end(), others.begin(), others.end());
  return cells;
}

}  // namespace acl_tune::cli
