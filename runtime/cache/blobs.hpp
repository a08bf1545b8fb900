#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/cache/database.hpp"

// Binaries and long texts are compressed and stored once, under the digest of their contents. That id is
// also their checksum. The empty id stands for no bytes.
namespace acl_tune {

/// Returns the id.
std::string store_blob(Database& database, std::string_view bytes);
/// Empty, with a note of the damage, if the blob is missing or is not what its id says.
std::optional<std::string> load_blob(Database& database, std::string_view id);
/// Copies it still compressed. False, with a note of the damage, if it is not sound.
bool copy_blob(Database& from, Database& to, std::string_view id);
void drop_blob_if_unused(Database& database, std::string_view id);

}  // namespace acl_tune
