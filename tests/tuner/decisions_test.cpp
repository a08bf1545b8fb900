// The tuner's logic on a bench whose times and clock are scripted.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "compiler/grouping.hpp"
#include "compiler/maintenance/coverage.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/paths.hpp"
#include "tuner/agenda.hpp"
#include "tuner/statistics.hpp"
#include "tuner/tune_problem.hpp"

namespace acl_tune {
namespace {

Choice toy_choice(std::int64_t vec, std::int64_t local, std::int64_t items) {
  return Choice().set("vec", vec).set("local", local).set("items", items);
}

const Limits kAdreno = {.max_group_size = 2048, .max_group_extent = {1024, 1024, 64}};
const Choice kDefault = toy_choice(1, 64, 1);
const Choice kBest = toy_choice(4, 128, 2);

/// Four variants, each with six local sizes and `items` amounts of work.
class Toy final : public Problem {
 public:
  explicit Toy(std::int64_t items = 2) {
    for (std::int64_t i = 1; i <= items; ++i) items_.push_back(i);
    key_ = {"toy", "dense", {1}};
  }

  [[nodiscard]] std::string version() const override { return "1"; }
  [[nodiscard]] Choice default_choice(const Limits&) const override { return kDefault; }
  [[nodiscard]] Choice generic_choice(const Limits&) const override { return kDefault; }
  [[nodiscard]] Choice adapt(const Choice& choice, const Limits&) const override { return choice; }
  [[nodiscard]] bool worth_trying(const Choice& choice, const Limits&, Breadth breadth) const override {
    return breadth == Breadth::all || is_likely(choice);
  }
  [[nodiscard]] std::optional<Variant> variant(const Choice& choice) const override {
    return Variant{family_, Settings().set("VEC", choice.word("vec"))};
  }

  std::function<bool(const Choice&)> is_likely = [](const Choice&) { return true; };

 private:
  [[nodiscard]] std::vector<Axis> axes(const Limits&) const override {
    return {numeric_axis("vec", {1, 2, 4, 8}, true), numeric_axis("local", {8, 16, 32, 64, 128, 256}),
            numeric_axis("items", items_)};
  }
  [[nodiscard]] std::optional<Plan> make_plan(const Choice& choice, const Limits&) const override {
    const std::array<std::int64_t, 3> group = {choice.number("local"), 1, choice.number("depth", 1)};
    return Plan{variant(choice).value(), {{"toy", group, group}}};
  }

  std::shared_ptr<const Family> family_ = make_family("toy", "", "1", "", true);
  std::vector<std::int64_t> items_;
};

class ScriptedBench final : public TestBench {
 public:
  [[nodiscard]] double now() const override { return clock; }
  [[nodiscard]] double effort(const Choice& choice) const override {
    return built_.contains(choice) ? 0 : build_seconds;
  }
  void order(const Choice& choice) override {
    if (built_.insert(choice).second) clock += build_seconds;
  }
  [[nodiscard]] std::size_t appetite() const override { return 4; }

  double time(const Choice& choice, Batch batch) override {
    ++batches[choice];
    const double slowdown = 1 + drift * std::min(clock / drift_seconds, 1.0);
    const double result =
        (batch.settling > 0 || !unsettled_us ? microseconds : unsettled_us)(choice)*slowdown *
        (1 + noise * std::normal_distribution()(random));
    clock += batch.settling / 2;  // In a duel, every other batch follows a rival.
    clock += std::max(batch.seconds, std::isfinite(result) ? result / 1e6 : 0);
    return result;
  }

  std::string check(const Choice& choice) override {
    if (wrong.contains(choice)) throw CandidateFailure(Outcome::wrong_result, "scripted");
    checked.insert(choice);
    return "script";
  }

  std::function<double(const Choice&)> microseconds = [](const Choice&) { return 100.0; };
  std::function<double(const Choice&)> unsettled_us;  ///< If it differs.
  double noise = 0;
  double drift = 0;
  double drift_seconds = 1;
  double build_seconds = 0;
  std::set<Choice> wrong;
  std::mt19937_64 random{1};

  double clock = 0;
  std::map<Choice, int> batches;
  std::set<Choice> checked;

