// What configure costs, and what run adds to the bare OpenCL calls, through C++ and through C.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "runtime/api/c/convert.hpp"
#include "runtime/cache/cache.hpp"
#include "runtime/cache/draft_file.hpp"
#include "runtime/core/program_source.hpp"
#include "runtime/opencl/device.hpp"
#include "runtime/opencl/program.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {
namespace {

void require(acl_tune_status status) {
  if (status != ACL_TUNE_OK) throw std::runtime_error(acl_tune_last_error());
}

/// The first GPU, else the first device.
cl::Device default_device() {
  const std::vector<cl::Device> devices = opencl_devices();
  if (devices.empty()) fail(Code::no_device, "there is no OpenCL device");
  return std::ranges::min(devices, {},
                          [](const cl::Device& device) { return describe_device(device).limits.kind; });
}

struct Bench {
  cl::Device device = default_device();
  DeviceInfo info = describe_device(device);
  cl::Context opencl{device};
  cl::CommandQueue queue{opencl, device};
  DraftFile cache{std::filesystem::temp_directory_path() / "benchmark"};
};

struct Subject {
  std::string op;
  std::vector<acl_tune_tensor> inputs;
  std::vector<acl_tune_parameter> parameters;

  [[nodiscard]] acl_tune_call call() const {
    return {op.c_str(), inputs.data(), inputs.size(), nullptr, 0, parameters.data(), parameters.size()};
  }
};

std::vector<Subject> subjects() {
  const acl_tune_tensor image{ACL_TUNE_F32, 4, {1, 14, 14, 64}};
  const acl_tune_tensor channels{ACL_TUNE_F32, 1, {64}};
  return {{"exp", {image}},
          {"mul", {image, channels}, {ACL_TUNE_NUMBER("scale", 0.5)}},
          {"add_mul_add", {image, image, channels, channels}, {ACL_TUNE_ACTIVATION("relu", 0, 0)}},
          {"instance_norm", {image}, {ACL_TUNE_WORD("layout", "nhwc")}},
          {"mean_stddev_norm", {{ACL_TUNE_F32, 1, {1 << 19}}}}};
}

/// A subject whose default choice is stored as its winner, and the same launches with nothing around them.
class Bare {
 public:
  Bare(const Bench& bench, const Subject& subject) : queue_(bench.queue()) {
    const acl_tune_call described = subject.call();
    const OperationPtr operation = find_builtin(subject.op);
    const Call call = operation->complete(c::from_c(&described));
    const auto problem = make_problem(*operation, call, bench.info.limits);
    const Choice choice = problem->default_choice(bench.info.limits);
    const Plan plan = problem->plan(choice, bench.info.limits).value();
    const cl::Program program = build_program(bench.opencl, bench.device, {&plan.variant, 1});

    const auto allocate = [&](auto bytes) {
      std::vector<char> zeros(std::max<std::size_t>(static_cast<std::size_t>(bytes), 1));
      return owned_.emplace_back(bench.opencl, CL_MEM_COPY_HOST_PTR, zeros.size(), zeros.data())();
    };
    for (const Tensor& tensor : call.inputs) buffers_.push_back(allocate(buffer_bytes(tensor)));
    buffers_.push_back(allocate(buffer_bytes(call.outputs.at(0))));
    const cl_mem workspace = allocate(plan.workspace_bytes);
    const cl_mem constants = allocate(plan.constants.size() * sizeof(float));
    for (const Launch& launch : plan.launches) {
      add_step({program, kernel_symbol(plan.variant, launch.kernel).c_str()}, launch, workspace, constants);
    }
    enqueue();
    bench.queue.finish();

    Cache cache = Cache::open_to_write(bench.cache.path());
    cache.store_program(bench.info, {{plan.variant}, program_binary(program, bench.device)});
    cache.store_winner(bench.info, {problem->key(), problem->version(), choice});
  }

  [[nodiscard]] std::span<const cl_mem> inputs() const { return {buffers_.data(), buffers_.size() - 1}; }
  [[nodiscard]] std::span<const cl_mem> outputs() const { return {&buffers_.back(), 1}; }
  [[nodiscard]] std::size_t launches() const { return steps_.size(); }

  void enqueue() const {
    for (const Step& step : steps_) {
      for (const auto& [position, buffer] : step.buffers)
        clSetKernelArg(step.kernel(), position, sizeof(cl_mem), &buffer);
      check(clEnqueueNDRangeKernel(queue_, step.kernel(), 3, nullptr, step.global.data(), step.local.data(),
                                   0, nullptr, nullptr),
            "clEnqueueNDRangeKernel");
    }
  }

 private:
  struct Step {
    cl::Kernel kernel;
    std::array<std::size_t, 3> global;
    std::array<std::size_t, 3> local;
    std::vector<std::pair<cl_uint, cl_mem>> buffers;
  };

