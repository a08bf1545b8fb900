#include "compiler/maintenance/rewrite.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "compiler/maintenance/contents.hpp"
#include "runtime/cache/draft_file.hpp"
#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

namespace fs = std::filesystem;

/// Makes a rename outlast a power cut, where the file system can.
void sync_folder(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

Rewrite::Rewrite(const fs::path& output, bool salvage)
    : output_(fs::weakly_canonical(fs::absolute(output))), salvage_(salvage) {
  if (!fs::is_directory(output_.parent_path())) {
    reject("cannot write {}: there is no folder {}", output.string(), output_.parent_path().string());
  }
  if (fs::exists(output_) && !(fs::is_regular_file(output_) && fs::is_empty(output_))) lock_output();
}

// Taking the lock also undoes any killed writer's journal, which would otherwise be applied to the new file.
void Rewrite::lock_output() {
  try {
    old_output_ = Cache::open_to_write(output_);
    output_lock_.emplace(old_output_->database(), Database::Access::write);
  } catch (const Damage&) {
    old_output_.reset();
  }
}

Cache& Rewrite::open(const fs::path& input) {
  Cache& cache = inputs_.emplace_back(Cache::open_to_read(input));
  snapshots_.emplace_back(cache.database(), Database::Access::read);
  return cache;
}

Extract Rewrite::extract(Cache& input) {
  Extract extract = extract_all(input.database());
  if (!salvage_) refuse_damage(input);
  const std::vector<std::string> damage = input.database().take_damage();
  const std::set<std::string> distinct(damage.begin(), damage.end());
  left_out_.insert(left_out_.end(), distinct.begin(), distinct.end());
  return extract;
}

std::vector<std::string> Rewrite::publish(const Extract& extract) {
  const DraftFile draft(output_);
  {
    Database target(draft.path(), Database::Access::write, {});
    target.set_name("cannot write " + output_.string());
    target.query("PRAGMA journal_mode = MEMORY");
    prepare_to_write(target);
    write_extract(extract, target);
  }
  if (fs::exists(output_)) fs::permissions(draft.path(), fs::status(output_).permissions());
  if (!output_lock_) fs::remove(journal_path(output_));
  fs::rename(draft.path(), output_);
  sync_folder(output_.parent_path());
  return left_out_;
}

}  // namespace acl_tune
