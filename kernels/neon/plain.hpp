#pragma once

#include "kernels/neon/kernel.hpp"

namespace acl_tune::simd {

/// One element at a time, for any processor and any scales.
Kernel plain_kernel(Function function, Element element);

}  // namespace acl_tune::simd
