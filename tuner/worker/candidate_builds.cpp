#include "tuner/worker/candidate_builds.hpp"

#include <algorithm>
#include <utility>

#include "compiler/grouping.hpp"
#include "compiler/vendors/pocl.hpp"

namespace acl_tune {
namespace {

// Seconds, as PoCL and NVIDIA's driver roughly take them.
constexpr double kProgramEffort = 0.3;
constexpr double kBatchedVariantEffort = 0.1;
constexpr double kShapeEffort = 0.1;

constexpr std::size_t kMostPrograms = 256;

}  // namespace

CandidateBuilds::CandidateBuilds(const DeviceInfo& device, BuildPool& pool)
    : pool_(pool), specialises_(pocl::drives(device.identity)), launching_(specialises_) {}

std::size_t CandidateBuilds::new_shapes(const Plan& plan) const {
  if (!specialises_) return 0;
  return static_cast<std::size_t>(std::ranges::count_if(
      pocl::launch_shapes(plan), [&](const std::string& shape) { return !shapes_.contains(shape); }));
}

double CandidateBuilds::effort(const Plan& plan) const {
  const double variant = plan.variant.family->batchable ? kBatchedVariantEffort : kProgramEffort;
  const double alone = (builds_.contains(plan.variant.key()) ? 0 : variant) +
                       kShapeEffort * static_cast<double>(new_shapes(plan));
  // A round waits for its slowest build, so builders help only half as much as their number.
  return alone / std::max(static_cast<double>(pool_.jobs()) / 2, 1.0);
}

bool CandidateBuilds::launches_at_once(const Plan& plan) const {
  return !specialises_ || (launching_ && new_shapes(plan) == 0);
}

std::size_t CandidateBuilds::launch_shapes(const Variant& variant) const {
  const std::string key = variant.key();
  return static_cast<std::size_t>(
      std::ranges::count_if(shapes_, [&](const std::string& shape) { return shape.starts_with(key); }));
}

void CandidateBuilds::order(const Plan& plan, Use use) {
  if (builds_.try_emplace(plan.variant.key()).second) ordered_.variants.push_back(plan.variant);
  if (new_shapes(plan) == 0) return;
  for (std::string& shape : pocl::launch_shapes(plan)) shapes_.insert(std::move(shape));
  if (launching_) ordered_.uses.push_back(std::move(use));
}

void CandidateBuilds::submit() {
  const BuildJob all = std::exchange(ordered_, {Purpose::candidate});
  for (std::vector<Variant>& group :
       group_variants(all.variants, even_group_size(all.variants.size(), pool_.jobs()))) {
    submit(all.only(std::move(group)));
  }
  for (const Use& use : all.uses) {
    const auto& program = builds_[use.variant_key].program;
    if (program) submit({Purpose::candidate, program->variants, {use}});
  }
}

void CandidateBuilds::submit(BuildJob job) {
  pool_.submit(std::move(job), [this](const BuildResult& result) { accept(result); });
}

void CandidateBuilds::accept(const BuildResult& result) {
  if (result.launch_failed) launching_ = false;
  const Variant& first = result.program.variants.front();
  if (builds_[first.key()].program) return;
  if (result.failure) {
    builds_[first.key()].failure.emplace(*result.failure, result.detail);
    if (*result.failure != Outcome::build_failed) casualties_.push_back(first.label());
    return;
  }
  oldest_first_.push_back(std::make_shared<const ProgramRecord>(result.program));
  for (const Variant& variant : result.program.variants)
    builds_[variant.key()].program = oldest_first_.back();
}

std::shared_ptr<const ProgramRecord> CandidateBuilds::program(const Variant& variant) {
  for (; oldest_first_.size() > kMostPrograms; oldest_first_.pop_front()) {
    for (const Variant& forgotten : oldest_first_.front()->variants) builds_.erase(forgotten.key());
  }
  const Build& build = builds_[variant.key()];
  if (!build.program && !build.failure) {
    submit({Purpose::candidate, {variant}});
    pool_.wait();
  }
  if (build.failure) throw *build.failure;
  return build.program;
}

}  // namespace acl_tune
