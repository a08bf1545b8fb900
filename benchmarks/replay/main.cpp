// Replays the guided search on brute-forced spaces: replay_benchmark FOLDER [SEEDS [FIRST_SEED]]
// A score is the space's best time over the best time found, with failed points counted as evaluations.

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <exception>
#include <set>

#include "benchmarks/replay/recorded_space.hpp"

namespace acl_tune {
namespace {

constexpr std::array<int, 4> kEvaluations = {25, 50, 100, 200};

struct Result {
  std::array<double, kEvaluations.size()> scores{};
  double mean_ms = 0;
  double slowest_ms = 0;

  void add(const Result& other, double weight) {
    for (std::size_t i = 0; i < scores.size(); ++i) scores[i] += weight * other.scores[i];
    mean_ms += weight * other.mean_ms;
    slowest_ms = std::max(slowest_ms, other.slowest_ms);
  }
};

Result replay(const RecordedSpace& space, std::uint64_t seed) {
  Search search({space.axes, [&](const Point& point) { return space.times.contains(point); }}, seed);
  Result result;
  for (int evaluation = 1; evaluation <= kEvaluations.back(); ++evaluation) {
    const std::clock_t start = std::clock();
    const std::optional<Point> point = search.propose();
    const double ms = 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    result.mean_ms += ms / kEvaluations.back();
    result.slowest_ms = std::max(result.slowest_ms, ms);
    if (!point) break;
    const std::optional<double> time = space.times.at(*point);
    search.record(*point, time);
    for (std::size_t i = 0; i < kEvaluations.size(); ++i) {
      if (time && evaluation <= kEvaluations[i])
        result.scores[i] = std::max(result.scores[i], space.best_time / *time);
    }
  }
  return result;
}

void print(const std::string& name, const Result& result) {
  std::printf("%-28s", name.c_str());
  for (const double score : result.scores) std::printf("%7.3f", score);
  std::printf("%10.2f%10.2f\n", result.mean_ms, result.slowest_ms);
}

void run(const std::filesystem::path& folder, int seeds, std::uint64_t first_seed) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".csv") || name.ends_with(".csv.gz")) files.insert(entry.path());
  }
  if (files.empty() || seeds < 1) throw std::runtime_error("need a .csv or .csv.gz file and a seed");
  std::printf("%-28s", "Evaluations");
  for (const int evaluations : kEvaluations) std::printf("%7d", evaluations);
  std::printf("%10s%10s\n", "ms/step", "slowest");
  Result overall;
  for (const auto& file : files) {
    const RecordedSpace space = read_recorded_space(file);
    Result mean;
    for (int i = 0; i < seeds; ++i)
      mean.add(replay(space, first_seed + static_cast<std::uint64_t>(i)), 1.0 / seeds);
    print(file.stem().stem(), mean);
    overall.add(mean, 1.0 / static_cast<double>(files.size()));
  }
  print("Mean", overall);
}

}  // namespace
}  // namespace acl_tune

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 4) throw std::runtime_error("usage: replay_benchmark FOLDER [SEEDS [FIRST_SEED]]");
  acl_tune::run(argv[1], argc > 2 ? std::stoi(argv[2]) : 50, argc > 3 ? std::stoull(argv[3]) : 0);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
