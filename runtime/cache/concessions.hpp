#pragma once

#include <cstdint>
#include <optional>

#include "runtime/core/problem.hpp"

// Changes to a legal choice that the circumstances rule out. Each is empty if it finds none that helps.
namespace acl_tune {

/// A compiled kernel may take fewer items than the device does, and only the driver knows how many.
std::optional<Choice> halve_groups(const Problem& problem, const Choice& choice, const Plan& plan,
                                   Limits limits);

/// The smallest move along one axis that keeps the variant and needs at most `bytes` of workspace.
std::optional<Choice> fit_workspace(const Problem& problem, const Choice& choice, const Limits& limits,
                                    std::uint64_t bytes);

}  // namespace acl_tune
