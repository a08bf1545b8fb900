// Opening and look-up in a small cache and in two of 100,000 winners. No driver takes part.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <array>
#include <map>

#include "runtime/cache/draft_file.hpp"
#include "runtime/cache/lookup.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {
namespace {

constexpr std::int64_t kStep = 1000;
constexpr std::array kOperators = {"exp", "log", "abs", "sin", "neg"};

DeviceInfo board(std::int64_t number) {
  const std::string name = fmt::format("board {}", number);
  return {{.device_name = name, .model = name},
          {DeviceKind::gpu, 4, 1024, {1024, 1024, 64}, 32768, std::int64_t{1} << 32, std::int64_t{1} << 32}};
}

std::unique_ptr<Problem> problem_of(const char* name, std::int64_t size) {
  const OperationPtr operation = find_builtin(name);
  return operation->opencl_problem(operation->complete({name, {{{size}, DataType::f32}}}));
}

void fill(Cache& cache, const DeviceInfo& device, std::int64_t winners) {
  for (const char* name : kOperators) {
    const auto problem = problem_of(name, kStep);
    Winner winner{problem->key(), problem->version(), problem->default_choice(device.limits)};
    cache.store_program(device, {{problem->variant(winner.choice).value()}, device.identity.model + name});
    for (std::int64_t i = 1; i <= winners / std::ssize(kOperators); ++i) {
      winner.problem.extents = {i * kStep};
      cache.store_winner(device, winner);
    }
  }
}

const std::filesystem::path& cache_for(const benchmark::State& state) {
  static std::map<std::pair<std::int64_t, std::int64_t>, DraftFile> files;
  const auto [entry, fresh] = files.try_emplace({state.range(0), state.range(1)},
                                                std::filesystem::temp_directory_path() / "benchmark");
  if (fresh) {
    Cache cache = Cache::open_to_write(entry->second.path());
    cache.store_together([&] {
      for (std::int64_t i = 0; i < state.range(0); ++i)
        fill(cache, board(i), state.range(1) / state.range(0));
    });
  }
  return entry->second.path();
}

void find(benchmark::State& state, CacheView& view, const Problem& problem, Match expected) {
  static const Limits limits = board(0).limits;
  const Finding found =
      look_up(std::array{&view}, limits, problem, {},
              [](const Candidate&, std::vector<std::string>&) { return Verdict::accepted; });
  if (!found.accepted || found.accepted->match != expected) state.SkipWithError("the look-up went wrong");
}

void open_and_first_hit(benchmark::State& state) {
  const std::filesystem::path& path = cache_for(state);
  const auto problem = problem_of("exp", 2 * kStep);
  for ([[maybe_unused]] auto _ : state) {
    Cache cache = Cache::open_to_read(path);
    CacheView view(cache, board(0).identity, Origin::shipped_cache);
    find(state, view, *problem, Match::exact);
  }
}

void repeat(benchmark::State& state, std::int64_t offset, Match expected) {
  constexpr std::int64_t kShapes = 1000;
  Cache cache = Cache::open_to_read(cache_for(state));
  CacheView view(cache, board(0).identity, Origin::shipped_cache);
  const std::int64_t tuned = state.range(1) / state.range(0) / std::ssize(kOperators);
  std::vector<std::unique_ptr<Problem>> problems;
  for (std::int64_t i = 0; i < kShapes; ++i)
    problems.push_back(problem_of("exp", (1 + i * 7919 % tuned) * kStep + offset));
  std::size_t next = 0;
  for ([[maybe_unused]] auto _ : state) find(state, view, *problems[next++ % kShapes], expected);
}

void tuned_shape(benchmark::State& state) { repeat(state, 0, Match::exact); }
void unseen_shape(benchmark::State& state) { repeat(state, 1, Match::nearest); }

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"devices", "winners"})->Unit(benchmark::kMicrosecond);
  benchmark->Args({1, 15})->Args({100, 100'000})->Args({1, 100'000});
}

BENCHMARK(open_and_first_hit)->Apply(sizes);
BENCHMARK(tuned_shape)->Apply(sizes);
BENCHMARK(unseen_shape)->Apply(sizes);

}  // namespace
}  // namespace acl_tune
