#include "tuner/search/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace acl_tune {
namespace {

constexpr float kNoiseVariance = 0.02F;

}  // namespace

Model::Lanes Model::Block::weighted_sum(std::span<const float> weights) const {
  Lanes sum{};
  for (std::size_t row = 0; row < weights.size(); ++row) {
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < kLanes; ++lane) sum[lane] += weights[row] * solved[row][lane];
  }
  return sum;
}

Point Model::point(std::size_t candidate) const {
  Point result;
  for (const auto& axis : blocks_[candidate / kLanes].coordinates) result.push_back(axis[candidate % kLanes]);
  return result;
}

float Model::substitute(std::span<const float> solved, float value) const {
  const std::vector<float>& row = cholesky_[solved.size()];
  return (value - std::transform_reduce(solved.begin(), solved.end(), row.begin(), 0.0F)) / row.back();
}

void Model::add_candidate(const Point& point) {
  const std::size_t lane = candidates_++ % kLanes;
  if (lane == 0) {
    blocks_.emplace_back().coordinates.resize(point.size());
    blocks_.back().solved.resize(observed_.size());
  }
  Block& block = blocks_.back();
  for (std::size_t axis = 0; axis < point.size(); ++axis)
    block.coordinates[axis][lane] = static_cast<std::uint32_t>(point[axis]);
  block.variance[lane] = 1;
  std::vector<float> solved;
  for (const Point& other : observed_points_) {
    const float value = substitute(solved, similarity_->between(point, other));
    block.solved[solved.size()][lane] = value;
    block.variance[lane] -= value * value;
    solved.push_back(value);
  }
}

void Model::observe(std::size_t candidate) {
  std::vector<float> row;
  for (const Lanes& lanes : blocks_[candidate / kLanes].solved) row.push_back(lanes[candidate % kLanes]);
  const float diagonal = std::sqrt(std::max(variance(candidate), 0.0F) + kNoiseVariance);
  const auto factors = similarity_->factors(observed_points_.emplace_back(point(candidate)));
  for (Block& block : blocks_) {
    Lanes fresh;
    fresh.fill(1);
    for (std::size_t axis = 0; axis < factors.size(); ++axis) {
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        fresh[lane] *= factors[axis][block.coordinates[axis][lane]];
    }
    const Lanes explained = block.weighted_sum(row);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      fresh[lane] = (fresh[lane] - explained[lane]) / diagonal;
      block.variance[lane] -= fresh[lane] * fresh[lane];
    }
    block.solved.push_back(fresh);
  }
  row.push_back(diagonal);
  cholesky_.push_back(std::move(row));
  observed_.push_back(candidate);
}

std::vector<float> Model::means(std::span<const std::optional<float>> values) const {
  std::vector<float> weights;
  for (const std::optional<float>& value : values) weights.push_back(value ? substitute(weights, *value) : 0);
  std::vector<float> result;
  result.reserve(blocks_.size() * kLanes);
  for (const Block& block : blocks_) {
    const Lanes sum = block.weighted_sum(weights);
    result.insert(result.end(), sum.begin(), sum.end());
  }
  result.resize(candidates_);
  return result;
}

}  // namespace acl_tune
