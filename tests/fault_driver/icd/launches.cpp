// Launches that are refused, cut short, spoilt or timed by the script.

#include "tests/fault_driver/icd/driver.hpp"

namespace acl_tune::fault {
namespace {

cl_int check_limits(cl_uint dimensions, const std::size_t* local) {
  const auto extent = word("max_extent");
  double size = 1;
  for (cl_uint axis = 0; local && axis < dimensions; ++axis) {
    if (extent && local[axis] > parse_extent(*extent)[axis]) return CL_INVALID_WORK_ITEM_SIZE;
    size *= static_cast<double>(local[axis]);
  }
  return size > number("kernel_max_group", number("max_group", size)) ? CL_INVALID_WORK_GROUP_SIZE
                                                                      : CL_SUCCESS;
}

/// Empty if nothing is left to run.
std::optional<Extent> scripted_range(cl_uint dimensions, const std::size_t* global,
                                     const std::size_t* local) {
  Extent range = {1, 1, 1};
  std::copy_n(global, dimensions, range.begin());
  if (!word("skip")) return range;
  for (cl_uint axis = dimensions; word("skip") == "last_group" && axis-- > 0;) {
    const std::size_t group = local ? local[axis] : 1;
    if (range[axis] <= group) continue;
    range[axis] -= group;
    return range;
  }
  return std::nullopt;
}

void corrupt(cl_command_queue queue, cl_kernel kernel) {
  constexpr cl_uint kGarbage = 0x7b7b7b7b;
  cl_mem buffer = kernels.get(kernel).pointers[static_cast<cl_uint>(number("corrupt", 0))];
  if (buffer)
    real.clEnqueueFillBuffer(queue, buffer, &kGarbage, sizeof kGarbage, 0, sizeof kGarbage, 0, nullptr,
                             nullptr);
}

EventFacts scripted_event() {
  constexpr cl_ulong kSecond = 1'000'000'000;
  EventFacts facts;
  if (const auto duration = scripted_duration()) {
    const cl_ulong start = schedule(*duration);
    facts.span = {start, start + *duration};
  }
  if (word("timestamps") == "zero") facts.span = {0, 0};
  if (word("timestamps") == "reversed") facts.span = {2 * kSecond, kSecond};
  if (word("timestamps") == "huge") facts.span = {0, kSecond * kSecond};
  return facts;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* global, const std::size_t* local, cl_uint waits, const cl_event* wait_for,
              cl_event* event) {
  if (dimensions < 1 || dimensions > 3) return CL_INVALID_WORK_DIMENSION;
  cl_int status = check_limits(dimensions, local);
  if (status != CL_SUCCESS) return status;
  const auto range = scripted_range(dimensions, global, local);
  status = range ? real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, range->data(), local, waits,
                                               wait_for, event)
                 : real.clEnqueueMarkerWithWaitList(queue, waits, wait_for, event);
  if (status != CL_SUCCESS) return status;
  if (word("corrupt")) corrupt(queue, kernel);
  const EventFacts facts = scripted_event();
  if (event) events.set(*event, facts);
  return status;
}

cl_int get_profiling_info(cl_event event, cl_profiling_info name, std::size_t room, void* out,
                          std::size_t* size_out) {
  const cl_int status = real.clGetEventProfilingInfo(event, name, room, out, size_out);
  const auto span = events.get(event).span;
  if (status != CL_SUCCESS || !span) return status;
  const cl_ulong time = name < CL_PROFILING_COMMAND_END ? span->first : span->second;
  return answer(&time, sizeof time, room, out, size_out);
}

cl_int release_event(cl_event event) {
  cl_uint references = 0;
  real.clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, nullptr);
  if (references == 1) events.set(event, {});  // Another command's event may get the same address.
  return real.clReleaseEvent(event);
}

cl_int finish(cl_command_queue queue) {
  const cl_int status = real.clFinish(queue);
  wait_for_scripted_time();
  return status;
}

cl_int wait_for_events(cl_uint count, const cl_event* list) {
  const cl_int status = real.clWaitForEvents(count, list);
  wait_for_scripted_time();
  return status;
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                   std::size_t size, void* out, cl_uint waits, const cl_event* wait_for, cl_event* event) {
  if (blocking) wait_for_scripted_time();
  return real.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, out, waits, wait_for, event);
}

}  // namespace

void script_launches(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = launch;
  table.clGetEventProfilingInfo = get_profiling_info;
  table.clReleaseEvent = release_event;
  table.clFinish = finish;
  table.clWaitForEvents = wait_for_events;
  table.clEnqueueReadBuffer = read_buffer;
}

}  // namespace acl_tune::fault
