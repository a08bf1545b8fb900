// Shapes and views that have troubled other libraries, and those of Arm Compute Library's own tests.
#include <acl_tune/context.hpp>

#include <algorithm>

#include "runtime/operators/catalog.hpp"
#include "tests/operators/harness.hpp"
#include "tests/support/device.hpp"
#include "tests/support/paths.hpp"

namespace acl_tune::test {
namespace {

using enum DataType;

void expect_right(const Call& call, Fill fill = Fill::awkward) {
  const Case test_case = builtin_case(call);
  if (effort() == Effort::small && bytes_moved(test_case.call) > 20'000) return;
  Trial(test_case, fill).expect_right_untuned();
}

TEST(Shapes, OfArmComputeLibrarysTests) {
  const std::vector<Shape> images = {{7, 13, 27},     {2, 17, 7, 7},    {4, 2, 13, 33},
                                     {5, 3, 11, 11},  {3, 1, 7, 2},     {3, 5, 7, 7},
                                     {2, 37, 13, 27}, {3, 21, 64, 128}, {4, 1, 131, 582}};
  for (const DataType type : {f32, f16}) {
    for (const Shape& shape : images) {
      const Tensor x{shape, type};
      const Tensor channel{{shape.back()}, type};
      Tensor channels_last = x;
      std::rotate(channels_last.shape.end() - 3, channels_last.shape.end() - 2, channels_last.shape.end());
      expect_right({"exp", {x}});
      expect_right({"mul", {x, x}, {}, {{"scale", 1.0 / 255}}});
      expect_right({"add_mul_add", {x, x, channel, channel}});
      expect_right({"instance_norm", {x}});
      expect_right({"instance_norm", {channels_last}, {}, {{"layout", "nhwc"}}});
    }
    const Shape widest{by_effort(1, 3, 32), 1048576};
    for (const Shape& shape : {Shape{7, 1}, {13, 5}, {64, 32}, {652, 1245}, widest}) {
      expect_right({"mean_stddev_norm", {{shape, type}}});
    }
  }
}

TEST(Shapes, BroadcastPairs) {
  const std::vector<std::pair<Shape, Shape>> pairs = {{{9, 9}, {2, 1, 9}},
                                                      {{2, 13, 27}, {2, 13, 1}},
                                                      {{3, 5, 1, 128}, {3, 1, 64, 128}},
                                                      {{4, 3, 9, 9}, {3, 1, 9}},
                                                      {{4, 2, 13, 27}, {1}},
                                                      {{5, 1, 1, 1}, {5, 3, 9, 9}},
                                                      {{128, 2, 10, 16, 1}, {128, 1, 1, 1, 1}},
                                                      {{128, 2, 10, 16, 1}, {128}},
                                                      {{9, 9}, {9, 1, 9}},
                                                      {{2, 14, 2, 10}, {10}},
                                                      {{9}, {9, 1, 9}},
                                                      {{2, 1, 3, 1, 4, 1}, {1, 5, 1, 2, 1, 3}}};
  for (const auto& [a, b] : pairs) {
    expect_right({"mul", {{a, f32}, {b, f32}}});
    expect_right({"mul", {{a, qasymm8, 0.02F, 20}, {b, qasymm8, 0.01F, 10}}});
  }
  expect_right({.op = "mul", .inputs = {{{9}, f32}, {{9, 1, 9}, f32}}, .in_place = true});
  expect_right({.op = "mul", .inputs = {{{2, 14, 2, 10}, f32}, {{10}, f32}}, .in_place = true});
}

TEST(Shapes, ManyShortLines) {
  const std::vector<std::pair<Shape, Shape>> pairs = {
      {{53, 3, 3, 3}, {1, 3, 1, 1}}, {{45, 4, 7}, {45, 1, 7}},   {{19, 5, 17}, {19, 1, 17}},
      {{400, 3, 2}, {400, 1, 2}},    {{700, 9, 3}, {700, 1, 3}}, {{467, 3}, {467, 1}},
      {{1, 21, 3}, {90, 21, 1}},     {{60, 19, 21}, {60, 1, 21}}};
  for (const auto& [a, b] : pairs) {
    for (const DataType type : {f32, f16, u8}) {
      expect_right({"mul", {{a, type}, {b, type}}});
      if (a[0] > 1) expect_right({.op = "mul", .inputs = {{a, type}, {b, type}}, .in_place = true});
    }
    Tensor x{a, f16};
    Tensor factor{b, f16};
    x.shape.push_back(2);
    factor.shape.push_back(2);
    expect_right({"complex_mul", {x, factor}});
  }
}

TEST(Shapes, ManyTinyImages) {
  for (const Shape& shape :
       {Shape{301, 2, 2, 3}, {37, 5, 5, 3}, {10, 3, 3, 8}, {9, 2, 2, 19}, {3, 1, 2, 127}}) {
    for (const DataType type : {f32, f16}) {
      const Tensor x{.shape = shape, .dtype = type, .offset = 1};
      expect_right({"instance_norm", {x}, {}, {{"layout", "nhwc"}}});
      expect_right({"mean_variance", {x}, {}, {{"layout", "nhwc"}}});
    }
  }
}

TEST(Shapes, CoefficientsMayHaveAnOffset) {
  const Tensor x{{3, 10}, f32};
  expect_right(
      {"add_mul_add",
       {x, x, {.shape = {10}, .dtype = f32, .offset = 5}, {.shape = {10}, .dtype = f32, .offset = 33}}});
}

TEST(Shapes, NoCallTakesALaunchForEachSlice) {
  CallGenerator generator(seeded_draw(test_seed()), 1'000'000);
  for (const OperationPtr& operation : builtin_operations()) {
    for (int i = 0; i < 100; ++i) {
      const auto problem = operation->opencl_problem(operation->complete(generator.call(*operation)));
      for (const Limits& limits : {limits_as(DeviceKind::gpu), limits_as(DeviceKind::cpu)}) {
        const std::optional<Plan> plan = problem->plan(problem->default_choice(limits), limits);
        ASSERT_TRUE(plan && plan->launches.size() <= 3) << problem->key().text();
      }
    }
  }
}

TEST(Pitfalls, ViewIntoABufferWithNoHostAccess) {
  const TestDevice& device = test_device();
  const Tensor view{.shape = {7, 13}, .dtype = f32, .strides = {80, 1}, .offset = 64};
  const Case test_case = builtin_case({.op = "mean_stddev_norm", .inputs = {view}, .in_place = true});
  const Scratch scratch(*test_case.operation, test_case.call, Fill::timing, test_seed());
  std::vector<Bytes> images = scratch.buffers();
  const std::size_t size = images[0].size();
  const cl::Buffer hidden(device.context, CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR, size,
                          images[0].data());
  const cl::Buffer visible(device.context, CL_MEM_READ_WRITE, size);

  Context(device.queue()).configure(test_case.call).run(device.queue(), {hidden()}, {hidden()});
  check(device.queue.enqueueCopyBuffer(hidden, visible, 0, 0, size), "clEnqueueCopyBuffer");
  check(device.queue.enqueueReadBuffer(visible, CL_TRUE, 0, size, images[0].data()), "clEnqueueReadBuffer");
  EXPECT_EQ(scratch.find_error(images), std::nullopt);
}

TEST(Pitfalls, AWinnerServesHeightsThatItsLocalSizeDoesNotDivide) {
  const Draw draw = seeded_draw(test_seed());
  const Limits limits = limits_as(DeviceKind::gpu);
  for (const char* op : {"exp", "mean_stddev_norm"}) {
    const auto at_height = [&](std::int64_t height) { return builtin_case({op, {{{height, 24}, f32}}}); };
    const Trial tuned(at_height(768), Fill::timing);
    const Choice winner =
        with_random_settings(tuned.problem(), tuned.problem().default_choice(limits), limits, draw);
    ASSERT_GT(winner.number("local"), 1);
    for (const std::int64_t height : {757, 1}) {
      Trial trial(at_height(height), Fill::awkward);
      EXPECT_TRUE(trial.is_right(trial.problem().adapt(winner, limits), limits));
    }
  }
}

TEST(Pitfalls, HalfTensorsNeedNoHalfArithmetic) {
  Limits limits = test_device().info.limits;
  limits.half_arithmetic = false;
  const Tensor x{{2, 3, 5, 7}, f16};
  for (const Call& call : {Call{"exp", {x}}, Call{"mean_stddev_norm", {x}}, Call{"instance_norm", {x}},
                           Call{"instance_norm", {x}, {}, {{"mixed_precision", false}}}}) {
    Trial trial(builtin_case(call), Fill::awkward);
    EXPECT_TRUE(trial.is_right(trial.problem().default_choice(limits), limits));
  }
}

/// $ACL_TUNE_TEST_GIB sets the size of the tensors. Above 4, byte offsets and 8-bit indices pass 2^32. The
/// host needs four times that much memory, and the device twice.
class Huge : public testing::Test {
 protected:
  void SetUp() override {
    const std::string gib = environment_value("ACL_TUNE_TEST_GIB");
    if (gib.empty()) GTEST_SKIP() << "set ACL_TUNE_TEST_GIB=4.5 to run this";
    bytes_ = static_cast<std::int64_t>(std::stod(gib) * 0x1p30);
  }

  static void expect_default_right(const Call& call) {
    const Limits& limits = test_device().info.limits;
    Trial trial(builtin_case(call), Fill::timing);
    EXPECT_TRUE(trial.is_right(trial.problem().default_choice(limits), limits));
  }

  std::int64_t bytes_ = 0;
};

TEST_F(Huge, Dense) { expect_default_right({"neg", {{{bytes_ / 4 + 3}, f32}}}); }

TEST_F(Huge, Broadcast) {
  expect_default_right({.op = "mul",
                        .inputs = {{{bytes_ / 59, 59}, qasymm8, 0.05F, 128}, {{59}, qasymm8, 0.004F}},
                        .in_place = true});
}

TEST_F(Huge, Rows) {
  expect_default_right(
      {.op = "mean_stddev_norm", .inputs = {{{bytes_ / 4000, 1000}, f32}}, .in_place = true});
}

TEST_F(Huge, Planes) {
  expect_default_right(
      {"instance_norm", {{{1, bytes_ / 12'000, 1000, 3}, f32}}, {}, {{"layout", "nhwc"}}, true});
}

TEST_F(Huge, StridesAndOffsets) {
  const std::int64_t elements = bytes_ / 2;
  for (const Tensor& view : {Tensor{.shape = {3, 40}, .dtype = f16, .offset = elements},
                             Tensor{.shape = {2, 40}, .dtype = f16, .strides = {elements, 1}},
                             Tensor{.shape = {3, 17}, .dtype = f16, .strides = {1, elements / 16}}}) {
    for (const char* op : {"abs", "mean_stddev_norm"}) {
      Trial(builtin_case({.op = op, .inputs = {view}, .in_place = true}), Fill::timing)
          .expect_right_untuned();
    }
  }
}

}  // namespace
}  // namespace acl_tune::test
