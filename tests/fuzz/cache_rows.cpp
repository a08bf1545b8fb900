#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "compiler/maintenance/coverage.hpp"
#include "compiler/maintenance/export.hpp"
#include "runtime/cache/encoding.hpp"
#include "runtime/operators/catalog.hpp"
#include "tests/support/paths.hpp"

using namespace acl_tune;

namespace {

const DeviceInfo kDevice{{.model = "model"},
                         {DeviceKind::gpu, 4, 256, {256, 256, 64}, 32768, 1 << 30, 1 << 30, 1 << 20}};

using Problems = std::vector<std::unique_ptr<Problem>>;

std::map<std::string, Problems> sample_problems() {
  std::map<std::string, Problems> problems;
  for (const OperationPtr& operation : builtin_operations()) {
    for (const Call& call : {operation->samples().front(), operation->samples().back()}) {
      problems[call.op].push_back(make_problem(*operation, operation->complete(call), kDevice.limits));
    }
  }
  return problems;
}

void check_launches(const Plan& plan) {
  if (plan.launches.empty()) std::abort();
  for (const Launch& launch : plan.launches) {
    if (launch.local[0] * launch.local[1] * launch.local[2] > kDevice.limits.max_group_size) std::abort();
    if (launch.global[0] < 1 || launch.global[0] % launch.local[0] != 0) std::abort();
  }
}

}  // namespace

// Reaches what checksums keep from the fuzzer of whole files. The input's lines are an operator's name,
// then the choice, pattern, extents and times of a winner, which is stored with sound checksums.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::TempFolder folder;
  static Cache cache = Cache::open_to_write(folder / "fuzz.db");
  static const auto samples = sample_problems();
  std::istringstream input(std::string(reinterpret_cast<const char*>(data), size));
  std::string op;
  std::getline(input, op);
  if (!samples.contains(op)) return 0;
  const Problems& problems = samples.at(op);
  std::array<std::string, 4> lines;
  for (std::string& line : lines) std::getline(input, line);

  const Transaction never_committed(cache.database(), Database::Access::write);
  for (const auto& problem : problems) {
    const Row key{&kSearches, {"", "", problem->key().signature, lines[1], lines[2], ""}};
    cache.store_winner(kDevice, {.problem = lines[1].empty() ? problem->key() : problem_of(key),
                                 .version = problem->version(),
                                 .choice = settings_of(lines[0]),
                                 .time = timing_of(lines[3])});
  }
  OfflineLookup lookup(cache, kDevice);
  for (const auto& problem : problems) check_launches(lookup.find(*problem, true).accepted.value().plan);
  export_csv(cache, [](std::string_view) {});
  return 0;
}
