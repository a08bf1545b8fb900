// Results worked out by hand, so they check the references as well as the kernels. Many are inputs on which
// Arm Compute Library (ACL) goes wrong.
#include <algorithm>
#include <cmath>

#include "tests/operators/harness.hpp"
#include "tuner/reference/formats.hpp"
#include "tuner/reference/view.hpp"

namespace acl_tune::test {
namespace {

using enum DataType;
using reference::kInfinity;
using reference::kNan;
using Values = std::vector<double>;

/// A tensor with its stored values. Without a shape it has rank 1.
struct Data {
  DataType type;
  Values values;
  std::optional<float> scale = {};
  std::int32_t zero_point = 0;
  Shape shape = {};

  [[nodiscard]] Tensor tensor() const {
    return {shape.empty() ? Shape{std::ssize(values)} : shape, type, scale, zero_point};
  }
};

Data shaped(DataType type, Shape shape, const Values& pattern) {
  Values values(static_cast<std::size_t>(element_count(shape)));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = pattern[i % pattern.size()];
  return {.type = type, .values = std::move(values), .shape = std::move(shape)};
}

void expect_values(const Values& got, const Values& wanted, double tolerance) {
  ASSERT_EQ(got.size(), wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    const bool same = got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]));
    ASSERT_TRUE(same || std::abs(got[i] - wanted[i]) <= tolerance)
        << "element " << i << " is " << got[i] << ", not " << wanted[i];
  }
}

void expect(Call call, const std::vector<Data>& inputs, const std::vector<Data>& outputs,
            double tolerance = 0) {
  for (const Data& input : inputs) call.inputs.push_back(input.tensor());
  for (const Data& output : outputs) call.outputs.push_back(output.tensor());
  Trial trial(builtin_case(call), Fill::timing);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    trial.scratch().set_input(i, reference::encode(inputs[i].type, inputs[i].values));
  }
  trial.expect_right_untuned([&](const std::vector<Bytes>& after) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      SCOPED_TRACE(call.op + " to " + std::string(info(outputs[i].type).name));
      expect_values(reference::decode(outputs[i].type, trial.scratch().output(i, after)), outputs[i].values,
                    tolerance);
    }
  });
}

Call op(const char* name, Parameters parameters = {}) {
  return {.op = name, .parameters = std::move(parameters)};
}

Call mul(double scale, const char* rounding = "to_zero", const char* overflow = "saturate") {
  return op("mul", {{"scale", scale}, {"rounding", rounding}, {"overflow", overflow}});
}

Call activated(const char* name, const Activation& activation) {
  return op(name, {{"activation", activation}});
}

TEST(Examples, Unary) {
  for (const DataType type : {f32, f16}) {
    expect(op("rsqrt"), {{type, {0.0, -0.0, -1, kInfinity, 4}}},
           {{type, {kInfinity, -kInfinity, kNan, 0, 0.5}}}, 1e-3);
    expect(op("exp"), {{type, {100, -kInfinity, kNan, 0}}}, {{type, {kInfinity, 0, kNan, 1}}}, 2e-3);
    expect(op("log"), {{type, {0, -1, kInfinity, 1}}}, {{type, {-kInfinity, kNan, kInfinity, 0}}}, 1e-6);
    expect(op("sin"), {{type, {kInfinity, -kInfinity, 0}}}, {{type, {kNan, kNan, 0}}}, 1e-6);
    // The reference also insists on the signs of these zeros.
    expect(op("neg"), {{type, {0.0, -0.0, 2}}}, {{type, {-0.0, 0.0, -2}}});
    expect(op("abs"), {{type, {-0.0, -kInfinity, -2}}}, {{type, {0, kInfinity, 2}}});
    expect(op("round"), {{type, {0.5, 1.5, 2.5, -0.5, -1.75}}}, {{type, {0, 2, 2, -0.0, -2}}});
  }
  expect(op("neg"), {{s32, {INT32_MIN, INT32_MAX}}}, {{s32, {INT32_MIN, -INT32_MAX}}});
  // PoCL 3.1's vector sin makes 0.013 of the first.
  expect(op("sin"), {shaped(f32, {64}, {1e-7, 9e6, 0.5, 1})},
         {shaped(f32, {64}, {1e-7, std::sin(9e6), std::sin(0.5), std::sin(1)})}, 3e-7);
  // Far below the absolute tolerance of ACL's own tests.
  expect(op("rsqrt"), {{f32, {0x1p126}}}, {{f32, {0x1p-63}}}, 0x1p-84);
  // Rounded to nearest, not towards zero; 0 gives the maximum and a negative number the zero point.
  expect(op("rsqrt"), {{qasymm8, {13, 10, 9}, 1, 10}}, {{qasymm8, {63, 255, 5}, 0.01F, 5}});
  expect(op("rsqrt"), {{qasymm8_signed, {-7, -10, -11}, 1, -10}}, {{qasymm8_signed, {63, 127, 5}, 0.01F, 5}});
}

