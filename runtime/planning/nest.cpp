#include "runtime/planning/nest.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/planning/common.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

/// The Walk of kernels/cl/elementwise.h.
struct NestWalk {
  std::int64_t line_length;
  std::int64_t line_count;
  kernel::Divisor items_per_line;
  std::int64_t alignment_mask;
  std::int64_t stream;
  std::int64_t span;
  std::int64_t span_rows;
  std::int64_t lines_per_item;
  std::int64_t lines_at_once;
  kernel::Divisor row_length;
  kernel::Lines lines;
};

/// Vectors from one of a GRID item to its next: whole rows, and whole cache lines if there is room.
std::int64_t grid_span(std::span<const Dimension> line, const Traversal& traversal) {
  const std::int64_t vectors = ceil_div(element_count(line), traversal.vec);
  const std::int64_t wanted = ceil_div(vectors, traversal.vectors_per_item);
  const std::int64_t period = line.size() > 1 ? line[0].extent / std::gcd(line[0].extent, traversal.vec) : 1;
  std::int64_t neighbours = 32;
  while (neighbours > 1 && 2 * std::lcm(period, neighbours) > wanted) neighbours /= 2;
  return std::min(round_up(wanted, std::lcm(period, neighbours)), vectors);
}

}  // namespace

Nest::Nest(const ElementwiseForm& form, bool pairs, bool generic)
    : output(form.inputs.size()), lanes_are_pairs(pairs) {
  std::vector<const Tensor*> views;
  for (const auto* group : {&form.inputs, &form.outputs}) {
    for (const Operand& operand : *group) {
      operands.push_back(&operand);
      views.push_back(&operand.view);
    }
  }
  dimensions = merge_dimensions(broadcast_dimensions(views[output]->shape, views),
                                pairs ? std::nullopt : std::optional(output));
  if (pairs && !generic) spread_pairs();
}

/// Makes one row of the two innermost dimensions if each operand runs through them or repeats one pair.
void Nest::spread_pairs() {
  repeats_parts_ = !all_operands([&](std::size_t i) { return dimensions[0].strides[i] != 0; });
  const auto fits = [&](std::size_t i) {
    return dimensions[0].strides[i] == 1 && is_one_of(dimensions[1].strides[i], {0, 2});
  };
  if (dimensions.size() < 2 || dimensions[0].extent != 2 || !all_operands(fits)) return;
  dimensions.erase(dimensions.begin());
  dimensions[0].extent *= 2;
  for (std::int64_t& stride : dimensions[0].strides) stride /= 2;
}

bool Nest::is_dense() const {
  return dimensions.size() == 1 && all_operands([&](std::size_t i) { return dimensions[0].strides[i] == 1; });
}

bool Nest::is_narrow() const {
  const auto longest_line = std::span(dimensions).first(std::min<std::size_t>(dimensions.size(), 2));
  return !repeats_parts_ && kernel::is_narrow(element_count(dimensions)) &&
         all_operands([&](std::size_t i) { return kernel::has_narrow_line(i, longest_line); });
}

std::int64_t Nest::line_count(std::int64_t vec) const {
  return element_count(dimensions) / element_count(line(vec));
}

std::int64_t Nest::vector_count(std::int64_t vec) const {
  return ceil_div(element_count(line(vec)), vec) * line_count(vec);
}

bool Nest::has_short_lines(std::int64_t vec) const {
  return vector_count(vec) * vec > 2 * element_count(dimensions);
}

/// A line takes in the second dimension unless that would only make its stores scatter.
std::span<const Dimension> Nest::line(std::int64_t vec) const {
  if (dimensions.size() < 2) return dimensions;
  const auto two = std::span(dimensions).first(2);
  const bool is_gapless =
      all_operands([&](std::size_t i) { return kernel::View(i, 0, two, {}).jump == 0; }, output);
  // A few long rows never come back to the same column, so a GRID item could take just one vector.
  const bool repeats_columns = two[1].extent >= 4 * vec / std::gcd(two[0].extent, vec);
  const bool pays = two[0].extent < vec || (is_gapless && (repeats_columns || two[0].extent < 64 * vec));
  return two.first(pays ? 2 : 1);
}

bool Nest::needs_aligning(std::int64_t vec) const {
  const auto inner = line(vec);
  const auto starts_at_multiples = [&](std::int64_t step) {
    return operands[output]->view.offset % step == 0 &&
           std::ranges::all_of(std::span(dimensions).subspan(inner.size()),
                               [&](const Dimension& d) { return d.strides[output] % step == 0; });
  };
  const kernel::View view(output, 0, inner, {});
  // Aligning costs a short line more than it gains.
  return view.step == 1 && view.jump == 0 && element_count(inner) >= 4 * vec && !starts_at_multiples(vec) &&
         (!lanes_are_pairs || starts_at_multiples(2));
}

/// As many as fit a tile of kernels/cl/elementwise_loop.h, if they are short and the outputs have no gaps.
std::int64_t Nest::lines_at_once(std::int64_t vec) const {
  constexpr std::int64_t kTileElements = 2048;
  constexpr std::int64_t kLongestJoinedLine = 512;
  const std::int64_t length = element_count(line(vec));
  const auto has_no_gaps = [&](std::size_t i) {
    return stride_pattern(dimensions, i).find_first_not_of('1') == std::string::npos;
  };
  const bool joins = dimensions.size() == line(vec).size() + 1 && length <= kLongestJoinedLine &&
                     all_operands(has_no_gaps, output);
  return joins ? kTileElements / length : 1;
}

Launch Nest::launch(const Argument& parameters, const Traversal& traversal) const {
  const std::int64_t vec = traversal.vec;
  const auto inner = line(vec);
  const auto outer = std::span(dimensions).subspan(inner.size());
  const bool aligns = needs_aligning(vec);
  const std::int64_t vectors = ceil_div(element_count(inner), vec);
  const std::int64_t span = traversal.loop ? traversal.vectors_per_item : grid_span(inner, traversal);
  const NestWalk walk{
      .line_length = element_count(inner),
      .line_count = element_count(outer),
      .items_per_line = kernel::Divisor(traversal.loop ? ceil_div(vectors, span) : span + aligns),
      .alignment_mask = aligns ? vec - 1 : 0,
      .stream = traversal.stream,
      .span = span * vec,
      .span_rows = span * vec / inner[0].extent,
      .lines_per_item = traversal.loop ? std::max<std::int64_t>(span / vectors, 1) : 1,
      .lines_at_once = traversal.loop ? lines_at_once(vec) : 1,
      .row_length = kernel::Divisor(inner[0].extent),
      .lines = kernel::Lines(outer)};

  Launch result =
      linear_launch("elementwise", ceil_div(walk.line_count, walk.lines_per_item) * walk.items_per_line.value,
                    traversal.local);
  result.arguments.reserve(2 * operands.size() + 2);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = *operands[i];
    result.arguments.push_back(operand.buffer);
    result.arguments.push_back(
        Argument::value(kernel::View(i, operand.present ? operand.view.offset : -1, inner, outer)));
  }
  result.arguments.push_back(Argument::value(walk));
  result.arguments.push_back(parameters);
  return result;
}

}  // namespace acl_tune
