#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/problem.hpp"

namespace acl_tune {

/// How hard to search. Later modes cover the earlier ones.
struct Mode {
  std::string_view name;
  int thoroughness;
  Breadth breadth;
  std::size_t candidates;                 ///< For each problem, however long their calls take.
  double screening_seconds;               ///< More are tried until their batches add up to this.
  double effort;                          ///< See TestBench::effort().
  std::size_t candidates_in_large_space;  ///< There every candidate is a build, and effort is not counted.
  std::size_t finalists;
  int final_passes;
  int duel_passes;
};

/// What a winner's mode says if the budget cut its search short.
inline constexpr std::string_view kPartial = "partial";

std::vector<std::string> mode_names();
/// Null if there is no such mode.
const Mode* find_mode(std::string_view name);

}  // namespace acl_tune
