#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/formats/workload.hpp"
#include "tuner/custom/data.hpp"
#include "tuner/measure/runner.hpp"

namespace acl_tune {

/// Judges calls of a user's kernel, inside a worker. Each function that runs one returns what was wrong.
class KernelExaminer {
 public:
  /// The standard is kept in `file`, if one is named, for the workers that come after this one. The case must
  /// outlive this.
  KernelExaminer(PlanRunners& runners, const Case& item, std::filesystem::path file = {});

  /// Makes this call's outputs the standard, unless it writes nothing, strays, or disagrees with itself.
  std::optional<std::string> adopt(const Runner& run);
  std::optional<std::string> adopt_reference_kernel();
  /// `repeatedly` gives a race many chances to show.
  std::optional<std::string> find_error(const Runner& run, bool repeatedly);

  /// The data, which serves for timing too.
  [[nodiscard]] const Scratch& scratch() const { return scratch_; }
  /// Of the latest call.
  [[nodiscard]] double microseconds() const { return microseconds_; }

 private:
  /// Restores the outputs, calls, and judges the outputs alone.
  std::optional<std::string> run_once(const Runner& run);
  /// Does that up to so many times, and then looks for stray writes.
  std::optional<std::string> run_guarded(const Runner& run, int most_calls);
  [[nodiscard]] std::optional<std::string> find_write_to_margin(std::size_t buffer) const;
  [[nodiscard]] std::vector<Bytes> saved_standard() const;
  [[nodiscard]] std::span<const std::size_t> output_buffers() const;

  PlanRunners& runners_;
  const Case& item_;
  std::filesystem::path file_;
  std::shared_ptr<KernelData> data_;
  Scratch scratch_;
  std::vector<Memory> margined_;  ///< Each buffer lies in the middle of one of these.
  std::vector<cl::Buffer> buffers_;
  CallMemory memory_;
  std::vector<Bytes> after_;
  double microseconds_ = 0;
  bool has_standard_ = false;
  bool spoilt_ = true;  ///< Whether more than the outputs has to be restored.
};

}  // namespace acl_tune
