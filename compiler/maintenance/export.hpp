#pragma once

#include <functional>
#include <string_view>

#include "runtime/cache/cache.hpp"

// A cache as text, handed over piece by piece. Each throws Code::bad_cache, at the end, if it met damage.
namespace acl_tune {

using TextSink = std::function<void(std::string_view)>;

/// Everything but the binaries themselves.
void export_json(Cache& cache, const TextSink& write);
/// One line for each winner.
void export_csv(Cache& cache, const TextSink& write);

}  // namespace acl_tune