  void add_step(cl::Kernel kernel, const Launch& launch, cl_mem workspace, cl_mem constants) {
    Step& step = steps_.emplace_back(Step{std::move(kernel)});
    std::ranges::copy(launch.global, step.global.begin());
    std::ranges::copy(launch.local, step.local.begin());
    for (cl_uint position = 0; position < launch.arguments.size(); ++position) {
      using Kind = Argument::Kind;
      const auto& [kind, number, bytes] = launch.arguments[position];
      if (kind == Kind::tensor) step.buffers.emplace_back(position, buffers_.at(number));
      if (kind == Kind::workspace) step.buffers.emplace_back(position, workspace);
      if (kind == Kind::constants) step.kernel.setArg(position, sizeof(cl_mem), &constants);
      if (kind == Kind::local_memory) step.kernel.setArg(position, number, nullptr);
      if (kind == Kind::value) step.kernel.setArg(position, bytes.size(), bytes.data());
    }
  }

  cl_command_queue queue_;
  std::vector<cl::Buffer> owned_;
  std::vector<cl_mem> buffers_;
  std::vector<Step> steps_;
};

/// Microseconds for each call. The queue is held shut meanwhile, so that no kernel competes for a core.
template <typename Enqueue>
double time_batch(const Bench& bench, Enqueue enqueue) {
  constexpr int kBatch = 16;
  cl::UserEvent gate(bench.opencl);
  const std::vector<cl::Event> gates = {gate};
  bench.queue.enqueueBarrierWithWaitList(&gates);
  enqueue();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kBatch; ++i) enqueue();
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  gate.setStatus(CL_COMPLETE);
  bench.queue.finish();
  return taken.count() / kBatch;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

/// Batches of both kinds take turns; `added_us` is the median of their differences.
template <typename Run>
void compare(benchmark::State& state, const Bench& bench, const Bare& bare, Run run) {
  std::vector<double> bare_us;
  std::vector<double> added_us;
  for ([[maybe_unused]] auto _ : state) {
    bare_us.push_back(time_batch(bench, [&] { bare.enqueue(); }));
    const double run_us = time_batch(bench, run);
    added_us.push_back(run_us - bare_us.back());
    state.SetIterationTime(run_us * 1e-6);
  }
  state.counters = {{"launches", static_cast<double>(bare.launches())},
                    {"bare_us", median(bare_us)},
                    {"added_us", median(added_us)}};
}

/// Both APIs on the same cache, with the subject's program loaded.
struct Configured {
  Configured(const Bench& bench, const Subject& subject)
      : c_call(subject.call()),
        call(c::from_c(&c_call)),
        context(bench.queue(), {.cache = bench.cache.path(), .strict = true}),
        op(context.configure(call)) {
    const acl_tune_options options{.cache = bench.cache.path().c_str(), .strict = true};
    require(acl_tune_context_create_for_queue(bench.queue(), &options, &c_context));
    require(acl_tune_configure(c_context, &c_call, &c_op));
  }
  ~Configured() {
    acl_tune_operator_destroy(c_op);
    acl_tune_context_destroy(c_context);
  }

  acl_tune_call c_call;
  Call call;
  Context context;
  Operator op;
  acl_tune_context* c_context = nullptr;
  acl_tune_operator* c_op = nullptr;
};

template <typename Measure>
auto* add(const std::string& name, const Bench& bench, const Subject& subject, Measure measure) {
  const auto body = [&bench, subject, measure](benchmark::State& state) {
    Configured configured(bench, subject);
    measure(state, configured);
  };
  return benchmark::RegisterBenchmark((name + "/" + subject.op).c_str(), body)->Unit(benchmark::kMicrosecond);
}

void add_runs(const Bench& bench, const Subject& subject) {
  constexpr int kBatches = 100;
  const Bare bare(bench, subject);
  add("run/c++", bench, subject,
      [&bench, bare](benchmark::State& state, Configured& with) {
        compare(state, bench, bare, [&] { with.op.run(bench.queue(), bare.inputs(), bare.outputs()); });
      })
      ->UseManualTime()
      ->Iterations(kBatches);
  add("run/c", bench, subject,
      [&bench, bare](benchmark::State& state, Configured& with) {
        compare(state, bench, bare, [&] {
          require(acl_tune_run(with.c_op, bench.queue(), bare.inputs().data(), bare.inputs().size(),
                               bare.outputs().data(), 1, nullptr));
        });
      })
      ->UseManualTime()
      ->Iterations(kBatches);
}

/// Each time includes destroying the operator.
void add_configures(const std::string& name, const Bench& bench, const Subject& subject) {
  add(name + "/c++", bench, subject, [](benchmark::State& state, Configured& with) {
    for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(with.context.configure(with.call));
  });
  add(name + "/c", bench, subject, [](benchmark::State& state, Configured& with) {
    for ([[maybe_unused]] auto _ : state) {
      acl_tune_operator* op = nullptr;
      require(acl_tune_configure(with.c_context, &with.c_call, &op));
      acl_tune_operator_destroy(op);
    }
  });
}

void run_benchmarks() {
  const Bench bench;
  benchmark::AddCustomContext("device", bench.info.identity.device_name);
  for (const Subject& subject : subjects()) add_runs(bench, subject);
  for (const Subject& subject : subjects()) add_configures("configure_tuned", bench, subject);
  for (Subject& subject : subjects()) {
    for (acl_tune_tensor& input : subject.inputs) input.shape[input.rank - 1] *= 2;
    add_configures("configure_unseen", bench, subject);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
}

}  // namespace
}  // namespace acl_tune

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const acl_tune::Status status = acl_tune::to_status(acl_tune::run_benchmarks);
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.message.c_str());
  return status.ok() ? 0 : 1;
}
