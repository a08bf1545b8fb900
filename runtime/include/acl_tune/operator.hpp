#pragma once

#include <acl_tune/call.hpp>
#include <acl_tune/selection.hpp>

#include <CL/cl.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace acl_tune {

struct RunOptions {
  cl_mem workspace = nullptr;  ///< At least workspace_size() bytes; null to use the operator's own.
  std::span<const cl_event> wait_for;
  cl_event* done = nullptr;  ///< Receives the last launch's event, which the caller releases.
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

  /// Enqueues the call and returns. An output that is in place takes its input's buffer.
  void run(cl_command_queue queue, std::span<const cl_mem> inputs, std::span<const cl_mem> outputs,
           const RunOptions& options = {});
  /// Runs an operator of the host context to completion.
  void run(std::span<const std::span<const std::byte>> inputs, std::span<const std::span<std::byte>> outputs,
           std::span<std::byte> workspace = {});

 private:
  std::unique_ptr<State> state_;
};

}  // namespace acl_tune
