#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/core/operation.hpp"

namespace acl_tune {

namespace reference {
class Reference;
}

using Bytes = std::vector<std::byte>;

enum class Fill {
  timing,   ///< Finite, ordinary values in the operator's domain. Quick to make.
  awkward,  ///< Special values, mixed magnitudes, large means, outliers and constant rows.
};

/// Host images of the buffers of one complete call, and the judge of what a device makes of them.
/// Inputs are filled from the seed. Outputs, the gaps of views and a guard after each buffer are poisoned.
class Scratch {
 public:
  Scratch(const Operation& operation, const Call& call, Fill fill, std::uint64_t seed);
  /// For a call whose data and judge come from elsewhere than the list of built-in references.
  Scratch(std::shared_ptr<const reference::Reference> reference, Fill fill, std::uint64_t seed);

  /// One image for each distinct buffer, as it is before the call.
  [[nodiscard]] const std::vector<Bytes>& buffers() const { return buffers_; }
  /// For each tensor (inputs, then outputs), its index in buffers(). An alias shares its input's.
  [[nodiscard]] const std::vector<std::size_t>& buffer_of_tensor() const { return buffer_of_tensor_; }

  /// Replaces an input's values with dense, row-major elements.
  void set_input(std::size_t index, std::span<const std::byte> elements);
  /// An output's dense, row-major elements, out of the buffers as they are after the call.
  [[nodiscard]] Bytes output(std::size_t index, const std::vector<Bytes>& after) const;

  /// Compares the buffers after one call with the reference. Describes the first wrong element, or the
  /// first changed byte outside the outputs; empty if all is right.
  [[nodiscard]] std::optional<std::string> find_error(const std::vector<Bytes>& after) const;
  /// Only the latter, for one buffer.
  [[nodiscard]] std::optional<std::string> find_stray_write(std::size_t buffer, const Bytes& after) const;

  /// How many calls in a row keep Fill::timing data finite and normal; empty if any number does.
  [[nodiscard]] std::optional<int> safe_repeats() const { return safe_repeats_; }

 private:
  [[nodiscard]] std::vector<const std::byte*> starts(const std::vector<Bytes>& images) const;

  std::shared_ptr<const reference::Reference> reference_;
  std::vector<Bytes> buffers_;
  std::vector<std::size_t> buffer_of_tensor_;
  std::optional<int> safe_repeats_;
};

}  // namespace acl_tune
