#include "tuner/bench.hpp"

#include <algorithm>
#include <utility>

#include "compiler/process/deadline.hpp"
#include "runtime/core/error.hpp"
#include "runtime/custom/description.hpp"
#include "tuner/measure/copy.hpp"
#include "tuner/race.hpp"
#include "tuner/statistics.hpp"

namespace acl_tune {
namespace {

constexpr double kBatchSeconds = 5e-3;
constexpr int kWarmUpPasses = 2;
constexpr int kPasses = 21;
constexpr int kFewestTimedPasses = 7;
constexpr double kSecondsPerCase = 3;

Context make_context(const OpenDevice& device, const Options& options) {
  return device.is_host() ? Context::host(options) : Context(device.context(), device.handle(), options);
}

Operator configure(const Context& context, const Case& item) {
  try {
    if (const Description* kernel = item.operation->description()) context.add_kernel(kernel->text);
    return context.configure(item.call);
  } catch (const Error& error) {
    fail(error.code(), "case '{}': {}", item.name, error.what());
  }
}

/// Empty if strict mode lacks its binary.
std::optional<Operator> configure_default(const Context& untuned, const Case& item, const Limits& limits) {
  std::optional<Operator> configured;
  const Status status = to_status([&] { configured = configure(untuned, item); });
  // The default of a user's kernel may be a configuration that does not even build.
  const bool excused = status.code == Code::cache_miss || item.operation->description() != nullptr;
  if (!status.ok() && !excused) throw Error(status.code, status.message);
  const std::string expected = problem_of(item, limits)->default_choice(limits).text();
  if (configured && configured->selection().choice != expected) configured.reset();
  return configured;
}

double first_call_excess(const OpenDevice& device, const Case& item, Operator& configured) {
  Rig rig(device, item);
  const Runner run = operator_runner(device, configured);
  const double first = rig.time(run, 1);
  return std::max(first - rig.time(run, 1), 0.0);
}

struct TimedLane {
  Rig* rig;
  Sampler sampler;
  std::vector<double> samples;
};

void time_in_turn(std::vector<TimedLane>& lanes) {
  const double end = seconds_now() + kSecondsPerCase;
  for (int pass = -kWarmUpPasses; pass < kFewestTimedPasses || (pass < kPasses && seconds_now() < end);
       ++pass) {
    for (TimedLane& lane : lanes) {
      lane.sampler.settle(*lane.rig, kLongestSettling);
      const double sample = lane.sampler.sample(*lane.rig, kBatchSeconds);
      if (pass >= 0) lane.samples.push_back(sample);
    }
  }
}

CaseTimes time_case(const OpenDevice& device, const Case& item, Operator& configured, const Context& untuned,
                    Copier& copier) {
  std::optional<Operator> by_default = configure_default(untuned, item, device.info.limits);
  Rig rig(device, item);
  CopyRig copy = copier.fastest(item.call);
  std::vector<TimedLane> lanes = {{&copy.rig, copy.sampler},
                                  {&rig, Sampler(operator_runner(device, configured))}};
  if (by_default) lanes.push_back({&rig, Sampler(operator_runner(device, *by_default))});
  time_in_turn(lanes);
  return {.name = item.name,
          .selection = configured.selection(),
          .bytes = bytes_moved(item.call),
          .time = summarize(lanes[1].samples),
          .default_time = by_default ? std::optional(summarize(lanes[2].samples)) : std::nullopt,
          .copy_time = summarize(lanes[0].samples)};
}

}  // namespace

BenchResult bench(const OpenDevice& device, const Workload& workload, Options options,
                  const Reporter& reporter) {
  for (const Case& item : workload.cases) problem_of(item, device.info.limits);
  PlanRunners runners(device);
  options.scheduler = runners.scheduler();

  reporter.status("starting up");
  const double began = seconds_now();
  const Context context = make_context(device, options);
  std::vector<Operator> operators;
  operators.reserve(workload.cases.size());
  for (const Case& item : workload.cases) operators.push_back(configure(context, item));
  double startup = seconds_now() - began;
  // All first calls come before anything else is built or launched, which could do their work for them.
  for (std::size_t i = 0; i < operators.size(); ++i) {
    startup += first_call_excess(device, workload.cases[i], operators[i]);
  }
  BenchResult result{.startup_ms = 1e3 * startup, .source_builds = context.source_builds()};

  options.untuned = true;
  options.log = nullptr;
  const Context untuned = make_context(device, options);
  Copier copier(runners);
  for (std::size_t i = 0; i < operators.size(); ++i) {
    reporter.status(fmt::format("[{}/{}] {}", i + 1, operators.size(), workload.cases[i].name));
    result.cases.push_back(time_case(device, workload.cases[i], operators[i], untuned, copier));
  }
  return result;
}

RunResult run_case(const OpenDevice& device, const Case& item, const std::vector<Bytes>& inputs,
                   const Options& options) {
  const Context context = make_context(device, options);
  Operator configured = configure(context, item);
  Scratch scratch(*item.operation, item.call, Fill::timing, 0);
  for (std::size_t i = 0; i < inputs.size(); ++i) scratch.set_input(i, inputs[i]);
  const CallMemory memory(device, scratch);
  const Runner run = operator_runner(device, configured);
  run(memory);
  device.finish();
  const std::vector<Bytes> after = memory.read();
  RunResult result{configured.selection(), context.source_builds()};
  for (std::size_t i = 0; i < item.call.outputs.size(); ++i)
    result.outputs.push_back(scratch.output(i, after));
  return result;
}

}  // namespace acl_tune
