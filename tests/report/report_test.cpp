#include <fmt/core.h>
#include <gmock/gmock.h>

#include "runtime/cache/cache.hpp"
#include "runtime/formats/file.hpp"
#include "runtime/formats/json.hpp"
#include "runtime/operators/catalog.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/process.hpp"

namespace acl_tune::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Ending = acl_tune::Outcome;  // Of a trial; test::Outcome is a program's.

/// Would end the data's element, run code and fetch a file, if it were taken for markup.
const std::string kMarkup = "</script><!--<img src=x onerror=\"window.hacked=1\">{{data}}&amp;";

DeviceInfo board(const std::string& name, DeviceKind kind = DeviceKind::gpu) {
  return {{"platform", "OpenCL 3.0", "vendor", name, "OpenCL 3.0", "1", "aarch64, 64-bit", name},
          {kind, 4, 1024, {1024, 1024, 64}, 32768, 1 << 30, 1 << 30, 1 << 20}};
}

Case sized_case(const std::string& name, int size, std::string_view op = R"("exp")",
                std::string_view type = R"("f32")") {
  Case item =
      parse_case(fmt::format(R"("op": {}, "inputs": [{{"shape": [{}], "dtype": {}}}])", op, size, type));
  item.name = name;
  return item;
}

Timing around(double microseconds) { return {microseconds, 0.9 * microseconds, 1.1 * microseconds}; }

Winner default_winner(const DeviceInfo& device, const Case& item, double microseconds) {
  const auto problem = make_problem(*item.operation, item.call, device.limits);
  return {.problem = problem->key(),
          .version = problem->version(),
          .choice = problem->default_choice(device.limits),
          .tuned_on = device.identity,
          .case_name = item.name,
          .case_text = workload_text({{item}}),
          .mode = "normal",
          .time = around(microseconds),
          .default_time = around(2 * microseconds),
          .copy_time = around(microseconds / 4)};
}

/// A search in which groups of 32 win, groups of 64 take three times as long, and groups of 256 fail.
void plant_search(Cache& cache, const DeviceInfo& device, const Case& item, double microseconds) {
  Winner winner = default_winner(device, item, microseconds);
  const auto with_local = [&](int local) { return Choice(winner.choice).set("local", local); };
  const std::vector<Trial> trials = {{with_local(64), Ending::measured, {3 * microseconds}, 1},
                                     {with_local(256), Ending::build_failed, {}, 2, kMarkup + "\nline 2"},
                                     {with_local(32), Ending::measured, {9 * microseconds, microseconds}, 3}};
  winner.choice = with_local(32);
  cache.store_winner(device, winner);
  cache.store_trials(device, winner.problem, winner.version, trials);
}

class Report : public testing::Test {
 protected:
  Outcome report(const std::string& output = "my report.html") {
    return run_tool({"report", "--cache", "my cache.db", "--output", output}, {}, folder.path());
  }

  std::string page() {
    const Outcome outcome = report();
    EXPECT_EQ(outcome.status, 0) << outcome;
    return folder.read("my report.html");
  }

  JsonValue cases() {
    constexpr std::string_view kStart = R"(type="application/json">)";
    const std::string text = page();
    const std::size_t start = text.find(kStart) + kStart.size();
    const JsonValue data = JsonValue::parse(text.substr(start, text.find("</script>", start) - start));
    return data.at("devices").items(1).at(0).at("cases");
  }

  std::string words_for(const DeviceInfo& device, const Case& item, const Choice& choice) {
    Winner winner = default_winner(device, item, 1);
    winner.choice = choice;
    cache.store_winner(device, winner);
    return cases().items(1).at(0).at("words").string();
  }

  TempFolder folder;
  Cache cache = Cache::open_to_write(folder / "my cache.db");
};

TEST_F(Report, SaysTheWinnerInWordsAndNamesWhatItHasNoWordsFor) {
  EXPECT_EQ(words_for(board("a"), sized_case("x", 64),
                      {{"vec", "4"}, {"local", "128"}, {"stream", "0"}, {"odd", "{}"}}),
            "Vectors of 4 values; groups of 128 work-items; odd={}.");
}

TEST_F(Report, HasOtherWordsForTheHost) {
  const Case item = sized_case("x", 64, R"("dequantize")", R"("qasymm8", "scale": 1)");
  EXPECT_EQ(
      words_for(board("a", DeviceKind::host), item, {{"target", "neon"}, {"threads", "3"}, {"block", "512"}}),
      "Neon instructions; on 3 threads; each claiming 512 elements at a time.");
}

