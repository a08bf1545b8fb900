// The judge must accept what the accuracy rules allow and nothing else. No device is involved.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "runtime/operators/catalog.hpp"
#include "tests/support/random_call.hpp"
#include "tuner/reference/formats.hpp"
#include "tuner/reference/scratch.hpp"
#include "tuner/reference/view.hpp"

namespace acl_tune::test {
namespace {

using enum DataType;
using reference::kInfinity;
using reference::kNan;
using reference::kU;
using Values = std::vector<double>;

/// Plays the device: puts chosen values into the outputs, and asks for a verdict.
class Judge {
 public:
  Judge(const Call& call, const std::vector<Values>& inputs)
      : call_(find_builtin(call.op)->complete(call)),
        scratch_(*find_builtin(call.op), call_, Fill::timing, 1) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      scratch_.set_input(i, reference::encode(call_.inputs[i].dtype, inputs[i]));
    }
  }

  [[nodiscard]] std::vector<Bytes> after(const Values& first, const Values& second = {}) const {
    std::vector<Bytes> images = scratch_.buffers();
    for (std::size_t i = 0; i < call_.outputs.size(); ++i) {
      Bytes& image = images[scratch_.buffer_of_tensor()[call_.inputs.size() + i]];
      reference::Writer(call_.outputs[i], image.data()).write(i == 0 ? first : second);
    }
    return images;
  }

  [[nodiscard]] std::string verdict(const std::vector<Bytes>& images) const {
    return scratch_.find_error(images).value_or("right");
  }
  bool operator()(const Values& first, const Values& second = {}) const {
    return !scratch_.find_error(after(first, second));
  }

 private:
  Call call_;
  Scratch scratch_;
};

Judge unary(const char* op, DataType type, double x) { return {{op, {{{1}, type}}}, {{x}}}; }

Judge mul(DataType type, double a, double b, const Parameters& parameters = {}) {
  return {{"mul", {{{1}, type}, {{1}, type}}, {}, parameters}, {{a}, {b}}};
}

TEST(Half, ConvertsEveryValueAndRoundsTiesToEven) {
  const auto value_of = [](int bits) {
    const int exponent = bits >> 10;
    return exponent == 0 ? std::ldexp(bits, -24) : std::ldexp(1024 + (bits & 1023), exponent - 25);
  };
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const double tie = (value_of(bits) + value_of(bits + 1)) / 2;
    ASSERT_EQ(static_cast<double>(reference::Half(-value_of(bits))), -value_of(bits));
    ASSERT_EQ(reference::Half(-value_of(bits)).bits, bits | 0x8000);
    ASSERT_EQ(reference::Half(tie).bits, bits + bits % 2);
    ASSERT_EQ(reference::Half(std::nextafter(tie, 0)).bits, bits);
    ASSERT_EQ(reference::Half(std::nextafter(tie, kInfinity)).bits, bits + 1);
  }
  EXPECT_EQ(static_cast<double>(reference::Half(1e300)), kInfinity);
  EXPECT_TRUE(std::isnan(static_cast<double>(reference::Half(kNan))));
}

TEST(Judge, CountsUlps) {
  EXPECT_TRUE(unary("rsqrt", f32, 4)({0.5 + 2 * 0x1p-24}));
  EXPECT_FALSE(unary("rsqrt", f32, 4)({0.5 + 3 * 0x1p-24}));
  EXPECT_TRUE(unary("exp", f32, 0)({1 + 3 * 0x1p-23}));
  EXPECT_FALSE(unary("exp", f32, 0)({1 + 4 * 0x1p-23}));
  EXPECT_TRUE(unary("exp", f16, 0)({1 + 2 * 0x1p-10}));
  EXPECT_FALSE(unary("exp", f16, 0)({1 + 3 * 0x1p-10}));
  EXPECT_TRUE(unary("sin", f32, 0x1.8p-30)({0x1.8p-30 + 4 * 0x1p-53}));
  EXPECT_FALSE(unary("sin", f32, 0x1.8p-30)({0x1.8p-30 + 5 * 0x1p-53}));
  EXPECT_FALSE(unary("log", f32, 2)({std::log(2) + 5 * 0x1p-24}));
  EXPECT_FALSE(unary("rsqrt", f32, 1e38)({0}));
}

TEST(Judge, KnowsSpecialValues) {
  EXPECT_TRUE(unary("log", f32, -1)({-kNan}));
  EXPECT_FALSE(unary("log", f32, -1)({-kInfinity}));
  EXPECT_FALSE(unary("log", f32, 1)({kNan}));
  EXPECT_TRUE(unary("exp", f16, 12)({kInfinity}));
  EXPECT_FALSE(unary("exp", f16, 12)({65504}));
  EXPECT_TRUE(unary("round", f32, -0.5)({-0.0}));
  EXPECT_FALSE(unary("round", f32, -0.5)({0.0}));
  EXPECT_FALSE(unary("abs", f16, -0.0)({-0.0}));
  EXPECT_TRUE(unary("sin", f32, -0.0)({0.0}));
}

