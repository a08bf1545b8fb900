#include "runtime/cache/cache_view.hpp"

#include <algorithm>

#include "runtime/cache/blobs.hpp"
#include "runtime/cache/encoding.hpp"
#include "runtime/cache/misses.hpp"
#include "runtime/cache/winners.hpp"

namespace acl_tune {
namespace {

bool has_few_variants(const Problem& problem) {
  constexpr std::size_t kMost = 1024;
  std::size_t count = 1;
  for (const Axis& axis : problem.space(Limits{})) {
    if (axis.compiled) count *= axis.values.size();
    if (count > kMost) return false;
  }
  return true;
}

}  // namespace

CacheView::CacheView(Cache& cache, Identity driver, Origin origin)
    : cache_(cache),
      database_(cache.database()),
      driver_(std::move(driver)),
      device_(device_id(driver_)),
      origin_(origin) {}

/// Reads from one snapshot of the file; gives an empty result if that fails. The mutex must be held.
template <typename Read>
auto CacheView::guarded(Read read) {
  constexpr std::size_t kMostNotes = 4;
  const auto note = [&](std::string message) {
    if (damage_.size() < kMostNotes && std::ranges::find(damage_, message) == damage_.end()) {
      damage_.push_back(std::move(message));
    }
  };
  decltype(read()) result{};
  try {
    const Transaction snapshot(database_, Database::Access::read);
    result = read();
  } catch (const Error& error) {
    note(error.what());
  }
  for (std::string& message : database_.take_damage()) note(std::move(message));
  return result;
}

template <typename Memo, typename Key, typename Read>
const auto& CacheView::remember(Memo& memo, const Key& key, Read read) {
  const std::lock_guard lock(mutex_);
  auto found = memo.find(key);
  if (found == memo.end()) found = memo.emplace(key, guarded(read)).first;
  return found->second;
}

std::vector<Hint> CacheView::to_hints(std::vector<Row> rows) {
  sort_by_preference(rows, driver_);
  std::vector<Hint> hints;
  hints.reserve(rows.size());
  for (Row& row : rows) {
    hints.push_back({problem_of(row), row["version"], settings_of(row["choice"]), row["device"] != device_,
                     std::move(row)});
  }
  return hints;
}

const std::optional<std::vector<Hint>>& CacheView::few_winners(const std::string& signature) {
  return remember(few_winners_, signature, [&]() -> std::optional<std::vector<Hint>> {
    std::optional<std::vector<Row>> rows = select_few_winners(database_, driver_, signature);
    if (!rows) return std::nullopt;
    return to_hints(std::move(*rows));
  });
}

std::vector<const Hint*> CacheView::exact_winners(const ProblemKey& problem) {
  std::vector<const Hint*> exact;
  const auto collect = [&](const std::vector<Hint>& hints) {
    for (const Hint& hint : hints) {
      if (hint.problem == problem) exact.push_back(&hint);
    }
    return exact;
  };
  if (const auto& few = few_winners(problem.signature)) return collect(*few);

  const std::string key = problem.text();
  const std::lock_guard lock(mutex_);
  if (const auto found = exact_winners_.find(key); found != exact_winners_.end())
    return collect(found->second);
  std::vector<Hint> hints =
      guarded([&] { return to_hints(select_exact_winners(database_, driver_, problem)); });
  // Misses are not remembered: an application may go on meeting new shapes for ever.
  return hints.empty() ? exact : collect(exact_winners_[key] = std::move(hints));
}

const std::vector<Hint>& CacheView::nearby_winners(const ProblemKey& problem) {
  if (const auto& few = few_winners(problem.signature)) return *few;
  return remember(neighbours_, std::tuple(problem.signature, problem.pattern, size_class(problem)),
                  [&] { return to_hints(select_neighbours(database_, driver_, problem)); });
}

const std::vector<Row>& CacheView::binaries(const Variant& variant) {
  const std::string key = variant.key();
  return remember(binaries_, key, [&] {
    return select(database_, kVariants, {{{"device", device_}, {"variant", key}}});
  });
}

std::optional<Row> CacheView::replacement(const Row& binary) {
  const std::lock_guard lock(mutex_);
  const Filter filter{{{"device", device_}, {"variant", binary["variant"]}, {"launched", ""}}};
  std::optional<Row> row = guarded([&] { return select_one(database_, kVariants, filter); });
  if (!row || (*row)["binary"] == binary["binary"]) return std::nullopt;
  return row;
}

const std::vector<Choice>& CacheView::stored_variants(const Problem& problem) {
  const ProblemKey& key = problem.key();
  return remember(stored_variants_, std::tuple(key.signature, key.pattern, problem.version()), [&] {
    std::vector<Choice> choices =
        has_few_variants(problem) ? variant_choices(problem) : std::vector<Choice>();
    std::erase_if(choices, [&](const Choice& choice) {
      const std::optional<Variant> variant = problem.variant(choice);
      return !variant ||
             !select_one(database_, kVariants, {{{"device", device_}, {"variant", variant->key()}}});
    });
    return choices;
  });
}

std::optional<std::string> CacheView::blob(std::string_view id) {
  const std::lock_guard lock(mutex_);
  return guarded([&] { return load_blob(database_, id); });
}

std::optional<std::string> CacheView::description(std::string_view name) {
  const std::lock_guard lock(mutex_);
  return guarded([&] { return cache_.description(name); });
}

const std::string& CacheView::why_no_binary(const Variant& variant) {
  return remember(binary_misses_, variant.key(),
                  [&] { return acl_tune::why_no_binary(database_, driver_, variant); });
}

const std::string& CacheView::why_no_winners(const std::string& signature) {
  return remember(winner_misses_, signature,
                  [&] { return acl_tune::why_no_winners(database_, driver_, signature); });
}

std::vector<std::string> CacheView::damage() {
  const std::lock_guard lock(mutex_);
  return damage_;
}

}  // namespace acl_tune
