#pragma once

#include <acl_tune/selection.hpp>

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/cache/cache.hpp"
#include "runtime/cache/rows.hpp"

namespace acl_tune {

class CacheView;

/// What the runtime needs of a winner.
struct Hint {
  ProblemKey problem;
  std::string version;
  Choice choice;
  bool from_another_driver;
  Row row;
};

/// Where a variant's program is stored.
struct StoredBinary {
  CacheView* view;
  const Row* row;
};

/// What one cache holds for one driver. It asks the file each question once, and what it returns lives as
/// long as it does. What cannot be read counts as absent, and damage() says why. Any thread may use it.
class CacheView {
 public:
  CacheView(Cache& cache, Identity driver, Origin origin);

  [[nodiscard]] Origin origin() const { return origin_; }
  [[nodiscard]] const std::string& name() const { return database_.name(); }

  /// The problem's own winners, the best first.
  std::vector<const Hint*> exact_winners(const ProblemKey& problem);
  /// A bounded number of the signature's winners, among them the nearest.
  const std::vector<Hint>& nearby_winners(const ProblemKey& problem);
  /// The variant's program, and those that were taken after launching a particular choice.
  const std::vector<Row>& binaries(const Variant& variant);
  /// The row that a tuner has since written in place of one of those, if any.
  std::optional<Row> replacement(const Row& binary);
  /// Those of variant_choices() that have a binary. Empty if the family has too many to go through.
  const std::vector<Choice>& stored_variants(const Problem& problem);
  std::optional<std::string> blob(std::string_view id);
  std::optional<std::string> description(std::string_view name);

  const std::string& why_no_binary(const Variant& variant);
  const std::string& why_no_winners(const std::string& signature);
  std::vector<std::string> damage();

 private:
  template <typename Read>
  auto guarded(Read read);
  template <typename Memo, typename Key, typename Read>
  const auto& remember(Memo& memo, const Key& key, Read read);
  const std::optional<std::vector<Hint>>& few_winners(const std::string& signature);
  std::vector<Hint> to_hints(std::vector<Row> rows);

  Cache& cache_;
  Database& database_;
  const Identity driver_;
  const std::string device_;
  const Origin origin_;

  std::mutex mutex_;
  std::map<std::string, std::optional<std::vector<Hint>>> few_winners_;
  std::map<std::string, std::vector<Hint>> exact_winners_;
  std::map<std::tuple<std::string, std::string, int>, std::vector<Hint>> neighbours_;
  std::map<std::string, std::vector<Row>> binaries_;
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<Choice>> stored_variants_;
  std::map<std::string, std::string> binary_misses_;
  std::map<std::string, std::string> winner_misses_;
  std::vector<std::string> damage_;
};

}  // namespace acl_tune
