#pragma once

#include <string>
#include <string_view>

#include "runtime/cache/cache.hpp"

namespace acl_tune::cli {

/// All that the page shows, as JSON with no '<' in it, so that it can stand in a script element.
/// `source` names the cache. Throws Code::bad_cache if any of it is damaged.
std::string report_data(Cache& cache, std::string_view source);

}  // namespace acl_tune::cli
