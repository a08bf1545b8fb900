#include "runtime/planning/normalization.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "runtime/core/kernel_source.hpp"
#include "runtime/core/operation.hpp"
#include "runtime/core/text.hpp"
#include "runtime/planning/common.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

constexpr int kLaunchRule = 1;
constexpr std::array<std::int64_t, 8> kRounds = {1, 2, 4, 8, 16, 64, 256, 1024};

const std::shared_ptr<const Family>& family(bool columns) {
  static const std::array families = {embedded_family("norm_rows", kLaunchRule),
                                      embedded_family("norm_columns", kLaunchRule)};
  return families[columns];
}

ReductionTactic tactic_of(const Choice& choice) {
  return {.columns = choice.word("lanes") == "columns",
          .teams = choice.word("strategy") == "team",
          .vec = choice.number("vec"),
          .block = choice.number("block"),
          .local = choice.number("local"),
          .rounds = choice.number("rounds"),
          .width = choice.number("width"),
          .split = choice.number("split"),
          .stream = choice.number("stream") != 0};
}

bool is_well_formed(const ReductionTactic& tactic) {
  const auto is_power_of_two = [](std::int64_t value) {
    return value >= 1 && value <= kRounds.back() && std::has_single_bit(static_cast<std::uint64_t>(value));
  };
  return is_power_of_two(tactic.local) && is_power_of_two(tactic.rounds) && is_power_of_two(tactic.width) &&
         is_one_of(tactic.split, {0, 1, 2});
}

class NormalizationProblem final : public Problem {
 public:
  NormalizationProblem(const Call& call, Reduction reduction, bool half_arithmetic)
      : reduction_(std::move(reduction)),
        type_(call.inputs[0].dtype),
        bytes_(bytes_moved(call)),
        gpu_vec_(kGpuVectorBytes / info(type_).bytes),
        in_place_(call.outputs[0].alias.has_value()),
        half_arithmetic_(half_arithmetic) {
    key_.signature = signature_of(call);
    key_.pattern = pattern();
    const std::int64_t channels = is_channels_last() ? reduction_.kept[0].extent : 1;
    key_.extents = {element_count(reduction_.reduced), element_count(reduction_.kept) / channels, channels};
  }

  [[nodiscard]] std::string version() const override {
    return digest(family(false)->version + family(true)->version);
  }

  [[nodiscard]] Choice default_choice(const Limits& limits) const override {
    const bool cpu = limits.kind == DeviceKind::cpu;
    const bool columns = suits(true, limits) && (is_channels_last() || cpu);
    Choice choice{{"strategy", cpu ? "item" : "team"}, {"lanes", columns ? "columns" : "rows"}};
    choice.set("scope", columns ? "strided" : "dense").set("vec", cpu ? kCpuVec : gpu_vec_).set("block", 4);
    choice.set("arithmetic", half_arithmetic_ && limits.half_arithmetic ? "half" : "single");
    return serves(choice) ? with_launch_settings(choice, limits) : generic_choice(limits);
  }

  [[nodiscard]] Choice generic_choice(const Limits& limits) const override {
    const bool cpu = limits.kind == DeviceKind::cpu;
    Choice choice{{"strategy", cpu ? "item" : "team"},
                  {"lanes", "rows"},
                  {"scope", "generic"},
                  {"arithmetic", "single"}};
    choice.set("vec", cpu ? kCpuVec : gpu_vec_).set("block", 2).set("local", cpu ? 1 : 64);
    return with_launch_settings(choice, limits);
  }

  [[nodiscard]] Choice adapt(const Choice& from, const Limits& limits) const override {
    Choice choice = from;
    if (!half_arithmetic_) choice.set("arithmetic", "single");
    // A partial choice names a variant on purpose; a winner may have come from quite another layout.
    const bool is_winner = choice.number("local") > 0;
    if (!variant(choice) || !serves(choice) || (is_winner && !suits(tactic_of(choice).columns, limits))) {
      return default_choice(limits);
    }
    return with_launch_settings(choice, limits);
  }

