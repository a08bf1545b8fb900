#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

#include "runtime/operators/catalog.hpp"
#include "tests/operators/harness.hpp"
#include "tests/support/calls.hpp"

namespace acl_tune::test {
namespace {

std::int64_t draw(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

template <typename T>
T pick(const std::vector<T>& items) {
  return items[static_cast<std::size_t>(draw(0, std::ssize(items) - 1))];
}

void expect_property(int runs, const std::function<void()>& property) {
  rc::detail::TestParams parameters;
  parameters.seed = test_seed();
  parameters.maxSuccess = runs;
  rc::detail::TestListenerAdapter silent;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, silent);
  if (result.is<rc::detail::SuccessResult>()) return;
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  FAIL() << message.str();
}

void require_right(Trial& trial, const Choice& choice, const Limits& limits) {
  const testing::AssertionResult result = trial.is_right(choice, limits);
  if (!result) RC_FAIL(result.message());
}

/// Changes one field to something that may or may not be valid.
void disturb(Call& call) {
  if (call.outputs.empty()) call.outputs.emplace_back();
  std::vector<Tensor>& tensors = draw(0, 2) < 2 ? call.inputs : call.outputs;
  Tensor& tensor = tensors[static_cast<std::size_t>(draw(0, std::ssize(tensors) - 1))];
  const auto disturb_list = [](Shape& list) {
    list.resize(static_cast<std::size_t>(std::max<std::int64_t>(std::ssize(list) + draw(-1, 1), 0)), 1);
    if (!list.empty()) list[static_cast<std::size_t>(draw(0, std::ssize(list) - 1))] = draw(-1, 3);
  };
  pick<std::function<void()>>({
      [&] { disturb_list(tensor.shape); },
      [&] { disturb_list(tensor.strides); },
      [&] { tensor.offset = draw(-1, 2); },
      [&] { tensor.dtype = static_cast<DataType>(draw(0, 10)); },
      [&] {
        tensor.scale = pick<float>({0, -1, NAN, INFINITY});
      },
      [&] {
        tensor.zero_point = pick<std::int32_t>({1, -1, INT32_MAX, INT32_MIN});
      },
      [&] { tensor.alias = draw(0, 4); },
      [&] { call.in_place = true; },
      [&] { tensors.pop_back(); },
      [&] { tensors.push_back(Tensor(tensor)); },
  })();
}

class Properties : public testing::TestWithParam<std::string> {
 protected:
  const OperationPtr operation_ = find_builtin(GetParam());
  CallGenerator generator_{draw, by_effort(200, 20'000, 300'000)};
};

TEST_P(Properties, AnyValidCallIsRightWithAnyLegalChoice) {
  expect_property(by_effort(5, 150, 300), [&] {
    const Call call = operation_->complete(generator_.call(*operation_));
    Trial trial({"", operation_, call}, pick<Fill>({Fill::awkward, Fill::awkward, Fill::timing}),
                static_cast<std::uint64_t>(draw(0, 999)));
    const Problem& problem = trial.problem();
    const Limits limits = limits_as(pick<DeviceKind>({DeviceKind::gpu, DeviceKind::cpu}));
    require_right(trial, problem.default_choice(limits), limits);
    require_right(trial, problem.generic_choice(limits), limits);

    const Choice other = problem.adapt(pick(variant_choices(problem)), limits);
    if (problem.plan(other, limits))
      require_right(trial, with_random_settings(problem, other, limits, draw), limits);
  });
}

TEST_P(Properties, ADisturbedCallIsRightOrRefusedByName) {
  expect_property(by_effort(10, 200, 400), [&] {
    Call call = generator_.call(*operation_);
    disturb(call);
    const Status status = validate(call);
    if (status.ok()) {
      Trial trial({"", operation_, operation_->complete(call)}, Fill::awkward);
      const Limits limits = limits_as(pick<DeviceKind>({DeviceKind::gpu, DeviceKind::cpu}));
      return require_right(trial, trial.problem().default_choice(limits), limits);
    }
    const std::string& message = status.message;
    const bool names_argument =
        message.starts_with("inputs") || message.starts_with("outputs") || message.starts_with("in_place");
    if (status.code != Code::invalid_argument || !names_argument || message.find(": ") == std::string::npos) {
      RC_FAIL(message);
    }
  });
}

TEST_P(Properties, ACompleteCallSurvivesCompletingAndWritingDown) {
  expect_property(by_effort(10, 200, 200), [&] {
    const Call call = operation_->complete(generator_.call(*operation_));
    const std::string text = call_text(operation_, call);
    if (operation_->complete(call) != call) RC_FAIL("completing it again changed " + text);
    if (parse_workload(text, "test.json").cases.at(0).call != call)
      RC_FAIL("reading it back changed " + text);
  });
}

std::vector<std::string> operator_names() {
  std::vector<std::string> names;
  for (const OperationPtr& operation : builtin_operations()) names.push_back(operation->name());
  return names;
}

INSTANTIATE_TEST_SUITE_P(Random, Properties, testing::ValuesIn(operator_names()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace acl_tune::test
