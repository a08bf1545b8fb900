#pragma once

#include <string>
#include <vector>

#include "runtime/core/problem.hpp"

namespace acl_tune {

/// A choice that ran before a binary was taken. On PoCL the binary then holds code for its local size.
struct LaunchedChoice {
  std::string variant_key;
  Choice choice;
};

/// A built program and the variants in it.
struct ProgramRecord {
  std::vector<Variant> variants;  ///< Read back, other families than the one asked for lack their source.
  std::string binary;
  std::string fallback_binary;  ///< Tried if the driver refuses `binary`, such as the PTX behind a cubin.
  std::vector<LaunchedChoice> launched;  ///< In a merged cache, these choices keep to this binary.
};

/// Microseconds per call: the median of the samples and its 95% interval.
struct Timing {
  double median_us = 0;
  double low_us = 0;
  double high_us = 0;
  std::vector<double> samples_us;
};

enum class Outcome { measured, build_failed, launch_failed, wrong_result, timed_out, crashed };

/// One candidate that the tuner tried.
struct Trial {
  Choice choice;
  Outcome outcome = Outcome::measured;
  std::vector<double> samples_us;
  double at_seconds = 0;  ///< Since the search of its problem began.
  std::string detail;     ///< Why it failed, with any build log.
};

struct Winner {
  ProblemKey problem;
  std::string version;  ///< Problem::version() when it was tuned.
  Choice choice;
  Identity tuned_on;
  std::string case_name;
  std::string case_text;  ///< workload_text() of the one case that was tuned.
  std::string mode;       ///< "rapid", "normal" or "exhaustive"; "partial" if the budget cut the search.
  std::string checked_against;
  Timing time;
  Timing default_time;
  Timing copy_time;
};

}  // namespace acl_tune
