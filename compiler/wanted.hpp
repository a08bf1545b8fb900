#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/build_pool.hpp"
#include "compiler/session.hpp"
#include "runtime/cache/cache.hpp"

namespace acl_tune {

/// Variants that should have binaries, in the order of their first mention, with the uses of each.
class WantedVariants {
 public:
  struct Entry {
    Variant variant;
    std::vector<Use> uses;
    std::vector<Choice> winners;  ///< The stored winners that the uses stand for.
    ProblemKey problem;           ///< Of the first use, under which a failure is recorded.
    std::string version;
  };

  /// Adds the variant that the choice names, and the choice as a use unless the variant has one already.
  Entry& add(const std::string& case_text, const Problem& problem, const Choice& choice);
  /// Adds an entry, or replaces that of the same variant.
  void put(const Entry& entry);
  /// Leaves only the entries that pass, which are offered in order.
  void keep(const std::function<bool(const Entry&)>& passes);
  /// Null if the variant is not wanted.
  [[nodiscard]] const Entry* find(const Variant& variant) const;
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> positions_;
};

/// The variants of the cache's winners for the device. Each has a use for each distinct launch shape.
WantedVariants winning_variants(Cache& cache, const DeviceInfo& device);

/// Puts the description of the case's kernel, if it has one, where applications will look for it.
void store_description(Cache& cache, const Case& item);

/// Builds variants in a pool and stores each program as it comes.
class BinaryStore {
 public:
  BinaryStore(Cache& cache, const DeviceInfo& device, const Reporter& reporter)
      : cache_(cache), device_(device), reporter_(reporter) {}

  /// Programs of at most `most` variants. The work goes on in the pool's wait(), which calls `stored` for
  /// each program that is safely in the cache.
  void submit(BuildPool& pool, WantedVariants wanted, Purpose purpose, std::size_t most,
              const std::function<void()>& stored = {});

  [[nodiscard]] std::size_t built() const { return built_; }
  [[nodiscard]] const std::vector<Unbuilt>& failures() const { return failures_; }

 private:
  void store(const WantedVariants& wanted, ProgramRecord program);
  void record_failure(const WantedVariants::Entry& entry, Outcome outcome, const std::string& detail);

  Cache& cache_;
  const DeviceInfo& device_;
  const Reporter& reporter_;
  std::size_t built_ = 0;
  std::vector<Unbuilt> failures_;
  std::string last_remark_;
};

}  // namespace acl_tune
