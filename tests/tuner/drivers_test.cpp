// The whole tool on drivers that are noisy, that lie, and that break.

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "compiler/compile.hpp"
#include "tests/tuner/board.hpp"
#include "tuner/npy.hpp"

namespace acl_tune::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Ending = acl_tune::Outcome;

class Drivers : public OnABoard {
 protected:
  /// The rule applies to launches of that size.
  [[nodiscard]] std::string at_size(std::string_view rule) const {
    return fmt::format("local={} {};", size, rule);
  }

  std::int64_t size = unusual_size();
};

TEST_F(Drivers, NoiseAloneKeepsTheDefault) {
  ASSERT_THAT(tune(Board("noise=0.05")), ExitsWith(0));
  const Winner winner = winners().at(0);
  EXPECT_EQ(winner.time.samples_us, winner.default_time.samples_us);
  EXPECT_GT(trials_that(Ending::measured).size(), 3);
}

TEST_F(Drivers, TheFasterSizeWinsFiveRunsInFiveAndDriftIsReported) {
  for (int run = 1; run <= 5; ++run) {
    std::filesystem::remove(folder / "c.db");
    const Board board(at_size("factor=0.9") + fmt::format("drift=0.3 over=0.1 noise=0.01 seed={}", run));
    const Outcome outcome = tune(board, {"--seed", std::to_string(run)});
    ASSERT_THAT(outcome, ExitsWith(0));
    EXPECT_EQ(only_winner().number("local"), size);
    EXPECT_THAT(outcome.err, testing::ContainsRegex("drifted by \\+[23][0-9]%"));
  }
}

TEST_F(Drivers, ImpossibleTimestampsAndUntouchedOutputsNeverWin) {
  const Board board("timestamps=reversed; local=64 timestamps=zero factor=2;" +
                    at_size("timestamps=zero skip=all factor=0.1"));
  ASSERT_THAT(tune(board), ExitsWith(0));
  EXPECT_NE(only_winner().number("local"), size);
  EXPECT_NEAR(winners().at(0).time.median_us, 500, 1) << "the wall clock's time";
  EXPECT_THAT(trials_that(Ending::wrong_result), Not(IsEmpty()));
}

TEST_F(Drivers, AFastSizeThatSkipsItsLastGroupIsRejected) {
  const Outcome outcome = tune(Board(at_size("skip=last_group factor=0.5")));
  ASSERT_THAT(outcome, ExitsWith(0));
  EXPECT_NE(only_winner().number("local"), size);
  EXPECT_THAT(outcome.err,
              HasSubstr(trials_that(Ending::wrong_result).at(0).choice.text() + " gave a wrong result"));
}

TEST_F(Drivers, AHangIsNamedAndNotTriedAgain) {
  const Board board(at_size("hang"));
  const Outcome outcome = tune(board, {"--timeout", "12"});
  ASSERT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.err, testing::ContainsRegex(fmt::format("local={} [^:]*timed out", size)));
  EXPECT_THAT(trials_that(Ending::timed_out), Not(IsEmpty()));
  EXPECT_LE(board.launches(size), 2) << "two hangs condemn a size";

  board.clear_log();
  ASSERT_THAT(tune(board), ExitsWith(0));
  EXPECT_EQ(board.count("clEnqueueNDRangeKernel"), 0);
}

TEST_F(Drivers, ACrashingLaunchIsNamedAndTuningGoesOn) {
  const Outcome outcome = tune(Board(at_size("crash") + "local=256 factor=0.8"));
  ASSERT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.err, HasSubstr(trials_that(Ending::crashed).at(0).choice.text() + " crashed"));
  EXPECT_NE(only_winner().number("local"), size);
}

TEST_F(Drivers, RefusedLaunchesAreNamedOnceAndCostNoWorker) {
  const Board board(at_size("fail=-5") + "add_extension=cl_arm_scheduling_controls");
  const Outcome outcome = tune(board);
  ASSERT_THAT(outcome, ExitsWith(0));
  EXPECT_GT(trials_that(Ending::launch_failed).size(), 1);
  EXPECT_THAT(outcome.err, HasSubstr("CL_OUT_OF_RESOURCES"));
  EXPECT_EQ(outcome.err.find("did not launch"), outcome.err.rfind("did not launch"));
  EXPECT_EQ(board.count("clCreateContext"), 2) << "a builder and the timer";
}

