#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <random>
#include <thread>

#include "compiler/maintenance/coverage.hpp"
#include "compiler/maintenance/merge.hpp"
#include "compiler/maintenance/prune.hpp"
#include "compiler/maintenance/verify.hpp"
#include "runtime/cache/database.hpp"
#include "runtime/core/error.hpp"
#include "tests/cache/fixtures.hpp"

namespace acl_tune::test {
namespace {

namespace fs = std::filesystem;

/// Runs `body` in a copy of this process, which exits with 0 if it returns true.
pid_t fork_child(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child != 0) return child;
  bool passed = false;
  const Status status = to_status([&] { passed = body(); });
  if (!status.ok()) fmt::print(stderr, "child: {}\n", status.message);
  _exit(passed ? 0 : 1);
}

bool passed(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

bool become_ordinary_user() {
  constexpr uid_t kNobody = 65534;
  return geteuid() != 0 || (setgid(kNobody) == 0 && setuid(kNobody) == 0);
}

class Processes : public testing::Test {
 protected:
  void SetUp() override { plant(path, board, item); }
  void TearDown() override { fs::permissions(folder.path(), fs::perms::owner_all); }

  [[nodiscard]] bool hits(Cache cache) const {
    return check_coverage(cache, {{item}}).at(0).cases.at(0).cover == Cover::exact;
  }
  [[nodiscard]] bool is_whole() const {
    return hits(Cache::open_to_read(path)) && verify_cache(path).empty();
  }

  /// More than SQLite keeps in memory, so that the file is changed before the commit.
  void kill_a_writer() {
    passed(fork_child([&] {
      Cache cache = Cache::open_to_write(path);
      cache.store_together([&] {
        cache.database().query("DELETE FROM winners");
        cache.store_description("large", noise(4 << 20, 1));
        raise(SIGKILL);
      });
      return false;
    }));
    ASSERT_TRUE(fs::exists(journal_path(path)));
    ASSERT_GT(fs::file_size(path), 1 << 20);
  }

  void make_read_only() {
    for (const std::string& name : names_in(folder.path())) fs::permissions(folder / name, fs::perms(0444));
    fs::permissions(folder.path(), fs::perms(0555));
  }

  TempFolder folder;
  Path path = folder / "cache.db";
  DeviceInfo board = fake_device();
  Case item = exp_case("[4096]");
};

TEST_F(Processes, AnOrdinaryUserReadsFromAReadOnlyFolder) {
  make_read_only();
  EXPECT_TRUE(passed(fork_child([&] { return become_ordinary_user() && is_whole(); })));
}

TEST_F(Processes, AForbiddenCacheIsAnErrorAndNoDamage) {
  make_read_only();
  fs::permissions(path, fs::perms::none);
  EXPECT_TRUE(passed(fork_child([&] {
    return become_ordinary_user() &&
           to_status([&] { Context::host({.cache = path}); }).message.ends_with("permission denied");
  })));
}

TEST_F(Processes, ACacheInMemoryOpensNoFile) {
  const std::string image = bytes_of(path);
  EXPECT_TRUE(passed(fork_child([&] {
    const rlimit no_files{0, 0};
    return setrlimit(RLIMIT_NOFILE, &no_files) == 0 &&
           hits(Cache::open_to_read(std::as_bytes(std::span(image))));
  })));
}

TEST_F(Processes, ReadersUndoAKilledWritersJournal) {
  Cache early = Cache::open_to_read(path);
  kill_a_writer();
  EXPECT_TRUE(hits(std::move(early)));
  kill_a_writer();
  EXPECT_TRUE(is_whole());
  EXPECT_EQ(names_in(folder.path()).size(), 1);
}

TEST_F(Processes, SoDoReadersThatMayNotWrite) {
  kill_a_writer();
  make_read_only();
  EXPECT_TRUE(passed(fork_child([&] { return become_ordinary_user() && is_whole(); })));
  EXPECT_TRUE(fs::exists(journal_path(path)));
}

TEST_F(Processes, AKilledWritersJournalNeverMeetsAMergedFile) {
  plant(folder / "other.db", fake_device("other"), item);
  kill_a_writer();
  merge_caches(std::array{folder / "other.db"}, path);
  EXPECT_FALSE(fs::exists(journal_path(path)));
  EXPECT_TRUE(is_whole());
}

TEST_F(Processes, WritersThatRaceToCreateAFileAllSucceed) {
  std::vector<pid_t> children;
  for (int size = 1; size <= 6; ++size) {
    children.push_back(fork_child([&] {
      Cache::open_to_write(folder / "new.db").store_winner(board, fake_winner(board, size));
      return true;
    }));
  }
  for (const pid_t child : children) EXPECT_TRUE(passed(child));
  EXPECT_EQ(Cache::open_to_read(folder / "new.db").winners(board.identity).size(), 6);
  EXPECT_EQ(names_in(folder.path()).size(), 2);
}

TEST_F(Processes, TwoWritersAndEightReadersShareAFileThoughOneIsKilled) {
  constexpr int kWinners = 30;
  std::vector<pid_t> children = {fork_child([&] {
    Cache cache = Cache::open_to_write(path);
    for (int size = 1; size <= kWinners; ++size) cache.store_winner(board, fake_winner(board, size));
    return true;
  })};
  for (int i = 0; i < 8; ++i) {
    children.push_back(fork_child([&] {
      bool whole = true;
      for (int round = 0; round < 15 && whole; ++round) {
        whole = is_whole();
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
      return whole;
    }));
  }
  passed(fork_child([&] {
    Cache cache = Cache::open_to_write(path);
    cache.store_winner(board, fake_winner(board, kWinners + 1));
    cache.store_together([&] {
      cache.store_description("large", noise(4 << 20, 1));
      raise(SIGKILL);
    });
    return false;
  }));
  for (const pid_t child : children) EXPECT_TRUE(passed(child));
  EXPECT_TRUE(is_whole());
  EXPECT_EQ(Cache::open_to_read(path).winners(board.identity).size(), 1 + kWinners + 1);
}

/// From now on this process dies at its `count`th write, truncation or deletion through SQLite. A write
/// that it dies in is torn.
void die_at_change(int count) {
  static int left;
  left = count;
  sqlite3_vfs* files = sqlite3_vfs_find(nullptr);
  const auto replace = [&](const char* name, auto* function) {
    files->xSetSystemCall(files, name, reinterpret_cast<sqlite3_syscall_ptr>(function));
  };
  for (const char* name : {"pwrite", "pwrite64"}) {
    replace(
        name, +[](int file, const void* bytes, std::size_t size, off_t at) {
          const ssize_t written = pwrite(file, bytes, --left > 0 ? size : size / 2, at);
          return left > 0 ? written : raise(SIGKILL);
        });
  }
  replace(
      "ftruncate", +[](int file, off_t size) { return --left > 0 ? ftruncate(file, size) : raise(SIGKILL); });
  replace(
      "unlink", +[](const char* name) { return --left > 0 ? unlink(name) : raise(SIGKILL); });
}

// Half of the kills come after a random time, and half at a random change to a file.
TEST_F(Processes, AKillLeavesTheOldContentsOrTheNew) {
  const Path other = folder / "other.db";
  plant(other, fake_device("other"), item);
  Cache::open_to_write(path).store_trials(board, fake_winner(board, 1).problem, "version", {{Trial{}}});
  const std::string original = bytes_of(path);
  const std::string before = export_of(path);
  const std::vector<std::function<void()>> writes = {
      [&] {
        merge_caches(std::array{path, other}, path);
      },
      [&] { prune_cache(path, path, {}); },
      [&] { Cache::open_to_write(path).store_winner(board, fake_winner(board, 1)); }};
  std::mt19937 random(1);
  std::map<std::string, int> tally;
  for (const std::function<void()>& write : writes) {
    const auto start = [&](int fatal_change) {
      fs::remove(journal_path(path));
      folder.write("cache.db", original);
      return fork_child([&] {
        die_at_change(fatal_change);
        write();
        return true;
      });
    };
    const auto began = std::chrono::steady_clock::now();
    ASSERT_TRUE(passed(start(INT_MAX)));
    const auto usual_time = std::chrono::steady_clock::now() - began;
    const std::string after = export_of(path);
    ASSERT_NE(after, before);

    for (int round = 0, kills = 0; kills < campaign_size("ACL_TUNE_TEST_KILLS", 24) / 2; ++round) {
      const pid_t child = start(round % 2 == 0 ? 1 + static_cast<int>(random() % 48) : INT_MAX);
      if (round % 2 != 0) {
        std::this_thread::sleep_for(usual_time * (random() % 100) / 100);
        kill(child, SIGKILL);
      }
      const bool killed = !passed(child);
      kills += killed;
      ASSERT_TRUE(is_whole()) << "round " << round;
      const std::string contents = export_of(path);
      ASSERT_TRUE(contents == after || (killed && contents == before)) << "round " << round;
      ++tally[!killed ? "finished" : contents == after ? "killed, new contents" : "killed, old contents"];
    }
  }
  for (const auto& [result, count] : tally) fmt::print("{}: {}\n", result, count);
}

// A limit on the size of files stands in for the disk: unlike a small file system, it needs no privilege.
TEST_F(Processes, AFullDiskLosesNothing) {
  const Path other = folder / "other.db";
  plant(other, fake_device("other"), item);
  const std::string before = export_of(path);
  const std::vector<std::function<void()>> writes = {
      [&] {
        Cache::open_to_write(path).store_program(board, {{fake_variant({})}, noise(300'000, 1)});
      },
      [&] {
        merge_caches(std::array{path, other}, path);
      },
      [&] { prune_cache(path, path, {}); },
      [&] { Cache::open_to_write(folder / "new.db").store_description("large", noise(300'000, 1)); }};
  std::mt19937 random(1);
  for (int round = 0; round < campaign_size("ACL_TUNE_TEST_KILLS", 24); ++round) {
    const rlim_t room = random() % (fs::file_size(path) - 8192);
    EXPECT_TRUE(passed(fork_child([&] {
      const rlimit limit{room, room};
      std::signal(SIGXFSZ, SIG_IGN);
      return setrlimit(RLIMIT_FSIZE, &limit) == 0 &&
             to_status(writes[static_cast<std::size_t>(round) % writes.size()]).code == Code::io;
    }))) << "round "
         << round << " with " << room << " bytes";
    ASSERT_TRUE(is_whole());
    ASSERT_EQ(export_of(path), before);
    if (fs::exists(folder / "new.db")) {
      EXPECT_TRUE(verify_cache(folder / "new.db").empty());
    }
    fs::remove(folder / "new.db");
    EXPECT_EQ(names_in(folder.path()), (std::vector<std::string>{"cache.db", "other.db"}));
  }
}

}  // namespace
}  // namespace acl_tune::test
