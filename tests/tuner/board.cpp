#include "tests/tuner/board.hpp"

#include <fmt/core.h>

#include <thread>

#include "compiler/maintenance/contents.hpp"
#include "compiler/process/deadline.hpp"
#include "runtime/core/text.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/device.hpp"
#include "tuner/space.hpp"

namespace acl_tune::test {
namespace {

void visit_tunings(const std::filesystem::path& path, const std::function<void(const CachedTuning&)>& visit) {
  Cache cache = Cache::open_to_read(path);
  for (const CachedDevice& device : cached_devices(cache)) for_each_tuning(cache, device, visit);
}

}  // namespace

Board::Board(const std::string& script)
    : FaultDriver("quick_builds platform=Mock name=Mali-G78 type=gpu units=8 max_group=256 time=500;" +
                  script) {}

int Board::launches(std::int64_t local) const {
  return count("clEnqueueNDRangeKernel", fmt::format(" local={}x", local));
}

std::int64_t unusual_size() {
  Limits limits = test_device().info.limits;
  limits.kind = DeviceKind::gpu;
  limits.compute_units = 8;
  limits.max_group_size = 256;
  const Case item = parse_case(R"("op": "abs", "inputs": [{"shape": [20000], "dtype": "f32"}])");
  const auto problem = item.operation->opencl_problem(item.call);
  for (const Choice& choice : ChoiceSpace(*problem, limits, Breadth::likely).list(SIZE_MAX)) {
    const std::int64_t local = choice.number("local");
    if (local != problem->default_choice(limits).number("local") &&
        local != problem->generic_choice(limits).number("local")) {
      return local;
    }
  }
  throw std::logic_error("the search offers no other local size");
}

void OnABoard::write_workload(const std::vector<int>& sizes) const {
  Words cases;
  for (const int size : sizes) {
    cases.push_back(fmt::format(
        R"({{"name": "n{0}", "op": "abs", "inputs": [{{"shape": [{0}], "dtype": "f32"}}]}})", size));
  }
  folder.write("w.json", R"({"cases": [)" + join(cases, ",") + "]}");
}

Environment OnABoard::environment(const Board& board) const {
  std::filesystem::create_directory(folder / "tmp");
  Environment variables = board.environment();
  variables["TMPDIR"] = folder / "tmp";
  return variables;
}

Outcome OnABoard::tool(const Board& board, const Words& arguments) const {
  return run_tool(arguments, environment(board), folder.path());
}

Words OnABoard::tune_command(const Words& more) {
  Words command = {tool_path(), "tune", "w.json", "--cache", "c.db", "--jobs", "1"};
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

Outcome OnABoard::tune(const Board& board, const Words& more) const {
  return run_program(tune_command(more), environment(board), folder.path());
}

Outcome OnABoard::bench_strictly(const Board& board, const std::string& cache) const {
  return tool(board, {"bench", "w.json", "--cache", cache, "--strict"});
}

std::vector<Winner> OnABoard::winners(const std::string& cache) const {
  std::vector<Winner> found;
  visit_tunings(folder / cache, [&](const CachedTuning& tuning) {
    if (tuning.winner) found.push_back(*tuning.winner);
  });
  return found;
}

Choice OnABoard::only_winner() const {
  const std::vector<Winner> found = winners();
  EXPECT_EQ(found.size(), 1);
  return found.at(0).choice;
}

std::vector<Trial> OnABoard::trials_that(acl_tune::Outcome outcome) const {
  std::vector<Trial> found;
  visit_tunings(folder / "c.db", [&](const CachedTuning& tuning) {
    for (const Trial& trial : tuning.trials) {
      if (trial.outcome == outcome) found.push_back(trial);
    }
  });
  return found;
}

bool eventually(const std::function<bool()>& condition) {
  constexpr double kPatience = 300;
  for (const double end = seconds_now() + kPatience; seconds_now() < end;) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

}  // namespace acl_tune::test
