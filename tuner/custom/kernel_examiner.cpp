#include "tuner/custom/kernel_examiner.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <fstream>
#include <utility>

#include "compiler/process/deadline.hpp"
#include "compiler/process/serve.hpp"
#include "runtime/core/error.hpp"
#include "runtime/opencl/program.hpp"
#include "tuner/measure/spread_threads.hpp"

namespace acl_tune {
namespace {

/// Wide enough for a few rows too many, and a multiple of every device's alignment.
constexpr std::size_t kMargin = 256 << 10;

constexpr int kMostRepeats = 1000;
constexpr std::clock_t kRepeatingTicks = CLOCKS_PER_SEC * 3 / 10;
constexpr double kLongestRepeating = 1;  ///< Seconds.

std::byte margin_byte(std::size_t buffer) { return static_cast<std::byte>(0xef - buffer % 8); }

std::vector<Memory> with_margins(const OpenDevice& device, const Scratch& scratch) {
  std::vector<Memory> memory;
  for (const Bytes& image : scratch.buffers()) memory.emplace_back(device, kMargin + image.size() + kMargin);
  return memory;
}

void read_bytes(const OpenDevice& device, cl_mem buffer, std::size_t offset, Bytes& bytes) {
  check(clEnqueueReadBuffer(device.queue(), buffer, CL_TRUE, offset, bytes.size(), bytes.data(), 0, nullptr,
                            nullptr),
        "clEnqueueReadBuffer");
}

void write_bytes(const OpenDevice& device, cl_mem buffer, std::size_t offset, const Bytes& bytes) {
  check(clEnqueueWriteBuffer(device.queue(), buffer, CL_TRUE, offset, bytes.size(), bytes.data(), 0, nullptr,
                             nullptr),
        "clEnqueueWriteBuffer");
}

}  // namespace

KernelExaminer::KernelExaminer(PlanRunners& runners, const Case& item, std::filesystem::path file)
    : runners_(runners),
      item_(item),
      file_(std::move(file)),
      data_(std::make_shared<KernelData>(*item.operation->description(), item.call)),
      scratch_(data_, Fill::timing, 0),
      margined_(with_margins(runners.device(), scratch_)),
      memory_(margined_, scratch_.buffer_of_tensor()),
      after_(scratch_.buffers()) {
  for (std::size_t i = 0; i < margined_.size(); ++i) {
    const cl_buffer_region middle{kMargin, after_[i].size()};
    cl_int status = CL_SUCCESS;
    buffers_.emplace_back(clCreateSubBuffer(margined_[i].handle(), CL_MEM_READ_WRITE,
                                            CL_BUFFER_CREATE_TYPE_REGION, &middle, &status));
    check(status, "clCreateSubBuffer");
  }
  for (std::size_t i = 0; i < memory_.handles.size(); ++i)
    memory_.handles[i] = buffers_[memory_.buffer_of_tensor[i]]();
}

std::span<const std::size_t> KernelExaminer::output_buffers() const {
  return std::span(memory_.buffer_of_tensor).subspan(item_.call.inputs.size());
}

std::optional<std::string> KernelExaminer::find_write_to_margin(std::size_t buffer) const {
  Bytes margin(kMargin);
  const Bytes untouched(kMargin, margin_byte(buffer));
  for (const bool before : {true, false}) {
    read_bytes(runners_.device(), margined_[buffer].handle(), before ? 0 : kMargin + after_[buffer].size(),
               margin);
    if (std::memcmp(margin.data(), untouched.data(), kMargin) == 0) continue;
    for (const KernelArgument& argument : item_.operation->description()->arguments) {
      if (argument.kind != KernelArgument::Kind::buffer) continue;
      const std::size_t tensor =
          argument.input.value_or(item_.call.inputs.size() + argument.output.value_or(0));
      if (memory_.buffer_of_tensor[tensor] != buffer) continue;
      return fmt::format("it wrote {} of {}", before ? "before the start" : "past the end", argument.name);
    }
  }
  return std::nullopt;
}

std::optional<std::string> KernelExaminer::run_once(const Runner& run) {
  const OpenDevice& device = runners_.device();
  for (const std::size_t i : output_buffers())
    write_bytes(device, margined_[i].handle(), kMargin, scratch_.buffers()[i]);
  announce(Stage::launching);
  const double began = seconds_now();
  run(memory_);
  device.finish();
  microseconds_ = 1e6 * (seconds_now() - began);
  announce(Stage::computing);
  std::vector<const std::byte*> results;
  for (const std::size_t i : output_buffers()) {
    read_bytes(device, margined_[i].handle(), kMargin, after_[i]);
    results.push_back(after_[i].data());
  }
  return data_->find_error({}, results);
}

std::optional<std::string> KernelExaminer::run_guarded(const Runner& run, int most_calls) {
  const OpenDevice& device = runners_.device();
  for (std::size_t i = 0; spoilt_ && i < margined_.size(); ++i) {
    margined_[i].write(Bytes(margined_[i].size(), margin_byte(i)));
    write_bytes(device, margined_[i].handle(), kMargin, scratch_.buffers()[i]);
  }
  spoilt_ = true;
  std::optional<std::string> error;
  std::optional<SpreadThreads> spread;
  // By the processor's time, so that a busy machine, where races are shy, does not get fewer calls.
  const std::clock_t began = std::clock();
  const double end = seconds_now() + kLongestRepeating;
  for (int call = 0; call < most_calls && !error; ++call) {
    if (call > 0 && (seconds_now() > end || std::clock() - began > kRepeatingTicks)) break;
    if (!spread && microseconds_ > 0) spread.emplace(device);
    error = run_once(run);
  }
  for (std::size_t i = 0; i < margined_.size(); ++i) {
    if (auto stray = find_write_to_margin(i)) return stray;
    if (error) continue;
    if (std::ranges::count(output_buffers(), i) == 0)
      read_bytes(device, margined_[i].handle(), kMargin, after_[i]);
    error = scratch_.find_stray_write(i, after_[i]);
  }
  spoilt_ = error.has_value();
  return error;
}

std::vector<Bytes> KernelExaminer::saved_standard() const {
  std::vector<Bytes> outputs;
  const auto is_needed = [](const BufferChecks& buffer) { return buffer.compared && !buffer.expected; };
  if (std::ranges::none_of(read_checks(*item_.operation->description()), is_needed)) return outputs;
  std::ifstream stream(file_, std::ios::binary);
  for (const Tensor& output : item_.call.outputs) {
    Bytes& elements = outputs.emplace_back(buffer_bytes(output));
    stream.read(reinterpret_cast<char*>(elements.data()), std::ssize(elements));
  }
  if (!stream) fail(Code::io, "{}: cannot be read", file_.string());
  return outputs;
}

std::optional<std::string> KernelExaminer::adopt(const Runner& run) {
  data_->expect_nothing();
  has_standard_ = false;
  if (auto error = run_guarded(run, 1)) return error;
  if (after_ == scratch_.buffers()) return "it changed none of its outputs";
  std::vector<Bytes> outputs;
  for (std::size_t i = 0; i < item_.call.outputs.size(); ++i) outputs.push_back(scratch_.output(i, after_));
  if (!file_.empty()) {
    std::ofstream stream(file_, std::ios::binary);
    for (const Bytes& elements : outputs)
      stream.write(reinterpret_cast<const char*>(elements.data()), std::ssize(elements));
    if (!stream.flush()) fail(Code::io, "{}: cannot be written", file_.string());
  }
  data_->expect(std::move(outputs));
  has_standard_ = true;
  const std::optional<std::string> error = run_guarded(run, 2);
  return error ? "run again, " + *error : error;
}

std::optional<std::string> KernelExaminer::adopt_reference_kernel() {
  const OpenDevice& device = runners_.device();
  const std::optional<ReferenceKernel> reference = read_reference_kernel(*item_.operation->description());
  if (!reference) fail(Code::internal, "there is no reference kernel");
  const auto problem = reference->operation->opencl_problem(item_.call);
  std::optional<Plan> plan = problem->plan(problem->default_choice(device.info.limits), device.info.limits);
  if (!plan) return "its sizes do not fit the device";
  announce(Stage::building);
  const cl::Program program = build_program(device.context, device.handle, {&plan->variant, 1});
  std::vector<Argument>& arguments = plan->launches.front().arguments;
  const std::vector<Argument> all = std::exchange(arguments, {});
  for (const std::size_t position : reference->positions) arguments.push_back(all[position]);
  return adopt(runners_.make(*plan, program));
}

std::optional<std::string> KernelExaminer::find_error(const Runner& run, bool repeatedly) {
  if (!has_standard_) data_->expect(saved_standard());
  has_standard_ = true;
  return run_guarded(run, repeatedly ? kMostRepeats : 1);
}

}  // namespace acl_tune
