#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace acl_tune {

/// ASCII only, so that no locale changes the result.
std::string lower_case(std::string_view text);

std::string join(std::span<const std::string> parts, std::string_view separator);

/// The end of a message about an unknown name: "did you mean 'x'?", or else the list of known names.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

/// A 128-bit hash of the bytes as 32 hexadecimal digits. Every key and checksum is one of these.
std::string digest(std::string_view bytes);

}  // namespace acl_tune
