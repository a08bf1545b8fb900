#include "runtime/cache/concessions.hpp"

#include <algorithm>
#include <limits>

namespace acl_tune {

std::optional<Choice> halve_groups(const Problem& problem, const Choice& choice, const Plan& plan,
                                   Limits limits) {
  limits.max_group_size = 0;
  for (const Launch& launch : plan.launches) {
    limits.max_group_size =
        std::max(limits.max_group_size, launch.local[0] * launch.local[1] * launch.local[2] / 2);
  }
  if (limits.max_group_size < 1) return std::nullopt;
  Choice smaller = problem.adapt(choice, limits);
  if (!problem.plan(smaller, limits)) return std::nullopt;
  return smaller;
}

std::optional<Choice> fit_workspace(const Problem& problem, const Choice& choice, const Limits& limits,
                                    std::uint64_t bytes) {
  std::optional<Choice> best;
  std::ptrdiff_t fewest_steps = std::numeric_limits<std::ptrdiff_t>::max();
  for (const Axis& axis : problem.space(limits)) {
    if (axis.compiled) continue;
    const auto current = std::ranges::find(axis.values, choice.word(axis.name));
    for (auto value = axis.values.begin(); value != axis.values.end(); ++value) {
      const std::ptrdiff_t steps = std::abs(value - current);
      if (steps >= fewest_steps) continue;
      Choice moved = Choice(choice).set(axis.name, *value);
      const std::optional<Plan> plan = problem.plan(moved, limits);
      if (!plan || static_cast<std::uint64_t>(plan->workspace_bytes) > bytes) continue;
      best = std::move(moved);
      fewest_steps = steps;
    }
  }
  return best;
}

}  // namespace acl_tune
