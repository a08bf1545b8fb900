#include "runtime/planning/elementwise.hpp"

#include <algorithm>

#include "runtime/core/operation.hpp"
#include "runtime/planning/common.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

constexpr std::int64_t kMaxItems = 1 << 20;

/// The structure of that name in kernels/cl/elementwise.h.
struct Walk {
  std::int64_t line_length;
  std::int64_t line_count;
  kernel::Divisor items_per_line;
  std::int64_t vectors_per_item;
  std::int64_t lines_per_item;
  std::int64_t alignment_mask;
  std::int64_t stream;
  kernel::Rows rows;
  kernel::Lines lines;
};

/// A form's operands, inputs first, and the merged loop nest over them.
struct Nest {
  Nest(const ElementwiseForm& form, bool keep_order) : output(form.inputs.size()) {
    std::vector<const Tensor*> views;
    for (const auto* group : {&form.inputs, &form.outputs}) {
      for (const Operand& operand : *group) {
        operands.push_back(&operand);
        views.push_back(&operand.view);
      }
    }
    dimensions = merge_dimensions(broadcast_dimensions(views[output]->shape, views),
                                  keep_order ? std::nullopt : std::optional(output));
  }

  template <typename Test>
  [[nodiscard]] bool all_operands(const Test& test, std::size_t first = 0) const {
    for (std::size_t i = first; i < operands.size(); ++i) {
      if (!test(i)) return false;
    }
    return true;
  }

  [[nodiscard]] bool is_dense() const {
    return dimensions.size() == 1 &&
           all_operands([&](std::size_t i) { return dimensions[0].strides[i] == 1; });
  }

  [[nodiscard]] bool has_narrow_steps() const {
    return all_operands([&](std::size_t i) { return kernel::is_narrow(dimensions[0].strides[i]); });
  }

  /// A line takes in the second dimension unless that would only make its stores scatter.
  [[nodiscard]] std::size_t dimensions_per_line(std::int64_t vec) const {
    if (dimensions.size() < 2) return 1;
    const auto jump = [&](std::size_t i) {
      return kernel::View(i, 0, std::span(dimensions).first(2), {}).jump;
    };
    const bool pays =
        dimensions[0].extent < vec || all_operands([&](std::size_t i) { return jump(i) == 0; }, output);
    return pays && all_operands([&](std::size_t i) { return kernel::is_narrow(jump(i)); }) ? 2 : 1;
  }

  /// Whether each line of the output starts at a multiple of `step` elements.
  [[nodiscard]] bool starts_at_multiples(std::span<const Dimension> outer, std::int64_t step) const {
    return operands[output]->view.offset % step == 0 &&
           std::ranges::all_of(outer, [&](const Dimension& d) { return d.strides[output] % step == 0; });
  }

  std::vector<const Operand*> operands;
  std::size_t output;
  std::vector<Dimension> dimensions;
};

class ElementwiseProblem final : public Problem {
 public:
  ElementwiseProblem(const Call& call, ElementwiseKernel kernel)
      : kernel_(std::move(kernel)),
        nest_(kernel_.form, kernel_.lanes_are_pairs),
        bytes_(bytes_moved(call)),
        in_place_(std::ranges::any_of(call.outputs, [](const Tensor& y) { return y.alias.has_value(); })),
        gpu_vec_(kGpuVectorBytes / info(call.outputs[0].dtype).bytes) {
    key_.signature = signature_of(call);
    key_.pattern = pattern();
    for (const Dimension& dimension : nest_.dimensions) key_.extents.push_back(dimension.extent);
  }

  [[nodiscard]] std::string version() const override { return kernel_.family->version; }

  [[nodiscard]] Choice default_choice(const Limits& limits) const override {
    const bool cpu = limits.kind == DeviceKind::cpu;
    Choice choice{{"strategy", cpu ? "loop" : "grid"}, {"scope", "dense"}};
    return adapt(choice.set("vec", cpu ? kCpuVec : gpu_vec_), limits);
  }

  [[nodiscard]] Choice generic_choice(const Limits& limits) const override {
    Choice choice = default_choice(limits).set("scope", "generic");
    // The largest kernels are the likeliest to have a small limit of their own.
    return choice.set("local", std::min<std::int64_t>(choice.number("local"), 64));
  }

  [[nodiscard]] Choice adapt(const Choice& from, const Limits& limits) const override {
    Choice choice = from;
    const bool loop = choice.word("strategy") == "loop";
    if (!serves(choice.word("scope"))) choice.set("scope", serves("strided") ? "strided" : "generic");
    if (!variant(choice)) choice.set("vec", loop ? kCpuVec : gpu_vec_);
    choice.set("local", legal_group_size(choice.number("local", loop ? 1 : 128), limits));
    choice.set("items", loop ? adapted_items(choice, limits) : 1);
    const bool stream =
        streams_by_default(bytes_, limits) || (may_stream(bytes_, limits) && choice.number("stream") != 0);
    return choice.set("stream", stream);
  }

