#include "runtime/cache/blobs.hpp"
#include "runtime/cache/cache.hpp"
#include "runtime/cache/rows.hpp"

namespace acl_tune {

std::optional<std::string> Cache::description(std::string_view name) {
  const Transaction snapshot(*database_, Database::Access::read);
  const std::optional<Row> row = select_one(*database_, kDescriptions, {{{"name", name}}});
  return row ? load_blob(*database_, (*row)["text"]) : std::nullopt;
}

std::vector<std::string> Cache::description_names() {
  std::vector<std::string> names;
  for (const Row& row : select(*database_, kDescriptions)) names.push_back(row["name"]);
  return names;
}

void Cache::store_description(std::string_view name, std::string_view text) {
  store_together([&] {
    const std::optional<Row> earlier = select_one(*database_, kDescriptions, {{{"name", name}}});
    insert(*database_, {&kDescriptions, {std::string(name), store_blob(*database_, text), timestamp()}});
    if (earlier) drop_blob_if_unused(*database_, (*earlier)["text"]);
  });
}

}  // namespace acl_tune