TEST_F(Drivers, ACompilerCrashCostsOnlyItsVariant) {
  const std::vector<Variant> variants = list_variants({read_workload(folder / "w.json")});
  const std::string culprit = variants.back().label();
  const Words compile = {"compile", "w.json", "--cache", "c.db"};
  const Outcome outcome =
      tool(Board("call=clBuildProgram crash source=" + variants.back().key().substr(0, 12)), compile);
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.out, HasSubstr("failed " + culprit));
  EXPECT_THAT(outcome.out, HasSubstr(fmt::format("{} variants built", variants.size() - 1)));
  EXPECT_EQ(trials_that(Ending::crashed).size(), 1);
  EXPECT_THAT(tool(Board(), compile).out, HasSubstr("1 variant built"));
}

TEST_F(Drivers, ACompilerCrashWhileTuningShowsInTheStatus) {
  folder.write("w.json", R"({"cases": [{"name": "two variants", "op": "abs",
                                        "inputs": [{"shape": [20000], "dtype": "f16"}]}]})");
  const Words rapid = {"--mode", "rapid"};
  ASSERT_THAT(tune(Board(), rapid), ExitsWith(0));
  const Case item = read_workload(folder / "w.json").cases.at(0);
  const auto problem = item.operation->opencl_problem(item.call);
  const auto key = [&](const Choice& choice) { return problem->variant(choice).value().key(); };
  std::string spare;
  for (const Trial& trial : trials_that(Ending::measured)) {
    if (key(trial.choice) != key(only_winner())) spare = key(trial.choice);
  }
  ASSERT_THAT(spare, Not(IsEmpty()));
  std::filesystem::remove(folder / "c.db");

  const Outcome outcome = tune(Board("call=clBuildProgram crash source=" + spare.substr(0, 12)), rapid);
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("could not be built"));
  EXPECT_NE(key(only_winner()), spare);
  EXPECT_THAT(trials_that(Ending::crashed), Not(IsEmpty()));
}

TEST_F(Drivers, TuningInPlaceLeavesTheFirstRealCallItsInput) {
  folder.write("w.json", R"({"cases": [{"name": "e", "op": "exp", "in_place": true,
                                        "inputs": [{"shape": [3], "dtype": "f32"}]}]})");
  const Board board;
  ASSERT_THAT(tune(board, {"--mode", "rapid"}), ExitsWith(0));
  std::array values = {0.0F, 1.0F, -2.0F};
  write_npy(folder / "x.npy", {{3}, DataType::f32}, std::as_bytes(std::span(values)));
  ASSERT_THAT(tool(board, {"run", "w.json", "--case", "e", "--input", "x.npy", "--output", "y.npy", "--cache",
                           "c.db", "--strict"}),
              ExitsWith(0));
  std::memcpy(values.data(), read_npy(folder / "y.npy").elements.data(), sizeof values);
  EXPECT_THAT(values, testing::Pointwise(testing::FloatNear(1e-6F), {1.0F, std::exp(1.0F), std::exp(-2.0F)}));
}

TEST_F(Drivers, SizesBeyondAnAxisOrAKernelAreNeitherLaunchedNorBlamed) {
  for (const char* limit : {"max_group=2048 max_extent=64x1024x64", "kernel_max_group=64"}) {
    std::filesystem::remove(folder / "c.db");
    const Board board(std::string(limit) + "; local=128 factor=0.5");
    const Outcome outcome = tune(board);
    ASSERT_THAT(outcome, ExitsWith(0));
    EXPECT_THAT(outcome.err, Not(HasSubstr("candidate")));
    EXPECT_LE(only_winner().number("local"), 64);
    EXPECT_EQ(board.launches(128), 0);
  }
}

