#pragma once

#include <set>
#include <string>

#include "compiler/wanted.hpp"

namespace acl_tune {

/// The winners' variants that have a binary, but not yet the one that starts fastest: native, in a program
/// shared with other winners, and ready for each winner's launches. `changed` holds the keys of variants
/// that are known to have new winners.
WantedVariants variants_to_pack(Cache& cache, const DeviceInfo& device, const std::set<std::string>& changed);

/// Builds those binaries and waits for them. The pool is used unless the driver needs a clean folder.
void pack(WantedVariants wanted, const DeviceInfo& device, WorkerSite& site, BuildPool& pool,
          BinaryStore& store);

}  // namespace acl_tune
