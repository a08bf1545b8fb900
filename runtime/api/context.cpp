#include <acl_tune/context.hpp>

#include <algorithm>

#include "runtime/api/kernel_catalog.hpp"
#include "runtime/api/operator_state.hpp"
#include "runtime/api/query.hpp"
#include "runtime/api/recorder.hpp"
#include "runtime/core/error.hpp"
#include "runtime/custom/kernel.hpp"
#include "runtime/host/device.hpp"
#include "runtime/opencl/device.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {
namespace {

Target opencl_target(cl_context context, cl_device_id device) {
  if (context == nullptr) reject("the OpenCL context is null");
  if (device == nullptr) reject("the OpenCL device is null");
  return {cl::Context(context, /*retainObject=*/true), cl::Device(device, /*retainObject=*/true)};
}

template <typename Handle>
Handle queue_handle(cl_command_queue queue, cl_command_queue_info name) {
  if (queue == nullptr) reject("the OpenCL queue is null");
  return query<Handle>(clGetCommandQueueInfo, queue, name);
}

}  // namespace

struct Context::State {
  State(Target where, const DeviceInfo& info, const Options& options)
      : target(std::make_shared<const Target>(std::move(where))),
        limits(info.limits),
        resolver(target->context, target->device, info, options),
        recorder(Recorder::start(options)) {}

  /// The one step from a call's name to its operation.
  [[nodiscard]] OperationPtr find_operation(const Call& call) { return catalog.find(call.op, resolver); }

  std::shared_ptr<const Target> target;
  Limits limits;
  Resolver resolver;
  KernelCatalog catalog;
  std::shared_ptr<Recorder> recorder;  ///< Null unless recording.
};

Context::Context(std::shared_ptr<State> state) : state_(std::move(state)) {}

Context::Context(cl_context context, cl_device_id device, const Options& options) {
  Target target = opencl_target(context, device);
  const DeviceInfo info = describe_device(target.device);
  state_ = std::make_shared<State>(std::move(target), info, options);
}

Context::Context(cl_command_queue queue, const Options& options)
    : Context(queue_handle<cl_context>(queue, CL_QUEUE_CONTEXT),
              queue_handle<cl_device_id>(queue, CL_QUEUE_DEVICE), options) {}

Context Context::host(const Options& options) {
  DeviceInfo info = describe_host();
  Target target{.scheduler = options.scheduler};
  if (!target.scheduler.parallel_for) {
    const auto cores = static_cast<std::size_t>(info.limits.compute_units);
    target.scheduler = make_thread_pool(options.threads > 0 ? options.threads : cores);
  }
  if (target.scheduler.threads == 0) reject("scheduler.threads: must be at least 1");
  info.limits.compute_units = static_cast<std::int64_t>(target.scheduler.threads);
  return Context(std::make_shared<State>(std::move(target), info, options));
}

void Context::add_kernel(std::string_view description, const std::filesystem::path& folder) const {
  state_->catalog.add(kernel_operation(JsonValue::parse(description), folder));
}

Status Context::validate(const Call& call) const {
  return to_status([&] {
    const OperationPtr operation = state_->find_operation(call);
    make_problem(*operation, operation->complete(call), state_->limits);
  });
}

Operator Context::configure(const Call& call, std::uint64_t workspace_limit) const {
  const OperationPtr operation = state_->find_operation(call);
  Call complete = operation->complete(call);
  const auto problem = make_problem(*operation, complete, state_->limits);
  // Before the look-up, so that a recording also holds the calls that strict mode refuses.
  auto runs = state_->recorder ? state_->recorder->add(operation, complete) : nullptr;
  Resolution found = state_->resolver.resolve(*problem, workspace_limit);
  auto configuration = std::make_shared<const Configuration>(
      Configuration{state_->target, std::move(complete), std::move(found.selection), std::move(found.plan),
                    std::move(found.program), std::move(runs), operation});
  return Operator(std::make_unique<Operator::State>(std::move(configuration), std::move(found.executable)));
}

std::size_t Context::source_builds() const { return state_->resolver.source_builds(); }

void Context::save_recording() const {
  if (state_->recorder) state_->recorder->save();
}

}  // namespace acl_tune