  [[nodiscard]] bool worth_trying(const Choice& choice, const Limits& limits,
                                  Breadth breadth) const override {
    const ReductionTactic tactic = tactic_of(choice);
    if (!variant(choice) || !serves(choice) || !suits(tactic.columns, limits)) return false;
    if (choice.word("scope") == "generic" && has_dense_rows()) return false;
    if (tactic.stream && (!may_stream(bytes_, limits) || reduction_.sink != Sink::normalize)) return false;
    if (!is_distinct(tactic) || (breadth == Breadth::likely && !is_likely(tactic, limits))) return false;
    return plan(choice, limits).has_value();
  }

  [[nodiscard]] std::optional<Variant> variant(const Choice& choice) const override {
    const std::string_view scope = choice.word("scope");
    const bool half = choice.word("arithmetic") == "half";
    const ReductionTactic tactic = tactic_of(choice);
    if (!tactic.teams && choice.word("strategy") != "item") return std::nullopt;
    if (!tactic.columns && choice.word("lanes") != "rows") return std::nullopt;
    if (half && (!half_arithmetic_ || scope == "generic")) return std::nullopt;
    if (!is_compiled(tactic, scope)) return std::nullopt;
    Variant variant{family(tactic.columns), {}, half};
    variant.options.set("TYPE", kernel::storage_name(type_))
        .set("VEC", tactic.vec)
        .set("BLOCK", tactic.block);
    variant.options.set("STRATEGY", tactic.teams ? "TEAM" : "ITEM").set("SCOPE", kernel::option_word(scope));
    variant.options.set("MIXED_PRECISION", !half).set("IN_PLACE", in_place_ || scope == "generic");
    return variant;
  }

 private:
  [[nodiscard]] std::vector<Axis> axes(const Limits& limits) const override {
    return {{"strategy", {"item", "team"}, true},
            {"lanes", {"rows", "columns"}, true},
            {"scope", {"dense", "strided", "generic"}, true},
            {"arithmetic", {"single", "half"}, true},
            numeric_axis("vec", {1, 4, 8, 16}, true),
            numeric_axis("block", {2, 4, 8}, true),
            group_size_axis(limits),
            numeric_axis("rounds", {kRounds.begin(), kRounds.end()}),
            numeric_axis("width", {1, 2, 4, 8, 16, 32}),
            numeric_axis("split", {0, 1, 2}),
            numeric_axis("stream", {0, 1})};
  }

  [[nodiscard]] std::optional<Plan> make_plan(const Choice& choice, const Limits& /*limits*/) const override {
    std::optional<Variant> chosen = variant(choice);
    const ReductionTactic tactic = tactic_of(choice);
    if (!chosen || !serves(choice) || !is_well_formed(tactic)) return std::nullopt;
    std::optional<Plan> plan = plan_reduction(reduction_, tactic);
    if (plan) plan->variant = std::move(*chosen);
    return plan;
  }

  /// The list of variants.
  [[nodiscard]] bool is_compiled(const ReductionTactic& tactic, std::string_view scope) const {
    const std::int64_t usual_vec = tactic.teams ? gpu_vec_ : kCpuVec;
    if (scope == "generic") return !tactic.columns && tactic.vec == usual_vec && tactic.block == 2;
    if (scope != (tactic.columns ? "strided" : "dense")) return false;
    if (!tactic.teams) return tactic.block == 4 && is_one_of(tactic.vec, {4, kCpuVec});
    if (tactic.vec == 1) return tactic.block == 8;
    // 32 values are as many as an item can hold without costing a GPU its occupancy.
    if (tactic.columns)
      return is_one_of(tactic.vec, {4, gpu_vec_}) && tactic.block >= 4 && tactic.vec * tactic.block <= 32;
    return tactic.vec == usual_vec && is_one_of(tactic.block, {2, 4, 8}) && tactic.vec * tactic.block <= 32;
  }

  [[nodiscard]] bool has_dense_rows() const {
    const Dimension& inner = reduction_.reduced[0];
    return reduction_.reduced.size() == 1 && inner.strides[0] == 1 &&
           (reduction_.sink != Sink::normalize || inner.strides[1] == 1);
  }

