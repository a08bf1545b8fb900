#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "compiler/maintenance/coverage.hpp"
#include "compiler/maintenance/merge.hpp"
#include "compiler/maintenance/prune.hpp"
#include "compiler/maintenance/verify.hpp"
#include "runtime/formats/json.hpp"
#include "runtime/host/device.hpp"
#include "tests/cache/fixtures.hpp"
#include "tests/support/process.hpp"

namespace acl_tune::test {
namespace {

class Maintenance : public testing::Test {
 protected:
  void merge(const std::vector<Path>& inputs) {
    merge_caches(inputs, out);
    EXPECT_EQ(verify_cache(out), std::vector<std::string>());
  }

  void prune(const PruneOptions& options) {
    prune_cache(a, out, options);
    EXPECT_EQ(verify_cache(out), std::vector<std::string>());
  }

  /// For each device in the output.
  std::vector<Cover> covers(const Case& item) {
    Cache cache = Cache::open_to_read(out);
    std::vector<Cover> found;
    for (const DeviceCoverage& device : check_coverage(cache, {{item}}))
      found.push_back(device.cases.at(0).cover);
    return found;
  }

  std::int64_t count(const std::string& table) {
    return Cache::open_to_read(out).database().number("SELECT count(*) FROM " + table);
  }

  TempFolder folder;
  Path a = folder / "a.db";
  Path b = folder / "b.db";
  Path out = folder / "out.db";
  DeviceInfo board = fake_device();
  Case exp = exp_case("[4096]");
  Case log = exp_case("[4096]", "f32", "log");
};

/// Few keys and values, so that files conflict often.
void fill_at_random(const Path& path, std::mt19937& random) {
  const auto pick = [&](unsigned count) { return static_cast<int>(random() % count); };
  Cache cache = Cache::open_to_write(path);
  cache.store_together([&] {
    for (int i = 0; i < 8; ++i) {
      DeviceInfo device = fake_device(pick(2) != 0 ? "x" : "y", std::to_string(pick(2)));
      device.limits.global_memory += pick(2);
      Winner winner = fake_winner(device, 1 + pick(2), pick(4));
      winner.mode = std::array{"rapid", "normal", "partial"}[random() % 3];
      winner.version = std::to_string(pick(2));
      if (pick(4) != 0) cache.store_winner(device, winner);
      cache.store_trials(device, winner.problem, winner.version, {{{Choice().set("local", pick(4))}}});
      const Variant variant = fake_variant(Settings().set("VEC", pick(3)));
      cache.store_program(device, {{variant}, std::to_string(pick(9)), "", {{variant.key(), winner.choice}}});
      cache.store_description(std::to_string(pick(3)), std::to_string(pick(9)));
    }
  });
}

TEST_F(Maintenance, MergeGivesTheSameBytesInAnyOrderAndGrouping) {
  std::mt19937 random(1);
  for (int round = 0; round < 4; ++round) {
    std::vector<Path> inputs;
    for (const char* name : {"p", "q", "r"})
      fill_at_random(inputs.emplace_back(folder / (name + std::to_string(round))), random);
    merge(inputs);
    const std::string expected = bytes_of(out);
    while (std::ranges::next_permutation(inputs).found) {
      merge({inputs[0], inputs[1]});
      merge({inputs[2], out, inputs[1]});
      EXPECT_TRUE(bytes_of(out) == expected);
    }
  }
}

TEST_F(Maintenance, MergeStoresEqualBinariesOnce) {
  Cache::open_to_write(a).store_program(board, {{fake_variant({})}, "binary"});
  Cache::open_to_write(b).store_program(fake_device("other"), {{fake_variant({})}, "binary"});
  merge({a, b});
  EXPECT_EQ(count("variants"), 2);
  EXPECT_EQ(count("blobs"), 1);
}

TEST_F(Maintenance, MergeGoesByModeAndNeverByTimeAndKeepsOneBoardsTrials) {
  Winner slow = fake_winner(board, 100, 8);
  slow.mode = "exhaustive";
  slow.time.median_us = 1000;
  for (const auto& [path, winner] : {std::pair(a, slow), std::pair(b, fake_winner(board, 100, 16))}) {
    Cache cache = Cache::open_to_write(path);
    cache.store_winner(board, winner);
    cache.store_trials(board, winner.problem, winner.version, {{{winner.choice}}});
  }
  merge({a, b});
  Cache merged = Cache::open_to_read(out);
  EXPECT_EQ(merged.winner(board.identity, slow.problem).value().choice, slow.choice);
  EXPECT_EQ(count("trials"), 1);
  EXPECT_EQ(merged.trials(board.identity, slow.problem, slow.version).at(0).choice, slow.choice);
}

TEST_F(Maintenance, MergedShardsKeepTheBinaryThatEachWinnerWasLaunchedFrom) {
  const std::map<std::string, Case> shards = {{"32", exp_case("[5000]")}, {"64", exp_case("[9000]")}};
  for (const auto& [local, item] : shards) {
    const auto problem = problem_of(item, board);
    const Choice choice = problem->default_choice(board.limits).set("local", local);
    const Variant variant = problem->variant(choice).value();
    Cache cache = Cache::open_to_write(folder / local);
    cache.store_winner(board, winner_of(item, board, choice));
    cache.store_program(board, {{variant}, local, "", {{variant.key(), choice}}});
  }
  merge_caches(std::array{folder / "32", folder / "64"}, a);
  for (const auto& [local, item] : shards) {
    prune({Workload{{item}}});
    EXPECT_EQ(covers(exp_case("[1]")), std::vector{Cover::nearest});
    for (const Path& path : {a, out}) {
      Cache cache = Cache::open_to_read(path);
      OfflineLookup lookup(cache, board);
      const Row& row = *lookup.find(*problem_of(item, board), false).accepted.value().binary.value().row;
      EXPECT_EQ(lookup.view().blob(row["binary"]), local);
    }
  }
}

TEST_F(Maintenance, AWriterGoesOnInTheMergedFile) {
  Cache tuner = Cache::open_to_write(out);
  tuner.store_winner(board, fake_winner(board, 1));
  Cache::open_to_write(a).store_winner(board, fake_winner(board, 2));
  merge({out, a});
  tuner.store_winner(board, fake_winner(board, 3));
  EXPECT_EQ(count("winners"), 3);
}

TEST_F(Maintenance, BadInputLeavesTheOutputAsItWas) {
  plant(a, board, exp);
  plant(out, board, log);
  const std::string before = bytes_of(out);
  const Path notes = folder.write("notes.txt", "not a cache");
  EXPECT_THROW(merge_caches(std::array{a, notes}, out), Error);
  EXPECT_THROW(merge_caches(std::array{a}, notes), Error);
  EXPECT_TRUE(
      mentions(error_message([&] { prune({.device = "adreno"}); }), "no device in the cache matches"));
  EXPECT_TRUE(mentions(error_message([&] { prune({Workload{{log}}}); }), "would be empty"));
  execute_sql(a, "UPDATE winners SET choice = ''");
  EXPECT_TRUE(mentions(error_message([&] { merge({a, out}); }, Code::bad_cache), "--salvage"));
  EXPECT_TRUE(bytes_of(out) == before);
  EXPECT_EQ(bytes_of(notes), "not a cache");
  EXPECT_EQ(names_in(folder.path()).size(), 3);

  prune({.salvage = true});
  EXPECT_EQ(covers(exp), std::vector{Cover::untuned});
}

TEST_F(Maintenance, PruneToAWorkloadKeepsItsWinnersAndTheGenericVariant) {
  for (const Case& item : {exp, log}) plant(a, board, item);
  const Winner winner = winner_of(exp, board, {});
  Cache::open_to_write(a).store_trials(board, winner.problem, winner.version, {{Trial{}}});
  Cache::open_to_write(a).store_description("unused", "text");
  prune({Workload{{exp}}});
  EXPECT_EQ(covers(exp), std::vector{Cover::exact});
  EXPECT_EQ(covers(log), std::vector{Cover::compiles});
  EXPECT_EQ(count("variants"), 2);
  EXPECT_EQ(count("trials") + count("searches") + count("descriptions"), 0);
  prune({.keep_trials = true});
  EXPECT_EQ(export_of(out), export_of(a));
}

TEST_F(Maintenance, PruningOneOfThreeDriversShrinksTheFile) {
  for (const char* version : {"r30", "r32", "r38"}) plant(a, fake_device("board", version), exp);
  prune({.without_device = "R30"});
  EXPECT_EQ(count("devices"), 2);
  EXPECT_LT(std::filesystem::file_size(out), std::filesystem::file_size(a) - 30'000);
  prune({.device = "2"});
  EXPECT_TRUE(mentions(export_of(out), "r38"));
  EXPECT_EQ(covers(exp), std::vector{Cover::exact});
}

TEST_F(Maintenance, PruneKeepsTheWinnersThatANewDriverTakesFromAnOldOne) {
  plant(a, fake_device("board", "old"), exp);
  plant(b, fake_device("board", "new"), exp);
  execute_sql(b, "DELETE FROM winners");
  merge({a, b});
  std::filesystem::rename(out, a);
  for (const std::optional<Workload>& workload :
       {std::optional<Workload>(), std::optional(Workload{{exp}})}) {
    prune({workload, "new"});
    EXPECT_EQ(covers(exp), std::vector{Cover::exact});
    EXPECT_EQ(count("variants"), 2);
  }
}

TEST_F(Maintenance, CheckNeedsNoDeviceAndFailsIfAnyWouldCompile) {
  const Environment no_driver = {{"OCL_ICD_VENDORS", (folder / "none").string()}};
  Case other = exp_case("[7]");
  other.name = "small";
  const Path workload = folder.write("workload.json", workload_text({{exp, other}}));
  const auto check = [&] { return run_tool({"cache", "check", a, workload}, no_driver); };
  Cache::open_to_write(a);
  EXPECT_EQ(check().status, 1);

  plant(a, board, exp);
  Cache::open_to_write(a).store_winner(describe_host(), fake_winner(describe_host(), 1));
  const auto passed = check();
  EXPECT_EQ(passed.status, 0) << passed;
  EXPECT_TRUE(mentions(passed.out, "small  nearest"));

  plant(a, fake_device("other"), log);
  const auto failed = check();
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(mentions(failed.out, "compiles"));
  EXPECT_EQ(run_tool({"cache", "check", a, workload, "--device", "board"}, no_driver).status, 0);
  execute_sql(a, "UPDATE blobs SET zstd = substr(zstd, 1, 100) WHERE size = 20000");
  EXPECT_EQ(run_tool({"cache", "check", a, workload, "--device", "board"}, no_driver).status, 1);
}

TEST_F(Maintenance, CommandsPrintUsersTextAsText) {
  Winner winner = fake_winner(board, 100);
  winner.case_name = "=cmd(\"a\",\nb)";
  Cache::open_to_write(a).store_winner(board, winner);
  const auto device = [&](const std::vector<std::string>& words) {
    return JsonValue::parse(run_tool(words).out).at("devices").items(1).at(0);
  };
  EXPECT_EQ(device({"cache", "info", a, "--json"}).at("winners").integer(), 1);
  const JsonValue problem = device({"cache", "export", a, "--format", "json"}).at("problems").items(1).at(0);
  EXPECT_EQ(problem.at("winner").at("case").string(), winner.case_name);
  EXPECT_EQ(problem.at("winner").at("time").at("median_us").number(), 1.5);
  EXPECT_TRUE(
      mentions(run_tool({"cache", "export", a, "--format", "CSV"}).out, ",\"'=cmd(\"\"a\"\",\nb)\","));
}

TEST_F(Maintenance, VerifyTellsSoundFromDamagedFromForeign) {
  plant(a, board, exp);
  EXPECT_EQ(run_tool({"cache", "verify", a}).status, 0);
  EXPECT_EQ(run_tool({"cache", "verify", folder.write("notes.txt", "text")}).status, 2);
  for (const char* edit :
       {"DELETE FROM devices", "DELETE FROM variants", "DELETE FROM winners", "DELETE FROM evidence",
        "UPDATE devices SET limits = ''", "PRAGMA journal_mode = WAL"}) {
    std::filesystem::copy_file(a, b, std::filesystem::copy_options::overwrite_existing);
    execute_sql(b, edit);
    EXPECT_EQ(run_tool({"cache", "verify", b}).status, 1) << edit;
  }
}

}  // namespace
}  // namespace acl_tune::test
