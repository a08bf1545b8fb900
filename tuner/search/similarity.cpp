#include "tuner/search/similarity.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

namespace acl_tune {
namespace {

// Distances along one axis. Similarity is exp(-distance).
constexpr float kEndToEnd = 0.3F;
constexpr float kOddToEven = 0.3F;

std::optional<std::vector<double>> as_numbers(const std::vector<std::string>& words) {
  std::vector<double> numbers;
  for (const std::string& word : words) {
    double number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(number))
      return std::nullopt;
    numbers.push_back(number);
  }
  return numbers;
}

bool is_odd(double number) {
  int exponent = 0;
  return number > 2 && std::frexp(number, &exponent) != 0.5;
}

}  // namespace

Similarity::Similarity(const std::vector<std::vector<std::string>>& axes) {
  for (const auto& words : axes) scales_.push_back(make_scale(words));
}

Similarity::Scale Similarity::make_scale(const std::vector<std::string>& words) {
  const auto numbers = as_numbers(words);
  if (!numbers || words.size() < 2) return {std::vector<Value>(words.size()), false};
  std::vector<double> sorted = *numbers;
  std::ranges::sort(sorted);
  // Sizes act by their ratios. An axis that reaches 0 is more likely a list of methods, so it goes by rank.
  const auto place = [&](double number) {
    return sorted.front() > 0
               ? std::log2(number)
               : static_cast<double>(std::ranges::lower_bound(sorted, number) - sorted.begin());
  };
  const double first = place(sorted.front());
  const double span = place(sorted.back()) - first;
  Scale scale{{}, true};
  for (const double number : *numbers) {
    scale.values.push_back({span > 0 ? static_cast<float>((place(number) - first) / span) : 0,
                            sorted.front() > 0 && is_odd(number)});
  }
  return scale;
}

float Similarity::distance(std::size_t axis, std::size_t a, std::size_t b) const {
  if (a == b) return 0;
  const Scale& scale = scales_[axis];
  const Value& first = scale.values[a];
  const Value& second = scale.values[b];
  return kEndToEnd * (scale.ordered ? std::abs(first.position - second.position) : 1) +
         (first.odd != second.odd ? kOddToEven : 0);
}

std::vector<std::vector<float>> Similarity::factors(const Point& point) const {
  std::vector<std::vector<float>> result(scales_.size());
  for (std::size_t axis = 0; axis < scales_.size(); ++axis) {
    for (std::size_t value = 0; value < scales_[axis].values.size(); ++value)
      result[axis].push_back(std::exp(-distance(axis, point[axis], value)));
  }
  return result;
}

float Similarity::between(const Point& a, const Point& b) const {
  float total = 0;
  for (std::size_t axis = 0; axis < scales_.size(); ++axis) total += distance(axis, a[axis], b[axis]);
  return std::exp(-total);
}

int Similarity::odd_values(const Point& point) const {
  int count = 0;
  for (std::size_t axis = 0; axis < scales_.size(); ++axis)
    count += scales_[axis].values[point[axis]].odd ? 1 : 0;
  return count;
}

}  // namespace acl_tune
