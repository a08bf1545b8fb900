#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

namespace acl_tune {

/// All of a file or pipe. Throws Code::invalid_argument, naming the file, if it cannot be read or holds
/// more than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Replaces the file with the parts, one after another: a reader, or a crash, sees the old file or the whole
/// new one. A device or pipe is written directly. Throws Code::io, naming the file.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  write_file(path, std::initializer_list<std::string_view>{bytes});
}

}  // namespace acl_tune
