#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/maintenance/extract.hpp"
#include "runtime/cache/cache.hpp"

namespace acl_tune {

/// Makes one cache out of others. The output appears whole or not at all, and may be one of the inputs:
/// a writer to it waits meanwhile and goes on in the new file.
class Rewrite {
 public:
  /// Throws Code::bad_cache if `output` is some other kind of file, or too new.
  /// Without `salvage`, a damaged input is refused too.
  Rewrite(const std::filesystem::path& output, bool salvage);

  /// The input stays open, and unchanged by any writer, as long as this object lives.
  Cache& open(const std::filesystem::path& input);
  Extract extract(Cache& input);
  /// Returns what salvaging left out.
  std::vector<std::string> publish(const Extract& extract);

 private:
  void lock_output();

  std::filesystem::path output_;
  bool salvage_;
  std::optional<Cache> old_output_;
  std::optional<Transaction> output_lock_;
  std::deque<Cache> inputs_;
  std::deque<Transaction> snapshots_;
  std::vector<std::string> left_out_;
};

}  // namespace acl_tune
