#include "tests/operators/harness.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/grouping.hpp"
#include "runtime/core/error.hpp"
#include "runtime/opencl/executable.hpp"
#include "runtime/opencl/program.hpp"
#include "runtime/operators/catalog.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/device.hpp"
#include "tests/support/paths.hpp"

namespace acl_tune::test {
namespace {

const cl::Program& built_program(const Variant& variant) {
  static auto* const built = new std::map<std::size_t, cl::Program>;  // Outlives the driver, like the device.
  const std::optional<std::size_t> index = program_of(variant);
  if (!index) fail(Code::internal, "no sample reaches the variant {}", variant.label());
  if (!built->contains(*index)) {
    built->emplace(*index, build_program(test_device().context, test_device().device, programs()[*index]));
  }
  return built->at(*index);
}

cl::Buffer upload(const Bytes& image) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(test_device().context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, image.size(),
                    const_cast<std::byte*>(image.data()), &status);
  check(status, "clCreateBuffer");
  return buffer;
}

void download(const cl::Buffer& buffer, Bytes& image, std::size_t size) {
  image.resize(size);
  check(test_device().queue.enqueueReadBuffer(buffer, CL_TRUE, 0, size, image.data()), "clEnqueueReadBuffer");
}

/// Returns whether the guard after the workspace is intact.
bool run_plan(const Plan& plan, const Scratch& scratch, std::vector<Bytes>& after) {
  const TestDevice& device = test_device();
  Executable executable(device.context, device.device, built_program(plan.variant), plan);
  std::vector<cl::Buffer> buffers;
  for (const Bytes& image : scratch.buffers()) buffers.push_back(upload(image));
  std::vector<cl_mem> tensors;
  for (const std::size_t index : scratch.buffer_of_tensor()) tensors.push_back(buffers[index]());

  constexpr std::size_t kGuardBytes = 256;
  constexpr std::byte kNanPattern{0xff};
  Bytes workspace_image(static_cast<std::size_t>(plan.workspace_bytes) + kGuardBytes, kNanPattern);
  const cl::Buffer workspace = plan.workspace_bytes > 0 ? upload(workspace_image) : cl::Buffer();
  executable.enqueue(device.queue(), tensors, workspace());

  after.resize(buffers.size());
  for (std::size_t i = 0; i < buffers.size(); ++i)
    download(buffers[i], after[i], scratch.buffers()[i].size());
  if (plan.workspace_bytes > 0) download(workspace, workspace_image, workspace_image.size());
  return std::ranges::count(std::span(workspace_image).last(kGuardBytes), kNanPattern) == kGuardBytes;
}

}  // namespace

Effort effort() {
  const std::string word = environment_value("ACL_TUNE_TEST_EFFORT");
  if (word.empty() || word == "normal") return Effort::normal;
  if (word != "small" && word != "full") reject("ACL_TUNE_TEST_EFFORT: must be small, normal or full");
  return word == "small" ? Effort::small : Effort::full;
}

std::uint64_t test_seed() {
  const std::string text = environment_value("ACL_TUNE_TEST_SEED");
  return text.empty() ? 1 : std::stoull(text);
}

std::vector<OperationPtr> all_operations() {
  std::vector<OperationPtr> operations = builtin_operations();
  operations.push_back(copy_operation());
  return operations;
}

const std::vector<std::vector<Variant>>& programs() {
  static const auto groups = [] {
    std::vector<std::vector<Variant>> result;
    std::set<std::string> seen;
    for (const OperationPtr& operation : all_operations()) {
      for (std::vector<Variant>& group : group_variants(all_variants(*operation))) {
        std::erase_if(group, [&](const Variant& variant) {
          return !variant.why_unsupported(test_device().info.limits).empty() ||
                 !seen.insert(variant.key()).second;
        });
        if (!group.empty()) result.push_back(std::move(group));
      }
    }
    return result;
  }();
  return groups;
}

std::optional<std::size_t> program_of(const Variant& variant) {
  static const auto index_of_key = [] {
    std::map<std::string, std::size_t> result;
    for (std::size_t i = 0; i < programs().size(); ++i) {
      for (const Variant& member : programs()[i]) result.emplace(member.key(), i);
    }
    return result;
  }();
  const auto found = index_of_key.find(variant.key());
  return found == index_of_key.end() ? std::nullopt : std::optional(found->second);
}

Limits limits_as(DeviceKind kind) {
  Limits limits = test_device().info.limits;
  limits.kind = kind;
  return limits;
}

Case builtin_case(const Call& call) {
  const OperationPtr operation = find_builtin(call.op);
  return {"", operation, operation->complete(call)};
}

Trial::Trial(const Case& test_case, Fill fill, std::uint64_t seed)
    : case_(test_case),
      problem_(make_problem(*case_.operation, case_.call, test_device().info.limits)),
      fill_(fill),
      seed_(seed),
      scratch_(*case_.operation, case_.call, fill, seed) {}

testing::AssertionResult Trial::is_right(const Choice& choice, const Limits& limits) {
  const std::optional<Plan> plan = problem_->plan(choice, limits);
  std::optional<std::string> error = "the choice is illegal";
  try {
    if (plan) {
      error = run_plan(*plan, scratch_, after_) ? scratch_.find_error(after_) : "it wrote past its workspace";
    }
  } catch (const Error& thrown) {
    error = thrown.what();
  }
  if (!error) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format(
             "{}\nvariant: {}\nchoice: {}\ndata: {}, seed {}\n{}", *error,
             plan ? plan->variant.label() : "none", choice.text(),
             fill_ == Fill::timing ? "timing" : "awkward", seed_, call_text(case_.operation, case_.call));
}

void Trial::expect_right_untuned(const std::function<void(const std::vector<Bytes>&)>& also) {
  std::set<Choice> seen;
  for (const DeviceKind kind : {DeviceKind::gpu, DeviceKind::cpu}) {
    const Limits limits = limits_as(kind);
    for (const Choice& choice : {problem_->default_choice(limits), problem_->generic_choice(limits)}) {
      if (!seen.insert(choice).second) continue;
      SCOPED_TRACE(choice.text());
      ASSERT_TRUE(is_right(choice, limits));
      if (also) also(after_);
    }
  }
}

void Trial::expect_right_with_every_variant() {
  const Limits& limits = test_device().info.limits;
  std::set<Choice> choices;
  for (const Choice& partial : variant_choices(*problem_)) {
    const Choice choice = problem_->adapt(partial, limits);
    if (problem_->plan(choice, limits)) choices.insert(choice);
  }
  ASSERT_FALSE(choices.empty());
  for (const Choice& choice : choices) ASSERT_TRUE(is_right(choice, limits));
}

Choice with_random_settings(const Problem& problem, const Choice& choice, const Limits& limits,
                            const Draw& draw) {
  const std::vector<Axis> space = problem.space(limits);
  for (int attempt = 0; attempt < 8; ++attempt) {
    Choice other = choice;
    for (const Axis& axis : space) {
      if (axis.compiled || (axis.name == "local" && effort() != Effort::full)) continue;
      other.set(axis.name, axis.values[static_cast<std::size_t>(draw(0, std::ssize(axis.values) - 1))]);
    }
    if (problem.plan(other, limits)) return other;
  }
  return choice;
}

}  // namespace acl_tune::test