 private:
  std::set<Choice> built_;
};

/// 100 us at kBest, and more with each step away from it.
double bowl(const Choice& choice) {
  const auto steps = [&](const char* axis) {
    return std::abs(
        std::log2(static_cast<double>(choice.number(axis)) / static_cast<double>(kBest.number(axis))));
  };
  return 100 * (1 + 0.1 * (steps("vec") + steps("local") + steps("items")));
}

struct Tuning {
  explicit Tuning(std::int64_t items = 2) : problem(items) {}

  Decision decide() {
    Trials trials(bench, [&](std::span<const Trial> changed) {
      for (const Trial& trial : changed) saved.insert_or_assign(trial.choice, trial);
    });
    trials.resume(earlier);
    return tune_problem(assignment, trials).value();
  }

  Toy problem;
  ScriptedBench bench;
  Assignment assignment{problem, kAdreno, *find_mode("normal")};
  std::vector<Trial> earlier;
  std::map<Choice, Trial> saved;
};

TEST(Decisions, TheBestIsConfirmedCheckedAndStoredWithItsSamples) {
  Tuning run;
  run.bench.microseconds = bowl;
  run.bench.noise = 0.01;
  const Decision decision = run.decide();
  EXPECT_EQ(decision.winner, kBest);
  EXPECT_EQ(run.bench.checked, std::set{kBest});
  EXPECT_GE(decision.time.samples_us.size(), 7);
  EXPECT_LT(decision.time.low_us, decision.time.median_us);
  EXPECT_LT(decision.time.high_us, decision.default_time.low_us);
  EXPECT_NEAR(decision.default_time.median_us, bowl(kDefault), 3);
  EXPECT_EQ(run.saved.size(), run.bench.batches.size());
}

TEST(Decisions, EqualTimesWithNoiseKeepTheDefault) {
  int changed = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Tuning run;
    run.bench.noise = 0.05;
    run.bench.random.seed(run.assignment.seed = seed);
    changed += run.decide().winner != kDefault ? 1 : 0;
  }
  EXPECT_LE(changed, 1);
}

TEST(Decisions, ATenthGainedWinsEveryTimeThoughTheDeviceSlowsDown) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Tuning run;
    run.bench.microseconds = [](const Choice& choice) { return choice.number("local") == 16 ? 90 : 100; };
    run.bench.noise = 0.02;
    run.bench.drift = 0.3;
    run.bench.drift_seconds = 0.15;
    run.bench.random.seed(run.assignment.seed = seed);
    const Decision decision = run.decide();
    EXPECT_EQ(decision.winner.number("local"), 16) << "seed " << seed;
    EXPECT_NEAR(decision.drift, 0.3, 0.08) << "seed " << seed;
  }
}

TEST(Decisions, AChoiceThatOnlySlowsItsRivalsDownDoesNotWin) {
  Tuning run;
  run.bench.microseconds = [](const Choice& choice) { return choice == kDefault ? 100 : 120; };
  run.bench.unsettled_us = [](const Choice& choice) { return choice == kBest ? 120 : 200; };
  EXPECT_EQ(run.decide().winner, kDefault);
}

TEST(Decisions, AnImpossibleTimeNeverWins) {
  for (const double impossible : {0.0, -5.0, std::nan(""), HUGE_VAL}) {
    Tuning run;
    run.bench.microseconds = [&](const Choice& choice) {
      return choice == kBest ? impossible : bowl(choice);
    };
    EXPECT_DOUBLE_EQ(bowl(run.decide().winner), 110);
    EXPECT_EQ(run.saved.at(kBest).outcome, Outcome::launch_failed);
    EXPECT_EQ(run.bench.batches[kBest], 1);
  }
}

TEST(Decisions, AWrongCandidateGivesWayToTheNextBest) {
  Tuning run;
  run.bench.microseconds = bowl;
  run.bench.wrong = {kBest, kDefault};
  EXPECT_DOUBLE_EQ(bowl(run.decide().winner), 110);
  EXPECT_EQ(run.saved.at(kBest).outcome, Outcome::wrong_result);
}

TEST(Decisions, IfEveryCandidateFailsThereIsNoWinner) {
  Tuning run;
  run.bench.microseconds = [](const Choice&) -> double { throw CandidateFailure(Outcome::crashed, ""); };
  Trials trials(run.bench, {});
  EXPECT_FALSE(tune_problem(run.assignment, trials));
}

TEST(Decisions, ClearLosersGetOneBatch) {
  Tuning run;
  run.bench.microseconds = [](const Choice& choice) { return choice.number("local") == 8 ? 500 : 100; };
  run.decide();
  EXPECT_EQ(run.bench.batches[toy_choice(2, 8, 1)], 1);
  EXPECT_GT(run.bench.batches[toy_choice(2, 16, 1)], 1);
}

