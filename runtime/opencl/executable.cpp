#include "runtime/opencl/executable.hpp"

#include "runtime/core/error.hpp"
#include "runtime/core/program_source.hpp"

namespace acl_tune {
namespace {

/// NVIDIA's driver gives 256 as every kernel's limit, and launches larger groups if their registers fit. That
/// is certain if the kernel was compiled for the size. A user's kernel gets the size that its author wrote,
/// or that has been seen to work here.
bool may_exceed(std::size_t limit, const cl::Kernel& kernel, const cl::Device& device, const Plan& plan,
                std::size_t size) {
  constexpr cl_uint kNvidia = 0x10DE;
  constexpr std::size_t kItsUsualLimit = 256;
  if (limit != kItsUsualLimit || device.getInfo<CL_DEVICE_VENDOR_ID>() != kNvidia) return false;
  return (!plan.variant.family->batchable && !plan.from_another_driver) ||
         kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device)[0] == size;
}

void check_group_size(const cl::Kernel& kernel, const cl::Device& device, const Plan& plan,
                      const Launch& launch) {
  std::size_t limit = 0;
  check(kernel.getWorkGroupInfo(device, CL_KERNEL_WORK_GROUP_SIZE, &limit), "clGetKernelWorkGroupInfo");
  const auto size = static_cast<std::size_t>(launch.local[0] * launch.local[1] * launch.local[2]);
  if (size > limit && !may_exceed(limit, kernel, device, plan, size)) {
    fail(Code::unsupported, "kernel {} takes groups of at most {} items, not {}", launch.kernel, limit, size);
  }
}

}  // namespace

Executable::Executable(const cl::Context& context, const cl::Device& device, const cl::Program& program,
                       const Plan& plan) {
  if (!plan.constants.empty()) {
    cl_int status = CL_SUCCESS;
    constants_ =
        cl::Buffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, plan.constants.size() * sizeof(float),
                   const_cast<float*>(plan.constants.data()), &status);
    check(status, "clCreateBuffer");
  }
  for (const Launch& launch : plan.launches) steps_.push_back(make_step(device, program, plan, launch));
}

Executable::Step Executable::make_step(const cl::Device& device, const cl::Program& program, const Plan& plan,
                                       const Launch& launch) const {
  cl_int status = CL_SUCCESS;
  Step step{cl::Kernel(program, kernel_symbol(plan.variant, launch.kernel).c_str(), &status), 1};
  check(status, "clCreateKernel for " + launch.kernel);
  check_group_size(step.kernel, device, plan, launch);
  for (cl_uint axis = 0; axis < launch.global.size(); ++axis) {
    step.global[axis] = static_cast<std::size_t>(launch.global[axis]);
    step.local[axis] = static_cast<std::size_t>(launch.local[axis]);
    if (launch.global[axis] > 1) step.dimensions = axis + 1;
  }
  for (cl_uint position = 0; position < launch.arguments.size(); ++position) {
    const Argument& argument = launch.arguments[position];
    switch (argument.kind) {
      case Argument::Kind::tensor:
      case Argument::Kind::workspace:
        step.buffers.push_back({position, argument.kind == Argument::Kind::workspace, argument.number});
        break;
      case Argument::Kind::constants:
        status = step.kernel.setArg(position, constants_);
        break;
      case Argument::Kind::local_memory:
        status = step.kernel.setArg(position, argument.number, nullptr);
        break;
      case Argument::Kind::value:
        status = step.kernel.setArg(position, argument.bytes.size(), argument.bytes.data());
        break;
    }
    if (status != CL_SUCCESS)
      check(status, fmt::format("setting argument {} of {}", position, launch.kernel));
  }
  if (plan.batch_modifier != 0) {
    const cl_int modifier = plan.batch_modifier;
    check(clSetKernelExecInfo(step.kernel(), CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_MODIFIER_ARM,
                              sizeof modifier, &modifier),
          "clSetKernelExecInfo");
  }
  return step;
}

void Executable::set_buffers(Step& step, std::span<const cl_mem> tensors, cl_mem workspace) {
  for (const BufferArgument& buffer : step.buffers) {
    const cl_mem* memory = buffer.is_workspace ? &workspace : &tensors[buffer.tensor];
    check(clSetKernelArg(step.kernel(), buffer.position, sizeof(cl_mem), memory), "clSetKernelArg");
  }
}

KernelLaunch Executable::bind(std::span<const cl_mem> tensors) {
  Step& step = steps_.front();
  set_buffers(step, tensors, nullptr);
  return {step.kernel(), step.dimensions, step.global, step.local};
}

void Executable::set_value(std::size_t position, std::string_view bytes) {
  check(steps_.front().kernel.setArg(static_cast<cl_uint>(position), bytes.size(), bytes.data()),
        "clSetKernelArg");
}

void Executable::enqueue(cl_command_queue queue, std::span<const cl_mem> tensors, cl_mem workspace,
                         std::span<const cl_event> wait_for, cl_event* done, bool chain) {
  cl::Event previous;
  for (Step& step : steps_) {
    set_buffers(step, tensors, workspace);
    cl::Event next;
    cl_event* event = chain ? &next() : nullptr;
    if (&step == &steps_.back()) event = done;
    check(clEnqueueNDRangeKernel(queue, step.kernel(), step.dimensions, nullptr, step.global.data(),
                                 step.local.data(), static_cast<cl_uint>(wait_for.size()),
                                 wait_for.empty() ? nullptr : wait_for.data(), event),
          "clEnqueueNDRangeKernel");
    previous = std::move(next);
    wait_for = {&previous(), chain ? 1U : 0U};
  }
}

}  // namespace acl_tune