  [[nodiscard]] bool worth_trying(const Choice& choice, const Limits& limits,
                                  Breadth breadth) const override {
    const bool loop = choice.word("strategy") == "loop";
    const std::int64_t items = choice.number("items");
    const std::int64_t local = choice.number("local");
    if (!variant(choice) || loop != (items > 1) || loop != (local < 32)) return false;
    if (loop && items > kItems[1] && items / 4 >= vector_count(kCpuVec)) return false;
    if (choice.word("scope") != default_choice(limits).word("scope")) return false;
    if (choice.number("stream") != 0 && !may_stream(bytes_, limits)) return false;
    if (breadth == Breadth::likely) {
      const bool cpu = limits.kind == DeviceKind::cpu;
      if (loop != cpu && !(cpu && local == 64 && has_short_lines())) return false;
      if (choice.number("vec") == narrowest_vec() && nest_.is_dense()) return false;
      if (loop && local > 1) return false;
    }
    return plan(choice, limits).has_value();
  }

  [[nodiscard]] std::optional<Variant> variant(const Choice& choice) const override {
    const std::string_view strategy = choice.word("strategy");
    const std::string_view scope = choice.word("scope");
    const std::int64_t vec = choice.number("vec");
    if (!(strategy == "grid" ? is_grid_vec(vec, scope) : strategy == "loop" && vec == kCpuVec))
      return std::nullopt;
    if (scope != "generic" && scope != "strided" && !(scope == "dense" && kernel_.has_dense_variants))
      return std::nullopt;
    Variant variant{kernel_.family, form(scope).options};
    variant.options.set("STRATEGY", kernel::option_word(strategy)).set("SCOPE", kernel::option_word(scope));
    variant.options.set("VEC", vec).set("IN_PLACE", in_place_ || scope != "dense");
    return variant;
  }

 private:
  static constexpr std::array<std::int64_t, 5> kItems = {1, 256, 1024, 4096, 16384};

  [[nodiscard]] std::vector<Axis> axes(const Limits& limits) const override {
    return {{"strategy", {"grid", "loop"}, true},
            {"scope", {"dense", "strided", "generic"}, true},
            numeric_axis("vec", {1, 2, 4, 8, 16}, true),
            group_size_axis(limits),
            numeric_axis("items", {kItems.begin(), kItems.end()}),
            numeric_axis("stream", {0, 1})};
  }

  [[nodiscard]] std::optional<Plan> make_plan(const Choice& choice, const Limits& limits) const override {
    std::optional<Variant> chosen = variant(choice);
    const std::int64_t local = choice.number("local");
    const std::int64_t items = choice.word("strategy") == "loop" ? choice.number("items") : 1;
    if (!chosen || !serves(choice.word("scope"))) return std::nullopt;
    if (local < 1 || local > limits.max_group_size || items < 1 || items > kMaxItems) return std::nullopt;

    const ElementwiseForm& used = form(choice.word("scope"));
    Plan plan = used.preparation;
    plan.variant = std::move(*chosen);
    for (Launch& launch : plan.launches) {
      launch.local[0] = local;
      launch.global[0] = round_up(launch.global[0], local);
    }
    plan.launches.push_back(&used == &kernel_.form
                                ? main_launch(used, nest_, choice, items)
                                : main_launch(used, Nest(used, kernel_.lanes_are_pairs), choice, items));
    return plan;
  }

