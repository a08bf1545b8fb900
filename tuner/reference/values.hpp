#pragma once

#include <cstddef>
#include <vector>

#include "runtime/core/tensor.hpp"
#include "tuner/reference/random.hpp"

// Stored values to fill the inputs of element-wise operators with.
namespace acl_tune::reference {

/// Ordinary floats: a magnitude from `least` to `most`, with the given sign or, for 0, either.
struct Domain {
  double least = 0.5;
  double most = 2;
  double sign = 0;
};

/// Floats from the domain; or integers, mostly small enough that a product of two fits the type.
std::vector<double> ordinary_values(DataType type, const Domain& domain, std::size_t count, Random& random);

/// Special values, ties, and every magnitude of the type side by side. Calm stretches lie between them,
/// since a kernel may take another path when all of a vector is ordinary.
std::vector<double> awkward_values(DataType type, std::size_t count, Random& random);

}  // namespace acl_tune::reference
