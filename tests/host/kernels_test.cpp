// Every target that this processor has, against the references, with pages that fault around each buffer.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "runtime/host/problem.hpp"
#include "tests/host/harness.hpp"

namespace acl_tune::test {
namespace {

class HostKernels : public testing::TestWithParam<simd::Target> {
 protected:
  static Choice choice(int unroll = 4) { return choice_of(GetParam(), unroll); }

  /// Runs a call on the given inputs, checks it against the reference and returns the outputs.
  template <typename T>
  static std::vector<std::vector<T>> run(const Call& call, const std::vector<std::vector<T>>& inputs) {
    const Call complete = completed(call);
    Scratch scratch = make_scratch(complete);
    for (std::size_t i = 0; i < inputs.size(); ++i) scratch.set_input(i, std::as_bytes(std::span(inputs[i])));
    const std::vector<Bytes> after = run_guarded(complete, choice(), scratch);
    EXPECT_EQ(scratch.find_error(after).value_or(""), "");
    std::vector<std::vector<T>> outputs;
    for (std::size_t i = 0; i < complete.outputs.size(); ++i) {
      const Bytes bytes = scratch.output(i, after);
      std::ranges::copy(bytes,
                        reinterpret_cast<std::byte*>(outputs.emplace_back(bytes.size() / sizeof(T)).data()));
    }
    return outputs;
  }
};

std::vector<Call> every_kernel(const Shape& shape) {
  std::vector<Call> calls = {copy(shape)};
  for (const DataType type : kDequantizeTypes) calls.push_back(dequantize(type, shape));
  for (const DataType type : kAddMulAddTypes) {
    for (const bool with_sum : {false, true}) calls.push_back(add_mul_add(type, shape, with_sum));
  }
  return calls;
}

TEST_P(HostKernels, StayInsideBuffersOfEveryShortLength) {
  for (std::int64_t length = 1; length <= 130; ++length) {
    for (const Call& call : every_kernel({length})) {
      ASSERT_EQ(find_error(call, choice(), {.at_end = length % 8 != 0}), "");
    }
  }
}

TEST_P(HostKernels, AreRightInEveryLoopAtAnyAlignment) {
  for (const Call& call : every_kernel({41, 58})) {
    for (const int unroll : simd::kUnrolls) {
      for (const bool stream : {false, true}) {
        for (const Placement placement : {Placement{false, 0}, {true, 0}, {false, 20}, {false, 1}}) {
          ASSERT_EQ(find_error(call, choice_of(GetParam(), unroll, 1, 0, stream), placement), "");
        }
      }
    }
  }
}

TEST_P(HostKernels, RepeatCoefficientsOfEveryWidth) {
  for (const std::int64_t channels : {1, 3, 16, 58, 255, 256, 257, 2048, 4095, 4096, 4097, 9000}) {
    for (const DataType type : kAddMulAddTypes) {
      const Call call = add_mul_add(type, {16000 / channels + 2, channels}, false);
      ASSERT_EQ(find_error(call, choice_of(GetParam(), 4, 3, 5000), {.gap = 12}), "");
    }
  }
}

TEST_P(HostKernels, WriteEitherOutputOverEitherInput) {
  for (const DataType type : kAddMulAddTypes) {
    for (const std::size_t input : {0U, 1U}) {
      Call call = add_mul_add(type, {37, 67}, true);
      call.outputs[0].alias = input;
      call.outputs[1].alias = 1 - input;
      ASSERT_EQ(find_error(call, choice_of(GetParam(), 2, 2, 0, true), {.gap = 4}), "");
    }
  }
}

TEST_P(HostKernels, RoundTiesAwayFromZero) {
  Call call = add_mul_add(DataType::qasymm8_signed, {256, 1}, true);
  for (Tensor& input : call.inputs) input = {input.shape, input.dtype, 1.0F};
  for (Tensor& output : call.outputs) output = {output.shape, output.dtype, 2.0F, 7};
  call.inputs[2].scale = 1.0F / 64;
  std::vector<std::int8_t> values(256);
  std::iota(values.begin(), values.end(), -128);
  const auto outputs = run<std::int8_t>(call, {values, std::vector<std::int8_t>(256), {64}, {0}});
  for (std::int8_t& value : values) value = static_cast<std::int8_t>(std::lround(value / 2.0) + 7);
  EXPECT_EQ(outputs[0], values);
  EXPECT_EQ(outputs[1], values);
}

// The scales run from weights that fixed point just holds to those that it must leave to floating point.
TEST_P(HostKernels, AreRightForEveryPairOfBytesInBothFormsOfArithmetic) {
  std::vector<std::uint8_t> a(65536);
  std::vector<std::uint8_t> b(65536);
  for (std::size_t i = 0; i < a.size(); ++i) {
    a[i] = static_cast<std::uint8_t>(i);
    b[i] = static_cast<std::uint8_t>(i >> 8);
  }
  for (const DataType type : {DataType::qasymm8, DataType::qasymm8_signed}) {
    for (const float weight : {0.013F, 1.3F, 1.9999F, 2.0001F, 9.7F}) {
      Call call = add_mul_add(type, {32768, 2}, true);
      call.inputs[2] = {{2}, DataType::qsymm8, weight * 0.09F / 0.2F / 128};
      call.outputs[1].scale = 0.2F / weight;
      run<std::uint8_t>(call, {a, b, {0x80, 0x7F}, {3, 250}});
    }
  }
}

TEST_P(HostKernels, KeepNanAndInfinity) {
  Call call = add_mul_add(DataType::f32, {4, 1}, false);
  call.parameters["activation"] = Activation{"relu"};
  const auto out = run<float>(call, {{NAN, INFINITY, -INFINITY, -1}, {0, 0, 0, 0}, {2}, {1}})[0];
  EXPECT_TRUE(std::isnan(out[0]));
  EXPECT_EQ(std::vector(out.begin() + 1, out.end()), (std::vector<float>{INFINITY, 0, 0}));
}

TEST_P(HostKernels, RoundSumsOfEveryHalf) {
  std::vector<std::uint16_t> all(65536);
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::uint16_t> neighbours = all;
  std::rotate(neighbours.begin(), neighbours.begin() + 1, neighbours.end());  // Neighbours add up to a tie.
  constexpr std::uint16_t kOneThird = 0x3555;
  run<std::uint16_t>(add_mul_add(DataType::f16, {65536, 1}, true), {all, neighbours, {kOneThird}, {0}});
}

TEST_P(HostKernels, DequantizeEveryValueExactly) {
  std::vector<std::int16_t> all(65536);
  std::iota(all.begin(), all.end(), -32768);
  run<std::int16_t>(dequantize(DataType::qsymm16, {65536}), {all});
}

class RandomCalls {
 public:
  explicit RandomCalls(std::uint64_t seed) : random_(seed) {}

