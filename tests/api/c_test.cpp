// The C API, and what either API asks of the allocator.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "runtime/api/c/convert.hpp"
#include "tests/api/from_c.h"
#include "tests/api/harness.hpp"

namespace {
thread_local std::size_t allocations = 0;
thread_local std::size_t failing_allocation = 0;
}  // namespace

// The sanitiser brings its own allocator.
#ifndef __SANITIZE_ADDRESS__
[[gnu::noinline]] void* operator new(std::size_t size) {
  void* memory = ++allocations == failing_allocation ? nullptr : std::malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
#endif

namespace acl_tune::test {
namespace {

using testing::HasSubstr;

Floats gated(Floats a, const Floats& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = std::min(a[i] * b[i % b.size()] * 0.5F, 1.25F);
  return a;
}

/// A C++ call as C would describe it. It points into the call.
struct CCall {
  explicit CCall(const Call& from) {
    for (const Tensor& tensor : from.inputs) inputs.push_back(c::to_c(tensor));
    for (const Tensor& tensor : from.outputs) outputs.push_back(c::to_c(tensor));
    for (const auto& [key, value] : from.parameters) {
      const char* name = key.c_str();
      if (const auto* real = std::get_if<double>(&value)) parameters.push_back(ACL_TUNE_NUMBER(name, *real));
      if (const auto* flag = std::get_if<bool>(&value)) parameters.push_back(ACL_TUNE_FLAG(name, *flag));
      if (const auto* word = std::get_if<std::string>(&value))
        parameters.push_back(ACL_TUNE_WORD(name, word->c_str()));
      if (const auto* f = std::get_if<Activation>(&value))
        parameters.push_back(ACL_TUNE_ACTIVATION(f->function.c_str(), f->a, f->b));
    }
    call = {from.op.c_str(), inputs.data(),     inputs.size(),    outputs.data(),
            outputs.size(),  parameters.data(), parameters.size()};
  }

  std::vector<acl_tune_tensor> inputs;
  std::vector<acl_tune_tensor> outputs;
  std::vector<acl_tune_parameter> parameters;
  acl_tune_call call;
};

class CApi : public testing::Test {
 protected:
  void TearDown() override { close(); }

  void close() {
    acl_tune_operator_destroy(std::exchange(op, nullptr));
    acl_tune_context_destroy(std::exchange(context, nullptr));
  }

  /// One start of an application.
  acl_tune_status start(const acl_tune_options& options = {}) {
    close();
    const acl_tune_status status = acl_tune_context_create(on.context(), on.device(), &options, &context);
    return status == ACL_TUNE_OK ? configure_gate_from_c(context, &op) : status;
  }

  void expect_right_result() {
    const Floats a = random_floats(300, 1);
    const Floats b = random_floats(100, 2);
    const std::array buffers = {upload(a), upload(b)};
    const std::array inputs = {buffers[0](), buffers[1]()};
    cl::UserEvent gate(on.context);
    cl::Event done;
    const acl_tune_run_options options{.wait_for = &gate(), .wait_count = 1, .done = &done()};
    ASSERT_EQ(acl_tune_run(op, on.queue(), inputs.data(), 2, nullptr, 0, &options), ACL_TUNE_OK);
    EXPECT_NE(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
    gate.setStatus(CL_COMPLETE);
    EXPECT_EQ(done.wait(), CL_SUCCESS);
    EXPECT_EQ(download(buffers[0]), gated(a, b));
  }

  const TestDevice& on = test_device();
  TempFolder folder;
  acl_tune_context* context = nullptr;
  acl_tune_operator* op = nullptr;
};

TEST_F(CApi, ACloneRunsAfterItsOriginalAndContextAreGone) {
  ASSERT_EQ(start(), ACL_TUNE_OK) << acl_tune_last_error();
  acl_tune_operator* clone = nullptr;
  ASSERT_EQ(acl_tune_operator_clone(op, &clone), ACL_TUNE_OK);
  close();
  op = clone;
  expect_right_result();
  const acl_tune_tensor& output = acl_tune_operator_info(op)->outputs[0];
  EXPECT_THAT(output.shape, testing::ElementsAre(3, 100, 0, 0, 0, 0));
  EXPECT_TRUE(output.has_alias);
  std::uint64_t bytes = 0;
  EXPECT_EQ(acl_tune_buffer_bytes(&output, &bytes), ACL_TUNE_OK);
  EXPECT_EQ(bytes, 1200);
}

TEST_F(CApi, StrictModeCachesInMemoryMissesAndTheLog) {
  EXPECT_EQ(start({.strict = true}), ACL_TUNE_CACHE_MISS);
  EXPECT_EQ(op, nullptr);
  EXPECT_THAT(acl_tune_last_error(), HasSubstr("there is no cache"));

  const std::string path = folder / "kept.db";
  std::vector<std::string> log;
  const auto keep = [](void* lines, const char* line) {
    static_cast<decltype(log)*>(lines)->emplace_back(line);
  };
  ASSERT_EQ(start({.writable_cache = path.c_str(), .log = keep, .log_data = &log}), ACL_TUNE_OK);
  const acl_tune_info* info = acl_tune_operator_info(op);
  EXPECT_EQ(info->origin, ACL_TUNE_FROM_SOURCE);
  EXPECT_EQ(info->match, ACL_TUNE_MATCH_UNTUNED);
  EXPECT_EQ(acl_tune_source_builds(context), 1);
  EXPECT_THAT(log, testing::Contains(HasSubstr("no binary of")));
  EXPECT_EQ(std::vector<std::string>(info->misses, info->misses + info->miss_count), log);

  const std::string image = folder.read("kept.db");
  ASSERT_EQ(start({.cache_bytes = image.data(), .cache_size = image.size(), .strict = true}), ACL_TUNE_OK);
  EXPECT_EQ(acl_tune_operator_info(op)->origin, ACL_TUNE_FROM_SHIPPED_CACHE);
  expect_right_result();
  EXPECT_EQ(start({.cache = folder.write("notes.txt", "not a cache").c_str()}), ACL_TUNE_BAD_CACHE);
}

TEST(CApiWithoutADevice, CanDescribeEverySampleOfEveryOperator) {
  for (const OperationPtr& operation : builtin_operations()) {
    for (const Call& sample : operation->samples()) {
      const Call complete = operation->complete(sample);
      const CCall described(complete);
      ASSERT_EQ(acl_tune_validate(nullptr, &described.call), ACL_TUNE_OK) << acl_tune_last_error();
      ASSERT_TRUE(c::from_c(&described.call) == complete) << operation->name();
    }
  }
}

TEST(CApiWithoutADevice, RunsOnTheHost) {
  const std::array<unsigned char, 4> stored = {0, 3, 4, 255};
  Floats real(4);
  ASSERT_EQ(dequantize_from_c(nullptr, stored.data(), real.data()), ACL_TUNE_OK) << acl_tune_last_error();
  EXPECT_EQ(real, (Floats{-0.75, 0, 0.25, 63}));
  EXPECT_EQ(dequantize_from_c(nullptr, nullptr, real.data()), ACL_TUNE_INVALID_ARGUMENT);
  EXPECT_THAT(acl_tune_last_error(), HasSubstr("inputs[0] has no buffer"));
}

TEST_F(CApi, BadArgumentsGetAStatusAndACause) {
  const auto cause = [](acl_tune_status status) {
    return status == ACL_TUNE_INVALID_ARGUMENT ? acl_tune_last_error() : "(another status)";
  };
  const auto with = [&](const acl_tune_tensor& tensor, std::vector<acl_tune_parameter> parameters = {}) {
    const acl_tune_call call{"mean_stddev_norm", &tensor,          1, nullptr, 0,
                             parameters.data(),  parameters.size()};
    return cause(acl_tune_validate(nullptr, &call));
  };
  const acl_tune_tensor good{ACL_TUNE_F32, 1, {8}};
  const acl_tune_parameter epsilon = ACL_TUNE_NUMBER("epsilon", 1);
  EXPECT_THAT(with({ACL_TUNE_F32, 7}), HasSubstr("inputs[0].rank: is 7"));
  EXPECT_THAT(with({ACL_TUNE_F32, 1, {8, 8}}), HasSubstr("the shape has more extents"));
  EXPECT_THAT(with({static_cast<acl_tune_dtype>(99), 1, {8}}), HasSubstr("inputs[0].dtype"));
  EXPECT_THAT(with({ACL_TUNE_F32, 1, {-8}}), HasSubstr("inputs[0].shape"));
  EXPECT_THAT(with(good, {epsilon, epsilon}), HasSubstr("epsilon: is given twice"));
  EXPECT_THAT(with(good, {ACL_TUNE_NUMBER("epsilom", 1)}), HasSubstr("did you mean 'epsilon'"));
  EXPECT_THAT(with(good, {ACL_TUNE_WORD("epsilon", nullptr)}), HasSubstr("epsilon: is null"));
  EXPECT_THAT(with(good, {{"epsilon", static_cast<acl_tune_parameter_kind>(-1)}}), HasSubstr("not a kind"));
  EXPECT_THAT(cause(acl_tune_validate(nullptr, nullptr)), HasSubstr("call: is null"));
  EXPECT_THAT(cause(configure_gate_from_c(nullptr, &op)), HasSubstr("context: is null"));
  EXPECT_THAT(cause(acl_tune_context_create_for_queue(nullptr, nullptr, &context)),
              HasSubstr("queue is null"));
  EXPECT_THAT(cause(acl_tune_context_create(on.context(), nullptr, nullptr, &context)),
              HasSubstr("device is null"));
  EXPECT_THAT(cause(acl_tune_context_create_host(nullptr, nullptr)), HasSubstr("is null"));
  EXPECT_THAT(cause(start({.cache_size = 5})), HasSubstr("cache_bytes: is null"));
  EXPECT_THAT(cause(acl_tune_run(nullptr, on.queue(), nullptr, 0, nullptr, 0, nullptr)),
              HasSubstr("op: is null"));
  std::thread([] { EXPECT_STREQ(acl_tune_last_error(), ""); }).join();
}

TEST_F(CApi, NothingThatACallbackThrowsCrossesIt) {
  EXPECT_EQ(start({.log = [](void*, const char*) { throw 1; }}), ACL_TUNE_INTERNAL);
}

class Allocation : public CApi {
 protected:
  void SetUp() override {
    ASSERT_EQ(start(), ACL_TUNE_OK);
    if (allocations == 0) GTEST_SKIP() << "the allocator is not ours to watch";
    const cl::Buffer buffer = upload({1});
    const std::size_t before = allocations;
    on.queue.enqueueFillBuffer(buffer, 0, 0, sizeof(int));
    if (allocations != before) GTEST_SKIP() << "this driver's allocations would count as ours";
  }
};

TEST_F(Allocation, RunMakesNoneEvenWhileRecording) {
  const std::string recording = folder / "recording.json";
  ASSERT_EQ(start({.record = recording.c_str()}), ACL_TUNE_OK);
  Operator norm = splitting_context(folder).configure(norm_call());
  const cl::CommandQueue unordered(on.context, on.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const std::array buffers = {upload(random_floats(kRow)), upload(Floats(kRow)), upload(Floats(kRow))};
  const std::array inputs = {buffers[0](), buffers[1]()};
  cl::Event done;
  cl::Event last;

  const std::size_t before = allocations;
  const acl_tune_status status = acl_tune_run(op, on.queue(), inputs.data(), 2, nullptr, 0, nullptr);
  norm.run(on.queue(), {inputs[0]}, {inputs[1]});
  norm.run(unordered(), {inputs[0]}, {inputs[1]}, {.done = &done()});
  norm.run(unordered(), {inputs[0]}, {inputs[1]}, {buffers[2](), {&done(), 1}, &last()});
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(status, ACL_TUNE_OK);
  last.wait();
}

TEST_F(Allocation, AFailureAnywhereInConfigureIsAStatus) {
  const auto configure = [&] {
    acl_tune_operator_destroy(op);
    return configure_gate_from_c(context, &op);
  };
  const std::size_t before = allocations;
  configure();
  const std::size_t needed = allocations - before;
  ASSERT_GT(needed, 10);
  std::size_t refused = 0;
  for (std::size_t failing = 1; failing <= needed; ++failing) {
    failing_allocation = allocations + failing;
    const acl_tune_status status = configure();
    failing_allocation = 0;
    if (status == ACL_TUNE_OK) {
      expect_right_result();  // Of the next best choice.
    } else {
      ASSERT_EQ(status, ACL_TUNE_OUT_OF_MEMORY) << "allocation " << failing << ": " << acl_tune_last_error();
      ++refused;
    }
  }
  EXPECT_GT(refused, needed / 2);
  ASSERT_EQ(configure(), ACL_TUNE_OK);
  expect_right_result();
}

}  // namespace
}  // namespace acl_tune::test
