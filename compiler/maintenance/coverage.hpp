#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/maintenance/contents.hpp"
#include "runtime/cache/lookup.hpp"
#include "runtime/formats/workload.hpp"

namespace acl_tune {

enum class Cover {
  exact,
  nearest,
  untuned,
  compiles,     ///< From source, or else fails in strict mode.
  unsupported,  ///< The device cannot run the case at all.
  not_on_host,  ///< The same on the host, which has only some operators. It fails no check.
};

struct CaseCoverage {
  std::string name;
  Cover cover;
  std::vector<std::string> reasons;
};

struct DeviceCoverage {
  CachedDevice device;
  std::vector<CaseCoverage> cases;
};

/// What the runtime would do with each case, on each device in the cache that `device` matches.
std::vector<DeviceCoverage> check_coverage(Cache& cache, const Workload& workload,
                                           std::string_view device = {});

/// Whether there is a device, and every case runs on every one without compiling.
bool is_covered(const std::vector<DeviceCoverage>& coverage);

/// The runtime's look-up with no device: any sound binary is taken to run.
class OfflineLookup {
 public:
  OfflineLookup(Cache& cache, const DeviceInfo& device);

  /// `may_rebuild` as for an application that has a writable cache.
  Finding find(const Problem& problem, bool may_rebuild);
  [[nodiscard]] CacheView& view() { return view_; }

 private:
  bool is_sound(const std::string& blob);

  CacheView view_;
  Limits limits_;
  std::map<std::string, bool> soundness_;
};

}  // namespace acl_tune
