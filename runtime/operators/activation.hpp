#pragma once

#include <acl_tune/call.hpp>

#include <cstdint>
#include <optional>

namespace acl_tune {

struct Bounds {
  float lower;
  float upper;
};

/// Gives the function its canonical name, and rejects an unknown one or bounds in the wrong order.
Activation canonical_activation(Activation activation);

/// The parameter "activation" of a complete call.
const Activation& activation_of(const Call& call);

/// The range of an activation that only clamps, with infinity for an open end. Empty for any other.
std::optional<Bounds> clamp_bounds(const Activation& activation);

/// The range of stored values to which a quantised output is limited by these bounds and by its type.
struct StoredBounds {
  std::int32_t lowest;
  std::int32_t highest;
};
StoredBounds quantize_bounds(Bounds bounds, const Tensor& output);

namespace kernel {

/// The structure of that name in kernels/cl/activation.h.
struct Activation {
  explicit Activation(const acl_tune::Activation& activation);
  std::int32_t function = 0;
  float a;
  float b;
};

}  // namespace kernel
}  // namespace acl_tune
