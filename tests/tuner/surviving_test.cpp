// Budgets, interruptions, kills and fleets.

#include <fmt/core.h>

#include <csignal>
#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "compiler/maintenance/coverage.hpp"
#include "compiler/maintenance/verify.hpp"
#include "compiler/process/deadline.hpp"
#include "tests/tuner/board.hpp"

namespace acl_tune::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Surviving : public OnABoard {
 protected:
  /// A worker has its folder on its command line.
  [[nodiscard]] bool has_workers() const {
    return std::ranges::any_of(fs::directory_iterator("/proc"), [&](const fs::directory_entry& process) {
      std::string command;
      std::getline(std::ifstream(process.path() / "cmdline"), command);
      return command.find((folder / "tmp").string()) != std::string::npos;
    });
  }

  [[nodiscard]] std::set<std::string> tuned_cases(const std::string& cache = "c.db") const {
    std::set<std::string> names;
    for (const Winner& winner : winners(cache)) names.insert(winner.case_name);
    return names;
  }

  /// How many cases strict mode would run with their own winner.
  [[nodiscard]] std::size_t exact_hits(const std::string& path = "c.db") const {
    Cache cache = Cache::open_to_read(folder / path);
    std::size_t hits = 0;
    for (const CachedDevice& device : cached_devices(cache)) {
      OfflineLookup lookup(cache, device.info);
      for (const Case& item : read_workload(folder / "w.json").cases) {
        const auto found = lookup.find(*item.operation->opencl_problem(item.call), false).accepted;
        hits += found && found->binary && found->match == Match::exact ? 1 : 0;
      }
    }
    return hits;
  }
};

