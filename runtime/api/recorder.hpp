#pragma once

#include <acl_tune/context.hpp>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/formats/workload.hpp"

namespace acl_tune {

/// Adds configured calls, and how often they ran, to a workload file. Any thread may use it, and other
/// contexts and processes may add to the same file. It saves as calls appear, when destroyed, and at exit.
class Recorder : public std::enable_shared_from_this<Recorder> {
 public:
  using Counter = std::atomic<std::uint64_t>;

  /// Null unless the options or the environment ask for a recording. Throws if the file cannot take one.
  static std::shared_ptr<Recorder> start(const Options& options);
  Recorder(const std::filesystem::path& path, std::function<void(std::string_view)> log);
  ~Recorder();

  /// The counter of a complete call's runs, which keeps the recorder alive.
  std::shared_ptr<Counter> add(const OperationPtr& operation, const Call& call);

  void save();
  /// Tells the log of a failure instead of throwing, since a recording must not stop an operator.
  void try_save() noexcept;

 private:
  struct Entry {
    OperationPtr operation;
    Call call;
    Counter runs = 0;
    std::uint64_t saved_runs = 0;
  };
  using Entries = std::map<std::string, Entry>;  ///< By the text of the call.

  [[nodiscard]] bool has_news() const;

  std::filesystem::path path_;
  std::function<void(std::string_view)> log_;
  std::mutex mutex_;
  Entries entries_;
  std::vector<Entries::iterator> order_;
  std::size_t saved_entries_ = 0;
};

}  // namespace acl_tune
