#include "runtime/api/device_workspace.hpp"

#include <algorithm>

#include "runtime/api/query.hpp"

namespace acl_tune {
namespace {

// With no events, the marker follows everything in the queue.
cl::Event enqueue_marker(cl_command_queue queue, std::span<const cl_event> events = {}) {
  cl::Event marker;
  check(clEnqueueMarkerWithWaitList(queue, static_cast<cl_uint>(events.size()), events.data(), &marker()),
        "clEnqueueMarkerWithWaitList");
  return marker;
}

bool has_ended(const cl::Event& event) {
  return query<cl_int>(clGetEventInfo, event(), CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
}

}  // namespace

DeviceWorkspace::DeviceWorkspace(const cl::Context& context, std::int64_t bytes) {
  cl_int status = CL_SUCCESS;
  buffer_ = cl::Buffer(context, CL_MEM_READ_WRITE, static_cast<std::size_t>(bytes), nullptr, &status);
  check(status, "clCreateBuffer for the workspace");
}

std::span<const cl_event> DeviceWorkspace::begin_run(cl_command_queue queue,
                                                     std::span<const cl_event> wait_for) {
  if (last_queue_() != nullptr && last_queue_() != queue) {
    if (last_end_() == nullptr) last_end_ = enqueue_marker(last_queue_());
    check(last_queue_.flush(), "clFlush");  // Another queue may only wait for commands that were flushed.
  }
  // Waiting for a run that the application has cancelled would fail this one too, and so all later ones.
  if (last_end_() == nullptr || has_ended(last_end_)) return wait_for;
  if (wait_for.size() >= events_.size()) {
    long_list_ = enqueue_marker(queue, wait_for);
    wait_for = {&long_list_(), 1};
  }
  *std::ranges::copy(wait_for, events_.begin()).out = last_end_();
  return {events_.data(), wait_for.size() + 1};
}

void DeviceWorkspace::end_run(cl_command_queue queue, cl::Event end) {
  if (last_queue_() != queue) last_queue_ = cl::CommandQueue(queue, /*retainObject=*/true);
  last_end_ = std::move(end);
}

}  // namespace acl_tune
