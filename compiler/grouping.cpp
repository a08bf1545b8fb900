#include "compiler/grouping.hpp"

#include <algorithm>

namespace acl_tune {

std::vector<std::vector<Variant>> group_variants(const std::vector<Variant>& variants, std::size_t most) {
  std::vector<std::vector<Variant>> groups;
  const auto can_join = [&](const std::vector<Variant>& group, const Family& family) {
    const Family& first = *group.front().family;
    return group.size() < most && family.batchable && first.batchable &&
           family.build_options == first.build_options;
  };
  for (const Variant& variant : variants) {
    if (groups.empty() || !can_join(groups.back(), *variant.family)) groups.emplace_back();
    groups.back().push_back(variant);
  }
  return groups;
}

std::size_t even_group_size(std::size_t variants, std::size_t workers) {
  const std::size_t per_worker = std::max<std::size_t>((variants + workers - 1) / workers, 1);
  const std::size_t programs = (per_worker + kMaxVariantsPerProgram - 1) / kMaxVariantsPerProgram;
  return (per_worker + programs - 1) / programs;
}

}  // namespace acl_tune
