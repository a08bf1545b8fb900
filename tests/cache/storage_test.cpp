#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "compiler/maintenance/contents.hpp"
#include "compiler/maintenance/verify.hpp"
#include "runtime/cache/schema.hpp"
#include "runtime/opencl/hardware_model.hpp"
#include "tests/cache/fixtures.hpp"

namespace acl_tune::test {
namespace {

class Storage : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(verify_cache(path), std::vector<std::string>());
    EXPECT_EQ(names_in(folder.path()), std::vector<std::string>{path.filename()});
  }

  std::int64_t blob_count() { return cache.database().number("SELECT count(*) FROM blobs"); }

  TempFolder folder;
  Path path = folder / "file:a cache?mode=ro.db";
  Cache cache = Cache::open_to_write(path);
  DeviceInfo board = fake_device();
  Variant a = fake_variant({{"VEC", "1"}});
  Variant b = fake_variant({{"VEC", "2"}});
};

TEST_F(Storage, ProgramsComeBackAndUnusedOnesGo) {
  EXPECT_LT(std::filesystem::file_size(path), kSmallestCacheBytes);
  cache.store_program(board, {{a, b}, noise(300'000, 1), "ptx", {{a.key(), {{"local", "8"}}}}});
  const ProgramRecord found = cache.program(board.identity, b).value();
  EXPECT_EQ(found.binary, noise(300'000, 1));
  EXPECT_EQ(found.fallback_binary, "ptx");
  EXPECT_EQ(found.variants.size(), 2);
  EXPECT_EQ(found.launched.size(), 1);

  cache.store_program(board, {{a}, "second"});
  EXPECT_EQ(blob_count(), 3);
  cache.store_program(board, {{b}, "second"});
  EXPECT_EQ(blob_count(), 1);
  EXPECT_LT(std::filesystem::file_size(path), kSmallestCacheBytes);
}

TEST_F(Storage, OptionsAndSourceArePartOfTheKeyButTheirOrderIsNot) {
  cache.store_program(board, {{fake_variant({{"F", "EXP"}, {"VEC", "4"}})}, "exp"});
  cache.store_program(board, {{fake_variant({{"F", "LOG"}, {"VEC", "4"}})}, "log"});
  EXPECT_EQ(
      cache.program(board.identity, fake_variant(Settings::parse("VEC=4 F=EXP").value())).value().binary,
      "exp");
  EXPECT_EQ(
      cache.program(board.identity, fake_variant(Settings::parse("VEC=4 F=LOG").value())).value().binary,
      "log");
  EXPECT_FALSE(
      cache.has_variant(board.identity, fake_variant({{"F", "EXP"}, {"VEC", "4"}}, "an edited header")));
}

TEST_F(Storage, TwoAbisShareAFileButNoBinary) {
  DeviceInfo narrow = board;
  narrow.identity.abi = "aarch64, 32-bit";
  cache.store_program(board, {{a}, "wide"});
  EXPECT_FALSE(cache.has_variant(narrow.identity, a));
  cache.store_program(narrow, {{a}, "narrow"});
  EXPECT_EQ(cache.program(board.identity, a).value().binary, "wide");
  EXPECT_EQ(cache.program(narrow.identity, a).value().binary, "narrow");
}

TEST_F(Storage, AWinnerComesBackWhole) {
  board.limits.half_arithmetic = true;
  Winner stored = fake_winner(board, 100);
  stored.case_name = std::string("'); DROP TABLE winners; --\0\xff", 28);
  cache.store_winner(board, stored);
  const Winner found = cache.winner(board.identity, stored.problem).value();
  const auto fields = [](const Winner& w) {
    return std::tie(w.problem, w.version, w.choice, w.tuned_on, w.case_name, w.case_text, w.mode,
                    w.checked_against, w.time.median_us, w.time.low_us, w.time.high_us, w.time.samples_us,
                    w.default_time.median_us);
  };
  EXPECT_TRUE(fields(found) == fields(stored));
  EXPECT_EQ(cached_devices(cache).at(0).info.limits, board.limits);
}

TEST_F(Storage, WinnersBelongToTheModelAndEachDriverPrefersItsOwn) {
  const DeviceInfo updated = fake_device("board", "2");
  const ProblemKey problem = fake_winner(board, 100).problem;
  cache.store_winner(board, fake_winner(board, 100, 8));
  EXPECT_EQ(cache.winner(updated.identity, problem).value().tuned_on, board.identity);
  EXPECT_FALSE(cache.winner(fake_device("other").identity, problem));

  cache.store_winner(updated, fake_winner(updated, 100, 16));
  Winner again = fake_winner(updated, 100, 32);
  again.version = "next";
  again.case_text = "another case";
  cache.store_winner(updated, again);
  EXPECT_EQ(cache.winner(board.identity, problem).value().choice.number("local"), 8);
  ASSERT_EQ(cache.winners(updated.identity).size(), 1);
  EXPECT_EQ(cache.winners(updated.identity)[0].choice.number("local"), 32);
}

TEST_F(Storage, TheNearestWinnerIsThatOfAFullScan) {
  std::mt19937 random(1);
  const auto draw = [&] {
    return static_cast<std::int64_t>(std::exp2(static_cast<double>(random() % 3000) / 100));
  };
  std::vector<ProblemKey> tuned;
  for (const std::size_t count : {10U, 200U}) {
    cache.store_together([&] {
      while (tuned.size() < count) {
        const Winner winner = fake_winner(board, draw());
        cache.store_winner(board, winner);
        tuned.push_back(winner.problem);
      }
    });
    for (int i = 0; i < 50; ++i) {
      const ProblemKey problem = fake_winner(board, draw()).problem;
      const auto gap = [&](const ProblemKey& other) { return distance(problem, other); };
      EXPECT_EQ(gap(cache.nearest_winners(board.identity, problem, 3).at(0).problem),
                gap(std::ranges::min(tuned, {}, gap)));
    }
  }
}

TEST_F(Storage, TrialsKeepTheirOrderAndARepeatReplaces) {
  const ProblemKey problem = fake_winner(board, 100).problem;
  std::vector<Trial> trials;
  for (int i = 12; i > 0; --i)
    trials.push_back({Choice().set("local", i), acl_tune::Outcome::measured, {0.5}});
  cache.store_trials(board, problem, "v", trials);
  cache.store_trials(board, problem, "v",
                     {{{trials[0].choice, acl_tune::Outcome::timed_out, {}, 2.5, "log"}}});
  const std::vector<Trial> found = cache.trials(board.identity, problem, "v");
  ASSERT_EQ(found.size(), 12);
  for (std::size_t i = 1; i < 12; ++i) EXPECT_EQ(found[i - 1].choice, trials[i].choice);
  EXPECT_EQ(found.back().outcome, acl_tune::Outcome::timed_out);
  EXPECT_EQ(found.back().detail, "log");
  EXPECT_EQ(found.back().at_seconds, 2.5);
  EXPECT_TRUE(cache.trials(board.identity, problem, "w").empty());
  EXPECT_TRUE(cache.trials(fake_device("board", "2").identity, problem, "v").empty());
}

TEST_F(Storage, DescriptionsAreReplacedByName) {
  cache.store_description("gemm", "first");
  cache.store_description("gemm", "second");
  EXPECT_EQ(cache.description("gemm"), "second");
  EXPECT_FALSE(cache.description("other"));
  EXPECT_EQ(blob_count(), 1);
}

TEST_F(Storage, AFailedBatchStoresNothing) {
  const auto writes = [&] {
    cache.store_program(board, {{a}, "binary"});
    throw Error(Code::driver, "stop");
  };
  EXPECT_THROW(cache.store_together(writes), Error);
  EXPECT_FALSE(cache.has_variant(board.identity, a));
}

TEST_F(Storage, StoringAgainRepairs) {
  for (const char* edit : {"UPDATE blobs SET size = 1 << 40", "UPDATE blobs SET zstd = x'00'",
                           "DELETE FROM blobs", "UPDATE variants SET options = 'x'"}) {
    cache.store_program(board, {{a}, "binary"});
    execute_sql(path, edit);
    EXPECT_FALSE(cache.has_variant(board.identity, a)) << edit;
    EXPECT_FALSE(verify_cache(path).empty()) << edit;
    cache.store_program(board, {{a}, "binary"});
    EXPECT_TRUE(cache.has_variant(board.identity, a)) << edit;
  }
}

TEST_F(Storage, TheSizeLimitEvictsOnlyWhatTheRuntimeBuilt) {
  constexpr std::uint64_t kLimit = 400'000;
  cache.store_program(board, {{a}, noise(100'000, 0)});
  for (unsigned i = 1; i <= 8; ++i) {
    const DeviceInfo driver = fake_device("board", fmt::format("update {}", i));
    EXPECT_TRUE(cache.store_evictable_program(driver, {{b}, noise(100'000, i)}, kLimit));
    EXPECT_TRUE(cache.has_variant(driver.identity, b));
    EXPECT_LE(std::filesystem::file_size(path), kLimit);
  }
  EXPECT_TRUE(cache.has_variant(board.identity, a));
  EXPECT_EQ(cached_devices(cache).size(), 3);
  const std::string before = export_of(path);
  EXPECT_FALSE(cache.store_evictable_program(board, {{b}, noise(kLimit, 9)}, kLimit));
  EXPECT_EQ(export_of(path), before);
}

TEST(Opening, OtherFilesAreRefusedAndLeftAlone) {
  const TempFolder folder;
  folder.write("text", "{\"cases\": []}");
  execute_sql(folder / "foreign", "CREATE TABLE t (x); PRAGMA journal_mode = WAL");
  Cache::open_to_write(folder / "newer");
  execute_sql(folder / "newer", "PRAGMA user_version = 2");
  Cache::open_to_write(folder / "view");
  execute_sql(folder / "view",
              "DROP TABLE devices; CREATE VIEW devices AS WITH r(x) AS (SELECT 1 UNION ALL SELECT x FROM r) "
              "SELECT x FROM r");
  const std::vector<std::string> names = names_in(folder.path());
  for (const auto& [name, cause] : std::map<std::string, std::string>{{"text", "not a cache"},
                                                                      {"foreign", "another program's"},
                                                                      {"newer", "newer than"},
                                                                      {"view", "damaged"}}) {
    const Path path = folder / name;
    const std::string before = bytes_of(path);
    EXPECT_TRUE(mentions(error_message([&] { Cache::open_to_read(path); }, Code::bad_cache), cause));
    EXPECT_TRUE(mentions(error_message([&] { Cache::open_to_write(path); }, Code::bad_cache), cause));
    EXPECT_EQ(bytes_of(path), before);
  }
  EXPECT_TRUE(mentions(error_message([&] { Cache::open_to_read(folder / "none"); }, Code::bad_cache),
                       "no such file"));
  EXPECT_TRUE(
      mentions(error_message([&] { Cache::open_to_write(folder.path()); }, Code::bad_cache), "not a file"));
  EXPECT_TRUE(mentions(error_message([&] { Cache::open_to_write(folder / "a/b"); }, Code::io), "no folder"));
  EXPECT_EQ(names_in(folder.path()), names);
}

TEST(Opening, AnEmptyFileBecomesACache) {
  const TempFolder folder;
  const Path path = folder.write("empty", "");
  Cache::open_to_write(path).store_description("name", "text");
  EXPECT_EQ(Cache::open_to_read(path).description("name"), "text");
}

// format-1.db is never made again: it stands for the files that users have shipped.
TEST(Opening, TheCheckedInCacheOfFormat1StillReads) {
  const Path path = source_folder() / "tests/cache/format-1.db";
  EXPECT_TRUE(verify_cache(path).empty());
  Cache cache = Cache::open_to_read(path);
  const Identity driver = fake_device().identity;
  const ProblemKey problem{"op f32", "dense", {100}};
  EXPECT_EQ(cache.program(driver, fake_variant({{"VEC", "4"}})).value().fallback_binary, "fallback");
  EXPECT_EQ(cache.winner(driver, problem).value().choice.text(), "local=64");
  EXPECT_EQ(cache.trials(driver, problem, "version").at(0).outcome, acl_tune::Outcome::crashed);
  EXPECT_EQ(cache.description("gemm"), "description");
  EXPECT_EQ(cached_devices(cache).at(0).info.limits, fake_device().limits);
}

TEST(HardwareModel, OutlastsUpdatesAndTellsChipsApart) {
  const auto model = [](const char* name, const char* version = "OpenCL 3.0", std::int64_t units = 4) {
    return hardware_model({.device_name = name, .device_version = version}, units);
  };
  EXPECT_EQ(model("pthread-skylake-avx512-AMD EPYC"), model("cpu-znver5-AMD EPYC"));
  EXPECT_EQ(model("pthread-Intel(R) Core(TM) i7-8700"), model("cpu-haswell-Intel(R) Core(TM) i7-8700"));
  EXPECT_NE(model("cpu-haswell-Intel(R) Core(TM) i7-8700"), model("cpu-haswell-Intel(R) Xeon(R) E5-8700"));
  EXPECT_EQ(model("pthread-cortex-a72"), model("cpu-cortex-a72"));
  EXPECT_NE(model("cpu-cortex-a72"), model("cpu-cortex-a53"));
  EXPECT_EQ(model("Mali-G610", "OpenCL 2.1 v1.r30p0"), model("Mali-G610 MC4 r0p0", "OpenCL 3.0 v1.r38p1"));
  EXPECT_NE(model("Mali-G610"), model("Mali-G710"));
  EXPECT_NE(model("Mali-G610", "", 4), model("Mali-G610", "", 6));
  EXPECT_EQ(model("QUALCOMM Adreno(TM)", "OpenCL 2.0 Adreno(TM) 650"),
            model("QUALCOMM Adreno(TM) 650", "OpenCL 3.0 Adreno(TM) 650"));
  EXPECT_NE(model("QUALCOMM Adreno(TM)", "OpenCL 2.0 Adreno(TM) 650"),
            model("QUALCOMM Adreno(TM)", "OpenCL 2.0 Adreno(TM) 640"));
  EXPECT_EQ(model("Radeon (navi21, LLVM 15.0.6, DRM 3.49)"),
            model("Radeon (radeonsi, navi21, ACO, DRM 3.61)"));
}

}  // namespace
}  // namespace acl_tune::test
