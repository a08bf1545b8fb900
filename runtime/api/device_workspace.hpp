#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "runtime/opencl/api.hpp"

namespace acl_tune {

/// An operator's own workspace. Runs take turns with it, on whatever queues they are enqueued.
class DeviceWorkspace {
 public:
  DeviceWorkspace(const cl::Context& context, std::int64_t bytes);

  [[nodiscard]] cl_mem buffer() const { return buffer_(); }

  /// `wait_for` with the end of the previous run added where the queue's order does not imply it.
  std::span<const cl_event> begin_run(cl_command_queue queue, std::span<const cl_event> wait_for);
  /// `end` is the run's last event on an out-of-order queue, and null on any other.
  void end_run(cl_command_queue queue, cl::Event end);

 private:
  cl::Buffer buffer_;
  cl::CommandQueue last_queue_;
  cl::Event last_end_;
  cl::Event long_list_;  ///< Stands for a wait list that does not fit in `events_`.
  std::array<cl_event, 16> events_ = {};
};

}  // namespace acl_tune
