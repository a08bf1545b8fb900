#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace acl_tune {

/// Writes the union of the inputs, the same in any order and grouping. Of two winners for one problem and
/// driver it keeps that of the more thorough mode, then the newer; times play no part.
/// Returns what `salvage` left out as damaged. Without it, damage throws Code::bad_cache.
std::vector<std::string> merge_caches(std::span<const std::filesystem::path> inputs,
                                      const std::filesystem::path& output, bool salvage = false);

}  // namespace acl_tune
