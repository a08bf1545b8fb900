#pragma once

#include <span>

#include "tuner/reference/allowed.hpp"

namespace acl_tune::reference {

struct Bounds {
  double lower = -kInfinity;
  double upper = kInfinity;
};

/// The bounds of an activation that only clamps; none for any other.
Bounds clamp_bounds(const Activation& activation);

/// Replaces each allowed argument with the results that the activation may give for it.
void activate(const Activation& activation, std::span<Allowed> values);

}  // namespace acl_tune::reference
