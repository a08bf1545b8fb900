#pragma once

#include <map>
#include <optional>
#include <string>

#include "runtime/cache/rows.hpp"

namespace acl_tune {

/// Rows picked from open caches for a new one. Binaries, texts and trials stay there until it is written.
struct Extract {
  struct Entry {
    Database* source;
    Row row;
  };
  /// A winner and the trials behind it come from one board, and so are never parted.
  struct Tuning {
    Database* source;
    std::optional<Row> winner;
    std::optional<Row> evidence;
    std::optional<Row> search;  ///< Empty if there are no trials.
    std::size_t trial_count = 0;
    std::string trial_digest;
  };
  using Entries = std::map<Database::Fields, Entry>;

  Entries devices;
  Entries variants;
  Entries descriptions;
  std::map<std::string, Tuning> tunings;  ///< By search_id().
};

/// Everything sound in the cache. The rest is noted as damage.
Extract extract_all(Database& source);

/// Fills an empty cache. Equal extracts give equal files.
void write_extract(const Extract& extract, Database& target);

}  // namespace acl_tune
