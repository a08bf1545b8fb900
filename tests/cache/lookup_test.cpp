#include <fmt/core.h>

#include "compiler/maintenance/coverage.hpp"
#include "tests/cache/fixtures.hpp"
#include "tests/support/calls.hpp"

namespace acl_tune::test {
namespace {

class Lookup : public testing::Test {
 protected:
  void SetUp() override { plant(path, board, tuned); }

  /// The candidate's pointers are dead by the time that it is returned.
  Finding find(const Case& item, const Request& request = {.may_compile = true}) {
    Cache cache = Cache::open_to_read(path);
    CacheView view(cache, board.identity, Origin::shipped_cache);
    return look_up(std::array{&view}, board.limits, *problem_of(item, board), request,
                   [](const Candidate&, std::vector<std::string>&) { return Verdict::accepted; });
  }

  void expect_cached(const Finding& found, Match match) {
    ASSERT_TRUE(found.accepted);
    EXPECT_EQ(found.accepted->match, match);
    EXPECT_TRUE(found.accepted->binary) << testing::PrintToString(found.misses);
  }

  void store(const Winner& winner) { Cache::open_to_write(path).store_winner(board, winner); }

  TempFolder folder;
  Path path = folder / "cache.db";
  DeviceInfo board = fake_device();
  Case tuned = exp_case("[4096]");
  Choice winner = unusual_choice(*problem_of(tuned, board), board.limits);
};

TEST_F(Lookup, AnEqualProblemIsAnExactHit) {
  const Finding found = find(exp_case("[64, 64]"));
  expect_cached(found, Match::exact);
  EXPECT_EQ(found.accepted.value().choice, winner);
  EXPECT_TRUE(found.misses.empty());
}

TEST_F(Lookup, NoOtherShapeOrViewCompiles) {
  for (int width = 1; width <= 300; ++width)
    expect_cached(find(exp_case(fmt::format("[{}]", width))), Match::nearest);
  EXPECT_TRUE(mentions(find(exp_case("[5]")).misses, "the shape is '[5]' here but '[4096]'"));
  const Finding view =
      find(parse_case(R"("op": "exp", "inputs": [{"shape": [7, 13], "strides": [80, 2], "dtype": "f32"}])"));
  expect_cached(view, Match::untuned);
  EXPECT_TRUE(mentions(view.misses, "the pattern is"));
}

TEST_F(Lookup, ManyWinnersGiveTheSameAnswers) {
  Cache cache = Cache::open_to_write(path);
  cache.store_together([&] {
    for (int i = 1; i <= 100; ++i)
      cache.store_winner(board, winner_of(exp_case(fmt::format("[{}]", i * i * 100)), board, winner));
  });
  expect_cached(find(tuned), Match::exact);
  expect_cached(find(exp_case("[250000]")), Match::exact);
  EXPECT_TRUE(mentions(find(exp_case("[40001]")).misses, "'[40000]' in the cache"));
}

TEST_F(Lookup, AnotherTypeNamesTheField) {
  const Finding found = find(exp_case("[4096]", "f16"), {});
  EXPECT_FALSE(found.accepted);
  EXPECT_TRUE(mentions(found.misses, "signature is 'exp f16 f16' here but 'exp f32 f32'"));
  EXPECT_TRUE(mentions(found.misses, "option TYPE"));
  EXPECT_TRUE(mentions(find(exp_case("[4096]", "f32", "log")).misses, "operator log was not tuned"));
}

TEST_F(Lookup, AnotherAbiOrModelNamesTheField) {
  board.identity.abi = "aarch64, 32-bit";
  EXPECT_TRUE(mentions(find(tuned).misses, "abi is 'aarch64, 32-bit' here but 'aarch64, 64-bit'"));
  board = fake_device("other");
  EXPECT_TRUE(mentions(find(tuned).misses, "hardware model is 'other model' here but 'board model'"));
}

TEST_F(Lookup, AnEditedSourceIsNamed) {
  const Variant variant = problem_of(tuned, board)->variant(winner).value();
  Cache cache = Cache::open_to_read(path);
  CacheView view(cache, board.identity, Origin::shipped_cache);
  const Variant edited{make_family(variant.family->name, variant.family->source + "// a header", ""),
                       variant.options};
  EXPECT_TRUE(view.binaries(edited).empty());
  EXPECT_TRUE(mentions(view.why_no_binary(edited), "the source, a header or the build options have changed"));
}

TEST_F(Lookup, AStaleWinnerIsNotUsed) {
  Winner stale = winner_of(tuned, board, winner);
  stale.version = "older";
  store(stale);
  expect_cached(find(tuned), Match::untuned);
  EXPECT_TRUE(mentions(find(tuned).misses, "is stale"));
}

TEST_F(Lookup, AnIllegalWinnerIsMadeLegal) {
  for (const char* local : {"2048", "0", "-64", "9223372036854775807", "many"}) {
    store(winner_of(tuned, board, Choice(winner).set("local", local)));
    const Finding found = find(tuned);
    expect_cached(found, Match::nearest);
    EXPECT_LE(found.accepted.value().plan.launches.at(0).local[0], 1024);
    EXPECT_TRUE(mentions(found.misses, "is not legal"));
  }
}

TEST_F(Lookup, OnlyAnotherDriversWinnerIsRebuiltWhenAnotherChoiceHasABinary) {
  const auto problem = problem_of(tuned, board);
  const Request rebuilding{.may_compile = true, .may_rebuild = true};
  board = fake_device("board", "2");
  Cache::open_to_write(path).store_program(
      board, {{problem->variant(problem->generic_choice(board.limits)).value()}, "binary"});
  expect_cached(find(tuned), Match::untuned);
  const Candidate rebuilt = find(tuned, rebuilding).accepted.value();
  EXPECT_EQ(rebuilt.match, Match::exact);
  EXPECT_FALSE(rebuilt.binary);

  store(winner_of(tuned, board, problem->default_choice(board.limits)));
  expect_cached(find(tuned, rebuilding), Match::untuned);
}

TEST_F(Lookup, AnyVariantServesAsALastResort) {
  execute_sql(path, "DELETE FROM winners; DELETE FROM variants WHERE options LIKE '%GENERIC%'");
  const Finding found = find(tuned, {});
  expect_cached(found, Match::untuned);
  EXPECT_EQ(found.accepted.value().plan.variant.key(),
            problem_of(tuned, board)->variant(winner).value().key());
}

TEST_F(Lookup, UntunedMeansTheDefaultAndNothingElse) {
  EXPECT_FALSE(find(tuned, {.untuned = true}).accepted);
  EXPECT_EQ(find(tuned, {.untuned = true, .may_compile = true}).accepted.value().choice,
            problem_of(tuned, board)->default_choice(board.limits));
}

TEST_F(Lookup, TheWorkspaceLimitIsKept) {
  const Case rows = exp_case("[2, 4000000]", "f32", "mean_stddev_norm");
  const auto problem = problem_of(rows, board);
  const Choice split = problem->default_choice(board.limits);
  ASSERT_GT(problem->plan(split, board.limits).value().workspace_bytes, 0);
  store(winner_of(rows, board, split));
  const Finding found = find(rows, {.workspace_limit = 0, .may_compile = true});
  EXPECT_EQ(found.accepted.value().plan.workspace_bytes, 0);
  EXPECT_TRUE(mentions(found.misses, "needs a workspace"));
}

}  // namespace
}  // namespace acl_tune::test
