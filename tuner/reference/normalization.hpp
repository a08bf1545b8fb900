#pragma once

#include "tuner/reference/planes.hpp"

namespace acl_tune::reference {

/// y = (x - mean) * gamma / sqrt(variance + epsilon) + beta, over each plane.
struct Normalization {
  Planes planes;
  double epsilon;
  double gamma = 1;
  double beta = 0;
  bool half_precision = false;  ///< F16 statistics and arithmetic.
};

ReferencePtr normalization(const Call& call, const Normalization& formula);

}  // namespace acl_tune::reference
