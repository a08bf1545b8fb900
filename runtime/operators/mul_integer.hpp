#pragma once

#include "runtime/planning/elementwise.hpp"

namespace acl_tune {

enum class Rounding { to_zero, to_nearest_up, to_nearest_even };

/// The exact kernel for a complete `mul` whose output is u8, s16 or s32.
ElementwiseKernel integer_mul_kernel(const Call& call, float scale, Rounding rounding, bool saturates);

}  // namespace acl_tune