TEST_F(Drivers, OnlyOnNvidiaMayAUsersKernelExceedTheGroupThatItClaims) {
  folder.write("one.cl", "kernel void one(global int* y) { y[get_global_id(0)] = 1; }");
  folder.write("w.json", R"({"source": "one.cl", "kernel": "one", "parameters": {"GROUP": [256, 512]},
    "default": {"GROUP": 256}, "global": 1024, "local": "GROUP",
    "arguments": [{"name": "y", "type": "int", "shape": 1024, "access": "write"}]})");
  const std::string large_groups = "max_group=1024 claimed_max_group=256; local=512 factor=0.5;";
  const std::string nvidia = large_groups + "vendor_id=4318";
  for (const auto& [script, group] : {std::pair(large_groups, 256), {nvidia, 512}}) {
    std::filesystem::remove(folder / "c.db");
    const Board board(script);
    ASSERT_THAT(tune(board), ExitsWith(0));
    EXPECT_EQ(only_winner().number("GROUP"), group);
    EXPECT_THAT(bench_strictly(board), ExitsWith(0));
  }
  const Board updated(nvidia + " driver=2 kernel_max_group=256");
  EXPECT_THAT(tool(updated, {"bench", "w.json", "--cache", "c.db"}), ExitsWith(0));
  EXPECT_EQ(updated.launches(512), 0);
}

TEST_F(Drivers, TheBatchModifierIsSearchedStoredAndApplied) {
  const Board board("add_extension=cl_arm_scheduling_controls; modifier=2 factor=0.8");
  ASSERT_THAT(tune(board), ExitsWith(0));
  EXPECT_EQ(only_winner().number("batch_modifier"), 2);
  write_npy(folder / "x.npy", {{20'000}, DataType::f32}, std::vector<std::byte>(80'000));
  board.clear_log();
  ASSERT_THAT(tool(board, {"run", "w.json", "--input", "x.npy", "--output", "y.npy", "--cache", "c.db"}),
              ExitsWith(0));
  EXPECT_EQ(board.count("clEnqueueNDRangeKernel", "modifier=2"), 1);
}

TEST_F(Drivers, TheBinaryIsTakenAfterItsKernelsAreCreated) {
  const Board board("stub_binary;" + at_size("factor=0.8"));
  ASSERT_THAT(tune(board), ExitsWith(0));
  const Outcome outcome = bench_strictly(board);
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.out, HasSubstr("exact"));
  EXPECT_EQ(board.count("clCreateProgramWithBinary", "binary=stub"), 0);
}

TEST_F(Drivers, WithoutNvidiasLinkerThePlainBinaryIsStored) {
  const Board board("platform='NVIDIA CUDA'");
  const Outcome outcome = tune(board, {"--mode", "rapid"});
  ASSERT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.err, HasSubstr("PTX is stored in place of machine code"));
  EXPECT_THAT(bench_strictly(board), ExitsWith(0));
}

TEST_F(Drivers, AfterAnUpdateAWinnerIsRecheckedAndOnlyABrokenOneIsReplaced) {
  ASSERT_THAT(tune(Board("driver=1;" + at_size("factor=0.8"))), ExitsWith(0));
  const Choice winner = only_winner();

  const Board updated("driver=2;" + at_size("factor=0.8"));
  EXPECT_THAT(bench_strictly(updated), ExitsWith(1));
  const std::size_t trials = trials_that(Ending::measured).size();
  ASSERT_THAT(tune(updated), ExitsWith(0));
  EXPECT_EQ(trials_that(Ending::measured).size(), trials + 2) << "the winner and the default";
  EXPECT_THAT(bench_strictly(updated).out, HasSubstr("exact  " + winner.text()));

  const Board broken("driver=3;" + at_size("factor=0.8 skip=all"));
  ASSERT_THAT(tune(broken), ExitsWith(0));
  ASSERT_EQ(winners().size(), 3);
  for (const Winner& stored : winners())
    EXPECT_EQ(stored.choice == winner, stored.tuned_on.driver_version != "3");
}

}  // namespace
}  // namespace acl_tune::test
