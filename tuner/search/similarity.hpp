#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tuner/search/search.hpp"

namespace acl_tune {

/// What is assumed about a space before anything is measured: which points should cost about the same.
class Similarity {
 public:
  explicit Similarity(const std::vector<std::vector<std::string>>& axes);

  /// For each value of each axis, a factor. A point's similarity to `point` is the product of its factors.
  [[nodiscard]] std::vector<std::vector<float>> factors(const Point& point) const;
  /// 1 for equal points, falling towards 0.
  [[nodiscard]] float between(const Point& a, const Point& b) const;
  /// How many of the point's values are numbers but not powers of two, which hardware tends to like less.
  [[nodiscard]] int odd_values(const Point& point) const;

 private:
  struct Value {
    float position = 0;  ///< From 0 to 1 along an axis of numbers.
    bool odd = false;
  };
  struct Scale {
    std::vector<Value> values;
    bool ordered = false;
  };

  static Scale make_scale(const std::vector<std::string>& words);
  [[nodiscard]] float distance(std::size_t axis, std::size_t a, std::size_t b) const;

  std::vector<Scale> scales_;
};

}  // namespace acl_tune
