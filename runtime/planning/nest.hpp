#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/core/dimensions.hpp"
#include "runtime/planning/elementwise.hpp"

namespace acl_tune {

/// An element-wise choice, as numbers.
struct Traversal {
  bool loop;
  std::int64_t vec;
  std::int64_t local;
  std::int64_t vectors_per_item;
  bool stream;
};

/// A form's operands, inputs first, and the merged loop nest over them. It refers to the form.
struct Nest {
  /// `generic`: for SCOPE=GENERIC, whose steps of 0 repeat one element even if lanes are pairs.
  Nest(const ElementwiseForm& form, bool pairs, bool generic = false);

  template <typename Test>
  [[nodiscard]] bool all_operands(const Test& test, std::size_t first = 0) const {
    for (std::size_t i = first; i < operands.size(); ++i) {
      if (!test(i)) return false;
    }
    return true;
  }

  [[nodiscard]] bool is_dense() const;
  /// Whether it can do without SCOPE=GENERIC.
  [[nodiscard]] bool is_narrow() const;
  [[nodiscard]] std::int64_t line_count(std::int64_t vec) const;
  /// Partial ones included.
  [[nodiscard]] std::int64_t vector_count(std::int64_t vec) const;
  /// Whether vectors would be less than half full.
  [[nodiscard]] bool has_short_lines(std::int64_t vec) const;

  /// Of the kernel in kernels/cl/elementwise.h.
  [[nodiscard]] Launch launch(const Argument& parameters, const Traversal& traversal) const;

  std::vector<const Operand*> operands;
  std::size_t output;
  bool lanes_are_pairs;
  std::vector<Dimension> dimensions;

 private:
  void spread_pairs();
  [[nodiscard]] std::span<const Dimension> line(std::int64_t vec) const;
  [[nodiscard]] bool needs_aligning(std::int64_t vec) const;
  [[nodiscard]] std::int64_t lines_at_once(std::int64_t vec) const;

  bool repeats_parts_ = false;  ///< Of a pair: both are one element.
};

}  // namespace acl_tune