  [[nodiscard]] bool is_channels_last() const {
    return reduction_.kept[0].extent > 1 && reduction_.kept[0].strides[0] < reduction_.reduced[0].strides[0];
  }

  [[nodiscard]] bool serves(const Choice& choice) const {
    if (choice.word("lanes") != "columns") return choice.word("scope") == "generic" || has_dense_rows();
    return kernel::is_narrow(reduction_.kept[0].strides[0]) &&
           kernel::is_narrow(reduction_.kept[0].strides[1]);
  }

  /// A CPU also does well to take very short rows side by side.
  [[nodiscard]] bool suits(bool columns, const Limits& limits) const {
    if (!columns) return !is_channels_last();
    return is_channels_last() ||
           (limits.kind == DeviceKind::cpu && element_count(reduction_.reduced) < 2 * kCpuVec &&
            reduction_.kept[0].extent >= kCpuVec);
  }

  /// Keeps whatever launch settings the choice has, unless they leave this shape's work to too few items.
  [[nodiscard]] Choice with_launch_settings(Choice choice, const Limits& limits) const {
    ReductionTactic tactic = tactic_of(choice);
    const std::int64_t statistic_bytes = 8 * (tactic.columns ? tactic.vec : 1);
    const std::int64_t wanted_local = choice.number("local", tactic.teams ? 256 : 1);
    tactic.local = legal_group_size(std::min(wanted_local, limits.local_memory / statistic_bytes), limits);
    tactic.rounds = choice.number("rounds", tactic.teams ? 1 : 256);
    tactic.width = choice.number("width", tactic.columns && tactic.teams ? 8 : 1);
    if (!is_well_formed(tactic)) return choice;
    if (tactic.split == 0 && wants_split(tactic, limits)) {
      tactic.split = 1;
      tactic.rounds = tactic.teams ? 4 : tactic.columns ? 64 : 1024;
    }
    if (tactic.split > 0) settle_split(tactic);
    const bool stream = streams_by_default(bytes_, limits) || (may_stream(bytes_, limits) && tactic.stream);
    choice.set("local", tactic.local).set("rounds", tactic.rounds).set("width", tactic.width);
    return choice.set("split", tactic.split).set("stream", stream && reduction_.sink == Sink::normalize);
  }

  [[nodiscard]] bool wants_split(const ReductionTactic& tactic, const Limits& limits) const {
    const Division division = divide_work(reduction_, tactic);
    const std::int64_t steps = division.vectors / division.team;
    if (tactic.teams) {
      return steps > (1 << 20) || (steps > 32 && division.units * division.team < limits.compute_units * 512);
    }
    // A CPU's strip of an image shares cache lines and pages with the next strip, so both should be short.
    return steps > (1 << 20) ||
           (tactic.columns ? steps > 1024 : steps > 8192 && division.units < 2 * limits.compute_units);
  }

  /// Joining in every team costs the square of the number of segments.
  [[nodiscard]] static bool joins_cheaply(const ReductionTactic& tactic, const Division& division) {
    return division.fold == 1 && division.segments <= division.segment_vectors / (tactic.columns ? 2 : 1);
  }

  void settle_split(ReductionTactic& tactic) const {
    constexpr std::int64_t kMostSegments = 4096;
    while (tactic.rounds < kRounds.back() && divide_work(reduction_, tactic).segments > kMostSegments) {
      tactic.rounds = *std::ranges::upper_bound(kRounds, tactic.rounds);
    }
    const Division division = divide_work(reduction_, tactic);
    if (division.segments == 1 && division.fold == 1) {
      tactic.split = 0;
    } else if (reduction_.sink != Sink::normalize || !joins_cheaply(tactic, division)) {
      tactic.split = 2;
    }
  }

