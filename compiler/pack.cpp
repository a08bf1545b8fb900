#include "compiler/pack.hpp"

#include <algorithm>
#include <utility>

#include "compiler/grouping.hpp"
#include "compiler/vendors/pocl.hpp"

namespace acl_tune {
namespace {

bool is_packed(const WantedVariants::Entry& entry, const ProgramRecord& program) {
  const std::string key = entry.variant.key();
  return std::ranges::all_of(entry.winners, [&](const Choice& choice) {
    return std::ranges::any_of(program.launched, [&](const LaunchedChoice& launched) {
      return launched.variant_key == key && launched.choice == choice;
    });
  });
}

}  // namespace

WantedVariants variants_to_pack(Cache& cache, const DeviceInfo& device,
                                const std::set<std::string>& changed) {
  WantedVariants wanted = winning_variants(cache, device);
  wanted.keep([&](const WantedVariants::Entry& entry) {
    const std::optional<ProgramRecord> program = cache.program(device.identity, entry.variant);
    return program && (changed.contains(entry.variant.key()) || !is_packed(entry, *program));
  });
  return wanted;
}

void pack(WantedVariants wanted, const DeviceInfo& device, WorkerSite& site, BuildPool& pool,
          BinaryStore& store) {
  // The folder of a search holds every launch shape that was tried, and PoCL would put them all in.
  WorkerSite clean_site(site.device_id(), site.options());
  BuildPool clean_pool(clean_site);
  BuildPool& builders = pocl::drives(device.identity) ? clean_pool : pool;
  const std::size_t most = even_group_size(wanted.entries().size());
  store.submit(builders, std::move(wanted), Purpose::native, most);
  builders.wait();
}

}  // namespace acl_tune
