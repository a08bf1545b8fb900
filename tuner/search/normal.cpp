#include "tuner/search/normal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace acl_tune {
namespace {

double density(double z) { return std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2; }
double cumulative(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// Tukey's lambda approximation, good to about 1%.
double quantile(double share) { return 4.91 * (std::pow(share, 0.14) - std::pow(1 - share, 0.14)); }

// The improvement is needed for every candidate at every step, so it is read from a table.
constexpr float kLowest = -10;
constexpr float kStepsPerUnit = 64;
constexpr std::size_t kSteps = 1024;

const std::array<float, kSteps + 1> kImprovement = [] {
  std::array<float, kSteps + 1> table{};
  for (std::size_t step = 0; step <= kSteps; ++step) {
    const double z = kLowest + static_cast<double>(step) / kStepsPerUnit;
    table[step] = static_cast<float>(z * cumulative(z) + density(z));
  }
  return table;
}();

}  // namespace

std::vector<float> normal_scores(const std::vector<double>& costs) {
  std::vector<double> sorted = costs;
  std::ranges::sort(sorted);
  std::vector<float> scores;
  for (const double cost : costs) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), cost);
    const double rank = static_cast<double>((first - sorted.begin()) + (last - sorted.begin())) / 2;
    scores.push_back(static_cast<float>(quantile(rank / static_cast<double>(costs.size()))));
  }
  return scores;
}

float expected_improvement(float best, float mean, float deviation) {
  const float place = ((best - mean) / deviation - kLowest) * kStepsPerUnit;
  if (place >= kSteps) return best - mean;
  if (place <= 0) return deviation * kImprovement.front() / (1 - place);
  const auto step = static_cast<unsigned>(place);
  const float rise = kImprovement[step + 1] - kImprovement[step];
  return deviation * (kImprovement[step] + rise * (place - static_cast<float>(step)));
}

}  // namespace acl_tune