TEST_F(Surviving, ABudgetEndsTheCommandEvenWhileTheDriverHangs) {
  const Outcome outcome = tune(Board("call=clBuildProgram hang"), {"--budget", "1", "--timeout", "1e6"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("the budget is spent"));
  EXPECT_FALSE(has_workers());
  EXPECT_THAT(verify_cache(folder / "c.db"), IsEmpty());
}

class Interrupted : public Surviving, public testing::WithParamInterface<int> {};

TEST_P(Interrupted, TheSameCommandCarriesOn) {
  ASSERT_THAT(tune(Board()), ExitsWith(0));
  write_workload({20'000, 30'000});
  const std::size_t earlier_trials = trials_that(acl_tune::Outcome::measured).size();

  const Board stuck("after=40 hang");
  Process process(tune_command({"--timeout", "1e6"}), environment(stuck), folder.path());
  ASSERT_TRUE(eventually([&] { return stuck.count("clEnqueueNDRangeKernel") > 40; }));
  ASSERT_TRUE(has_workers());
  process.send_signal(GetParam());
  EXPECT_THAT(process.wait(), ExitsWith(GetParam() == SIGKILL ? 128 + SIGKILL : 1));
  EXPECT_TRUE(eventually([&] { return !has_workers() && fs::is_empty(folder / "tmp"); }));
  EXPECT_THAT(verify_cache(folder / "c.db"), IsEmpty());
  EXPECT_EQ(exact_hits(), 1);
  const std::size_t saved = trials_that(acl_tune::Outcome::measured).size();
  EXPECT_GT(saved, earlier_trials);

  const Outcome resumed = tune(Board(), {"--json"});
  ASSERT_THAT(resumed, ExitsWith(0));
  const std::size_t added = trials_that(acl_tune::Outcome::measured).size() - saved;
  EXPECT_THAT(resumed.out, HasSubstr(R"("state": "kept")"));
  EXPECT_THAT(resumed.out, HasSubstr(fmt::format(R"("tried": {},)", added)));
  EXPECT_EQ(exact_hits(), 2);
}

INSTANTIATE_TEST_SUITE_P(By, Interrupted, testing::Values(SIGINT, SIGKILL));

TEST_F(Surviving, KillsAtRandomMomentsLoseNoWinner) {
  const std::string wanted = environment_value("ACL_TUNE_TEST_KILLS");
  const Board board(fmt::format("local={} factor=0.8", unusual_size()));
  const std::vector<Words> commands = {
      tune_command({"--mode", "rapid"}),
      {tool_path(), "cache", "merge", "c.db", "other.db", "--output", "c.db"},
      {tool_path(), "cache", "prune", "c.db", "--workload", "w.json", "--output", "c.db"}};
  std::vector<int> sizes = {20'000};
  std::vector<double> seconds;
  ASSERT_THAT(tune(board), ExitsWith(0));
  fs::copy(folder / "c.db", folder / "other.db");
  const auto add_case = [&] {
    sizes.push_back(sizes.back() + 1000);
    write_workload(sizes);
  };
  add_case();
  for (const Words& command : commands) {
    const double began = seconds_now();
    ASSERT_THAT(run_program(command, environment(board), folder.path()), ExitsWith(0));
    seconds.push_back(seconds_now() - began);
  }

  std::mt19937 random(1);
  for (int kills = 0, round = 0; kills < (wanted.empty() ? 9 : std::stoi(wanted)); ++round) {
    const auto which = static_cast<std::size_t>(kills) % commands.size();
    const std::set<std::string> before = tuned_cases();
    if (before.size() == sizes.size()) add_case();
    Process process(commands[which], environment(board), folder.path());
    std::this_thread::sleep_for(
        std::chrono::duration<double>(seconds[which] * std::uniform_real_distribution()(random)));
    process.send_signal(SIGKILL);
    const Outcome outcome = process.wait();
    ASSERT_THAT(outcome.status, testing::AnyOf(0, 128 + SIGKILL)) << outcome;
    // One that got away calls for less patience, whatever the machine's load has done meanwhile.
    if (outcome.status == 0) seconds[which] *= 0.8;
    kills += outcome.status != 0 ? 1 : 0;

    SCOPED_TRACE(fmt::format("round {}: {}", round, outcome.err));
    ASSERT_THAT(verify_cache(folder / "c.db"), IsEmpty());
    const std::set<std::string> after = tuned_cases();
    ASSERT_THAT(after, testing::IsSupersetOf(before));
    if (outcome.err.find(" us with ") != std::string::npos) {
      ASSERT_EQ(after.size(), sizes.size());
    }
    ASSERT_EQ(exact_hits(), after.size());
    ASSERT_TRUE(eventually([&] { return !has_workers(); }));
  }
  ASSERT_THAT(run_program(commands[0], environment(board), folder.path()), ExitsWith(0));
  write_workload({sizes.back()});
  EXPECT_THAT(bench_strictly(board).out, HasSubstr("exact"));
}

TEST_F(Surviving, ShardsUnderGnuParallelMergeIntoWhatOneRunCovers) {
  write_workload({20'000, 30'000, 40'000});
  const Board board;
  Environment variables = environment(board);
  variables["PARALLEL_HOME"] = folder.path();
  // In place of ssh: each board is a folder, which is the home of the commands sent to it.
  const fs::path login = folder.write("login", R"(#!/bin/sh
cd "${0%/*}" && mkdir -p "$1" && cd "$1" && shift && export HOME="$PWD" SHELL=/bin/sh || exit
[ "$1" = -- ] && shift
exec sh -c "$*"
)");
  fs::permissions(login, fs::perms::owner_all);
  variables["PARALLEL_SSH"] = login;
  variables["PATH"] = tool_path().parent_path().string() + ":" + environment_value("PATH");
  ASSERT_THAT(run_program({"sh", "-c",
                           "parallel --sshlogin 1/board1,1/board2 --halt soon,fail=1"
                           " --basefile w.json --return shard{}.db --cleanup"
                           " acl-tune tune w.json --cache shard{}.db --shard {}/2 ::: 1 2"},
                          variables, folder.path()),
              ExitsWith(0));
  EXPECT_TRUE(fs::exists(folder / "board1") && fs::exists(folder / "board2"));
  EXPECT_EQ(tuned_cases("shard1.db"), (std::set<std::string>{"n20000", "n40000"}));
  EXPECT_EQ(tuned_cases("shard2.db"), (std::set<std::string>{"n30000"}));
  ASSERT_THAT(tool(board, {"cache", "merge", "shard1.db", "shard2.db", "--output", "c.db"}), ExitsWith(0));
  EXPECT_EQ(exact_hits(), 3);

  board.clear_log();
  ASSERT_THAT(tune(board), ExitsWith(0));
  EXPECT_EQ(board.count("clBuildProgram"), 0) << "one run would have nothing to add";
}

TEST_F(Surviving, CompiledShardsAddUpAndASecondRunBuildsNothing) {
  const Board board;
  for (const std::string number : {"1", "2"}) {
    const Outcome outcome =
        tool(board, {"compile", "w.json", "--cache", number + ".db", "--shard", number + "/2"});
    ASSERT_THAT(outcome, ExitsWith(0));
    EXPECT_THAT(outcome.out, Not(testing::StartsWith("0 variants built")));
  }
  ASSERT_THAT(tool(board, {"cache", "merge", "1.db", "2.db", "--output", "c.db"}), ExitsWith(0));
  board.clear_log();
  EXPECT_THAT(tool(board, {"compile", "w.json", "--cache", "c.db"}).out,
              testing::StartsWith("0 variants built"));
  EXPECT_EQ(board.count("clBuildProgram"), 0);
}

}  // namespace
}  // namespace acl_tune::test
