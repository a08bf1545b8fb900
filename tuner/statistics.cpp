#include "tuner/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace acl_tune {
namespace {

/// How many samples can be left out at each end. The number below the true median is binomial.
std::size_t samples_outside_interval(std::size_t count) {
  constexpr double kTail = 0.025;
  const auto n = static_cast<double>(count);
  double log_chance = -n * std::log(2.0);
  double tail = std::exp(log_chance);
  for (std::size_t outside = 0;; ++outside) {
    const auto k = static_cast<double>(outside);
    log_chance += std::log((n - k) / (k + 1));
    tail += std::exp(log_chance);
    if (tail > kTail) return outside;
  }
}

}  // namespace

double median(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
}

Timing summarize(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::vector<double> sorted = samples;
  std::ranges::sort(sorted);
  const std::size_t outside = samples_outside_interval(sorted.size());
  return {median(sorted), sorted[outside], sorted[sorted.size() - 1 - outside], std::move(samples)};
}

Timing paired_ratio(std::span<const double> over, std::span<const double> under) {
  std::vector<double> ratios(std::min(over.size(), under.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] = over[i] / under[i];
  return summarize(std::move(ratios));
}

}  // namespace acl_tune