  /// Of the tactics that give the same launches, only the one with the least rounds and most width counts.
  [[nodiscard]] bool is_distinct(const ReductionTactic& tactic) const {
    if (tactic.teams != (tactic.local >= 32)) return false;
    ReductionTactic other = tactic;
    if (tactic.split > 0) settle_split(other);
    if (other.split != tactic.split || other.rounds != tactic.rounds) return false;
    const Division division = divide_work(reduction_, tactic);
    const bool has_width = tactic.columns && tactic.teams;
    if (tactic.width != (has_width ? std::min<std::int64_t>(tactic.local / division.team, 32) : 1))
      return false;
    if (tactic.rounds == 1) return true;
    other.rounds = std::ranges::lower_bound(kRounds, tactic.rounds)[-1];
    return divide_work(reduction_, other) != division;
  }

  [[nodiscard]] bool is_likely(const ReductionTactic& tactic, const Limits& limits) const {
    if (tactic.teams == (limits.kind == DeviceKind::cpu)) return false;
    const Division division = divide_work(reduction_, tactic);
    const std::int64_t run = tactic.columns ? reduction_.kept[0].extent : element_count(reduction_.reduced);
    if (!tactic.teams) {
      if (tactic.local > 1 || (tactic.vec < kCpuVec && (run % kCpuVec == 0 || run > 4 * kCpuVec)))
        return false;
      const bool fills_cores = division.units >= 8 * limits.compute_units * division.segments;
      if (tactic.split > 0 && !tactic.columns && fills_cores) return false;
      return tactic.rounds >= 16 || division.units == division.units_per_item;
    }
    if (tactic.vec == 1 && (run % gpu_vec_ == 0 || (!tactic.columns && run > 1024))) return false;
    if (tactic.local < 64 || tactic.rounds > 64) return false;
    ReductionTactic whole = tactic;
    whole.split = 0;
    const bool starves = wants_split(whole, limits);
    return tactic.split > 0 ? starves || division.vectors > 8 * division.team * tactic.block
                            : !starves || division.vectors <= 256 * division.team;
  }

  [[nodiscard]] std::string pattern() const {
    std::string words = is_channels_last() ? "channels_last interleaved" : "channels_first contiguous";
    std::vector<Dimension> all = reduction_.reduced;
    all.insert(is_channels_last() ? all.begin() : all.end(), reduction_.kept[0]);
    const bool writes_values = reduction_.sink == Sink::normalize;
    for (std::size_t operand = 0; operand < (writes_values ? 2 : 1); ++operand) {
      const std::string strides = stride_pattern(all, operand);
      if (strides.find_first_not_of('1') != std::string::npos && element_count(reduction_.kept) > 1) {
        words += " t" + std::to_string(operand) + ":" + strides;
      }
    }
    if (!is_channels_last() && !has_dense_rows()) words += " gaps";
    if (all[0].extent % gpu_vec_ != 0 || reduction_.x_offset % gpu_vec_ != 0 ||
        reduction_.y_offset % gpu_vec_ != 0) {
      words += " unaligned";
    }
    if (in_place_) words += " in_place";
    return half_arithmetic_ ? words + " half" : words;
  }

  Reduction reduction_;
  DataType type_;
  std::int64_t bytes_;
  std::int64_t gpu_vec_;
  bool in_place_;
  bool half_arithmetic_;
};

}  // namespace

Reduction reduce_over(const Tensor& x, const Tensor& y, std::size_t first, std::size_t end) {
  std::vector<Dimension> reduced;
  std::vector<Dimension> kept;
  const std::vector<Dimension> all = broadcast_dimensions(x.shape, std::array{&x, &y});
  for (std::size_t d = 0; d < all.size(); ++d) (d >= first && d < end ? reduced : kept).push_back(all[d]);
  return {merge_dimensions(std::move(reduced), 0), merge_dimensions(std::move(kept), 0), x.offset, y.offset};
}

std::unique_ptr<Problem> normalization_problem(const Call& call, Reduction reduction, bool half_arithmetic) {
  // A device may flush a subnormal epsilon, and a constant row would then give NaN.
  float& epsilon = reduction.affine.epsilon;
  if (epsilon > 0) epsilon = std::max(epsilon, std::numeric_limits<float>::min());
  return std::make_unique<NormalizationProblem>(call, std::move(reduction), half_arithmetic);
}

}  // namespace acl_tune
