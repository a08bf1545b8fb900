#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/cache/database.hpp"

namespace acl_tune {

inline constexpr int kCacheFormat = 1;
/// The size of a cache with nothing in it is below this.
inline constexpr std::uint64_t kSmallestCacheBytes = std::uint64_t{64} << 10;

struct Column {
  std::string_view name;
  std::string_view type = "TEXT";
};

/// A table whose rows end in a checksum of these columns. The first `key_size` are its primary key.
struct Table {
  std::string_view name;
  std::span<const Column> columns;
  std::size_t key_size;
};

extern const Table kDevices;
extern const Table kVariants;
extern const Table kWinners;
extern const Table kEvidence;
extern const Table kSearches;
extern const Table kTrials;
extern const Table kDescriptions;

/// Throws Code::bad_cache unless the file is a cache of this format: a Damage if it seems to have been one.
/// Another program's file is refused before SQLite reads, locks or repairs it.
void check_format(Database& database);

/// Makes a cache of an empty file, and checks the format of any other.
void prepare_to_write(Database& database);

}  // namespace acl_tune