TEST(Examples, UnaryInPlaceIsAppliedOnceAtEveryWidth) {
  for (std::int64_t width = 1; width <= 35; ++width) {
    expect({.op = "neg", .in_place = true}, {shaped(f32, {3, width}, {1})}, {shaped(f32, {3, width}, {-1})});
  }
}

TEST(Examples, IntegerMultiplicationRoundsTheExactValueOnce) {
  expect(mul(0.5), {{s16, {-3}}, {s16, {1}}}, {{s16, {-1}}});
  expect(mul(0.5, "to_nearest_even"), {{u8, {3, 1, 5}}, {u8, {1}}}, {{u8, {2, 0, 2}}});
  expect(mul(0.5, "to_nearest_up"), {{s16, {-3, -1, 1, 5}}, {u8, {1}}}, {{s16, {-1, 0, 1, 3}}});
  expect(mul(1.5, "to_nearest_up"), {{u8, {1}}, {u8, {3}}}, {{u8, {5}}});
  expect(mul(1.0 / 255, "to_nearest_even"), {{s16, {2897}}, {s16, {1706}}}, {{s16, {19381}}});
  expect(mul(1.0 / 255), {{u8, {255, 254}}, {u8, {255}}}, {{u8, {255, 254}}});
  expect(mul(3), {{s32, {4097}}, {s32, {4097}}}, {{s32, {50356227}}});
  expect(mul(2), {{s32, {3}}, {s32, {5}}}, {{s32, {30}}});
  expect(mul(1.0 / 255), {{s32, {65535}}, {s32, {65537}}}, {{s32, {16843009}}});
  expect(mul(0x1p-62), {{s32, {INT32_MIN, INT32_MAX}}, {s32, {INT32_MIN}}}, {{s32, {1, 0}}});
  expect(mul(0.25), {{qsymm16, {100}, 0.5F}, {qsymm16, {100}, 0.125F}}, {{s32, {2500}}});
  expect(mul(1, "to_zero", "wrap"), {{u8, {255}}, {u8, {255}}}, {{s16, {-511}}});
  expect(mul(1), {{u8, {255}}, {u8, {255}}}, {{s16, {32767}}});
  // 30001^2 * 3 = 41201 * 65536 + 31267 lies beyond the 32 bits in which ACL holds the product.
  expect(mul(3, "to_zero", "wrap"), {{s16, {30001}}, {s16, {30001}}}, {{s16, {31267}}});
  expect(mul(1e30), {{s32, {-1, 0, 1}}, {s32, {1}}}, {{s32, {INT32_MIN, 0, INT32_MAX}}});
}

TEST(Examples, FloatAndQuantizedMultiplication) {
  for (const char* rounding : {"to_zero", "to_nearest_even"}) {
    expect(mul(1.0 / 255, rounding), {{f16, {300}}, {f16, {300}}}, {{f16, {353}}});
  }
  expect(mul(1), {{qasymm8, {30, 255, 0}, 0.5F, 20}, {qasymm8, {14}, 0.25F, 10}},
         {{qasymm8, {55, 255, 0}, 0.1F, 5}});
  // Saturation holds beyond 2^31 steps.
  expect(mul(1), {{qsymm16, {30000, -30000, 0}, 1}, {qsymm16, {30000}, 1}},
         {{qsymm16, {32767, -32768, 0}, 1e-6F}});
  expect(mul(1e38), {{qasymm8, {1, 2, 0}, 1e30F, 1}, {qasymm8, {9}, 1e30F}},
         {{qasymm8, {7, 255, 0}, 1e-30F, 7}});
}