  int between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }
  template <typename T, std::size_t kSize>
  T one_of(const std::array<T, kSize>& values) {
    return values[random_() % kSize];
  }

  Call next() {
    Shape shape(static_cast<std::size_t>(between(1, 6)));
    for (std::int64_t& extent : shape) extent = between(1, shape.size() > 3 ? 3 : 12);
    shape.back() = between(1, one_of(std::array{5, 70, 300}));
    Call call =
        completed(between(0, 4) == 0 ? dequantize(one_of(kDequantizeTypes), shape) : next_add_mul_add(shape));
    for (Tensor& input : call.inputs) scatter(input, /*may_repeat=*/true);
    for (Tensor& output : call.outputs) scatter(output, /*may_repeat=*/false);
    if (call.op == "add_mul_add" && between(0, 3) == 0) overwrite_an_input(call);
    return call;
  }

 private:
  Call next_add_mul_add(const Shape& shape) {
    using enum DataType;
    Call call = add_mul_add(one_of(kAddMulAddTypes), shape, between(0, 1) == 1);
    call.parameters["activation"] = one_of(std::array<Activation, 4>{
        {{"identity"}, {"relu"}, {"bounded_relu", 6}, {"lu_bounded_relu", 8.1, -2.3}}});
    if (info(call.inputs[0].dtype).is_float) return call;
    for (const std::size_t i : {2U, 3U}) {
      call.inputs[i].dtype = one_of(std::array{qasymm8, qasymm8_signed, qsymm8, qsymm8_per_channel, qsymm16});
    }
    for (Tensor& input : call.inputs) requantize(input);
    for (Tensor& output : call.outputs) requantize(output);
    return call;
  }

