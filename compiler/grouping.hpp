#pragma once

#include <cstddef>
#include <vector>

#include "runtime/core/family.hpp"

namespace acl_tune {

/// Adreno's compiler crashes on very large programs, and a program is loaded whole.
inline constexpr std::size_t kMaxVariantsPerProgram = 16;

/// Splits variants into programs, keeping their order. A variant that is not batchable gets its own.
std::vector<std::vector<Variant>> group_variants(const std::vector<Variant>& variants,
                                                 std::size_t most = kMaxVariantsPerProgram);

/// The size of group that gives each of `workers` the same number of equal programs. Stored programs keep to
/// the default, so that they do not depend on the machine.
std::size_t even_group_size(std::size_t variants, std::size_t workers = 2);

}  // namespace acl_tune