TEST(Judge, LetsOnlyF32FlushSubnormals) {
  EXPECT_TRUE(unary("exp", f32, -95)({0}));
  EXPECT_FALSE(unary("exp", f32, -87)({0}));
  EXPECT_TRUE(unary("log", f32, 1e-40)({-kInfinity}));
  EXPECT_TRUE(unary("log", f32, 0x1p-140)({-140 * std::log(2)}));
  EXPECT_FALSE(unary("exp", f16, -12)({0}));
  EXPECT_FALSE(unary("log", f16, 1e-6)({-kInfinity}));
}

TEST(Judge, BoundsProductsAndActivations) {
  EXPECT_TRUE(mul(f32, 3, 0.5)({1.5}));
  EXPECT_FALSE(mul(f32, 3, 0.5)({1.5 + 2 * kU}));
  EXPECT_TRUE(mul(f32, 3, 1, {{"scale", 0.5}})({1.5 + 6 * kU}));
  EXPECT_FALSE(mul(f32, 3, 1, {{"scale", 0.5}})({1.5 + 8 * kU}));
  EXPECT_FALSE(mul(f16, 300, 300, {{"scale", 1.0 / 255}})({kInfinity}));
  EXPECT_FALSE(mul(f32, 3, 0.5, {{"activation", "relu"}})({1.5 + 2 * kU}));
  EXPECT_FALSE(mul(f32, kNan, 1, {{"activation", "relu"}})({0}));
  EXPECT_TRUE(mul(f32, 3, 0.5, {{"activation", "square"}})({2.25 + 36 * kU}));
  EXPECT_FALSE(mul(f32, 3, 0.5, {{"activation", "square"}})({2.25 + 40 * kU}));
  EXPECT_FALSE(mul(f32, 100, 1, {{"activation", "soft_relu"}})({kInfinity}));
  EXPECT_FALSE(mul(f32, -1, 1, {{"activation", "sqrt"}})({0}));
  EXPECT_TRUE(mul(f32, -kInfinity, 1, {{"activation", "gelu"}})({123}));
  EXPECT_FALSE(mul(f32, 2, 1, {{"activation", "gelu"}})({1.954598}));  // The approximation through tanh.

  EXPECT_TRUE(mul(s16, 2897, 1706, {{"scale", 1.0 / 255}, {"rounding", "to_nearest_even"}})({19381}));
  EXPECT_FALSE(mul(s16, 2897, 1706, {{"scale", 1.0 / 255}, {"rounding", "to_nearest_even"}})({19382}));

  const Judge complex({"complex_mul", {{{2}, f32}, {{2}, f32}}}, {{3, 4}, {4, 3}});
  EXPECT_TRUE(complex({99 * kU, 25}));
  EXPECT_FALSE(complex({101 * kU, 25}));
}

TEST(Judge, BoundsAddMulAdd) {
  const Tensor x{{1}, f32};
  const Judge judge({"add_mul_add", {x, x, x, x}, {x, x}}, {{1}, {2}, {4}, {-12}});
  EXPECT_TRUE(judge({48 * kU}, {3}));
  EXPECT_FALSE(judge({49 * kU}, {3}));
  EXPECT_FALSE(judge({0}, {3 + 4 * kU}));
}

TEST(Judge, AllowsTwoQuantizedResultsOnlyNearATie) {
  const auto product = [](double steps) {
    const Tensor one{{1}, qasymm8, 1};
    return Judge({"mul", {one, one}, {{{1}, qasymm8, 1, 10}}, {{"scale", steps}}}, {{1}, {1}});
  };
  EXPECT_TRUE(product(2.51)({12}));
  EXPECT_TRUE(product(2.51)({13}));
  EXPECT_FALSE(product(2.52)({12}));
  EXPECT_FALSE(product(2.48)({13}));
  EXPECT_TRUE(product(1e30)({255}));
  EXPECT_FALSE(product(1e30)({254}));
}

TEST(Judge, BoundsStatistics) {
  // For 999 and 1001 twice: d = 8000u and g = 10u, so the mean may be off by 8010u and the variance by
  // 16014u.
  const Judge statistics({"mean_variance", {{{1, 2, 2}, f32}}}, {{999, 1001, 999, 1001}});
  EXPECT_TRUE(statistics({1000 + 7168 * kU, 1 + 16000 * kU}));
  EXPECT_FALSE(statistics({1000 + 9216 * kU, 1}));
  EXPECT_FALSE(statistics({1000, 1 + 16100 * kU}));

  const Judge rows({"mean_stddev_norm", {{{3, 2}, f32}}}, {{-1, 1, 0.7, 0.7, kNan, 1}});
  EXPECT_TRUE(rows({-1, 1 + 20 * kU, 0, 0, 5, kNan}));
  EXPECT_FALSE(rows({-1, 1 + 24 * kU, 0, 0, 5, kNan}));
  EXPECT_FALSE(rows({-1, 1, 1e-30, 0, 5, kNan}));

  const auto plane = [](bool mixed) {
    return Judge({"instance_norm", {{{1, 1, 2}, f16}}, {}, {{"mixed_precision", mixed}}}, {{-512, 512}});
  };
  EXPECT_FALSE(plane(true)({-1, 1 + 0x1p-10}));
  EXPECT_TRUE(plane(false)({-1, 1 + 4 * 0x1p-10}));
  EXPECT_FALSE(plane(false)({-1, 1 + 6 * 0x1p-10}));
  EXPECT_FALSE(plane(false)({0, 0}));
}

