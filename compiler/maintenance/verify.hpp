#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/cache/cache.hpp"

namespace acl_tune {

/// Reads every page, row and binary, and returns what is wrong. Empty means sound.
std::vector<std::string> verify_cache(Cache& cache);
/// Throws Code::bad_cache only if the file is missing, too new or not a cache.
std::vector<std::string> verify_cache(const std::filesystem::path& path);

}  // namespace acl_tune
