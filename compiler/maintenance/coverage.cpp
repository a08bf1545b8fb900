#include "compiler/maintenance/coverage.hpp"

#include <algorithm>
#include <array>

#include "runtime/core/error.hpp"
#include "runtime/custom/kernel.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {
namespace {

CaseCoverage check_case(OfflineLookup& lookup, const Limits& limits, const Case& item) {
  const bool host = limits.kind == DeviceKind::host;
  std::unique_ptr<Problem> problem;
  const Status posed = to_status([&] { problem = make_problem(*item.operation, item.call, limits); });
  if (!posed.ok()) return {item.name, host ? Cover::not_on_host : Cover::unsupported, {posed.message}};

  Finding found = lookup.find(*problem, /*may_rebuild=*/true);
  const auto cover = [&](const Candidate& candidate) {
    if (!host && !candidate.binary) return Cover::compiles;
    if (candidate.match == Match::exact) return Cover::exact;
    return candidate.match == Match::nearest ? Cover::nearest : Cover::untuned;
  };
  return {item.name, found.accepted ? cover(*found.accepted) : Cover::unsupported, std::move(found.misses)};
}

/// An application gets a user's kernel from the cache's description, not from the workload's.
bool describes(Cache& cache, const Description& kernel) {
  const std::optional<std::string> text = cache.description(kernel.name);
  bool same = text == kernel.text;
  if (text && !same) {
    to_status([&] {
      same = read_description(JsonValue::parse(*text), {}).family->version == kernel.family->version;
    });
  }
  return same;
}

}  // namespace

OfflineLookup::OfflineLookup(Cache& cache, const DeviceInfo& device)
    : view_(cache, device.identity, Origin::shipped_cache), limits_(device.limits) {}

bool OfflineLookup::is_sound(const std::string& blob) {
  const auto [entry, fresh] = soundness_.try_emplace(blob);
  if (fresh) entry->second = !blob.empty() && view_.blob(blob);
  return entry->second;
}

Finding OfflineLookup::find(const Problem& problem, bool may_rebuild) {
  const std::array views = {&view_};
  return look_up(
      views, limits_, problem, {.may_compile = true, .may_rebuild = may_rebuild},
      [&](const Candidate& candidate, std::vector<std::string>& misses) {
        if (!candidate.binary) return Verdict::accepted;
        const Row& row = *candidate.binary->row;
        if (is_sound(row["binary"]) || is_sound(row["fallback"])) return Verdict::accepted;
        misses.push_back(fmt::format("the binary of '{}' is damaged", candidate.plan.variant.label()));
        return Verdict::binary_unusable;
      });
}

std::vector<DeviceCoverage> check_coverage(Cache& cache, const Workload& workload, std::string_view device) {
  const Transaction snapshot(cache.database(), Database::Access::read);
  const std::vector<CachedDevice> devices = cached_devices(cache);
  refuse_damage(cache);  // A device that cannot be read would go unchecked.
  std::vector<DeviceCoverage> coverage;
  for (const CachedDevice& cached : matching_devices(devices, device)) {
    if (cached.hints_only) continue;
    OfflineLookup lookup(cache, cached.info);
    std::vector<CaseCoverage>& cases = coverage.emplace_back(DeviceCoverage{cached}).cases;
    for (const Case& item : workload.cases) {
      CaseCoverage& found = cases.emplace_back(check_case(lookup, cached.info.limits, item));
      const Description* kernel = item.operation->description();
      if (kernel == nullptr || found.cover == Cover::not_on_host || describes(cache, *kernel)) continue;
      if (found.cover != Cover::compiles) found.cover = Cover::unsupported;
      found.reasons.push_back(fmt::format("the cache has another description of {}, or none", kernel->name));
    }
  }
  return coverage;
}

bool is_covered(const std::vector<DeviceCoverage>& coverage) {
  const auto fails = [](const CaseCoverage& item) {
    return item.cover == Cover::compiles || item.cover == Cover::unsupported;
  };
  return !coverage.empty() && std::ranges::none_of(coverage, [&](const DeviceCoverage& device) {
    return std::ranges::any_of(device.cases, fails);
  });
}

}  // namespace acl_tune