TEST(Judge, SaysWhereAndWhat) {
  const Judge judge({"neg", {{{2, 2}, s32}}}, {{1, 2, 3, 4}});
  EXPECT_EQ(judge.verdict(judge.after({-1, -2, 3, -4})),
            "outputs[0][1, 0] is 3, but must be -3 (inputs there: 3)");
}

TEST(Judge, NoticesEveryChangedByte) {
  const Tensor transposed{.strides = {2, 7}, .offset = 3};
  for (const Call& call : {Call{"neg", {{{3, 2}, f16}}, {transposed}},
                           Call{"neg", {{{3, 2}, f16, {}, 0, {}, {4, 1}, 1}}, {}, {}, true}}) {
    const Judge judge(call, {{1, 2, 3, 4, 5, 6}});
    std::vector<Bytes> images = judge.after({-1, -2, -3, -4, -5, -6});
    ASSERT_EQ(judge.verdict(images), "right");
    for (Bytes& image : images) {
      for (std::byte& byte : image) {
        byte ^= std::byte{1};
        ASSERT_NE(judge.verdict(images), "right") << "byte " << &byte - image.data();
        byte ^= std::byte{1};
      }
    }
  }
}

TEST(Judge, RejectsADeviceThatDidNothing) {
  std::vector<OperationPtr> operations = builtin_operations();
  operations.push_back(copy_operation());
  for (const OperationPtr& operation : operations) {
    for (const Call& sample : operation->samples()) {
      const Call call = operation->complete(sample);
      if (call.op == "copy" && call.outputs[0].alias) continue;
      for (const Fill fill : {Fill::timing, Fill::awkward}) {
        const Scratch scratch(*operation, call, fill, 1);
        EXPECT_TRUE(scratch.find_error(scratch.buffers()))
            << call.op << " " << info(call.inputs[0].dtype).name;
      }
    }
  }
}

Values timing_values(const Call& call, const Scratch& scratch) {
  Values values(static_cast<std::size_t>(element_count(call.inputs[0].shape)));
  reference::Reader(call.inputs[0], scratch.buffers()[0].data()).read(values);
  return values;
}

TEST(Scratch, TimingDataLastsAsLongAsPromised) {
  const std::vector<std::pair<const char*, double (*)(double)>> functions = {
      {"exp", [](double x) { return std::exp(x); }},
      {"log", [](double x) { return std::log(x); }},
      {"sin", [](double x) { return std::sin(x); }},
      {"rsqrt", [](double x) { return 1 / std::sqrt(x); }}};
  for (const DataType type : {f32, f16}) {
    for (const auto& [op, function] : functions) {
      const Call call = find_builtin(op)->complete({op, {{{20'000}, type}}, {}, {}, true});
      const Scratch scratch(*find_builtin(op), call, Fill::timing, 1);
      const int repeats = scratch.safe_repeats().value_or(300);
      EXPECT_GE(repeats, 4) << op;
      for (double x : timing_values(call, scratch)) {
        for (int i = 0; i < repeats; ++i) x = reference::rounded(type, function(x));
        ASSERT_TRUE(std::isfinite(x)) << op;
      }
    }
  }
}

TEST(Scratch, RepeatsAreLimitedOnlyWhereDataDrifts) {
  const auto repeats = [](const Call& call) {
    return Scratch(*find_builtin(call.op), find_builtin(call.op)->complete(call), Fill::timing, 1)
        .safe_repeats();
  };
  const Tensor x{{50, 20}, f16};
  EXPECT_EQ(repeats({"exp", {x}}), std::nullopt);
  EXPECT_EQ(repeats({"neg", {x}, {}, {}, true}), std::nullopt);
  EXPECT_EQ(repeats({"mean_stddev_norm", {x}, {}, {}, true}), std::nullopt);
  EXPECT_GE(repeats({"mul", {x, x}, {}, {{"scale", 1.0 / 255}}, true}), 100);
  EXPECT_LE(repeats({"mul", {x, x}, {}, {{"activation", "square"}}, true}).value_or(1000), 4);
}

TEST(Scratch, TheSeedDecidesTheData) {
  CallGenerator generator(seeded_draw(1), 1000);
  for (const OperationPtr& operation : builtin_operations()) {
    const Call complete = operation->complete(generator.call(*operation));
    const auto data = [&](std::uint64_t seed) {
      return Scratch(*operation, complete, Fill::timing, seed).buffers();
    };
    EXPECT_EQ(data(1), data(1));
    EXPECT_NE(data(1), data(2));
  }
}

}  // namespace
}  // namespace acl_tune::test
