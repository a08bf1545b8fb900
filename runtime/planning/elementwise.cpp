#include "runtime/planning/elementwise.hpp"

#include <algorithm>

#include "runtime/core/operation.hpp"
#include "runtime/planning/common.hpp"
#include "runtime/planning/nest.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

// A choice's "items" are the vectors that one work-item takes.
constexpr std::int64_t kMostGridItems = 16;
constexpr std::int64_t kLeastLoopItems = 256;
constexpr std::int64_t kMaxItems = 1 << 20;
constexpr std::int64_t kItemsToFillUnit = 2048;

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
    choice.set("items", loop ? adapted_loop_items(choice, limits) : adapted_grid_items(choice, limits));
    const bool stream =
        (streams_by_default(bytes_, limits) && suits_streaming()) ||
        (may_stream(bytes_, limits) && choice.number("stream") != 0 && (!loop || suits_streaming()));
    return choice.set("stream", stream);
  }

  [[nodiscard]] bool worth_trying(const Choice& choice, const Limits& limits,
                                  Breadth breadth) const override {
    const bool loop = choice.word("strategy") == "loop";
    const std::int64_t items = choice.number("items");
    const std::int64_t local = choice.number("local");
    if (!variant(choice) || choice.word("scope") != default_choice(limits).word("scope")) return false;
    if (choice.number("stream") != 0 && !may_stream(bytes_, limits)) return false;
    const bool cpu = limits.kind == DeviceKind::cpu;
    const std::int64_t vectors = nest_.vector_count(choice.number("vec"));
    if (loop) {
      if (!cpu || local != 1 || items < kLeastLoopItems || (items > kLeastLoopItems && items / 4 >= vectors))
        return false;
    } else {
      const bool may_repeat =
          choice.word("scope") != "dense" && items * local * limits.compute_units <= vectors;
      if (!cpu && local > kLargestOrdinaryGroup) return false;
      if (local == 1 || items > (may_repeat ? kMostGridItems : 1)) return false;
      const bool is_likely = cpu ? local == 64 && items == 1 && nest_.has_short_lines(kCpuVec)
                                 : is_one_of(local, {64, 128, 256});
      if (breadth == Breadth::likely && !is_likely) return false;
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
  [[nodiscard]] std::vector<Axis> axes(const Limits& limits) const override {
    return {{"strategy", {"grid", "loop"}, true},
            {"scope", {"dense", "strided", "generic"}, true},
            numeric_axis("vec", {1, 2, 4, 8, 16}, true),
            group_size_axis(limits),
            numeric_axis("items", {1, 2, 4, 8, kMostGridItems, kLeastLoopItems, 1024, 4096, 16384}),
            numeric_axis("stream", {0, 1})};
  }

  [[nodiscard]] std::optional<Plan> make_plan(const Choice& choice, const Limits& limits) const override {
    std::optional<Variant> chosen = variant(choice);
    const std::int64_t local = choice.number("local");
    const bool loop = choice.word("strategy") == "loop";
    const std::int64_t items = loop || choice.word("scope") != "dense" ? choice.number("items") : 1;
    if (!chosen || !serves(choice.word("scope"))) return std::nullopt;
    if (local < 1 || local > limits.max_group_size || items < 1 || items > kMaxItems) return std::nullopt;

    const ElementwiseForm& used = form(choice.word("scope"));
    Plan plan = used.preparation;
    plan.variant = std::move(*chosen);
    for (Launch& launch : plan.launches) {
      launch.local[0] = local;
      launch.global[0] = round_up(launch.global[0], local);
    }
    const Traversal traversal{loop, choice.number("vec"), local, loop ? even_share(items, limits) : items,
                              choice.number("stream") != 0};
    plan.launches.push_back(
        choice.word("scope") != "generic"
            ? nest_.launch(used.parameters, traversal)
            : Nest(used, kernel_.lanes_are_pairs, true).launch(used.parameters, traversal));
    return plan;
  }

  [[nodiscard]] const ElementwiseForm& form(std::string_view scope) const {
    return scope == "generic" && kernel_.generic_form ? *kernel_.generic_form : kernel_.form;
  }

  [[nodiscard]] bool serves(std::string_view scope) const {
    if (scope == "generic") return true;
    return nest_.is_narrow() &&
           (scope == "strided" || (scope == "dense" && kernel_.has_dense_variants && nest_.is_dense()));
  }

  [[nodiscard]] std::int64_t narrowest_vec() const { return kernel_.lanes_are_pairs ? 2 : 1; }

  [[nodiscard]] bool is_grid_vec(std::int64_t vec, std::string_view scope) const {
    if (vec == gpu_vec_) return true;
    // Twice the usual width hides F16's arithmetic. Single elements keep scattered accesses side by side.
    if (scope == "dense") return vec == 16 && kernel_.form.outputs[0].view.dtype == DataType::f16;
    return scope == "strided" && gpu_vec_ == 4 && vec == narrowest_vec();
  }

  /// A CPU streams very slowly to cache lines that it has just read, or also writes in the ordinary way.
  [[nodiscard]] bool suits_streaming() const {
    return !in_place_ && element_count(nest_.dimensions) >= kLeastStreamedRun * nest_.line_count(kCpuVec);
  }

  /// Narrow types have more to gain from several vectors for each item. Those pay only while
  /// there are still enough items to fill the device.
  [[nodiscard]] std::int64_t adapted_grid_items(const Choice& choice, const Limits& limits) const {
    if (nest_.is_dense()) return 1;
    const std::int64_t vectors = nest_.vector_count(choice.number("vec"));
    std::int64_t items = std::clamp<std::int64_t>(choice.number("items", gpu_vec_), 1, kMostGridItems);
    // With next to nothing to read, as for an outer product, setting out is all the work there is.
    if (2 * bytes_ < 3 * element_count(nest_.dimensions) * kGpuVectorBytes / gpu_vec_) items = kMostGridItems;
    while (items > 1 && vectors < kItemsToFillUnit * limits.compute_units * items) items /= 2;
    return items;
  }

  /// Enough runs to balance the cores, yet fewer than 65536: above that PoCL compiles the kernel again.
  [[nodiscard]] std::int64_t adapted_loop_items(const Choice& choice, const Limits& limits) const {
    const std::int64_t vectors = nest_.vector_count(kCpuVec);
    std::int64_t items = std::clamp(choice.number("items", 16 * kLeastLoopItems), kLeastLoopItems, kMaxItems);
    while (items > 4 * kLeastLoopItems && vectors < 4 * limits.compute_units * items) items /= 4;
    while (items > kLeastLoopItems && items / 4 >= vectors) items /= 4;
    while (items < kMaxItems && vectors > 30000 * items) items *= 4;
    return std::min(items, kMaxItems);
  }

  /// At most about `items` vectors, such that the cores finish together.
  [[nodiscard]] std::int64_t even_share(std::int64_t items, const Limits& limits) const {
    constexpr std::int64_t kVectorsInLine = 4;  // Of bytes.
    const std::int64_t vectors = nest_.vector_count(kCpuVec);
    const std::int64_t runs = ceil_div(vectors, items);
    if (runs <= 1) return items;
    return round_up(ceil_div(vectors, round_up(runs, std::min(runs, limits.compute_units))), kVectorsInLine);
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
