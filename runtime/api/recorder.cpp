#include "runtime/api/recorder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <set>
#include <system_error>

#include "runtime/core/error.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/formats/file.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {
namespace {

namespace fs = std::filesystem;

// Each new call is saved at once, in case the process is killed. Past this many, saves come at growing
// intervals, so that their total cost stays linear.
constexpr std::size_t kEagerEntries = 256;

/// Keeps other writers of a file out. The file itself gets replaced, so the lock is on its folder.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& file)
      : descriptor_(open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ < 0) {
      fail(Code::io, "{}: cannot be written: {}", file.string(), std::generic_category().message(errno));
    }
    while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

/// Many programs exit without releasing their contexts.
class SavedAtExit {
 public:
  ~SavedAtExit() {
    const std::lock_guard lock(mutex_);
    for (const auto& weak : recorders_) {
      if (const auto recorder = weak.lock()) recorder->try_save();
    }
  }

  void add(std::weak_ptr<Recorder> recorder) {
    const std::lock_guard lock(mutex_);
    std::erase_if(recorders_, [](const auto& weak) { return weak.expired(); });
    recorders_.push_back(std::move(recorder));
  }

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<Recorder>> recorders_;
};

Workload read_recording(const fs::path& path) {
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  if (!fs::exists(status)) return {};
  if (!fs::is_regular_file(status)) reject("{}: is not a regular file", path.string());
  return fs::is_empty(path) ? Workload() : read_workload(path);
}

/// A workload to which calls are added, each once and under a name of its own.
class CaseIndex {
 public:
  explicit CaseIndex(Workload& workload) : cases_(workload.cases) {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      by_text_.emplace(call_text(cases_[i]), i);
      names_.insert(cases_[i].name);
    }
  }

  Case& find_or_add(const std::string& text, const OperationPtr& operation, const Call& call) {
    const auto [found, added] = by_text_.emplace(text, cases_.size());
    if (added) cases_.push_back({new_name(call), operation, call, 0});
    cases_[found->second].operation = operation;  // A user's kernel may have changed since it was recorded.
    return cases_[found->second];
  }

 private:
  // Such as "exp_f32_128x768".
  std::string new_name(const Call& call) {
    std::string stem = call.op;
    if (!call.outputs.empty()) {
      const Tensor& tensor = call.inputs.empty() ? call.outputs[0] : call.inputs[0];
      stem += fmt::format("_{}", info(tensor.dtype).name);
      for (std::size_t i = 0; i < tensor.shape.size(); ++i) {
        stem += fmt::format("{}{}", i == 0 ? '_' : 'x', tensor.shape[i]);
      }
    }
    std::string name = stem;
    for (std::size_t n = cases_.size() + 1; !names_.insert(name).second; ++n)
      name = fmt::format("{}_{}", stem, n);
    return name;
  }

  std::vector<Case>& cases_;
  std::map<std::string, std::size_t> by_text_;
  std::set<std::string> names_;
};

}  // namespace

std::shared_ptr<Recorder> Recorder::start(const Options& options) {
  const char* variable = secure_getenv("ACL_TUNE_RECORD");
  const fs::path path = options.record.empty() && variable != nullptr ? fs::path(variable) : options.record;
  if (path.empty()) return nullptr;
  auto recorder = std::make_shared<Recorder>(path, options.log);
  builtin_operations();  // Saving needs these, so they must be made before, and destroyed after, the next.
  static SavedAtExit saved_at_exit;
  saved_at_exit.add(recorder);
  return recorder;
}

Recorder::Recorder(const fs::path& path, std::function<void(std::string_view)> log)
    : path_(fs::absolute(path)), log_(std::move(log)) {
  try {
    if (access(path_.parent_path().c_str(), W_OK) != 0) {
      fail(Code::io, "{}: cannot be written: {}", path_.string(), std::generic_category().message(errno));
    }
    read_recording(path_);
  } catch (const Error& error) {
    fail(error.code(), "cannot record to {}", error.what());
  }
}

Recorder::~Recorder() { try_save(); }

std::shared_ptr<Recorder::Counter> Recorder::add(const OperationPtr& operation, const Call& call) {
  std::string text = call_text({"", operation, call});
  std::unique_lock lock(mutex_);
  const auto [entry, added] = entries_.try_emplace(std::move(text));
  if (added) {
    entry->second.operation = operation;
    entry->second.call = call;
    order_.push_back(entry);
  }
  const bool due = added && (order_.size() <= kEagerEntries || order_.size() > saved_entries_ * 9 / 8);
  lock.unlock();
  if (due) try_save();
  return {shared_from_this(), &entry->second.runs};
}

bool Recorder::has_news() const {
  return saved_entries_ < order_.size() || std::ranges::any_of(order_, [](const auto& entry) {
           return entry->second.runs != entry->second.saved_runs;
         });
}

void Recorder::save() {
  const std::lock_guard lock(mutex_);
  if (!has_news()) return;
  const FolderLock folder_lock(path_);
  Workload workload = read_recording(path_);
  CaseIndex index(workload);
  std::vector<std::uint64_t> counts;
  for (const auto& item : order_) {
    const auto& [text, entry] = *item;
    const std::uint64_t runs = counts.emplace_back(entry.runs);
    index.find_or_add(text, entry.operation, entry.call).weight +=
        static_cast<double>(runs - entry.saved_runs);
  }
  write_file(path_, workload_text(workload));
  for (std::size_t i = 0; i < order_.size(); ++i) order_[i]->second.saved_runs = counts[i];
  saved_entries_ = order_.size();
}

void Recorder::try_save() noexcept {
  const Status status = to_status([&] { save(); });
  if (!status.ok() && log_) to_status([&] { log_("the recording was not saved: " + status.message); });
}

}  // namespace acl_tune
