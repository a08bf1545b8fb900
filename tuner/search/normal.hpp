#pragma once

#include <vector>

namespace acl_tune {

/// Replaces each cost by the standard normal value of the same rank. Equal costs get equal scores.
std::vector<float> normal_scores(const std::vector<double>& costs);

/// The mean of max(0, best - x) for a normal x. Always above 0, and still ordered far out in the tail.
float expected_improvement(float best, float mean, float deviation);

}  // namespace acl_tune