TEST(Decisions, AnEarlierWinnerStaysUnlessItIsReallyBeaten) {
  const Choice incumbent = toy_choice(2, 32, 1);
  for (const double rival_us : {79.8, 70.0}) {
    Tuning run;
    run.bench.microseconds = [&](const Choice& it) {
      return it == kBest ? rival_us : it == incumbent ? 80 : 100;
    };
    run.bench.noise = 0.01;
    run.assignment.earlier_winner = incumbent;
    EXPECT_EQ(run.decide().winner, rival_us < 75 ? kBest : incumbent);
  }
}

TEST(Decisions, ARecheckSearchesOnlyIfTheWinnerNoLongerHolds) {
  Tuning holds;
  holds.bench.microseconds = bowl;
  holds.assignment.recheck = true;
  holds.assignment.earlier_winner = toy_choice(4, 64, 1);
  EXPECT_EQ(holds.decide().winner, toy_choice(4, 64, 1));
  EXPECT_EQ(holds.bench.batches.size(), 2);
  EXPECT_EQ(holds.bench.checked.size(), 1);

  Tuning slower;
  slower.bench.microseconds = bowl;
  slower.assignment.recheck = true;
  slower.assignment.earlier_winner = toy_choice(1, 8, 1);
  EXPECT_EQ(slower.decide().winner, kBest);
}

TEST(Decisions, ASimilarProblemsWinnerIsTriedEvenWithNoTimeToSearch) {
  Tuning run;
  run.bench.microseconds = bowl;
  run.assignment.similar = {kBest};
  run.assignment.seconds = 0;
  const Decision decision = run.decide();
  EXPECT_EQ(decision.winner, kBest);
  EXPECT_FALSE(decision.complete);
  EXPECT_EQ(run.bench.batches.size(), 2);
}

TEST(Decisions, ABudgetIsKeptWithCompilingCounted) {
  for (const double seconds : {3.0, 10.0}) {
    Tuning run(64);
    run.bench.noise = 0.05;
    run.bench.build_seconds = 0.05;
    run.assignment.mode = *find_mode("exhaustive");
    run.assignment.seconds = seconds;
    EXPECT_FALSE(run.decide().complete);
    EXPECT_NEAR(run.bench.clock, seconds, 0.1 * seconds);
  }
}

TEST(Decisions, ACloseDuelEndsWithTheBudget) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Tuning run(64);
    run.bench.microseconds = [](const Choice& choice) { return choice == kDefault ? 100 : 96; };
    run.bench.noise = 0.05;
    run.bench.random.seed(seed);
    run.bench.build_seconds = 0.01;
    run.assignment.limits.kind = DeviceKind::cpu;
    run.assignment.mode = *find_mode("exhaustive");
    run.assignment.seconds = 3;
    run.decide();
    EXPECT_LT(run.bench.clock, 3.3) << "seed " << seed;
  }
}

TEST(Decisions, ModesTryMoreAndMoreAndFewerIfCandidatesAreDear) {
  const auto tried = [](const char* mode, double build_seconds, double call_factor) {
    Tuning run(40);
    run.bench.microseconds = [&](const Choice& choice) { return call_factor * bowl(choice); };
    run.bench.build_seconds = build_seconds;
    run.assignment.mode = *find_mode(mode);
    run.decide();
    return run.bench.batches.size();
  };
  const std::size_t normal = tried("normal", 0, 1);
  EXPECT_LT(4 * tried("rapid", 0, 1), normal);
  EXPECT_LT(4 * tried("normal", 0.1, 1), normal);
  EXPECT_LT(4 * tried("normal", 0, 1000), normal);
  EXPECT_LT(normal, 960);
  EXPECT_EQ(tried("exhaustive", 0.1, 1), 960);
}

TEST(Decisions, NormalModeFindsTheBestOfAThousandInSeconds) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    Tuning run(40);
    run.bench.microseconds = bowl;
    run.bench.noise = 0.02;
    run.bench.random.seed(run.assignment.seed = seed);
    EXPECT_EQ(run.decide().winner, kBest);
    EXPECT_LT(run.bench.clock, 3);
  }
}

