#pragma once

#include <acl_tune/operator.hpp>

#include <array>
#include <span>
#include <vector>

#include "runtime/core/plan.hpp"
#include "runtime/opencl/api.hpp"

namespace acl_tune {

/// A plan's kernels with every argument set but the buffers. It serves one thread at a time.
class Executable {
 public:
  /// `program` must hold the plan's variant. Throws Code::unsupported if a compiled kernel cannot take the
  /// plan's local size, and Code::driver if the driver fails.
  Executable(const cl::Context& context, const cl::Device& device, const cl::Program& program,
             const Plan& plan);

  /// Enqueues the launches; `tensors` holds inputs, then outputs. With `chain`, which an out-of-order
  /// queue needs, each launch waits for the event of the one before. Neither allocates nor waits.
  void enqueue(cl_command_queue queue, std::span<const cl_mem> tensors, cl_mem workspace,
               std::span<const cl_event> wait_for = {}, cl_event* done = nullptr, bool chain = false);

  /// For a plan of one launch and no workspace: sets the buffers, and leaves the enqueuing to the caller.
  KernelLaunch bind(std::span<const cl_mem> tensors);
  /// For the same: replaces the bytes of an argument that is passed by value.
  void set_value(std::size_t position, std::string_view bytes);

 private:
  struct BufferArgument {
    cl_uint position;
    bool is_workspace;
    std::size_t tensor;
  };
  struct Step {
    cl::Kernel kernel;
    cl_uint dimensions;
    std::array<std::size_t, 3> global;
    std::array<std::size_t, 3> local;
    std::vector<BufferArgument> buffers;
  };

  [[nodiscard]] Step make_step(const cl::Device& device, const cl::Program& program, const Plan& plan,
                               const Launch& launch) const;

  static void set_buffers(Step& step, std::span<const cl_mem> tensors, cl_mem workspace);

  cl::Buffer constants_;
  std::vector<Step> steps_;
};

}  // namespace acl_tune
