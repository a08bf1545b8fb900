#pragma once

#include <array>

#include "tuner/reference/allowed.hpp"
#include "tuner/reference/reference.hpp"
#include "tuner/reference/values.hpp"

namespace acl_tune::reference {

/// Consecutive elements of the outputs, with the stored values of the inputs broadcast to match.
struct Block {
  static constexpr std::size_t kCapacity = 512;  ///< Even, so that no complex number is split.

  std::int64_t first = 0;  ///< The row-major position of the first element.
  std::size_t size = 0;
  std::array<std::array<double, kCapacity>, 4> in;
  std::array<std::array<Allowed, kCapacity>, 2> out;
};

/// The reference of an operator whose outputs depend only on the inputs at the same position.
class Elementwise : public Reference {
 public:
  using Reference::Reference;

  void fill(std::size_t input, Fill fill, Random& random, Writer& writer) const override;
  [[nodiscard]] std::optional<std::string> find_error(Buffers inputs, Buffers outputs) const override;
  /// Found by running the reference again and again on the first elements.
  [[nodiscard]] std::optional<int> safe_repeats(Buffers inputs) const override;

 protected:
  /// Sets `block.out` from `block.in`.
  virtual void evaluate(Block& block) const = 0;
  /// The values of a float input in Fill::timing.
  [[nodiscard]] virtual Domain domain(std::size_t /*input*/) const { return {}; }
  [[nodiscard]] virtual bool sign_of_zero_matters() const { return false; }

  [[nodiscard]] DataType output_type() const { return call().outputs[0].dtype; }
  [[nodiscard]] bool overwrites(std::size_t input) const;
  [[nodiscard]] bool in_place() const;

 private:
  [[nodiscard]] std::vector<Reader> input_readers(Buffers inputs) const;
  [[nodiscard]] std::optional<std::string> find_error_between(Buffers inputs, Buffers outputs,
                                                              std::int64_t begin, std::int64_t end) const;
  [[nodiscard]] std::optional<std::string> judge(const Block& block, std::size_t output,
                                                 std::span<const double> got) const;
  [[nodiscard]] std::unique_ptr<Block> with_subnormals_flushed(const Block& block) const;
  bool feed_back(Block& block) const;
};

}  // namespace acl_tune::reference