TEST(Examples, Activations) {
  const std::vector<std::pair<Activation, Values>> at_minus_one_and_two = {
      {{"identity"}, {-1, 2}},
      {{"relu"}, {0, 2}},
      {{"bounded_relu", 0.75}, {0, 0.75}},
      {{"lu_bounded_relu", 1.5, -0.5}, {-0.5, 1.5}},
      {{"leaky_relu", 0.25}, {-0.25, 2}},
      {{"linear", 3, 1}, {-2, 7}},
      {{"abs"}, {1, 2}},
      {{"square"}, {1, 4}},
      {{"sqrt"}, {kNan, 1.414214}},
      {{"logistic"}, {0.268941, 0.880797}},
      {{"tanh", 2, 0.5}, {-0.924234, 1.523188}},
      {{"soft_relu"}, {0.313262, 2.126928}},
      {{"elu", 2}, {-1.264241, 2}},
      {{"hard_swish"}, {-0.333333, 1.666667}},
      {{"swish", 2}, {-0.119203, 1.964028}},
      {{"gelu"}, {-0.158655, 1.954500}},
  };
  for (const DataType type : {f32, f16}) {
    const double tolerance = type == f32 ? 1e-5 : 1e-3;
    for (const auto& [activation, y] : at_minus_one_and_two) {
      SCOPED_TRACE(activation.function);
      expect(activated("mul", activation), {{type, {-1, 2, kNan}}, {type, {1}}}, {{type, {y[0], y[1], kNan}}},
             tolerance);
      expect(activated("complex_mul", activation), {{type, {-1, 2}}, {type, {1, 0}}}, {{type, y}}, tolerance);
    }
    expect(activated("mul", {"soft_relu"}), {{type, {100, 1000}}, {type, {1}}}, {{type, {100, 1000}}}, 1e-3);
  }
}

TEST(Examples, ComplexMultiplication) {
  expect(op("complex_mul"), {{f32, {1, 2}}, {f32, {3, 4}}}, {{f32, {-5, 10}}});
  expect(op("complex_mul"), {{f32, {kInfinity, 0}}, {f32, {2, 0}}}, {{f32, {kInfinity, kNan}}});
  // In F16 the product 256 * 256 would overflow, and 33 * 63 would round before it cancels.
  expect(op("complex_mul"), {{f16, {256, 16}}, {f16, {256, 16}}}, {{f16, {65280, 8192}}});
  expect(op("complex_mul"), {{f16, {33, 32}}, {f16, {63, 65}}}, {{f16, {-1, 4160}}});
}

TEST(Examples, AddMulAddAndDequantize) {
  for (const DataType type : {f32, f16}) {
    const std::vector<Data> inputs = {{type, {1, kInfinity, -kInfinity, kNan}},
                                      {type, {2, 0, 0, 0}},
                                      shaped(type, {4}, {4}),
                                      shaped(type, {4}, {0.5})};
    const Data sum = {type, {3, kInfinity, -kInfinity, kNan}};
    expect(op("add_mul_add"), inputs, {{type, {12.5, kInfinity, -kInfinity, kNan}}, sum});
    expect(activated("add_mul_add", {"lu_bounded_relu", 8, -2}), inputs, {{type, {8, 8, -2, kNan}}, sum});
  }
  // The sum is rounded to F16, to 2048, before it is used.
  expect(op("add_mul_add"), {{f16, {2048}}, {f16, {1}}, {f16, {1}}, {f16, {-2048}}}, {{f16, {0}}});
  // 65536 steps above the zero point saturate, where ACL wraps to the zero point.
  expect(op("add_mul_add"),
         {{qasymm8, {128}, 1}, {qasymm8, {128}, 1}, {qasymm8, {128}, 2}, {qasymm8, {0}, 1}},
         {{qasymm8, {255}, 1, 10}});
  // The result comes from the true sum, 1.25, and not from the quantised one, 1.
  const std::vector<Data> inputs = {{qasymm8_signed, {4}, 0.25F},
                                    {qasymm8_signed, {-2}, 0.25F, -3},
                                    {qsymm16, {800}, 0.01F},
                                    {qsymm8, {-3}, 1}};
  expect(op("add_mul_add"), inputs, {{qasymm8_signed, {-6}, 0.5F, -20}, {qasymm8_signed, {3}, 1, 2}});
  expect(activated("add_mul_add", {"bounded_relu", 6}), inputs, {{qasymm8_signed, {-8}, 0.5F, -20}});

  expect(op("dequantize"), {{qasymm8, {0, 255}, 0.5F, 128}}, {{f32, {-64, 63.5}}});
  expect(op("dequantize"), {{qsymm16, {-32768, 3}, 0.1F}}, {{f32, {-32768 * 0.1F, 3 * 0.1F}}});
}

