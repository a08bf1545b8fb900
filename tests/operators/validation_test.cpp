#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "runtime/core/tensor.hpp"
#include "runtime/operators/catalog.hpp"
#include "tests/support/errors.hpp"

namespace acl_tune::test {
namespace {

using enum DataType;

constexpr std::array kTypes = {
    f32, f16, u8, s16, s32, qasymm8, qasymm8_signed, qsymm16, qsymm8, qsymm8_per_channel};

Tensor tensor(DataType type, const Shape& shape = {2}) {
  Tensor result{shape, type};
  if (type == qsymm8_per_channel) {
    result.scales.assign(static_cast<std::size_t>(element_count(shape)), 0.5F);
  } else if (info(type).is_quantized) {
    result.scale = 0.5F;
  }
  return result;
}

Call completed(const Call& call) { return find_builtin(call.op)->complete(call); }

void expect_refused(const Call& call, std::string_view argument, std::string_view rule) {
  const Status status = validate(call);
  EXPECT_EQ(status.code, Code::invalid_argument) << call.op << ": " << argument << ", " << rule;
  EXPECT_TRUE(status.message.starts_with(argument)) << status.message << "\ndoes not start with " << argument;
  EXPECT_NE(status.message.find(rule), std::string::npos) << status.message << "\nlacks " << rule;
}

TEST(Validation, OperatorsWithOneInputTakeExactlyTheirTypes) {
  for (const OperationPtr& operation : builtin_operations()) {
    const std::string op = operation->name();
    if (operation->samples().front().inputs.size() != 1) continue;
    std::set<DataType> wanted = {f32, f16};
    if (op == "rsqrt") wanted.insert({qasymm8, qasymm8_signed});
    if (op == "neg") wanted.insert(s32);
    if (op == "dequantize") wanted = {qasymm8, qasymm8_signed, qsymm16};
    for (const DataType type : kTypes) {
      const Call call{op, {tensor(type, {2, 3, 4})}, {op == "rsqrt" ? tensor(type, {2, 3, 4}) : Tensor()}};
      if (wanted.contains(type)) {
        EXPECT_EQ(validate(call).message, "");
      } else {
        expect_refused(call, "inputs[0].dtype", info(type).name);
      }
    }
  }
}

TEST(Validation, MultiplicationsTakeExactlyTheirTypes) {
  using Types = std::array<DataType, 3>;
  const std::set<Types> floats = {{f32, f32, f32}, {f16, f16, f16}};
  const std::set<Types> others = {{u8, u8, u8},
                                  {u8, u8, s16},
                                  {u8, s16, s16},
                                  {s16, u8, s16},
                                  {s16, s16, s16},
                                  {s32, s32, s32},
                                  {qasymm8, qasymm8, qasymm8},
                                  {qasymm8_signed, qasymm8_signed, qasymm8_signed},
                                  {qsymm16, qsymm16, qsymm16},
                                  {qsymm16, qsymm16, s32}};
  for (const DataType a : kTypes) {
    for (const DataType b : kTypes) {
      for (const DataType y : kTypes) {
        const auto accepts = [&](const char* op) {
          return validate({op, {tensor(a), tensor(b)}, {tensor(y)}}).ok();
        };
        SCOPED_TRACE(testing::Message() << info(a).name << " " << info(b).name << " " << info(y).name);
        EXPECT_EQ(accepts("mul"), floats.contains({a, b, y}) || others.contains({a, b, y}));
        EXPECT_EQ(accepts("complex_mul"), floats.contains({a, b, y}));
      }
    }
  }
}

TEST(Validation, AddMulAddTakesExactlyItsTypes) {
  for (const DataType type : kTypes) {
    for (const DataType coefficient : kTypes) {
      const bool quantized = (type == qasymm8 || type == qasymm8_signed) && info(coefficient).is_quantized;
      const Call call{
          "add_mul_add", {tensor(type), tensor(type), tensor(coefficient), tensor(type)}, {tensor(type)}};
      EXPECT_EQ(validate(call).ok(), quantized || (info(type).is_float && coefficient == type))
          << info(type).name << " " << info(coefficient).name;
    }
  }
}

TEST(Validation, TensorsAndViews) {
  const auto refuse = [](const Tensor& x, std::string_view argument, std::string_view rule) {
    expect_refused({"dequantize", {x}}, argument, rule);
  };
  refuse({{}, qasymm8, 1}, "inputs[0].shape", "1 to 6");
  refuse({{1, 1, 1, 1, 1, 1, 1}, qasymm8, 1}, "inputs[0].shape", "1 to 6");
  refuse({{3, 0}, qasymm8, 1}, "inputs[0].shape", "below 1");
  refuse({{INT64_MAX, INT64_MAX}, qasymm8, 1}, "inputs[0].shape", "too large");
  refuse({{3}}, "inputs[0].dtype", "missing");
  refuse({{3}, qasymm8}, "inputs[0].scale", "needs a scale");
  for (const float scale : {0.0F, -1.0F, NAN, INFINITY})
    refuse({{3}, qasymm8, scale}, "inputs[0].scale", "finite and above 0");
  refuse({{3}, qsymm16, 1, 5}, "inputs[0].zero_point", "must be 0");
  refuse({{3}, qasymm8, 1, 0, {}, {1, 1}}, "inputs[0].strides", "one for each");
  refuse({{3}, qasymm8, 1, 0, {}, {-1}}, "inputs[0].strides", "negative");
  refuse({{3}, qasymm8, 1, 0, {}, {INT64_MAX}}, "inputs[0]", "too far");
  refuse({{3}, qasymm8, 1, 0, {}, {}, -1}, "inputs[0].offset", "negative");

  const Tensor x = tensor(f32, {3, 4});
  expect_refused({"exp", {x, x}}, "inputs", "takes 1");
  expect_refused({"exp", {x}, {x, x}}, "outputs", "at most 1");
  expect_refused({"exp", {x}, {tensor(f32, {4, 3})}}, "outputs[0].shape", "[3, 4]");
  expect_refused({"exp", {x}, {tensor(f16, {3, 4})}}, "outputs[0].dtype", "f32");
  expect_refused({"exp", {x}, {{.strides = {2, 1}}}}, "outputs[0].strides", "overlap");
  expect_refused({"rsqrt", {tensor(qasymm8)}}, "outputs[0].scale", "needs a scale");
  expect_refused({"expp", {x}}, "op", "did you mean 'exp'");
}

TEST(Validation, Aliasing) {
  const Tensor x = tensor(f32, {3, 4});
  const Tensor row = tensor(f32, {4});
  expect_refused({"exp", {x}, {{.offset = 1, .alias = 0}}}, "outputs[0]", "exactly");
  expect_refused({"mul", {x, row}, {{.alias = 1}}}, "outputs[0].alias", "cannot overwrite");
  expect_refused({"mul", {tensor(f32, {3, 1}), row}, {}, {}, true}, "in_place", "no input");
  expect_refused({"mul", {tensor(u8), tensor(u8)}, {tensor(s16)}, {}, true}, "in_place", "no input");
  expect_refused({"mean_variance", {tensor(f32, {1, 2, 1})}, {}, {}, true}, "in_place", "never");
  expect_refused({"add_mul_add", {x, x, row, row}, {{.alias = 0}, {.alias = 0}}}, "outputs[1].alias",
                 "two outputs");
  expect_refused({"add_mul_add", {row, row, row, row}, {{.alias = 2}}}, "outputs[0].alias", "below 2");
}

TEST(Validation, Normalizations) {
  const Tensor image = tensor(f32, {1, 2, 3, 4});
  for (const double epsilon : {0.0, -1e-5, 1e-60}) {
    expect_refused({"instance_norm", {image}, {}, {{"epsilon", epsilon}}}, "epsilon", "above 0");
  }
  expect_refused({"instance_norm", {image}, {}, {{"gamma", 1e39}}}, "gamma", "finite");
  expect_refused({"instance_norm", {image}, {}, {{"beta", NAN}}}, "beta", "finite");
  expect_refused({"instance_norm", {image}, {}, {{"layout", "nhcw"}}}, "layout", "unknown value");
  expect_refused({"instance_norm", {image}, {}, {{"epsilom", 1.0}}}, "instance_norm",
                 "did you mean 'epsilon'");
  for (const char* op : {"instance_norm", "mean_variance"}) {
    expect_refused({op, {tensor(f32, {3, 4})}}, "inputs[0].shape", "rank 4");
    expect_refused({op, {tensor(f32, {2, 2, 2, 2, 2})}}, "inputs[0].shape", "rank 4");
  }
  expect_refused({"mean_stddev_norm", {image}, {}, {{"epsilon", -1e-5}}}, "epsilon", "at least 0");
  EXPECT_TRUE(validate({"mean_stddev_norm", {image}, {}, {{"epsilon", 0.0}}}).ok());
}

TEST(Validation, MultiplicationsAndAddMulAdd) {
  const Tensor x = tensor(f32, {3, 4});
  const Tensor row = tensor(f32, {4});
  const auto with = [](const Activation& activation) { return Parameters{{"activation", activation}}; };
  expect_refused({"mul", {x, tensor(f32, {3})}}, "inputs[1].shape", "does not broadcast");
  expect_refused({"mul", {x, x}, {}, {{"scale", -1.0}}}, "scale", "at least 0");
  expect_refused({"mul", {x, x}, {}, {{"scale", INFINITY}}}, "scale", "finite");
  expect_refused({"mul", {x, x}, {}, {{"rounding", "nearest"}}}, "rounding", "to_nearest");
  expect_refused({"mul", {x, x}, {}, {{"overflow", "wrapp"}}}, "overflow", "'wrap'");
  expect_refused({"mul", {x, x}, {}, with({"gelo"})}, "activation.function", "'gelu'");
  expect_refused({"mul", {x, x}, {}, with({"lu_bounded_relu", 1, 2})}, "activation", "below its lower bound");
  expect_refused({"mul", {x, x}, {}, with({"bounded_relu", -1})}, "activation", "below its lower bound");
  expect_refused({"mul", {x, x}, {}, with({"linear", NAN})}, "activation.a", "finite");
  expect_refused({"mul", {tensor(qasymm8), tensor(qasymm8)}, {}, with({"relu"})}, "activation",
                 "f32 and f16");
  expect_refused({"complex_mul", {x, x}}, "inputs[0].shape", "must be 2");
  expect_refused({"complex_mul", {tensor(f32, {3, 2}), tensor(f32, {3, 1})}}, "inputs[1].shape", "must be 2");

  expect_refused({"add_mul_add", {x, row, row, row}}, "inputs[1].shape", "does not broadcast");
  expect_refused({"add_mul_add", {x, x, tensor(f32, {1, 4}), row}}, "inputs[2].shape", "[4]");
  expect_refused({"add_mul_add", {x, x, row, tensor(f32, {3})}}, "inputs[3].shape", "[4]");
  expect_refused({"add_mul_add", {x, x, row, row}, {}, with({"gelu"})}, "activation", "not gelu");
  const Tensor q = tensor(qasymm8);
  expect_refused({"add_mul_add", {q, q, q, q}}, "outputs[0].scale", "needs a scale");
  expect_refused({"add_mul_add", {q, q, q, q}, {q, {}}}, "outputs[1].scale", "needs a scale");
}

TEST(Validation, OutputsAreDerived) {
  const Tensor product = completed({"mul", {tensor(u8, {3, 1}), tensor(s16, {4})}}).outputs.at(0);
  EXPECT_EQ(product.dtype, s16);
  EXPECT_EQ(product.shape, (Shape{3, 4}));

  const Tensor image = tensor(f16, {3, 4, 5});
  EXPECT_EQ(completed({"mean_variance", {image}}).outputs.at(0).shape, (Shape{1, 2, 3}));
  EXPECT_EQ(completed({"mean_variance", {image}}).outputs.at(0).dtype, f32);
  const Call half =
      completed({"mean_variance", {image}, {}, {{"layout", "nhwc"}, {"mixed_precision", false}}});
  EXPECT_EQ(half.outputs.at(0).shape, (Shape{1, 2, 5}));
  EXPECT_EQ(half.outputs.at(0).dtype, f16);

  // In place, an undescribed output takes the quantisation that it overwrites; a described one keeps its own.
  Call call{"mul", {{{4}, qasymm8, 0.5F, 1}, {{3, 4}, qasymm8, 0.25F, 2}}, {}, {}, true};
  EXPECT_EQ(completed(call).outputs.at(0), (Tensor{{3, 4}, qasymm8, 0.25F, 2, {}, {4, 1}, 0, 1}));
  call.outputs = {{.scale = 2}};
  EXPECT_EQ(completed(call).outputs.at(0), (Tensor{{3, 4}, qasymm8, 2, 0, {}, {4, 1}, 0, 1}));
}

TEST(Validation, ATensorMustFitTheDevice) {
  const Call call = completed({"exp", {tensor(f32, {1 << 16, 1 << 16})}});
  const auto pose = [&] {
    make_problem(*find_builtin("exp"), call, {.max_allocation = std::int64_t{1} << 32});
  };
  EXPECT_TRUE(error_message(pose, Code::unsupported).starts_with("inputs[0]: is too large for the device"));
}

TEST(Declarations, ThereAreFewerThanAThousandVariants) {
  std::set<std::string> keys;
  for (const OperationPtr& operation : builtin_operations()) {
    for (const Variant& variant : all_variants(*operation)) keys.insert(variant.key());
  }
  EXPECT_LT(keys.size(), 1000U);
}

}  // namespace
}  // namespace acl_tune::test
