#include <cstdint>
#include <cstdlib>

#include "runtime/core/error.hpp"
#include "runtime/custom/description.hpp"
#include "tests/support/paths.hpp"
#include "tuner/custom/load.hpp"

using namespace acl_tune;

// A description or T1 file that is accepted must reach a worker as the same kernel, and be safe to plan.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::TempFolder folder;
  static const auto source = folder.write("k.cl", "kernel void k() { A; B; }");
  const Limits limits{DeviceKind::gpu, 4, 256, {256, 256, 64}, 32768, 1 << 30, 1 << 30};
  Case item;
  try {
    item =
        load_workload(folder.write("task.json", {reinterpret_cast<const char*>(data), size})).cases.front();
    const auto problem = item.operation->opencl_problem(item.call);
    (void)problem->plan(problem->default_choice(limits), limits);
    (void)problem->space(limits);
  } catch (const Error&) {
    return 0;
  }
  const Case again = parse_workload(workload_text({{item}}), "again.json").cases.front();
  const Description* kernel = item.operation->description();
  if (again.call != item.call ||
      (kernel != nullptr && again.operation->description()->family->version != kernel->family->version))
    std::abort();
  return 0;
}
