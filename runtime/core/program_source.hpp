#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runtime/core/family.hpp"

namespace acl_tune {

/// The text of one program: for each variant, its options as macros and then its family's source.
///
/// A batchable family's source appears once for each variant, so its file-scope names are made unique and
/// its macros undefined again. For that, each of its functions starts a line with `INLINE`, `static` or
/// `kernel`, and each type ends a line that starts with `typedef` or `}`.
std::string program_source(std::span<const Variant> variants);

/// What the kernel called `name` in the family's source is called in any program that holds the variant.
std::string kernel_symbol(const Variant& variant, std::string_view name);

}  // namespace acl_tune
