#include "tuner/custom/load.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/core/error.hpp"
#include "runtime/formats/file.hpp"
#include "tuner/custom/checks.hpp"
#include "tuner/custom/signature.hpp"
#include "tuner/custom/t1.hpp"
#include "tuner/reference/random.hpp"

namespace acl_tune {
namespace {

Workload single_case(const JsonValue& description, const std::filesystem::path& folder) {
  const OperationPtr kernel = kernel_operation(description, folder);
  return {{{kernel->name(), kernel, kernel->complete(kernel->samples().front())}}};
}

/// From a sample, since the space may be vast.
double estimated_configurations(const Case& item) {
  constexpr int kDraws = 20'000;
  constexpr std::int64_t kAmple = 1 << 20;
  const Limits limits{
      .max_group_size = kAmple, .max_group_extent = {kAmple, kAmple, kAmple}, .local_memory = kAmple};
  const auto problem = item.operation->opencl_problem(item.call);
  const std::vector<Axis> axes = problem->space(limits);
  reference::Random random(1);
  double count = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    Choice choice;
    for (const Axis& axis : axes) choice.set(axis.name, random.pick(axis.values));
    count += problem->worth_trying(choice, limits, Breadth::all) ? 1.0 / kDraws : 0;
  }
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  return count;
}

TuningTask t1_task(const JsonValue& json, const std::filesystem::path& folder) {
  const T1Budget budget = read_t1_budget(json);
  TuningTask task{single_case(JsonValue::parse(description_from_t1(json, folder)), folder), budget.seconds};
  double count = budget.configurations.value_or(HUGE_VAL);
  if (budget.fraction)
    count = std::min(count, *budget.fraction * estimated_configurations(task.workload.cases.front()));
  if (std::isfinite(count))
    task.candidates = static_cast<std::size_t>(std::clamp(std::round(count), 1.0, 1e9));
  return task;
}

/// The compiler would only warn, and every configuration would be the same.
void check_tunables(const Description& kernel) {
  const SourceOutline outline = outline_source(kernel.family->source);
  for (const TuningParameter& parameter : kernel.parameters) {
    if (!outline.fixed.contains(parameter.name)) continue;
    reject("the source's own #define {0} would overrule that parameter; put it inside #ifndef {0}",
           parameter.name);
  }
}

void check_descriptions(const Workload& workload, const std::filesystem::path& path) {
  std::set<const Description*> seen = {nullptr};
  for (const Case& item : workload.cases) {
    const Description* kernel = item.operation->description();
    if (!seen.insert(kernel).second) continue;
    const Status status = to_status([&] {
      check_tunables(*kernel);
      read_checks(*kernel);
      read_reference_kernel(*kernel);
    });
    if (!status.ok()) reject("{}: kernel '{}': {}", path.string(), kernel->name, status.message);
  }
}

}  // namespace

TuningTask load_task(const std::filesystem::path& path) {
  const std::string text = read_file(path, kMaxJsonBytes);
  std::optional<TuningTask> task;
  const Status status = to_status([&] {
    const JsonValue json = JsonValue::parse(text);
    if (is_t1(json)) {
      task = t1_task(json, path.parent_path());
    } else if (json.is_object() && !json.find("cases") && (json.find("source") || json.find("arguments"))) {
      task = {single_case(json, path.parent_path())};
    }
  });
  if (!status.ok()) fail(status.code, "{}: {}", path.string(), status.message);
  if (!task) task = {parse_workload(text, path)};
  check_descriptions(task->workload, path);
  return std::move(*task);
}

}  // namespace acl_tune
