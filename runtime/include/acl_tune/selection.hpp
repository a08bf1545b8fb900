#pragma once

#include <string>
#include <vector>

namespace acl_tune {

enum class Match {
  exact,    ///< The winner of this very problem.
  nearest,  ///< The winner of the most similar tuned problem, made legal for this one.
  untuned,  ///< A built-in default.
};

enum class Origin { shipped_cache, writable_cache, source, host };

/// What configure picked, and why it was not something better.
struct Selection {
  Match match = Match::untuned;
  Origin origin = Origin::source;
  std::string choice;               ///< Such as "items=1 local=256 strategy=vector vec=4".
  std::vector<std::string> misses;  ///< Empty for an exact match whose binary came from a cache.
};

}  // namespace acl_tune