TEST_F(Report, LendsNoBuiltInMeaningToAUsersParameters) {
  folder.write("fill.cl", "kernel void fill(global float* y) { y[get_global_id(0)] = 1; }");
  folder.write("fill.json",
               R"({"source": "fill.cl", "kernel": "fill", "parameters": {"vec": [2, 4], "rows": [8]},
      "global": [64, 64], "local": ["vec", "rows"],
      "arguments": [{"name": "y", "type": "float", "shape": 64, "access": "write"}]})");
  const Workload workload = parse_workload(
      R"({"kernels": ["fill.json"], "cases": [{"name": "x", "op": "fill"}]})", folder / "w.json");
  EXPECT_EQ(words_for(board("a"), workload.cases[0], {{"vec", "4"}, {"rows", "8"}}),
            "Groups of 4×8 work-items; rows=8; vec=4.");
}

TEST_F(Report, ShowsWinnersOfOtherBuildsAndSearchesWithoutOne) {
  const DeviceInfo device = board("a");
  Winner winner = default_winner(device, sized_case("old", 1), 1);
  const std::vector<Trial> crash = {{winner.choice, Ending::crashed}};
  cache.store_trials(device, winner.problem, "0", crash);
  winner.version = "1";
  cache.store_winner(device, winner);
  cache.store_winner(
      device, {{"future f32", "", {1}}, "1", {{"local", "8"}}, device.identity, "future", "?", "rapid"});
  cache.store_trials(device, {"hopeless f32", "", {1}}, "1", crash);

  const std::vector<JsonValue> found = cases().items(3);
  ASSERT_EQ(found.size(), 3);
  EXPECT_TRUE(found[0].at("stale").boolean());
  EXPECT_EQ(found[0].at("trials").size(), 0);
  EXPECT_EQ(found[1].at("words").string(), "Groups of 8 work-items.");
  EXPECT_FALSE(found[1].find("tuned"));
  EXPECT_FALSE(found[2].find("winner"));
  EXPECT_EQ(found[2].at("trials").size(), 1);
}

TEST_F(Report, KeepsNamesAsText) {
  plant_search(cache, board(kMarkup + "\xFF"), sized_case(kMarkup, 4096), 1);
  EXPECT_THAT(page(), Not(HasSubstr("<img")));
  EXPECT_EQ(cases().items(1).at(0).at("name").string(), kMarkup);
}

TEST_F(Report, RefusesBadFilesAndLosesNothing) {
  plant_search(cache, board("a"), sized_case("needle", 4096), 1);
  const std::string earlier_page = page();
  std::string bytes = folder.read("my cache.db");
  EXPECT_EQ(report("./my cache.db").status, 2);
  EXPECT_EQ(folder.read("my cache.db"), bytes);
  EXPECT_THAT(report("absent/report.html").err, HasSubstr("absent/report.html"));

  bytes.at(bytes.find("needle")) = 'N';
  for (const std::string& damaged : {bytes, std::string("not a cache")}) {
    folder.write("my cache.db", damaged);
    EXPECT_EQ(report().status, 2);
    EXPECT_EQ(folder.read("my report.html"), earlier_page);
  }
}

// browser_checks.js knows this cache.
TEST_F(Report, WorksInABrowserWithAThousandCases) {
  if (run_program({"sh", "-c", "command -v chromium"}).status != 0)
    GTEST_SKIP() << "Chromium is not installed";
  cache.store_together([&] {
    for (int i = 1; i <= 1000; ++i)
      plant_search(cache, board("a"), sized_case(fmt::format("n{}", i), 4096 + i), 1001 - i);
    plant_search(cache, board("b" + kMarkup), sized_case(kMarkup, 4097), 250);
    cache.store_winner(board("c"), default_winner(board("c"), sized_case("pruned", 4097), 2000));
    cache.store_trials(board("c"), {"unfinished", "", {1}}, "1", std::vector<Trial>{{{}, Ending::timed_out}});
  });
  const std::string checks = read_file(source_folder() / "tests/report/browser_checks.js", 1 << 20);
  const auto file = folder.write("checked.html", page() + "<script>" + checks + "</script>");
  // Chromium's sandbox cannot start as root or in most containers.
  const Outcome outcome = run_program(
      {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND",
       "--user-data-dir=" + (folder / "profile").string(), "--dump-dom", "file://" + file.string()});
  EXPECT_THAT(outcome.out, HasSubstr("<body>All checks passed.</body>")) << outcome.err;
}

}  // namespace
}  // namespace acl_tune::test
