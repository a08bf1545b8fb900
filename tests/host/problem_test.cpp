#include "runtime/host/problem.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "kernels/neon/folding.hpp"
#include "tests/host/harness.hpp"
#include "tests/support/errors.hpp"

namespace acl_tune::test {
namespace {

using enum DataType;

std::unique_ptr<Problem> problem_of(const Call& call) { return host_problem(completed(call)); }

std::vector<Choice> every_point(const Problem& problem) {
  std::vector<Choice> choices(1);
  for (const Axis& axis : problem.space(kFourThreads)) {
    std::vector<Choice> extended;
    for (Choice& choice : choices) {
      for (const std::string& value : axis.values) extended.push_back(choice.set(axis.name, value));
    }
    choices = std::move(extended);
  }
  return choices;
}

TEST(HostProblem, ListsItsOperatorsWhenAskedForAnother) {
  EXPECT_EQ(error_message(
                [] {
                  problem_of({"exp", {{{8}, f32}}});
                },
                Code::unsupported),
            "exp: needs an OpenCL device; the host's operators are add_mul_add and dequantize");
}

TEST(HostProblem, DefaultsToTheWidestTarget) {
  const Choice choice = problem_of(add_mul_add(qasymm8, {64, 64}, true))->default_choice(kFourThreads);
  EXPECT_EQ(choice.word("target"), name(simd::available_targets().back()));
#ifdef __aarch64__
  EXPECT_EQ(choice.word("target"), "neon");
#endif
}

TEST(HostProblem, RefusesTargetsThatTheProcessorLacksAndAdaptsThem) {
  using enum simd::Target;
  const auto problem = problem_of(add_mul_add(f32, {64, 64}, false));
  for (const simd::Target target : {plain, neon, avx2, avx512}) {
    EXPECT_EQ(problem->plan(choice_of(target), kFourThreads).has_value(),
              std::ranges::count(simd::available_targets(), target) == 1);
    EXPECT_TRUE(problem->plan(problem->adapt(choice_of(target, 2, 64), kFourThreads), kFourThreads));
  }
}

TEST(HostProblem, RefusesDamagedChoices) {
  const auto problem = problem_of(dequantize(qasymm8, {1 << 20}));
  const std::pair<const char*, const char*> damage[] = {
      {"target", "sse4"}, {"unroll", "3"}, {"unroll", "4294967297"}, {"threads", "0"},
      {"threads", "5"},   {"block", "-1"}, {"block", "x"},           {"stream", "2"}};
  for (const auto& [axis, value] : damage) {
    EXPECT_FALSE(problem->plan(problem->default_choice(kFourThreads).set(axis, value), kFourThreads)) << axis;
  }
  EXPECT_FALSE(problem->plan({}, kFourThreads));
  const Choice huge_block = choice_of(simd::Target::plain, 1, 4).set("block", INT64_MAX);
  EXPECT_EQ(find_error(dequantize(qasymm8, {1000}), huge_block), "");
}

TEST(HostProblem, OffersItsDefaultAndOnlyChoicesThatPlan) {
  for (const std::int64_t rows : {1, 100, 10000, 1000000}) {
    const auto problem = problem_of(add_mul_add(qasymm8, {rows, 58}, true));
    std::vector<Choice> offered = every_point(*problem);
    std::erase_if(offered, [&](const Choice& choice) {
      return !problem->worth_trying(choice, kFourThreads, Breadth::all);
    });
    for (const Choice& choice : offered) EXPECT_TRUE(problem->plan(choice, kFourThreads)) << choice.text();
    EXPECT_EQ(std::ranges::count(offered, problem->default_choice(kFourThreads)), 1);
    EXPECT_TRUE(problem->worth_trying(problem->default_choice(kFourThreads), kFourThreads, Breadth::likely));
  }
}

TEST(HostProblem, SharesAKeyAmongCallsThatDifferOnlyInOuterDimensions) {
  EXPECT_EQ(problem_of(add_mul_add(f16, {2, 3, 58}, false))->key(),
            problem_of(add_mul_add(f16, {6, 58}, false))->key());
  EXPECT_NE(problem_of(add_mul_add(f16, {58, 6}, false))->key(),
            problem_of(add_mul_add(f16, {6, 58}, false))->key());
  EXPECT_NE(problem_of(add_mul_add(f16, {6, 58}, true))->key(),
            problem_of(add_mul_add(f16, {6, 58}, false))->key());
}

TEST(HostProblem, UsesFixedPointUnlessWeightsOverflowOrMakeTies) {
  using enum simd::Arithmetic;
  const auto choose = [](double largest_mul, float sum_scale) {
    return simd::choose_arithmetic({.a = {0.1F}, .b = {0.2F}, .out = {0.09F}, .sum = {sum_scale}}, true,
                                   {largest_mul, 1, 0.003});
  };
  EXPECT_EQ(choose(0.89, 0.24F), fixed_point);
  EXPECT_EQ(choose(0.91, 0.24F), floating_point);
  EXPECT_EQ(choose(0.89, 0.4F), floating_point);
  EXPECT_EQ(choose(100, 0.24F), std::nullopt);
}

TEST(HostProblem, IsRightAtAnyScale) {
  for (std::size_t tensor = 0; tensor < 6; ++tensor) {
    for (const int exponent : {-100, -38, -20, -9, -7, -5, 5, 7, 9, 20, 38, 100}) {
      Call call = add_mul_add(qasymm8, {20, 67}, true);
      std::optional<float>& scale = (tensor < 4 ? call.inputs[tensor] : call.outputs[tensor - 4]).scale;
      scale = std::ldexp(scale.value(), exponent);
      EXPECT_EQ(find_error(call, problem_of(call)->default_choice(kFourThreads)), "")
          << tensor << " " << exponent;
    }
  }
}

TEST(HostProblem, IsRightWithZeroPointsOutsideTheType) {
  for (std::size_t tensor = 0; tensor < 6; ++tensor) {
    for (const int zero_point : {-65535, -20000, 300, 65535}) {
      Call call = add_mul_add(qasymm8_signed, {20, 67}, true);
      (tensor < 4 ? call.inputs[tensor] : call.outputs[tensor - 4]).zero_point = zero_point;
      EXPECT_EQ(find_error(call, problem_of(call)->default_choice(kFourThreads)), "")
          << tensor << " " << zero_point;
    }
  }
}

}  // namespace
}  // namespace acl_tune::test