  float scale_near(float scale) { return scale * std::exp2(static_cast<float>(between(-300, 300)) / 100); }

  void requantize(Tensor& tensor) {
    const float scale = tensor.scale.value() / (tensor.dtype == DataType::qsymm16 ? 256.0F : 1.0F);
    const bool asymmetric = tensor.dtype == DataType::qasymm8 || tensor.dtype == DataType::qasymm8_signed;
    tensor.zero_point = asymmetric ? between(0, 255) + static_cast<int>(lowest(tensor.dtype)) : 0;
    tensor.scale = scale_near(scale);
    if (tensor.dtype != DataType::qsymm8_per_channel) return;
    tensor.scale.reset();
    for (std::int64_t i = 0; i < tensor.shape[0]; ++i) tensor.scales.push_back(scale_near(scale));
  }

  /// Leaves about half of the tensors dense; the others get gaps, or another order of dimensions.
  void scatter(Tensor& tensor, bool may_repeat) {
    tensor.offset = between(0, 1) * between(0, 70);
    if (between(0, 1) == 0) return;
    std::vector<std::size_t> order(tensor.shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    if (between(0, 3) == 0) std::ranges::shuffle(order, random_);
    std::int64_t stride = one_of(std::array{1, 1, 1, 2});
    for (const std::size_t axis : order) {
      tensor.strides[axis] = may_repeat && between(0, 7) == 0 ? 0 : stride;
      stride = stride * tensor.shape[axis] + one_of(std::array{0, 0, 1, 7});
    }
  }

  void overwrite_an_input(Call& call) {
    Tensor& output = between(0, 1) == 0 ? call.outputs.front() : call.outputs.back();
    output.alias = between(0, 1);
    call.inputs[*output.alias].strides = output.strides;
    call.inputs[*output.alias].offset = output.offset;
  }

  std::mt19937_64 random_;
};

TEST_P(HostKernels, AreRightForRandomCallsAndChoices) {
  constexpr std::uint64_t kTrials = 600;
  std::uint64_t on_this_target = 0;
  for (std::uint64_t seed = 0; seed < kTrials; ++seed) {
    RandomCalls random(seed);
    const Call call = completed(random.next());
    Choice choice = choice_of(GetParam(), random.one_of(simd::kUnrolls));
    choice.set("threads", random.between(1, 4)).set("block", random.one_of(std::array{0, 7, 1000}));
    choice.set("stream", random.between(0, 1));
    if (host_problem(call)->plan(choice, kFourThreads)) {
      ++on_this_target;
    } else {
      choice.set("target", "plain");
    }
    const Placement placement{random.between(0, 1) == 0,
                              random.one_of(std::array<std::size_t, 4>{0, 0, 3, 16})};
    ASSERT_EQ(find_error(call, choice, placement, seed), "") << "seed " << seed;
  }
  EXPECT_GT(on_this_target, kTrials * 9 / 10);
}

INSTANTIATE_TEST_SUITE_P(Targets, HostKernels, testing::ValuesIn(simd::available_targets()),
                         [](const auto& test) { return std::string(name(test.param)); });

}  // namespace
}  // namespace acl_tune::test
