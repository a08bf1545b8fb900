#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tuner/search/similarity.hpp"

namespace acl_tune {

/// A Gaussian process over a growing list of candidates, which are known by their place in that list.
///
/// It keeps each candidate's similarities to the observed ones, solved against the Cholesky factor. So an
/// observation or a prediction costs candidates x observations, and nothing is ever factorised again.
class Model {
 public:
  explicit Model(const Similarity& similarity) : similarity_(&similarity) {}

  void add_candidate(const Point& point);
  void observe(std::size_t candidate);
  [[nodiscard]] const std::vector<std::size_t>& observed() const { return observed_; }

  /// Each candidate's expected value, given one value for each observation. A value that is not known yet
  /// is taken to be as expected, which keeps proposals that are outstanding together apart.
  [[nodiscard]] std::vector<float> means(std::span<const std::optional<float>> values) const;
  [[nodiscard]] float variance(std::size_t candidate) const {
    return blocks_[candidate / kLanes].variance[candidate % kLanes];
  }

 private:
  static constexpr std::size_t kLanes = 32;
  using Lanes = std::array<float, kLanes>;

  /// Candidates side by side, so that the inner loops are vectorised.
  struct Block {
    std::vector<std::array<std::uint32_t, kLanes>> coordinates;  ///< For each axis.
    std::vector<Lanes> solved;                                   ///< For each observation.
    Lanes variance{};

    [[nodiscard]] Lanes weighted_sum(std::span<const float> weights) const;
  };

  [[nodiscard]] Point point(std::size_t candidate) const;
  /// The next element of a forward substitution whose earlier elements are `solved`.
  [[nodiscard]] float substitute(std::span<const float> solved, float value) const;

  const Similarity* similarity_;
  std::size_t candidates_ = 0;
  std::vector<Block> blocks_;
  std::vector<std::size_t> observed_;
  std::vector<Point> observed_points_;
  std::vector<std::vector<float>> cholesky_;  ///< Rows of the lower triangle.
};

}  // namespace acl_tune
