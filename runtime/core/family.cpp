#include "runtime/core/family.hpp"

#include <algorithm>
#include <utility>

#include "runtime/core/text.hpp"

namespace acl_tune {

std::shared_ptr<const Family> make_family(std::string name, std::string source, std::string_view launch_rule,
                                          std::string build_options, bool batchable) {
  std::string source_hash = digest(digest(source) + build_options);
  std::string version = digest(source_hash + std::string(launch_rule));
  return std::make_shared<const Family>(Family{std::move(name), std::move(source), std::move(build_options),
                                               batchable, std::move(source_hash), std::move(version)});
}

std::string Variant::key() const { return digest(family->source_hash + options.text()); }

std::string Variant::label() const { return family->name + " " + options.text(); }

std::string Variant::why_unsupported(const Limits& limits) const {
  if (needs_group_size > std::min(limits.max_group_size, limits.max_group_extent[0])) {
    return "the device has no work-groups of " + std::to_string(needs_group_size) + " items";
  }
  return needs_half_arithmetic && !limits.half_arithmetic ? "the device lacks cl_khr_fp16" : "";
}

}  // namespace acl_tune
