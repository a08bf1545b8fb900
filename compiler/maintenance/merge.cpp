#include "compiler/maintenance/merge.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "compiler/maintenance/rewrite.hpp"

namespace acl_tune {
namespace {

// Each rank is a total order on contents, and the highest wins. That is why the inputs' order cannot matter.

auto device_rank(const Extract::Entry& entry) {
  return std::tuple(-entry.row.number("hints_only"), entry.row.checksum());
}

auto variant_rank(const Extract::Entry& entry) {
  return std::tuple(-entry.row.number("evictable"), entry.row.number("stored_at"), entry.row.checksum());
}

auto description_rank(const Extract::Entry& entry) {
  return std::tuple(entry.row.number("stored_at"), entry.row.checksum());
}

auto tuning_rank(const Extract::Tuning& tuning) {
  constexpr std::array<std::string_view, 3> kMostThoroughFirst = {"exhaustive", "normal", "rapid"};
  std::optional<std::tuple<std::ptrdiff_t, std::int64_t, std::string>> winner;
  if (tuning.winner && tuning.evidence) {
    const Row& row = *tuning.winner;
    winner.emplace(kMostThoroughFirst.end() - std::ranges::find(kMostThoroughFirst, row["mode"]),
                   row.number("stored_at"), row.checksum() + tuning.evidence->checksum());
  }
  return std::tuple(winner, tuning.trial_count, tuning.trial_digest);
}

template <typename Map, typename Rank>
void absorb(Map& merged, Map& more, Rank rank) {
  merged.merge(more);  // Leaves the conflicts in `more`.
  for (auto& [key, rival] : more) {
    auto& holder = merged.at(key);
    if (rank(holder) < rank(rival)) holder = std::move(rival);
  }
}

}  // namespace

std::vector<std::string> merge_caches(std::span<const std::filesystem::path> inputs,
                                      const std::filesystem::path& output, bool salvage) {
  Rewrite rewrite(output, salvage);
  Extract merged;
  for (const std::filesystem::path& input : inputs) {
    Extract more = rewrite.extract(rewrite.open(input));
    absorb(merged.devices, more.devices, device_rank);
    absorb(merged.variants, more.variants, variant_rank);
    absorb(merged.descriptions, more.descriptions, description_rank);
    absorb(merged.tunings, more.tunings, tuning_rank);
  }
  return rewrite.publish(merged);
}

}  // namespace acl_tune
