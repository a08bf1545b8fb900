#include "runtime/formats/file.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

File open_file(const fs::path& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode));
  require(file != nullptr);
  return file;
}

void write_parts(const File& file, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    require(part.empty() || std::fwrite(part.data(), 1, part.size(), file.get()) == part.size());
  }
  require(std::fflush(file.get()) == 0);
}

void replace_file(const fs::path& target, std::initializer_list<std::string_view> parts) {
  const fs::path temporary = target.parent_path() / fmt::format(".acl-tune-{:08x}", std::random_device()());
  const File file = open_file(temporary, "wbxe");
  try {
    if (fs::exists(target)) fs::permissions(temporary, fs::status(target).permissions());
    write_parts(file, parts);
    require(fsync(fileno(file.get())) == 0);
    fs::rename(temporary, target);
  } catch (...) {
    std::remove(temporary.c_str());
    throw;
  }
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  try {
    const File file = open_file(path, "rbe");
    std::string bytes;
    std::array<char, 16384> block;
    while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
      if (count > max_bytes - bytes.size()) {
        reject("{}: is too large: the limit is {} bytes", path.string(), max_bytes);
      }
      bytes.append(block.data(), count);
    }
    require(std::ferror(file.get()) == 0);
    return bytes;
  } catch (const std::system_error& error) {
    reject("{}: cannot be read: {}", path.string(), error.code().message());
  }
}

void write_file(const fs::path& path, std::initializer_list<std::string_view> parts) {
  try {
    if (fs::exists(path) && !fs::is_regular_file(path)) {
      write_parts(open_file(path, "wbe"), parts);
    } else {
      replace_file(fs::weakly_canonical(path), parts);  // Follows a link instead of replacing it.
    }
  } catch (const std::system_error& error) {
    fail(Code::io, "{}: cannot be written: {}", path.string(), error.code().message());
  }
}

}  // namespace acl_tune
