#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace acl_tune::fault {

inline constexpr const char* kScriptVariable = "ACL_TUNE_FAULT_SCRIPT";
inline constexpr const char* kLogVariable = "ACL_TUNE_FAULT_LOG";
inline constexpr const char* kForwardVariable = "ACL_TUNE_FAULT_FORWARD";
inline constexpr const char* kCacheVariable = "ACL_TUNE_FAULT_CACHE";

using Rule = std::map<std::string, std::string, std::less<>>;
using Extent = std::array<std::size_t, 3>;

/// fault_driver.hpp describes the language.
std::vector<Rule> parse_script(std::string_view script);

/// Reads "8x4" as {8, 4, 1}.
Extent parse_extent(const std::string& text);

}  // namespace acl_tune::fault
