#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "tuner/mode.hpp"
#include "tuner/trials.hpp"

namespace acl_tune {

struct Assignment {
  const Problem& problem;
  Limits limits;
  Mode mode;
  std::optional<Choice> earlier_winner;
  bool recheck = false;         ///< Search only if the earlier winner no longer holds.
  std::vector<Choice> similar;  ///< Winners of similar problems, as they were stored.
  double seconds = HUGE_VAL;    ///< Its share of a budget.
  std::uint64_t seed = 0;
  std::optional<std::size_t> most_candidates;  ///< For a user's kernel, in place of the mode's.
  std::function<void()> on_round = [] {};
};

struct Decision {
  Choice winner;
  std::string checked_against;
  Timing time;
  Timing default_time;   ///< Empty if the default failed.
  bool complete = true;  ///< False if the search ran out of time.
  double drift = 0;      ///< How much slower the default ran at the end than at the start, as a fraction.
};

/// Searches, then confirms and checks the best candidate. Empty if every candidate failed.
std::optional<Decision> tune_problem(const Assignment& assignment, Trials& trials);

}  // namespace acl_tune
