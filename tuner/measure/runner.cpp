#include "tuner/measure/runner.hpp"

#include "runtime/host/device.hpp"
#include "runtime/opencl/executable.hpp"

namespace acl_tune {

PlanRunners::PlanRunners(const OpenDevice& device) : device_(device), workspace_(device, 0) {
  if (device.is_host())
    scheduler_ = make_thread_pool(static_cast<std::size_t>(device.info.limits.compute_units));
}

Runner PlanRunners::make(const Plan& plan, const cl::Program& program) {
  const auto needed = static_cast<std::size_t>(plan.workspace_bytes);
  if (needed > workspace_.size()) workspace_ = Memory(device_, needed);
  if (device_.is_host()) {
    return [this, task = plan.host_task](const CallMemory& memory) {
      task(memory.pointers, workspace_.host_bytes().data(), scheduler_);
    };
  }
  return [this, executable = Executable(device_.context, device_.handle, program, plan)](
             const CallMemory& memory) mutable {
    executable.enqueue(device_.queue(), memory.handles, workspace_.handle());
  };
}

void PlanRunners::poison_workspace() {
  if (workspace_.size() > 0) workspace_.write(Bytes(workspace_.size(), std::byte{0xFF}));
}

Runner operator_runner(const OpenDevice& device, Operator& configured) {
  const Memory workspace(device, static_cast<std::size_t>(configured.workspace_size()));
  const std::size_t inputs = configured.call().inputs.size();
  if (!device.is_host()) {
    return [&device, &configured, workspace, inputs](const CallMemory& memory) {
      const std::span handles(memory.handles);
      configured.run(device.queue(), handles.first(inputs), handles.subspan(inputs), {workspace.handle()});
    };
  }
  return [&configured, workspace, read = std::vector<std::span<const std::byte>>(inputs),
          written = std::vector<std::span<std::byte>>(configured.call().outputs.size())](
             const CallMemory& memory) mutable {
    for (std::size_t i = 0; i < read.size(); ++i) read[i] = memory.of_tensor(i).host_bytes();
    for (std::size_t i = 0; i < written.size(); ++i)
      written[i] = memory.of_tensor(read.size() + i).host_bytes();
    configured.run(read, written, workspace.host_bytes());
  };
}

}  // namespace acl_tune
