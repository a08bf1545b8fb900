#pragma once

#include <acl_tune/call.hpp>
#include <acl_tune/selection.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>

// As <CL/cl.h> declares them. Including it here would fix the OpenCL version before the application chose
// one.
using cl_command_queue = struct _cl_command_queue*;
using cl_context = struct _cl_context*;
using cl_device_id = struct _cl_device_id*;
using cl_event = struct _cl_event*;
using cl_kernel = struct _cl_kernel*;
using cl_mem = struct _cl_mem*;

namespace acl_tune {

/// The bytes of an array, vector or span that a host operator reads.
struct HostInput : std::span<const std::byte> {
  template <typename Range>
  HostInput(const Range& range) : std::span<const std::byte>(std::as_bytes(std::span{range})) {}
};

/// The same for one that it writes.
struct HostOutput : std::span<std::byte> {
  template <typename Range>
  HostOutput(Range&& range)  // NOLINT(*-reference-overload)
      : std::span<std::byte>(std::as_writable_bytes(std::span{range})) {}
};

struct RunOptions {
  cl_mem workspace = nullptr;  ///< At least workspace_size() bytes; null to use the operator's own.
  std::span<const cl_event> wait_for{};
  cl_event* done = nullptr;  ///< Receives the last launch's event, which the caller releases.
};

/// The arguments of clEnqueueNDRangeKernel. The kernel lives as long as its operator.
struct KernelLaunch {
  cl_kernel kernel = nullptr;
  std::uint32_t dimensions = 1;
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};
};

/// A configured call. It serves one thread at a time: clone it for another.
class ACL_TUNE_API Operator {
 public:
  struct State;
  explicit Operator(std::unique_ptr<State> state);
  Operator(Operator&&) noexcept;
  Operator& operator=(Operator&&) noexcept;
  ~Operator();

  [[nodiscard]] Operator clone() const;

  /// The call with its outputs, strides and default parameters filled in.
  [[nodiscard]] const Call& call() const;
  [[nodiscard]] const Selection& selection() const;
  [[nodiscard]] std::uint64_t workspace_size() const;

  /// Enqueues the call and returns. An output that is in place takes its input's buffer, or is left out.
  void run(cl_command_queue queue, std::span<const cl_mem> inputs, std::span<const cl_mem> outputs,
           const RunOptions& options = {});
  void run(cl_command_queue queue, std::initializer_list<cl_mem> inputs,
           std::initializer_list<cl_mem> outputs, const RunOptions& options = {}) {
    run(queue, std::span(inputs), std::span(outputs), options);
  }

  /// Changes a scalar argument of one of your own kernels for later runs. call() and clones are unaffected.
  void set_scalar(std::string_view name, const Parameter& value);
  /// Checks and sets the buffers of one of your own kernels as run() does, but leaves the enqueuing to the
  /// caller.
  KernelLaunch bind(std::span<const cl_mem> inputs, std::span<const cl_mem> outputs);
  KernelLaunch bind(std::initializer_list<cl_mem> inputs, std::initializer_list<cl_mem> outputs) {
    return bind(std::span(inputs), std::span(outputs));
  }

  /// Runs an operator of the host context to completion.
  void run(std::span<const std::span<const std::byte>> inputs, std::span<const std::span<std::byte>> outputs,
           std::span<std::byte> workspace = {});
  void run(std::initializer_list<HostInput> inputs, std::initializer_list<HostOutput> outputs,
           std::span<std::byte> workspace = {});

 private:
  std::unique_ptr<State> state_;
};

}  // namespace acl_tune