  [[nodiscard]] Launch main_launch(const ElementwiseForm& used, const Nest& nest, const Choice& choice,
                                   std::int64_t items) const {
    const std::int64_t vec = choice.number("vec");
    const auto inner = std::span(nest.dimensions).first(nest.dimensions_per_line(vec));
    const auto outer = std::span(nest.dimensions).subspan(inner.size());
    const std::int64_t length = element_count(inner);
    const kernel::View output(nest.output, 0, inner, outer);
    // Aligning costs a short line more than it gains.
    const bool aligns = output.step == 1 && output.jump == 0 && length >= 4 * vec &&
                        !nest.starts_at_multiples(outer, vec) &&
                        (!kernel_.lanes_are_pairs || nest.starts_at_multiples(outer, 2));
    const std::int64_t vectors = ceil_div(length + (aligns ? vec - 1 : 0), vec);
    const Walk walk{.line_length = length,
                    .line_count = element_count(outer),
                    .items_per_line = kernel::Divisor(ceil_div(vectors, items)),
                    .vectors_per_item = items,
                    .lines_per_item = std::max<std::int64_t>(items / vectors, 1),
                    .alignment_mask = aligns ? vec - 1 : 0,
                    .stream = choice.number("stream") != 0,
                    .rows = kernel::Rows(inner[0].extent, vec),
                    .lines = kernel::Lines(outer)};

    Launch launch = linear_launch("elementwise",
                                  ceil_div(walk.line_count, walk.lines_per_item) * walk.items_per_line.value,
                                  choice.number("local"));
    launch.arguments.reserve(2 * nest.operands.size() + 2);
    for (std::size_t i = 0; i < nest.operands.size(); ++i) {
      const Operand& operand = *nest.operands[i];
      launch.arguments.push_back(operand.buffer);
      launch.arguments.push_back(
          Argument::value(kernel::View(i, operand.present ? operand.view.offset : -1, inner, outer)));
    }
    launch.arguments.push_back(Argument::value(walk));
    launch.arguments.push_back(used.parameters);
    return launch;
  }

  [[nodiscard]] const ElementwiseForm& form(std::string_view scope) const {
    return scope == "generic" && kernel_.generic_form ? *kernel_.generic_form : kernel_.form;
  }

  [[nodiscard]] bool serves(std::string_view scope) const {
    if (scope == "dense") return kernel_.has_dense_variants && nest_.is_dense();
    return scope == "strided" ? nest_.has_narrow_steps() : scope == "generic";
  }

  [[nodiscard]] std::int64_t narrowest_vec() const { return kernel_.lanes_are_pairs ? 2 : 1; }

  [[nodiscard]] bool is_grid_vec(std::int64_t vec, std::string_view scope) const {
    if (vec == gpu_vec_) return true;
    if (scope == "dense") return vec == (gpu_vec_ == 8 ? 16 : 8);
    return scope == "strided" && (vec == narrowest_vec() || (gpu_vec_ == 16 && vec == 8));
  }

  [[nodiscard]] std::int64_t vector_count(std::int64_t vec) const {
    const auto inner = std::span(nest_.dimensions).first(nest_.dimensions_per_line(vec));
    return ceil_div(element_count(inner), vec) *
           element_count(std::span(nest_.dimensions).subspan(inner.size()));
  }

  [[nodiscard]] bool has_short_lines() const {
    return vector_count(kCpuVec) * kCpuVec > 2 * element_count(nest_.dimensions);
  }

  /// Enough runs to balance the cores, yet fewer than 65536: above that PoCL compiles the kernel again.
  [[nodiscard]] std::int64_t adapted_items(const Choice& choice, const Limits& limits) const {
    const std::int64_t vectors = vector_count(kCpuVec);
    std::int64_t items = std::clamp<std::int64_t>(choice.number("items", kItems[3]), kItems[1], kMaxItems);
    while (items > kItems[2] && vectors < 4 * limits.compute_units * items) items /= 4;
    while (items > kItems[1] && items / 4 >= vectors) items /= 4;
    while (items < kMaxItems && vectors > 30000 * items) items *= 4;
    return std::min(items, kMaxItems);
  }

  [[nodiscard]] std::string pattern() const {
    std::string words = nest_.is_dense() ? "dense" : "strided";
    for (std::size_t i = 0; i < nest_.operands.size() && !nest_.is_dense(); ++i) {
      words += " t" + std::to_string(i) + ":" + stride_pattern(nest_.dimensions, i);
    }
    const auto is_aligned = [&](std::size_t i) { return nest_.operands[i]->view.offset % gpu_vec_ == 0; };
    if (!nest_.all_operands(is_aligned)) words += " unaligned";
    if (in_place_) words += " in_place";
    return kernel_.pattern.empty() ? words : words + " " + kernel_.pattern;
  }

  ElementwiseKernel kernel_;
  Nest nest_;
  std::int64_t bytes_;
  bool in_place_;
  std::int64_t gpu_vec_;
};

}  // namespace

ElementwiseForm elementwise_form(const Call& call, Settings options, Argument parameters) {
  ElementwiseForm form{.options = std::move(options), .parameters = std::move(parameters)};
  std::size_t index = 0;
  for (const Tensor& input : call.inputs) form.inputs.push_back({Argument::tensor(index++), input});
  for (const Tensor& output : call.outputs) form.outputs.push_back({Argument::tensor(index++), output});
  return form;
}

std::unique_ptr<Problem> elementwise_problem(const Call& call, ElementwiseKernel kernel) {
  return std::make_unique<ElementwiseProblem>(call, std::move(kernel));
}

}  // namespace acl_tune
