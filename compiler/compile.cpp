#include "compiler/compile.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/grouping.hpp"
#include "compiler/wanted.hpp"
#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {
namespace {

/// Beyond this many combinations of compiled axes, only a search can tell which are worth building.
constexpr double kMostCombinations = 4096;
constexpr std::size_t kMostSeparatePrograms = 64;

std::vector<Case> sample_cases(const std::string& op) {
  std::vector<Case> cases;
  for (const OperationPtr& operation : op.empty() ? builtin_operations() : std::vector{find_builtin(op)}) {
    for (const Call& call : operation->samples())
      cases.push_back({"sample", operation, operation->complete(call)});
  }
  return cases;
}

std::vector<Case> filtered_cases(const VariantFilter& filter) {
  if (!filter.workload) return sample_cases(filter.op);
  std::vector<Case> cases;
  std::set<std::string> names;
  for (const Case& item : filter.workload->cases) {
    names.insert(item.operation->name());
    if (filter.op.empty() || lower_case(item.operation->name()) == lower_case(filter.op))
      cases.push_back(item);
  }
  if (cases.empty()) {
    reject("no case of the workload uses operator '{}'; {}", filter.op,
           suggest(filter.op, {names.begin(), names.end()}));
  }
  return cases;
}

/// Empty if there are too many to build them all.
std::vector<Choice> buildable_choices(const Problem& problem) {
  double combinations = 1;
  for (const Axis& axis : problem.space(Limits{})) {
    if (axis.compiled) combinations *= static_cast<double>(axis.values.size());
  }
  if (combinations > kMostCombinations) return {};
  std::vector<Choice> choices = variant_choices(problem);
  const std::optional<Variant> first = choices.empty() ? std::nullopt : problem.variant(choices.front());
  if (first && !first->family->batchable && choices.size() > kMostSeparatePrograms) return {};
  return choices;
}

/// In an order that depends on the filter alone, so that all shards agree on it.
WantedVariants wanted_by(const std::vector<Case>& cases, bool real_cases, const Limits& limits,
                         const Reporter& reporter) {
  WantedVariants wanted;
  for (const Case& item : cases) {
    const auto problem = problem_of(item, limits);
    const std::string text = case_text(item);
    const std::vector<Choice> choices = buildable_choices(*problem);
    if (real_cases) {
      wanted.add(text, *problem, problem->default_choice(limits));
      wanted.add(text, *problem, problem->generic_choice(limits));
    }
    for (const Choice& choice : choices) wanted.add(text, *problem, choice);
    if (choices.empty()) {
      reporter.message(
          fmt::format("{} has too many variants: only its default and its winners are built", item.name));
    }
  }
  return wanted;
}

/// Winners bring the launches that their binaries should be ready for, and variants of large spaces.
void add_winners(WantedVariants& wanted, const WantedVariants& winning, const std::vector<Case>& cases,
                 const Limits& limits) {
  std::set<std::string> signatures;
  for (const Case& item : cases) signatures.insert(problem_of(item, limits)->key().signature);
  for (const WantedVariants::Entry& entry : winning.entries()) {
    if (signatures.contains(entry.problem.signature)) wanted.put(entry);
  }
}

}  // namespace

std::vector<Variant> list_variants(const VariantFilter& filter) {
  std::vector<Variant> variants;
  std::set<std::string> seen;
  for (const Case& item : filtered_cases(filter)) {
    const auto problem = item.operation->opencl_problem(item.call);
    for (const Choice& choice : variant_choices(*problem)) {
      const std::optional<Variant> variant = problem->variant(choice);
      if (variant && seen.insert(variant->key()).second) variants.push_back(*variant);
    }
  }
  return variants;
}

CompileSummary compile(const Device& device, const std::filesystem::path& cache_path,
                       const CompileOptions& options, const Reporter& reporter) {
  if (device.is_host()) reject("the host's kernels are part of the library, so there is nothing to compile");
  const Limits& limits = device.info.limits;
  const std::vector<Case> cases = filtered_cases(options.filter);
  WantedVariants wanted = wanted_by(cases, options.filter.workload.has_value(), limits, reporter);
  Cache cache = Cache::open_to_write(cache_path);
  add_winners(wanted, winning_variants(cache, device.info), cases, limits);

  CompileSummary summary;
  std::size_t position = 0;
  wanted.keep([&](const WantedVariants::Entry& entry) {
    if (!options.shard.has(position++)) return false;
    const std::string obstacle = entry.variant.why_unsupported(device.info.limits);
    const bool present = obstacle.empty() && cache.has_variant(device.info.identity, entry.variant);
    if (!obstacle.empty()) summary.skipped.push_back({entry.variant.label(), obstacle});
    summary.present += present ? 1 : 0;
    return obstacle.empty() && !present;
  });

  const std::size_t total = wanted.entries().size();
  BinaryStore store(cache, device.info, reporter);
  WorkerSite site(device.id, options.workers);
  BuildPool pool(site);
  const auto show = [&] {
    reporter.status(fmt::format("built {} of {} variants for {}", store.built(), total,
                                device.info.identity.device_name));
  };
  try {
    show();
    store.submit(pool, std::move(wanted), Purpose::native, even_group_size(total), show);
    pool.wait();
  } catch (const Stopped&) {
    summary.stopped = true;
  }
  // A description that cannot run must not replace one that can.
  for (const Case& item : cases) {
    if (item.operation->description() == nullptr) continue;
    const auto problem = problem_of(item, limits);
    const std::optional<Variant> generic = problem->variant(problem->generic_choice(limits));
    if (generic && cache.has_variant(device.info.identity, *generic)) store_description(cache, item);
  }
  summary.built = store.built();
  summary.failed = store.failures();
  return summary;
}

}  // namespace acl_tune