TEST(Decisions, UnlikelyChoicesAreTriedIfTheyAreBuiltOrNothingElseWorks) {
  const auto winner = [](double build_seconds, const std::set<Choice>& wrong) {
    Tuning run;
    run.problem.is_likely = [](const Choice& choice) { return choice == kDefault; };
    run.bench.microseconds = bowl;
    run.bench.build_seconds = build_seconds;
    run.bench.wrong = wrong;
    return run.decide().winner;
  };
  EXPECT_EQ(winner(0, {}), kBest);
  EXPECT_EQ(winner(0.1, {}), kDefault);
  EXPECT_NE(winner(0.1, {kDefault}), kDefault);
}

TEST(Decisions, ResumingRepeatsNeitherLosersNorFailures) {
  const Choice hung = toy_choice(8, 8, 1);
  const Choice slow = toy_choice(8, 16, 1);
  Tuning run;
  run.bench.microseconds = bowl;
  run.earlier = {{kDefault, Outcome::measured, {bowl(kDefault)}},
                 {hung, Outcome::timed_out},
                 {slow, Outcome::measured, {bowl(slow)}}};
  EXPECT_EQ(run.decide().winner, kBest);
  EXPECT_FALSE(run.bench.batches.contains(hung));
  EXPECT_FALSE(run.bench.batches.contains(slow));
}

TEST(Decisions, AStoredSizeWithinTheTotalButBeyondAnAxisGivesWayToALegalOne) {
  const Toy problem;
  const DeviceInfo device{{.device_name = "Adreno", .model = "Adreno"}, kAdreno};
  const test::TempFolder folder;
  Cache cache = Cache::open_to_write(folder / "c.db");
  cache.store_program(device, {{problem.variant(kDefault).value()}, "binary"});
  const auto used_in_place_of = [&](const Choice& stored) {
    cache.store_winner(device,
                       {problem.key(), problem.version(), stored, device.identity, "toy", "text", "normal"});
    return OfflineLookup(cache, device).find(problem, false).accepted.value().choice;
  };
  EXPECT_EQ(used_in_place_of(toy_choice(1, 2048, 1)), kDefault);
  EXPECT_EQ(used_in_place_of(toy_choice(1, 1, 1).set("depth", 128)), kDefault);
  EXPECT_EQ(used_in_place_of(toy_choice(1, 32, 1).set("depth", 64)).number("depth"), 64);
}

TEST(Statistics, TheIntervalIsThatOfTheSignTest) {
  std::vector<double> samples;
  for (int value = 20; value > 0; --value) samples.push_back(value);
  const Timing timing = summarize(samples);
  EXPECT_EQ(timing.median_us, 10.5);
  EXPECT_EQ(timing.low_us, 6);
  EXPECT_EQ(timing.high_us, 15);
  EXPECT_EQ(summarize({3, 1, 2}).high_us, 3);
  EXPECT_EQ(summarize({7}).low_us, 7);
}

TEST(Agenda, EqualProblemsAreOneAndTheBudgetFollowsWeightedTime) {
  const auto exp_case = [](const std::string& shape, double weight) {
    Case item = test::parse_case(R"("op": "exp", "inputs": [{"dtype": "f32", "shape": )" + shape + "}]");
    item.weight = weight;
    return item;
  };
  const Workload workload{{exp_case("[5]", 1), exp_case("[64, 112]", 2), exp_case("[7168]", 4)}};
  std::vector<Topic> topics = make_agenda(workload, {.max_allocation = 1 << 20}, {});
  ASSERT_EQ(topics.size(), 2);
  std::vector<Topic*> order = {&topics[0], &topics[1]};
  survey(order, [](const Topic& topic) { return topic.weight == 1 ? 20 : 10; });
  sort_by_load(order);
  EXPECT_EQ(order.front()->result.cases.size(), 2);
  EXPECT_DOUBLE_EQ(share_of_first(order), 0.75);
}

TEST(Grouping, ProgramsAreBoundedAndAUsersKernelStandsAlone) {
  std::vector<Variant> variants(kMaxVariantsPerProgram + 1, Toy().variant(kDefault).value());
  variants.insert(variants.end(), 2, Variant{make_family("own", "", "1")});
  std::vector<std::size_t> sizes;
  for (const auto& group : group_variants(variants)) sizes.push_back(group.size());
  EXPECT_EQ(sizes, (std::vector<std::size_t>{kMaxVariantsPerProgram, 1, 1, 1}));
}

}  // namespace
}  // namespace acl_tune