/// The pattern repeated over one plane, through each of the three ways to normalise it.
void expect_normalized(DataType type, std::int64_t height, std::int64_t width, const Values& x,
                       const Values& y, double tolerance) {
  SCOPED_TRACE(to_text({height, width}));
  for (const bool mixed : {true, false}) {
    for (const auto& [layout, shape] :
         {std::pair{"nchw", Shape{1, 1, height, width}}, {"nhwc", {1, height, width, 1}}}) {
      expect(op("instance_norm", {{"layout", layout}, {"mixed_precision", mixed}}), {shaped(type, shape, x)},
             {shaped(type, shape, y)}, tolerance);
    }
  }
  expect(op("mean_stddev_norm"), {shaped(type, {height * width}, x)}, {shaped(type, {height * width}, y)},
         tolerance);
}

TEST(Examples, StatisticsAreStable) {
  expect_normalized(f32, 1024, 1, {999, 1001}, {-1, 1}, 1e-3);
  expect_normalized(f32, 4096, 1, {999, 1001}, {-1, 1}, 1e-3);
  expect(op("mean_variance"), {shaped(f32, {1, 4096, 1}, {999, 1001})}, {shaped(f32, {1, 2, 1}, {1000, 1})},
         1e-3);

  Values outlier_first(1025, 1);
  outlier_first[0] = 1026;  // The mean is 2 and the standard deviation 32.
  Values normalized(1025, -1.0 / 32);
  normalized[0] = 32;
  expect_normalized(f32, 25, 41, outlier_first, normalized, 1e-4);
}

TEST(Examples, ConstantPlanesAreExact) {
  for (const DataType type : {f32, f16}) {
    expect_normalized(type, 64, 1, {0.7}, {0}, 0);
    expect_normalized(type, 1, 1, {1000}, {0}, 0);
    expect(op("instance_norm", {{"beta", 0.25}, {"gamma", 3.0}, {"mixed_precision", false}}),
           {shaped(type, {3, 5, 7}, {0.7})}, {shaped(type, {3, 5, 7}, {0.25})});
    expect(op("mean_stddev_norm", {{"epsilon", 0.0}}), {shaped(type, {2, 2}, {3, 3, 1, 5})},
           {shaped(type, {2, 2}, {kNan, kNan, -1, 1})}, 1e-6);
  }
}

TEST(Examples, HalfStatisticsNeitherOverflowNorStall) {
  const std::int64_t side = by_effort(16, 256, 256);  // 256 x 256 is also more than F16 can count.
  expect_normalized(f16, side, side, {512, -512}, {1, -1}, 1e-3);
  expect_normalized(f16, side, side, {0, 2}, {-1, 1}, 1e-3);
  expect_normalized(f16, 2, 4, {65504, -65504}, {1, -1}, 2e-3);
  const Data x = shaped(f16, {1, 4, 4}, {512, -512});
  expect(op("mean_variance"), {x}, {shaped(f32, {1, 2, 1}, {0, 262144})}, 0.1);
  expect(op("mean_variance", {{"mixed_precision", false}}), {x}, {shaped(f16, {1, 2, 1}, {0, kInfinity})},
         1e-3);
}

TEST(Examples, PlanesAreIndependent) {
  expect(op("mean_variance", {{"layout", "nhwc"}}), {shaped(f32, {2, 1, 2, 2}, {1, 10, 3, 30, 5, 0, 5, 8})},
         {shaped(f32, {2, 2, 2}, {2, 20, 1, 100, 5, 4, 0, 16})}, 1e-4);
  expect(op("instance_norm", {{"gamma", 2.0}, {"beta", 1.0}, {"epsilon", 3.0}}),
         {shaped(f32, {2, 1, 2}, {1, 3, 8, 8})}, {shaped(f32, {2, 1, 2}, {0, 2, 1, 1})}, 1e-6);
}

}  // namespace
}  // namespace acl_tune::test
