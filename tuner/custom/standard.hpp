#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/custom/description.hpp"
#include "tuner/test_bench.hpp"

namespace acl_tune {

/// Where the right outputs of a user's kernel are found out. The last two throw CandidateFailure.
struct StandardBench {
  std::function<void(const Choice&)> order;
  /// Makes the outputs of that choice, or without one those of the reference kernel, the standard.
  std::function<void(const std::optional<Choice>&)> adopt;
  std::function<void(const Choice&)> compare;
};

/// Settles what outputs are compared with, and says what that is: expected values, else the reference kernel,
/// else the default configuration, else what most of a few configurations agree on. Throws an Error if
/// nothing will do.
std::string settle_standard(const Description& description, const Problem& problem, const Limits& limits,
                            const StandardBench& bench);

}  // namespace acl_tune
