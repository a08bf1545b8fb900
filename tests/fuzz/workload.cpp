#include "runtime/formats/workload.hpp"

#include <cstdint>
#include <cstdlib>

#include "runtime/operators/catalog.hpp"

using namespace acl_tune;

namespace {

void plan_untuned(const Case& item, DeviceKind kind) {
  const Limits limits{kind,   4, 256, {256, 256, 64}, 32768, std::int64_t{1} << 40, std::int64_t{1} << 40,
                      1 << 20};
  try {
    const auto problem = make_problem(*item.operation, item.call, limits);
    (void)problem->plan(problem->default_choice(limits), limits);
    (void)problem->plan(problem->generic_choice(limits), limits);
  } catch (const Error&) {
    return;  // Too large for the device, or not offered on it.
  }
}

}  // namespace

// Whatever is accepted must be written down as the same calls, and be safe to plan.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Workload workload;
  try {
    workload = parse_workload({reinterpret_cast<const char*>(data), size}, "/nonexistent/fuzz.json");
  } catch (const Error&) {
    return 0;
  }
  const Workload again = parse_workload(workload_text(workload), "again.json");
  for (std::size_t i = 0; i < workload.cases.size(); ++i) {
    if (again.cases.at(i).call != workload.cases[i].call) std::abort();
    for (const DeviceKind kind : {DeviceKind::gpu, DeviceKind::cpu, DeviceKind::host})
      plan_untuned(workload.cases[i], kind);
  }
  return 0;
}
