#pragma once

#include <vector>

#include "tuner/custom/checks.hpp"
#include "tuner/reference/reference.hpp"

namespace acl_tune {

/// The data for one call of a user's kernel, and the judge of its outputs. The description must outlive it.
class KernelData : public reference::Reference {
 public:
  KernelData(const Description& description, const Call& call);

  void fill(std::size_t input, Fill fill, reference::Random& random,
            reference::Writer& writer) const override;
  /// Compares nothing until expect() has been called.
  [[nodiscard]] std::optional<std::string> find_error(reference::Buffers inputs,
                                                      reference::Buffers outputs) const override;
  /// Nothing is known of what a second call makes of the first one's results.
  [[nodiscard]] std::optional<int> safe_repeats(reference::Buffers /*inputs*/) const override { return 1; }

  /// Sets the right outputs: those that the description gives, and `standard`'s for the others. It holds the
  /// elements of each output, and may be empty if none is needed.
  void expect(std::vector<Bytes> standard);
  void expect_nothing() { targets_.clear(); }

 private:
  struct Target {
    const BufferChecks* buffer;
    Bytes elements;
    double absolute;
    double relative;
  };

  [[nodiscard]] std::optional<std::string> compare(const Target& target, const std::byte* found) const;
  /// Of the elements from `first` to `end`. It adds their differences to `total`.
  std::optional<std::string> compare_part(const Target& target, const std::byte* found, std::size_t first,
                                          std::size_t end, double& total) const;

  const Description& description_;
  std::vector<BufferChecks> checks_;
  std::vector<Target> targets_;
};

}  // namespace acl_tune
