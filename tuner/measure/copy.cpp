#include "tuner/measure/copy.hpp"

#include <algorithm>

#include "compiler/grouping.hpp"
#include "compiler/process/deadline.hpp"
#include "runtime/core/error.hpp"
#include "runtime/opencl/program.hpp"
#include "runtime/operators/catalog.hpp"
#include "tuner/space.hpp"

namespace acl_tune {
namespace {

constexpr std::size_t kMostChoices = 64;
constexpr double kBatchSeconds = 1e-3;
constexpr int kPasses = 4;
constexpr double kClearLoss = 1.5;

std::vector<Plan> copy_plans(std::int64_t bytes, const Limits& limits) {
  const OperationPtr copy = copy_operation();
  const auto problem =
      make_problem(*copy, copy->complete({copy->name(), {Tensor{{bytes}, DataType::u8}}}), limits);
  std::vector<Plan> plans;
  for (const Choice& choice : ChoiceSpace(*problem, limits, Breadth::likely).list(kMostChoices)) {
    if (std::optional<Plan> plan = problem->plan(choice, limits)) plans.push_back(std::move(*plan));
  }
  return plans;
}

}  // namespace

std::vector<Runner> Copier::kernel_runners(std::int64_t bytes) {
  const OpenDevice& device = runners_.device();
  const std::vector<Plan> plans = copy_plans(bytes, device.info.limits);
  std::vector<Variant> unbuilt;
  for (const Plan& plan : plans) {
    if (programs_.try_emplace(plan.variant.key()).second && !device.is_host())
      unbuilt.push_back(plan.variant);
  }
  // A kernel that this driver refuses just leaves the race.
  for (const std::vector<Variant>& group : group_variants(unbuilt)) {
    to_status([&] {
      const cl::Program program = build_program(device.context, device.handle, group);
      for (const Variant& variant : group) programs_[variant.key()] = program;
    });
  }
  std::vector<Runner> result;
  for (const Plan& plan : plans) {
    to_status([&] { result.push_back(runners_.make(plan, programs_[plan.variant.key()])); });
  }
  return result;
}

CopyRig Copier::fastest(const Call& call, bool kernels) {
  const OpenDevice& device = runners_.device();
  const std::int64_t bytes =
      std::clamp<std::int64_t>(bytes_moved(call) / 2, 1, device.info.limits.max_allocation);
  const auto size = static_cast<std::size_t>(bytes);
  Rig rig(device, CallMemory({Memory(device, size), Memory(device, size)}, {0, 1}));

  std::vector<Sampler> samplers;
  samplers.emplace_back([](const CallMemory& memory) { memory.buffers[1].copy_from(memory.buffers[0]); });
  if (kernels) {
    for (Runner& runner : kernel_runners(bytes)) samplers.emplace_back(std::move(runner));
  }
  std::vector<double> best(samplers.size(), kForever);
  for (int pass = 0; pass < kPasses; ++pass) {
    const double bar = kClearLoss * std::ranges::min(best);
    for (std::size_t i = 0; i < samplers.size(); ++i) {
      if (best[i] <= bar)
        to_status([&] { best[i] = std::min(best[i], samplers[i].sample(rig, kBatchSeconds)); });
    }
  }
  return {std::move(rig), samplers[static_cast<std::size_t>(std::ranges::min_element(best) - best.begin())]};
}

}  // namespace acl_tune
