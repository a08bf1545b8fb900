// Running on the application's own queues and buffers.

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "runtime/api/footprint.hpp"
#include "tests/api/harness.hpp"
#include "tests/fault_driver/fault_driver.hpp"
#include "tests/support/errors.hpp"

namespace acl_tune::test {
namespace {

using testing::HasSubstr;
using enum DataType;

cl::Buffer sub_buffer(cl::Buffer parent, std::size_t first, std::size_t count) {
  const cl_buffer_region region{first * sizeof(float), count * sizeof(float)};
  cl_int status = CL_SUCCESS;
  cl::Buffer part = parent.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  check(status, "clCreateSubBuffer");
  return part;
}

class Queues : public testing::Test {
 protected:
  void SetUp() override {
    if (unordered() == nullptr) GTEST_SKIP() << "the device has no out-of-order queues";
    ASSERT_GT(norm.workspace_size(), 0);
    norm.run(on.queue(), {upload(x)()}, {output()});  // Some drivers compile at the first launch.
    on.queue.finish();
  }

  /// Gives whatever is free to run the time to do so, and tells whether `event` was among it.
  bool overtakes(const cl::Event& event) {
    unordered.flush();
    on.queue.flush();
    const cl::CommandQueue other(on.context, on.device);
    Operator bystander = norm.clone();
    const cl::Buffer scratch = upload(x);
    const cl::Buffer result = upload(x);
    for (int i = 0; i < 8; ++i) bystander.run(other(), {scratch()}, {result()});
    other.finish();
    return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE;
  }

