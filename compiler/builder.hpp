#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "compiler/build_job.hpp"
#include "compiler/device.hpp"

namespace acl_tune {

/// Builds programs inside a worker.
class Builder {
 public:
  /// Runs the variant out of the program, and throws if the result is wrong.
  using Checker = std::function<void(const cl::Program&, const Variant&, const Use&)>;

  Builder(const OpenDevice& device, Checker checker) : device_(device), checker_(std::move(checker)) {}

  /// Replies with the binary, its fallback and a remark for the user; each may be empty.
  Message build(const BuildJob& job);

  /// A recently used program, else one from the binary if there is one, else one from source.
  cl::Program program(const std::vector<Variant>& variants, const std::string& binary = {});

 private:
  void compile_launches(const cl::Program& program, const BuildJob& job) const;
  [[nodiscard]] Message checked_cubin(const BuildJob& job, const std::string& ptx) const;

  const OpenDevice& device_;
  Checker checker_;
  std::vector<std::pair<std::string, cl::Program>> recent_;
};

}  // namespace acl_tune
