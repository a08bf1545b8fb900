// The host as an application sees it.

#include <gtest/gtest.h>

#include <acl_tune/context.hpp>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "runtime/formats/workload.hpp"
#include "tests/host/harness.hpp"
#include "tests/support/paths.hpp"
#include "tuner/npy.hpp"
#include "tuner/reference/view.hpp"

namespace {
std::atomic<std::size_t> allocations = 0;
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace acl_tune::test {
namespace {

using enum DataType;

/// A scratch's buffers as the arguments of Operator::run().
struct Arguments {
  explicit Arguments(const Call& call, const Scratch& scratch) : buffers(scratch.buffers()) {
    for (const std::size_t buffer : scratch.buffer_of_tensor()) {
      if (inputs.size() < call.inputs.size()) {
        inputs.emplace_back(buffers[buffer]);
      } else {
        outputs.emplace_back(buffers[buffer]);
      }
    }
  }

  std::vector<Bytes> buffers;
  std::vector<std::span<const std::byte>> inputs;
  std::vector<std::span<std::byte>> outputs;
};

std::string run_and_check(Operator& op, std::uint64_t seed = 1, std::span<std::byte> workspace = {}) {
  const Scratch scratch = make_scratch(op.call(), seed);
  const Arguments arguments(op.call(), scratch);
  op.run(arguments.inputs, arguments.outputs, workspace);
  return scratch.find_error(arguments.buffers).value_or("");
}

TEST(HostContext, UsesTheApplicationsSchedulerButNotForSmallTensors) {
  std::size_t tasks = 0;
  const auto backwards = [&](Scheduler::Task task, void* argument, std::size_t count) {
    tasks += count;
    while (count > 0) task(argument, --count);
  };
  const Context context = Context::host({.scheduler = {3, backwards}});
  Operator small = context.configure(add_mul_add(qasymm8, {8, 8, 58}, true));
  EXPECT_EQ(run_and_check(small), "");
  EXPECT_EQ(tasks, 0);
  Operator large = context.configure(add_mul_add(qasymm8, {64, 64, 58}, true));
  EXPECT_EQ(run_and_check(large), "");
  EXPECT_EQ(tasks, 3);
}

TEST(HostContext, DequantizesCoefficientsIntoTheCallersWorkspace) {
  const Context context = Context::host({.threads = 1});
  EXPECT_EQ(context.configure(add_mul_add(f16, {8, 58}, true)).workspace_size(), 0);
  Operator op = context.configure(add_mul_add(qasymm8, {8, 58}, true));
  Bytes workspace(op.workspace_size());
  EXPECT_GE(workspace.size(), 2 * 58 * sizeof(float));
  EXPECT_EQ(run_and_check(op, 1, workspace), "");
  EXPECT_NE(workspace, Bytes(workspace.size()));
}

TEST(HostContext, RunsWithoutAllocating) {
  const Context context = Context::host({.threads = 2});
  for (const Call& call : {add_mul_add(qasymm8, {2000, 58}, true), add_mul_add(f16, {8, 9000}, false),
                           dequantize(qsymm16, {100000})}) {
    Operator op = context.configure(call);
    const Arguments arguments(op.call(), make_scratch(op.call()));
    const std::size_t before = allocations;
    op.run(arguments.inputs, arguments.outputs);
    EXPECT_GT(before, 0);
    EXPECT_EQ(allocations, before);
  }
}

TEST(HostContext, ServesSeveralThreadsAtOnce) {
  const Operator shared = Context::host({.threads = 2}).configure(add_mul_add(qasymm8, {1200, 58}, true));
  std::vector<std::jthread> threads(4);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&shared, i] {
      Operator op = shared.clone();
      const Scratch scratch = make_scratch(op.call(), i);
      const Arguments arguments(op.call(), scratch);
      for (int run = 0; run < 50; ++run) op.run(arguments.inputs, arguments.outputs);
      EXPECT_EQ(scratch.find_error(arguments.buffers).value_or(""), "");
    });
  }
}

void check_conformance(const std::filesystem::path& folder, const Case& item, simd::Target target,
                       double absolute, double relative) {
  const auto read = [&](const std::string& role, const std::vector<Tensor>& tensors, std::size_t i) {
    return read_npy(folder / (item.name + "." + role + std::to_string(i) + ".npy"), tensors[i], role);
  };
  const Call& call = item.call;
  Scratch scratch = make_scratch(call);
  for (std::size_t i = 0; i < call.inputs.size(); ++i) scratch.set_input(i, read("in", call.inputs, i));
  const std::vector<Bytes> after = run_guarded(call, choice_of(target, 2), scratch);
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    const std::vector<double> got = reference::decode(call.outputs[i].dtype, scratch.output(i, after));
    const std::vector<double> wanted = reference::decode(call.outputs[i].dtype, read("out", call.outputs, i));
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      ASSERT_NEAR(got.at(k), wanted[k], absolute + relative * std::abs(wanted[k]))
          << item.name << " on " << name(target) << ", output " << i << ", element " << k;
    }
  }
}

TEST(HostConformance, AgreesWithArmComputeLibraryOnEveryTarget) {
  const std::optional<std::filesystem::path> folder = shared_path("conformance");
  if (!folder) GTEST_SKIP() << "the conformance data is absent";
  const auto tolerances = nlohmann::json::parse(std::ifstream(*folder / "tolerances.json"));
  int checked = 0;
  for (const Case& item : read_workload(*folder / "cases.json").cases) {
    if (item.call.op != "add_mul_add" && item.call.op != "dequantize") continue;
    const nlohmann::json& tolerance = tolerances.at(item.name);
    for (const simd::Target target : simd::available_targets()) {
      check_conformance(*folder, item, target, tolerance.at("abs"), tolerance.at("rel"));
    }
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace acl_tune::test
