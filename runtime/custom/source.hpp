#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

// The OpenCL C of a user's kernel, as text.
namespace acl_tune {

/// The file with each #include replaced by what it names, so that the text alone decides the binary. Headers
/// are looked for beside the file that includes them, then in `include_paths`. Line ends become LF, and
/// #line directives keep the compiler's messages true.
std::string expand_includes(const std::filesystem::path& file,
                            std::span<const std::filesystem::path> include_paths);

/// The line with spaces for its comments. `in_comment` carries a block comment on to the next line.
std::string without_comments(std::string_view line, bool& in_comment);

constexpr bool is_name_letter(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

/// Whether the name stands in the text as a whole word, or pasting tokens could make it.
bool may_mention(std::string_view source, std::string_view name);

}  // namespace acl_tune
