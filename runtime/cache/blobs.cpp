#include "runtime/cache/blobs.hpp"

#include <zstd.h>

#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune {
namespace {

constexpr int kCompressionLevel = 9;

struct Blob {
  std::string packed;
  std::string bytes;
};

std::optional<Blob> find_sound(Database& database, std::string_view id) {
  auto rows = database.query("SELECT size, zstd FROM blobs WHERE id = ?", {id});
  if (rows.empty()) return std::nullopt;
  const std::int64_t size = to_integer(rows[0][0]);
  Blob blob{std::move(rows[0][1])};
  if (size < 1 || size > kMaxStoredBytes ||
      ZSTD_getFrameContentSize(blob.packed.data(), blob.packed.size()) != static_cast<std::uint64_t>(size)) {
    return std::nullopt;
  }
  blob.bytes.resize(static_cast<std::size_t>(size));
  const std::size_t unpacked =
      ZSTD_decompress(blob.bytes.data(), blob.bytes.size(), blob.packed.data(), blob.packed.size());
  if (unpacked != blob.bytes.size() || digest(blob.bytes) != id) return std::nullopt;
  return blob;
}

std::optional<Blob> expect_sound(Database& database, std::string_view id) {
  std::optional<Blob> blob = find_sound(database, id);
  if (!blob) database.note_damage("a stored binary or text is missing or fails its checksum");
  return blob;
}

void put(Database& database, std::string_view id, std::size_t size, std::string_view packed) {
  database.query("REPLACE INTO blobs VALUES (?, ?, CAST(? AS BLOB))", {id, std::to_string(size), packed});
}

}  // namespace

std::string store_blob(Database& database, std::string_view bytes) {
  if (bytes.empty()) return {};
  if (ZSTD_compressBound(bytes.size()) >= static_cast<std::size_t>(kMaxStoredBytes)) {
    fail(Code::io, "{}: {} bytes are too many for one entry of a cache", database.name(), bytes.size());
  }
  std::string id = digest(bytes);
  if (find_sound(database, id)) return id;
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), kCompressionLevel);
  if (ZSTD_isError(size)) fail(Code::out_of_memory, "compressing failed: {}", ZSTD_getErrorName(size));
  put(database, id, bytes.size(), std::string_view(packed).substr(0, size));
  return id;
}

std::optional<std::string> load_blob(Database& database, std::string_view id) {
  if (id.empty()) return std::string();
  std::optional<Blob> blob = expect_sound(database, id);
  if (!blob) return std::nullopt;
  return std::move(blob->bytes);
}

bool copy_blob(Database& from, Database& to, std::string_view id) {
  if (id.empty() || to.number("SELECT 1 FROM blobs WHERE id = ?", {id}) != 0) return true;
  const std::optional<Blob> blob = expect_sound(from, id);
  if (blob) put(to, id, blob->bytes.size(), blob->packed);
  return blob.has_value();
}

void drop_blob_if_unused(Database& database, std::string_view id) {
  if (id.empty()) return;
  database.query(
      "DELETE FROM blobs WHERE id = ?1"
      " AND NOT EXISTS (SELECT 1 FROM variants WHERE binary = ?1 OR fallback = ?1)"
      " AND NOT EXISTS (SELECT 1 FROM descriptions WHERE text = ?1)"
      " AND NOT EXISTS (SELECT 1 FROM evidence WHERE case_text = ?1)",
      {id});
}

}  // namespace acl_tune