  const TestDevice& on = test_device();
  TempFolder folder;
  cl::CommandQueue unordered{on.context, on.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
  Operator norm = splitting_context(folder).configure(norm_call());
  Floats x = random_floats(kRow, 2);
  cl::Buffer output = upload(Floats(kRow));
};

TEST_F(Queues, EveryLaunchWaitsForTheListAndForTheLaunchBefore) {
  const cl::Buffer callers(on.context, CL_MEM_READ_WRITE, norm.workspace_size());
  unsigned seed = 10;
  for (const cl::CommandQueue& queue : {on.queue, unordered}) {
    for (const cl_mem workspace : {cl_mem(), callers()}) {
      const Floats late = random_floats(kRow, ++seed);
      const cl::Buffer input = upload(x);
      cl::UserEvent gate(on.context);
      const std::vector<cl::Event> after_gate = {gate};
      cl::Event written;
      cl::Event done;
      queue.enqueueWriteBuffer(input, CL_FALSE, 0, kRow * sizeof(float), late.data(), &after_gate, &written);
      norm.run(queue(), {input()}, {output()}, {workspace, {&written(), 1}, &done()});
      EXPECT_FALSE(overtakes(done));
      gate.setStatus(CL_COMPLETE);
      ASSERT_EQ(done.wait(), CL_SUCCESS);
      EXPECT_TRUE(is_normalized(late, download(output)));
    }
  }
}

TEST_F(Queues, RunsTakeTurnsWithTheOperatorsOwnWorkspace) {
  const cl::CommandQueue second(on.context, on.device);
  const Floats other = random_floats(kRow, 3);
  const cl::Buffer other_output = upload(other);
  const std::vector<std::pair<cl::CommandQueue, cl::CommandQueue>> pairs = {
      {unordered, unordered}, {unordered, second}, {second, unordered}, {second, on.queue}};
  for (const auto& [earlier, later] : pairs) {
    cl::UserEvent gate(on.context);
    cl::Event done;
    norm.run(earlier(), {upload(x)()}, {output()}, {.wait_for = {&gate(), 1}});
    norm.run(later(), {upload(other)()}, {other_output()}, {.done = &done()});
    EXPECT_FALSE(overtakes(done));
    gate.setStatus(CL_COMPLETE);
    done.wait();
    EXPECT_TRUE(is_normalized(x, download(output)));
    EXPECT_TRUE(is_normalized(other, download(other_output)));
  }
}

TEST_F(Queues, EveryEventOfALongListCounts) {
  const cl::Buffer input = upload(x);
  cl::UserEvent first(on.context);
  norm.run(unordered(), {input()}, {output()}, {.wait_for = {&first(), 1}});
  std::vector<cl::UserEvent> gates(40);
  std::vector<cl_event> list;
  list.reserve(gates.size());
  for (cl::UserEvent& gate : gates) list.push_back((gate = cl::UserEvent(on.context))());
  cl::Event done;
  norm.run(unordered(), {input()}, {output()}, {.wait_for = list, .done = &done()});
  first.setStatus(CL_COMPLETE);
  for (cl::UserEvent& gate : std::span(gates).first(39)) gate.setStatus(CL_COMPLETE);
  EXPECT_FALSE(overtakes(done));
  gates.back().setStatus(CL_COMPLETE);
  done.wait();
  EXPECT_TRUE(is_normalized(x, download(output)));
}

TEST_F(Queues, ACancelledRunDoesNotSpoilTheNext) {
  const std::string& platform = on.info.identity.platform_version;
  if (platform.find("PoCL 7") == std::string::npos)
    GTEST_SKIP() << "PoCL 3 and Intel's driver crash on cancelling";
  const cl::Buffer input = upload(x);
  const cl::Buffer result = upload(Floats(kRow));
  cl::UserEvent gate(on.context);
  cl::Event cancelled;
  norm.run(unordered(), {input()}, {output()}, {.wait_for = {&gate(), 1}, .done = &cancelled()});
  gate.setStatus(-1);
  EXPECT_NE(cancelled.wait(), CL_SUCCESS);
  norm.run(on.queue(), {input()}, {result()});
  EXPECT_TRUE(is_normalized(x, download(result)));
}

TEST_F(Queues, AnEnqueuedRunOutlivesItsOperator) {
  cl::UserEvent gate(on.context);
  const cl::Buffer result = upload(Floats(kRow));
  norm.clone().run(on.queue(), {upload(x)()}, {result()}, {.wait_for = {&gate(), 1}});
  gate.setStatus(CL_COMPLETE);
  EXPECT_TRUE(is_normalized(x, download(result)));
}

class Buffers : public testing::Test {
 protected:
  static constexpr std::size_t kPart = 1024;  ///< Floats; a multiple of any device's sub-buffer alignment.

