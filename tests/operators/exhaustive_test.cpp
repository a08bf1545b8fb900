// Types with few values are checked on all of them.
#include <array>

#include "tests/operators/harness.hpp"

namespace acl_tune::test {
namespace {

using enum DataType;

constexpr std::int64_t kAll = 65536;
constexpr std::array kUnary = {"rsqrt", "exp", "neg", "sin", "abs", "log", "round"};

class Exhaustive : public testing::Test {
  void SetUp() override {
    if (effort() == Effort::small) GTEST_SKIP() << "too large for a simulator";
  }
};

template <typename Bits, typename Make>
void set_bits(Trial& trial, std::size_t input, std::int64_t count, Make make) {
  std::vector<Bits> bits(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = static_cast<Bits>(make(i));
  trial.scratch().set_input(input, std::as_bytes(std::span(bits)));
}

void expect_right_on_all_pairs(const Call& call) {
  Trial trial(builtin_case(call), Fill::timing);
  set_bits<std::uint8_t>(trial, 0, kAll, [](std::size_t i) { return i; });
  set_bits<std::uint8_t>(trial, 1, kAll, [](std::size_t i) { return i >> 8; });
  trial.expect_right_with_every_variant();
}

TEST_F(Exhaustive, mul_u8) {
  const Tensor input{{kAll}, u8};
  for (const DataType output : {u8, s16}) {
    for (const double scale : {1.0, 0.5, 0x1p-7, 0x1p-15, 1.0 / 255, 1.5, 0.3, 1.0 / 3, 2.0}) {
      for (const char* rounding : {"to_zero", "to_nearest_up", "to_nearest_even"}) {
        for (const char* overflow : {"saturate", "wrap"}) {
          expect_right_on_all_pairs({"mul",
                                     {input, input},
                                     {{.dtype = output}},
                                     {{"scale", scale}, {"rounding", rounding}, {"overflow", overflow}}});
        }
      }
    }
  }
}

TEST_F(Exhaustive, mul_and_add_mul_add_quantized) {
  for (const DataType type : {qasymm8, qasymm8_signed}) {
    const auto tensor = [&](float scale, int zero_point) { return Tensor{{kAll}, type, scale, zero_point}; };
    for (const double scale : {1.0, 2.0, 1.0 / 255}) {
      expect_right_on_all_pairs({"mul",
                                 {tensor(5.0F / 255, 20), tensor(2.0F / 255, 10)},
                                 {tensor(1.0F / 255, 5)},
                                 {{"scale", scale}}});
      expect_right_on_all_pairs(
          {"mul", {tensor(0.5F, 127), tensor(0.25F, 0)}, {tensor(16, 101)}, {{"scale", scale}}});
    }
    expect_right_on_all_pairs({"add_mul_add",
                               {tensor(0.1F, 10), tensor(0.2F, 60), tensor(0.001F, 55), tensor(0.02F, 20)},
                               {tensor(0.06F, 80), tensor(0.24F, 39)}});
  }
}

TEST_F(Exhaustive, unary_f16) {
  for (const char* op : kUnary) {
    Trial trial(builtin_case({op, {{{kAll}, f16}}}), Fill::timing);
    set_bits<std::uint16_t>(trial, 0, kAll, std::identity());
    trial.expect_right_with_every_variant();
  }
}

TEST_F(Exhaustive, unary_f32_at_every_exponent) {
  const std::int64_t count = by_effort(0, 1 << 20, 1 << 24) - 1;
  const auto step = static_cast<std::size_t>(UINT32_MAX / count) | 1;  // Odd, so that the low bits vary.
  for (const char* op : kUnary) {
    Trial trial(builtin_case({op, {{{count}, f32}}}), Fill::timing);
    set_bits<std::uint32_t>(trial, 0, count, [&](std::size_t i) { return i * step; });
    trial.expect_right_untuned();
  }
}

TEST_F(Exhaustive, mul_activations_f16) {
  for (const char* function :
       {"relu", "bounded_relu", "lu_bounded_relu", "leaky_relu", "linear", "abs", "square", "sqrt",
        "logistic", "tanh", "soft_relu", "elu", "hard_swish", "swish", "gelu"}) {
    const Tensor input{{kAll}, f16};
    Trial trial(builtin_case({"mul", {input, input}, {}, {{"activation", Activation{function, 1.3, -0.6}}}}),
                Fill::timing);
    set_bits<std::uint16_t>(trial, 0, kAll, std::identity());
    set_bits<std::uint16_t>(trial, 1, kAll, [](std::size_t /*i*/) { return 0x3c00; });  // 1.0
    trial.expect_right_untuned();
  }
}

TEST_F(Exhaustive, dequantize_and_rsqrt_quantized) {
  for (const auto& [type, zero_point] : {std::pair{qasymm8, 0}, {qasymm8, 77}, {qasymm8_signed, -128}}) {
    const Tensor input{{256}, type, 0.4044F, zero_point};
    for (const Call& call :
         {Call{"dequantize", {input}}, Call{"rsqrt", {input}, {{{}, type, 0.0027F, zero_point}}}}) {
      Trial trial(builtin_case(call), Fill::timing);
      set_bits<std::uint8_t>(trial, 0, 256, std::identity());
      trial.expect_right_with_every_variant();
    }
  }
  Trial trial(builtin_case({"dequantize", {{{kAll}, qsymm16, 0.0123F}}}), Fill::timing);
  set_bits<std::uint16_t>(trial, 0, kAll, std::identity());
  trial.expect_right_with_every_variant();
}

}  // namespace
}  // namespace acl_tune::test
