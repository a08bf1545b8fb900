#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/cache/cache_view.hpp"

namespace acl_tune {

struct Request {
  std::uint64_t workspace_limit = std::numeric_limits<std::uint64_t>::max();
  bool untuned = false;      ///< Offer only the default, or the generic choice where the default cannot run.
  bool may_compile = false;  ///< When no choice has a usable binary.
  bool may_rebuild = false;  ///< Also for a winner from another driver, even if other choices have binaries.
};

struct Candidate {
  Match match;
  Choice choice;
  Plan plan;
  const Hint* winner = nullptr;
  std::optional<StoredBinary> binary;  ///< Empty if it has to come from source, and on the host.
};

enum class Verdict { accepted, binary_unusable, group_too_large };

/// Tries to get a candidate ready to run, and adds to the misses if it cannot.
using Attempt = std::function<Verdict(const Candidate& candidate, std::vector<std::string>& misses)>;

struct Finding {
  std::optional<Candidate> accepted;
  std::vector<std::string> misses;  ///< Why it was nothing better.
};

/// Offers choices with their binaries, best first, until `attempt` accepts one. It needs no device, so the
/// runtime and the commands that check and prune a cache all get the same answer.
///
/// The order is: the problem's own winner, the nearest winners, the default, the generic choice, and any
/// other variant in a cache. All that have a stored binary come before any that needs compiling.
Finding look_up(std::span<CacheView* const> views, const Limits& limits, const Problem& problem,
                const Request& request, const Attempt& attempt);

}  // namespace acl_tune
