#include "compiler/wanted.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "compiler/grouping.hpp"
#include "compiler/vendors/pocl.hpp"
#include "runtime/core/error.hpp"
#include "runtime/custom/description.hpp"

namespace acl_tune {

WantedVariants::Entry& WantedVariants::add(const std::string& case_text, const Problem& problem,
                                           const Choice& choice) {
  const std::optional<Variant> variant = problem.variant(choice);
  if (!variant) fail(Code::internal, "{} names no variant of {}", choice.text(), problem.key().signature);
  const auto [position, is_new] = positions_.try_emplace(variant->key(), entries_.size());
  if (is_new) {
    entries_.push_back(
        {*variant, {{position->first, case_text, choice}}, {}, problem.key(), problem.version()});
  }
  return entries_[position->second];
}

void WantedVariants::put(const Entry& entry) {
  const auto [position, is_new] = positions_.try_emplace(entry.variant.key(), entries_.size());
  if (is_new) entries_.emplace_back();
  entries_[position->second] = entry;
}

void WantedVariants::keep(const std::function<bool(const Entry&)>& passes) {
  positions_.clear();
  for (Entry& entry : std::exchange(entries_, {})) {
    if (!passes(entry)) continue;
    positions_[entry.variant.key()] = entries_.size();
    entries_.push_back(std::move(entry));
  }
}

const WantedVariants::Entry* WantedVariants::find(const Variant& variant) const {
  const auto found = positions_.find(variant.key());
  return found != positions_.end() ? &entries_[found->second] : nullptr;
}

WantedVariants winning_variants(Cache& cache, const DeviceInfo& device) {
  std::vector<Winner> winners = cache.winners(device.identity);
  // Smallest first, since the first use of each shape is the one that gets launched.
  std::ranges::stable_sort(winners, {}, [](const Winner& winner) { return winner.time.median_us; });
  WantedVariants wanted;
  std::set<std::string> shapes;
  for (const Winner& winner : winners) {
    std::unique_ptr<Problem> problem;
    // Another version of the tool may have stored a case that this one does not know.
    to_status([&] { problem = problem_of(parse_case(winner.case_text), device.limits); });
    if (!problem || problem->version() != winner.version) continue;
    const std::optional<Plan> plan = problem->plan(winner.choice, device.limits);
    if (!plan) continue;
    WantedVariants::Entry& entry = wanted.add(winner.case_text, *problem, winner.choice);
    bool new_shape = false;
    for (const std::string& shape : pocl::launch_shapes(*plan)) new_shape |= shapes.insert(shape).second;
    if (new_shape && !entry.winners.empty()) {
      entry.uses.push_back({plan->variant.key(), winner.case_text, winner.choice});
    }
    if (std::ranges::count(entry.winners, winner.choice) == 0) entry.winners.push_back(winner.choice);
  }
  return wanted;
}

void store_description(Cache& cache, const Case& item) {
  const Description* kernel = item.operation->description();
  if (kernel != nullptr && cache.description(kernel->name) != kernel->text)
    cache.store_description(kernel->name, kernel->text);
}

void BinaryStore::submit(BuildPool& pool, WantedVariants wanted, Purpose purpose, std::size_t most,
                         const std::function<void()>& stored) {
  const auto shared = std::make_shared<const WantedVariants>(std::move(wanted));
  const auto done = [this, shared, stored](const BuildResult& result) {
    if (result.failure) {
      return record_failure(*shared->find(result.program.variants.front()), *result.failure, result.detail);
    }
    if (!result.detail.empty() && std::exchange(last_remark_, result.detail) != result.detail) {
      reporter_.message("note: " + result.detail);
    }
    store(*shared, result.program);
    if (stored) stored();
  };
  std::vector<Variant> variants;
  for (const auto& entry : shared->entries()) variants.push_back(entry.variant);
  for (std::vector<Variant>& group : group_variants(variants, most)) {
    BuildJob job{purpose, std::move(group)};
    for (const Variant& variant : job.variants) {
      std::ranges::copy(shared->find(variant)->uses, std::back_inserter(job.uses));
    }
    pool.submit(std::move(job), done);
  }
}

void BinaryStore::store(const WantedVariants& wanted, ProgramRecord program) {
  for (const Variant& variant : program.variants) {
    for (const Choice& choice : wanted.find(variant)->winners)
      program.launched.push_back({variant.key(), choice});
  }
  cache_.store_program(device_, program);
  built_ += program.variants.size();
}

void BinaryStore::record_failure(const WantedVariants::Entry& entry, Outcome outcome,
                                 const std::string& detail) {
  const Trial trial{.choice = entry.uses.front().choice, .outcome = outcome, .detail = detail};
  cache_.store_trials(device_, entry.problem, entry.version, std::array{trial});
  failures_.push_back({entry.variant.label(), detail});
  reporter_.message(fmt::format("cannot build {}: {}", entry.variant.label(), detail));
}

}  // namespace acl_tune