  const TestDevice& on = test_device();
  Context context{on.queue()};
};

TEST_F(Buffers, AViewInABufferWithNoHostAccessLeavesTheRestAlone) {
  const Floats before = random_floats(64 + 7 * 80);
  const cl::Buffer hidden = upload(before, CL_MEM_HOST_NO_ACCESS);
  const Tensor view{.shape = {7, 13}, .dtype = f32, .strides = {80, 1}, .offset = 64};
  context.configure({.op = "neg", .inputs = {view}, .in_place = true}).run(on.queue(), {hidden()}, {});

  const cl::Buffer visible = upload(before);
  on.queue.enqueueCopyBuffer(hidden, visible, 0, 0, before.size() * sizeof(float));
  Floats wanted = before;
  for (std::size_t i = 0; i < 7 * 13; ++i) wanted[64 + i / 13 * 80 + i % 13] *= -1;
  EXPECT_EQ(download(visible), wanted);
}

TEST_F(Buffers, SubBuffersOfOneArenaServeAsTensorsAndWorkspace) {
  constexpr std::size_t kSlot = (kRow / kPart + 1) * kPart;
  const TempFolder folder;
  Operator norm = splitting_context(folder).configure(norm_call());
  const Floats before = random_floats(2 * kSlot + norm.workspace_size() / sizeof(float));
  const cl::Buffer arena = upload(before);
  const cl::Buffer input = sub_buffer(arena, 0, kRow);
  const cl::Buffer output = sub_buffer(arena, kSlot, kRow);
  const cl::Buffer workspace = sub_buffer(arena, 2 * kSlot, before.size() - 2 * kSlot);
  norm.run(on.queue(), {input()}, {output()}, {.workspace = workspace()});

  const Floats after = download(arena);
  EXPECT_TRUE(std::equal(before.begin(), before.begin() + kSlot, after.begin()));
  EXPECT_TRUE(is_normalized({before.begin(), before.begin() + kRow}, {after.begin() + kSlot, after.end()}));
  EXPECT_FALSE(std::equal(before.begin() + 2 * kSlot, before.end(), after.begin() + 2 * kSlot));
}

TEST_F(Buffers, InterleavedViewsMayShareABuffer) {
  Floats values = random_floats(200);
  const cl::Buffer buffer = upload(values);
  const Tensor even{.shape = {100}, .dtype = f32, .strides = {2}};
  const Tensor odd{.shape = {100}, .dtype = f32, .strides = {2}, .offset = 1};
  context.configure({"neg", {even}, {odd}}).run(on.queue(), {buffer()}, {buffer()});
  for (std::size_t i = 0; i < values.size(); i += 2) values[i + 1] = -values[i];
  EXPECT_EQ(download(buffer), values);
}

TEST_F(Buffers, TheApplicationsMemoryNeedsNoAlignment) {
  Floats memory = random_floats(4 * kPart + 1);
  const Floats wanted = negated({memory.begin() + 1, memory.end()});
  const cl::Buffer buffer(on.context, CL_MEM_USE_HOST_PTR, 4 * kPart * sizeof(float), &memory[1]);
  Call call = neg_call(4 * kPart);
  call.in_place = true;
  context.configure(call).run(on.queue(), {buffer()}, {buffer()});
  EXPECT_EQ(download(buffer), wanted);
}

TEST_F(Buffers, WhatDoesNotFitIsRefusedBeforeAnythingIsEnqueued) {
  const TempFolder folder;
  Operator norm = splitting_context(folder).configure(norm_call());
  Operator in_place = context.configure({.op = "neg", .inputs = neg_call(kRow).inputs, .in_place = true});
  const Floats row(kRow);
  const cl::Buffer a = upload(row);
  const cl::Buffer b = upload(row);
  const cl::Buffer arena = upload(Floats(2 * kRow));
  const cl::Context elsewhere(on.device);
  Floats memory(2 * kRow);
  const auto over_memory = [&](std::size_t first) {
    return cl::Buffer(on.context, CL_MEM_USE_HOST_PTR, kRow * sizeof(float), &memory[first]);
  };
  FaultDriver driver;
  driver.use_in_this_process();
  const auto refusal = [&](const cl::Buffer& input, const cl::Buffer& output,
                           const cl::Buffer& workspace = {}) {
    return error_message([&] { norm.run(on.queue(), {input()}, {output()}, {.workspace = workspace()}); });
  };

  EXPECT_THAT(refusal(a, upload(Floats(kRow - 1))), HasSubstr("outputs[0] needs a buffer of 160000 bytes"));
  EXPECT_THAT(refusal(sub_buffer(arena, 0, kPart), b), HasSubstr("inputs[0] needs a buffer"));
  EXPECT_THAT(refusal(a, b, upload(Floats(1))), HasSubstr("the workspace needs a buffer"));
  EXPECT_THAT(refusal(upload(row, 0, elsewhere), b),
              HasSubstr("inputs[0] belongs to another OpenCL context"));
  EXPECT_THAT(refusal(a, b, upload(row, 0, elsewhere)), HasSubstr("the workspace belongs to another"));
  EXPECT_THAT(refusal(a, a), HasSubstr("configure the call with in_place"));
  EXPECT_THAT(refusal(arena, sub_buffer(arena, kPart, kRow)), HasSubstr("outputs[0] overlaps inputs[0]"));
  EXPECT_THAT(refusal(sub_buffer(arena, kPart, kRow), sub_buffer(arena, 0, kRow)), HasSubstr("overlaps"));
  EXPECT_THAT(refusal(over_memory(0), over_memory(kPart)), HasSubstr("overlaps"));
  EXPECT_THAT(refusal(a, b, b), HasSubstr("the workspace overlaps outputs[0]"));
  EXPECT_THAT(refusal(a, upload(row, CL_MEM_READ_ONLY)), HasSubstr("CL_MEM_READ_ONLY"));
  EXPECT_THAT(refusal(upload(row, CL_MEM_WRITE_ONLY), b), HasSubstr("CL_MEM_WRITE_ONLY"));
  EXPECT_THAT(refusal(a, {}), HasSubstr("outputs[0] has no buffer"));
  EXPECT_THAT(error_message([&] { norm.run(on.queue(), {a(), b()}, {}); }), HasSubstr("takes 1 input"));
  EXPECT_THAT(error_message([&] { norm.run(nullptr, {a()}, {b()}); }), HasSubstr("the queue is null"));
  EXPECT_THAT(error_message([&] { norm.run(cl::CommandQueue(elsewhere, on.device)(), {a()}, {b()}); }),
              HasSubstr("the queue belongs to another"));
  EXPECT_THAT(error_message([&] { norm.run({row}, {memory}); }), HasSubstr("takes a queue and buffers"));
  EXPECT_THAT(error_message([&] { in_place.run(on.queue(), {a()}, {b()}); }), HasSubstr("is in place"));
  EXPECT_THAT(error_message([&] { in_place.run(on.queue(), {upload(row, CL_MEM_READ_ONLY)()}, {}); }),
              HasSubstr("CL_MEM_READ_ONLY"));
  EXPECT_EQ(driver.count("clEnqueueNDRangeKernel"), 0);

  norm.run(on.queue(), {a()}, {b()});
  on.queue.finish();
  EXPECT_GT(driver.count("clEnqueueNDRangeKernel"), 1);
}

std::set<std::int64_t> bytes_of(const Tensor& tensor, std::int64_t start) {
  const int width = info(tensor.dtype).bytes;
  std::set<std::int64_t> bytes;
  for (std::int64_t flat = 0; flat < element_count(tensor.shape); ++flat) {
    std::int64_t element = tensor.offset;
    std::int64_t rest = flat;
    for (std::size_t axis = 0; axis < tensor.shape.size(); rest /= tensor.shape[axis++]) {
      element += rest % tensor.shape[axis] * tensor.strides[axis];
    }
    for (int byte = 0; byte < width; ++byte) bytes.insert(start + element * width + byte);
  }
  return bytes;
}

TEST(Overlap, AgreesWithListingEveryByte) {
  std::mt19937 random(1);
  const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(random() % limit); };
  const auto view = [&] {
    Tensor tensor{.dtype = std::array{u8, f16, f32}[random() % 3], .offset = below(12)};
    for (std::int64_t rank = 1 + below(3); rank > 0; --rank) {
      tensor.shape.push_back(1 + below(4));
      tensor.strides.push_back(below(24));
    }
    return tensor;
  };
  int sharing = 0;
  for (int round = 0; round < 5000; ++round) {
    const Tensor a = view();
    const Tensor b = view();
    const std::int64_t distance = below(41) - 20;
    const std::set<std::int64_t> taken = bytes_of(a, 0);
    const bool wanted =
        std::ranges::any_of(bytes_of(b, distance), [&](auto at) { return taken.contains(at); });
    ASSERT_EQ(share_bytes(footprint(a), footprint(b), distance), wanted) << "round " << round;
    sharing += wanted;
  }
  EXPECT_THAT(sharing, testing::AllOf(testing::Gt(1000), testing::Lt(4000)));
}

}  // namespace
}  // namespace acl_tune::test
