#pragma once

#include <acl_tune/call.hpp>

#include <memory>

#include "runtime/core/problem.hpp"
#include "runtime/planning/reduction.hpp"

namespace acl_tune {

/// Divides the dimensions of x into those from `first` up to `end`, counted from the innermost, and the rest.
/// `y` is broadcast to x, so it has an extent of 1 in the reduced dimensions if it holds statistics.
Reduction reduce_over(const Tensor& x, const Tensor& y, std::size_t first, std::size_t end);

/// `half_arithmetic`: whether the call allows its final expression to run in F16.
std::unique_ptr<Problem> normalization_problem(const Call& call, Reduction reduction,
                                               bool half_arithmetic = false);

}  // namespace acl_tune
