#include "runtime/formats/file.hpp"

#include <sys/resource.h>

#include <csignal>

#include "tests/formats/checks.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace acl_tune::test {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t entries(const TempFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator());
}

TEST(File, ReadingNamesTheCause) {
  const TempFolder folder;
  const fs::path path = folder.write("five", std::string_view("a\0b\r\n", 5));
  EXPECT_EQ(read_file(path, 5), std::string_view("a\0b\r\n", 5));
  EXPECT_TRUE(
      mentions(error_message([&] { read_file(path, 4); }), "five: is too large: the limit is 4 bytes"));
  EXPECT_TRUE(mentions(error_message([&] { read_file(folder / "absent", 9); }),
                       "absent: cannot be read: No such file"));
  EXPECT_TRUE(mentions(error_message([&] { read_file(folder.path(), 9); }), "Is a directory"));
}

TEST(File, ReplacingKeepsLinksAndPermissions) {
  const TempFolder folder;
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("file", "old"), kPrivate);
  fs::create_symlink("file", folder / "link");
  write_file(folder / "link", {"n", "", "ew"});
  EXPECT_EQ(folder.read("file"), "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(folder / "file").permissions(), kPrivate);
  EXPECT_EQ(entries(folder), 2);
}

TEST(File, AFailedWriteLeavesTheOldFile) {
  const TempFolder folder;
  const fs::path path = folder.write("file", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::string message = error_message([&] { write_file(path, std::string(1000, 'x')); }, Code::io);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(mentions(message, "file: cannot be written: File too large"));
  EXPECT_EQ(folder.read("file"), "old");
  EXPECT_EQ(entries(folder), 1);
  EXPECT_TRUE(
      mentions(error_message([&] { write_file(folder / "absent/file", "x"); }, Code::io), "No such file"));
}

}  // namespace
}  // namespace acl_tune::test
