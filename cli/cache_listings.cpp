#include "cli/cache_listings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/json.hpp"
#include "cli/output.hpp"
#include "runtime/cache/encoding.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune::cli {
namespace {

constexpr std::size_t kShownIdDigits = 8;

std::string cover_name(Cover cover) {
  constexpr std::array kNames = {"exact", "nearest", "default", "compiles", "unsupported", "not_on_host"};
  return kNames.at(static_cast<std::size_t>(cover));
}

Json device_json(const CachedDevice& device) {
  Json json = {{"id", device.id}, {"name", device.info.identity.device_name}};
  for (const auto& [name, member] : kIdentityFields) json[std::string(name)] = device.info.identity.*member;
  return json;
}

}  // namespace

std::string info_text(Cache& cache) {
  Table table({"device", "id", "name", ">winners", ">variants", ">programs", ">KiB", ">trials"});
  const std::vector<CachedDevice> devices = cached_devices(cache);
  for (const CachedDevice& device : devices) {
    const DeviceCounts counts = count_contents(cache, device);
    table.add_row({std::to_string(&device - devices.data()), device.id.substr(0, kShownIdDigits),
                   device.label() + (device.hints_only ? ", hints only" : ""), std::to_string(counts.winners),
                   std::to_string(counts.variants), std::to_string(counts.programs),
                   std::to_string(counts.binary_bytes >> 10), std::to_string(counts.trials)});
  }
  const std::vector<std::string> kernels = cache.description_names();
  refuse_damage(cache);
  return fmt::format("{}: format {}, {} bytes, {}\n{}{}", cache.database().name(), kCacheFormat,
                     file_bytes(cache), counted(devices.size(), "device"),
                     devices.empty() ? "" : table.text(),
                     kernels.empty() ? "" : "Kernels: " + join(kernels, ", ") + "\n");
}

std::string info_json(Cache& cache) {
  Json devices = Json::array();
  for (const CachedDevice& device : cached_devices(cache)) {
    const DeviceCounts counts = count_contents(cache, device);
    devices.push_back(device_json(device));
    devices.back().update(Json{{"hints_only", device.hints_only},
                               {"winners", counts.winners},
                               {"variants", counts.variants},
                               {"programs", counts.programs},
                               {"binary_bytes", counts.binary_bytes},
                               {"trials", counts.trials}});
  }
  const std::vector<std::string> kernels = cache.description_names();
  refuse_damage(cache);
  return json_text(
      {{"format", kCacheFormat}, {"bytes", file_bytes(cache)}, {"devices", devices}, {"kernels", kernels}});
}

std::string coverage_text(const std::vector<DeviceCoverage>& coverage) {
  std::string text;
  for (const auto& [device, cases] : coverage) {
    Table table({"  case", "result", "reason"});
    for (const CaseCoverage& item : cases) {
      if (item.cover == Cover::exact) continue;
      table.add_row(
          {"  " + item.name, cover_name(item.cover), item.reasons.empty() ? "" : item.reasons.front()});
      for (std::size_t i = 1; i < item.reasons.size(); ++i) table.add_row({"", "", item.reasons[i]});
    }
    const auto tuned = std::ranges::count(cases, Cover::exact, &CaseCoverage::cover);
    text += fmt::format("{}: {} of {} tuned\n{}", device.label(), tuned, counted(cases.size(), "case"),
                        tuned == std::ssize(cases) ? "" : table.text());
  }
  return text;
}

std::string coverage_json(const std::vector<DeviceCoverage>& coverage) {
  Json devices = Json::array();
  for (const auto& [device, cases] : coverage) {
    Json list = Json::array();
    for (const CaseCoverage& item : cases) {
      list.push_back({{"name", item.name}, {"result", cover_name(item.cover)}, {"reasons", item.reasons}});
    }
    devices.push_back(device_json(device));
    devices.back()["cases"] = list;
  }
  return json_text({{"covered", is_covered(coverage)}, {"devices", devices}});
}

}  // namespace acl_tune::cli
