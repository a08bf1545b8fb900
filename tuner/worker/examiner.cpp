#include "tuner/worker/examiner.hpp"

#include "compiler/process/serve.hpp"
#include "compiler/session.hpp"
#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "runtime/opencl/program.hpp"
#include "tuner/custom/kernel_examiner.hpp"
#include "tuner/space.hpp"

namespace acl_tune {
namespace {

constexpr std::uint64_t kSeed = 2;
constexpr std::int64_t kSmallCall = 4 << 20;

std::string digest_of(const std::vector<Bytes>& images) {
  std::string digests;
  for (const Bytes& image : images)
    digests += digest({reinterpret_cast<const char*>(image.data()), image.size()});
  return digests;
}

/// A plan for the case with this very variant: the choice's own, else any with its compiled axes.
std::optional<Plan> plan_with(const Variant& variant, const Case& item, const Choice& choice,
                              const Limits& limits) {
  const auto problem = problem_of(item, limits);
  const std::optional<Variant> named = problem->variant(choice);
  if (!named || named->key() != variant.key()) return std::nullopt;
  if (std::optional<Plan> plan = problem->plan(choice, limits)) return plan;
  const ChoiceSpace space(*problem, limits, Breadth::all);
  Choice compiled;
  for (const Axis& axis : space.axes()) {
    if (axis.compiled) compiled.set(axis.name, choice.word(axis.name));
  }
  const std::vector<Choice> found = space.list(1, compiled);
  return found.empty() ? std::nullopt : problem->plan(found.front(), limits);
}

/// The machine code of a user's kernel must agree with what the driver makes of the source.
std::optional<std::string> differs_from_source(PlanRunners& runners, const Case& item, const Plan& plan,
                                               const Runner& run) {
  const OpenDevice& device = runners.device();
  KernelExaminer examiner(runners, item);
  const auto error =
      examiner.adopt(runners.make(plan, build_program(device.context, device.handle, {&plan.variant, 1})));
  return error ? error : examiner.find_error(run, /*repeatedly=*/false);
}

}  // namespace

Examiner::Examiner(PlanRunners& runners, const Case& item)
    : runners_(runners), scratch_(*item.operation, item.call, Fill::awkward, kSeed) {}

std::optional<std::string> Examiner::find_error(const Runner& run) {
  std::vector<Bytes> after;
  {
    const CallMemory memory(runners_.device(), scratch_);
    runners_.poison_workspace();
    announce(Stage::launching);
    run(memory);
    runners_.device().finish();
    announce(Stage::computing);
    after = memory.read();
  }
  std::string result = digest_of(after);
  if (result == right_result_) return std::nullopt;
  std::optional<std::string> error = scratch_.find_error(after);
  if (!error) right_result_ = std::move(result);
  return error;
}

std::string Examiner::standard() const { return "double-precision reference"; }

void check_variant(PlanRunners& runners, const cl::Program& program, const Variant& variant, const Use& use) {
  announce(Stage::computing);
  const Case used = parse_case(use.case_text);
  std::vector<Case> cases;
  for (const Call& call : used.operation->samples()) {
    cases.push_back({"sample", used.operation, used.operation->complete(call)});
  }
  cases.insert(bytes_moved(used.call) <= kSmallCall || used.operation->description() != nullptr
                   ? cases.begin()
                   : cases.end(),
               used);
  for (const Case& item : cases) {
    const std::optional<Plan> plan = plan_with(variant, item, use.choice, runners.device().info.limits);
    if (!plan) continue;
    const Runner run = runners.make(*plan, program);
    const auto error = item.operation->description() != nullptr
                           ? differs_from_source(runners, item, *plan, run)
                           : Examiner(runners, item).find_error(run);
    if (error) fail(Code::driver, "its machine code gave a wrong result: {}", *error);
    return;
  }
  fail(Code::unsupported, "there is no call with which to check its machine code");
}

}  // namespace acl_tune
