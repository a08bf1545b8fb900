#include "runtime/planning/normalization.hpp"

#include <algorithm>
#include <limits>

#include "runtime/core/kernel_source.hpp"
#include "runtime/core/text.hpp"
#include "runtime/planning/common.hpp"
#include "runtime/planning/tactics.hpp"
#include "runtime/planning/tiling.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {
namespace {

constexpr int kLaunchRule = 1;

constexpr std::array<std::string_view, 4> kLaneWords = {"rows", "columns", "tiles", "images"};

const std::shared_ptr<const Family>& norm_family(Lanes lanes) {
  static const std::array families = {
      embedded_family("norm_rows", kLaunchRule), embedded_family("norm_columns", kLaunchRule),
      embedded_family("norm_tiles", kLaunchRule), embedded_family("norm_images", kLaunchRule)};
  return families.at(static_cast<std::size_t>(lanes));
}

ReductionTactic tactic_of(const Choice& choice) {
  return {
      .lanes = static_cast<Lanes>(std::ranges::find(kLaneWords, choice.word("lanes")) - kLaneWords.begin()),
      .teams = choice.word("strategy") == "team",
      .vec = choice.number("vec"),
      .block = choice.number("block"),
      .local = choice.number("local"),
      .rounds = choice.number("rounds"),
      .width = choice.number("width"),
      .split = choice.number("split"),
      .stream = choice.number("stream") != 0};
}

void set_launch(Choice& choice, const ReductionTactic& tactic) {
  choice.set("local", tactic.local).set("rounds", tactic.rounds).set("width", tactic.width);
  choice.set("split", tactic.split).set("stream", tactic.stream);
}

Choice variant_choice(const ReductionTactic& tactic, std::string_view scope) {
  Choice choice{{"strategy", tactic.teams ? "team" : "item"},
                {"lanes", std::string(kLaneWords.at(static_cast<std::size_t>(tactic.lanes)))},
                {"scope", std::string(scope)},
                {"arithmetic", "single"}};
  return choice.set("vec", tactic.vec)
      .set("block", tactic.block)
      .set("group", tactic.local > kLargestOrdinaryGroup ? tactic.local : 0);
}

class NormalizationProblem final : public Problem {
 public:
  NormalizationProblem(const Call& call, Reduction reduction, bool half_arithmetic)
      : reduction_(std::move(reduction)),
        type_(call.inputs[0].dtype),
        gpu_vec_(kGpuVectorBytes / info(type_).bytes),
        half_arithmetic_(half_arithmetic) {
    key_.signature = signature_of(call);
    key_.pattern = pattern();
    const std::int64_t channels = reduction_.is_channels_last() ? reduction_.kept[0].extent : 1;
    key_.extents = {element_count(reduction_.reduced), element_count(reduction_.kept) / channels, channels};
  }

  [[nodiscard]] std::string version() const override {
    static const std::string all =
        digest(norm_family(Lanes::rows)->version + norm_family(Lanes::columns)->version +
               norm_family(Lanes::tiles)->version + norm_family(Lanes::images)->version);
    return all;
  }

  [[nodiscard]] Choice default_choice(const Limits& limits) const override {
    const Tactics tactics(reduction_, limits);
    const ReductionTactic tactic = tactics.usual();
    Choice choice = variant_choice(tactic, "dense");
    set_launch(choice, tactic);
    if (!serves(choice) || (tactic.columns() && !tactic.teams)) {
      const ReductionTactic plain{.lanes = Lanes::columns,
                                  .teams = tactic.teams,
                                  .vec = tactic.teams ? 4 : kCpuVec,
                                  .block = tactic.teams ? 4 : kItemBlock};
      choice = with_launch_settings(variant_choice(plain, "strided"), limits);
      if (!reduction_.is_channels_last() || !serves(choice)) return generic_choice(limits);
    }
    if (half_arithmetic_ && limits.half_arithmetic && variant(Choice(choice).set("arithmetic", "half")))
      choice.set("arithmetic", "half");
    return choice;
  }

  [[nodiscard]] Choice generic_choice(const Limits& limits) const override {
    const bool cpu = limits.kind == DeviceKind::cpu;
    const ReductionTactic tactic{
        .teams = !cpu, .vec = cpu ? kCpuVec : gpu_vec_, .block = cpu ? kItemBlock : 2};
    return with_launch_settings(variant_choice(tactic, "generic").set("local", cpu ? 1 : 64), limits);
  }

  [[nodiscard]] Choice adapt(const Choice& from, const Limits& limits) const override {
    Choice choice = from;
    if (!half_arithmetic_) choice.set("arithmetic", "single");
    if (!variant(choice) || !serves(choice) || !variant(choice)->why_unsupported(limits).empty())
      return default_choice(limits);
    choice = with_launch_settings(choice, limits);
    // A partial choice names a variant on purpose; a winner may have come from quite another shape.
    const bool is_winner = from.number("local") > 0;
    const bool fits =
        plan(choice, limits) && (!is_winner || Tactics(reduction_, limits).trusts(tactic_of(choice)));
    return fits ? choice : default_choice(limits);
  }

  [[nodiscard]] bool worth_trying(const Choice& choice, const Limits& limits,
                                  Breadth breadth) const override {
    const ReductionTactic tactic = tactic_of(choice);
    const Tactics tactics(reduction_, limits);
    if (!is_well_formed(tactic) ||
        choice.number("group") != (tactic.local > kLargestOrdinaryGroup ? tactic.local : 0))
      return false;
    if (!tactics.is_distinct(tactic) || (breadth == Breadth::likely && !tactics.is_likely(tactic)))
      return false;
    if (choice.word("scope") != default_choice(limits).word("scope")) return false;
    return plan(choice, limits).has_value();
  }

  [[nodiscard]] std::optional<Variant> variant(const Choice& choice) const override {
    const std::string_view scope = choice.word("scope");
    const bool half = choice.word("arithmetic") == "half";
    const std::int64_t group = choice.number("group");
    const ReductionTactic tactic = tactic_of(choice);
    if (!tactic.teams && choice.word("strategy") != "item") return std::nullopt;
    if (tactic.lanes > Lanes::images) return std::nullopt;
    if (half && (!half_arithmetic_ || scope != "dense" || tactic.lanes > Lanes::columns || group != 0))
      return std::nullopt;
    if (!is_compiled(tactic, scope, group)) return std::nullopt;
    Variant variant{norm_family(tactic.lanes), {}, half, group};
    variant.options.set("TYPE", kernel::storage_name(type_))
        .set("VEC", tactic.vec)
        .set("BLOCK", tactic.block);
    variant.options.set("STRATEGY", tactic.teams ? "TEAM" : "ITEM").set("SCOPE", kernel::option_word(scope));
    // Knowing that y is not x lets loads pass stores, which only ordinary rows interleave.
    const bool may_alias =
        reduction_.in_place || scope != "dense" || tactic.lanes != Lanes::rows || group != 0;
    variant.options.set("GROUP", group).set("MIXED_PRECISION", !half).set("IN_PLACE", may_alias);
    return variant;
  }

 private:
  [[nodiscard]] std::vector<Axis> axes(const Limits& limits) const override {
    return {{"strategy", {"item", "team"}, true},
            {"lanes", {kLaneWords.begin(), kLaneWords.end()}, true},
            {"scope", {"dense", "strided", "generic"}, true},
            {"arithmetic", {"single", "half"}, true},
            numeric_axis("vec", {4, 8, 16}, true),
            numeric_axis("block", {1, 2, 4, 8, kItemBlock}, true),
            numeric_axis("group", {0, 512, 1024}, true),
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
    if (chosen->needs_group_size > 0 && chosen->needs_group_size != tactic.local) return std::nullopt;
    std::optional<Plan> plan = plan_tactic(reduction_, tactic);
    if (plan) plan->variant = std::move(*chosen);
    return plan;
  }

  /// The list of variants.
  [[nodiscard]] bool is_compiled(const ReductionTactic& tactic, std::string_view scope,
                                 std::int64_t group) const {
    const auto is = [&](std::int64_t vec, std::int64_t block) {
      return tactic.vec == vec && tactic.block == block;
    };
    const bool rows = tactic.lanes == Lanes::rows;
    if (tactic.lanes == Lanes::images && !reduction_.over_planes) return false;
    const bool holds_most = is(gpu_vec_, kMostValuesHeld / gpu_vec_);
    if (group != 0) {
      if (!tactic.teams || scope != "dense" || !is_one_of(group, {512, 1024})) return false;
      if (tactic.lanes == Lanes::images) return group == 512 && is(4, 8);
      return holds_most &&
             (rows ? group <= 128 * gpu_vec_ : tactic.columns() && group == 512 && type_ == DataType::f32);
    }
    if (scope == "generic") return rows && (tactic.teams ? is(gpu_vec_, 2) : is(kCpuVec, kItemBlock));
    if (scope == "strided") return tactic.columns() && (tactic.teams ? is(4, 4) : is(kCpuVec, kItemBlock));
    if (scope != "dense") return false;
    if (tactic.lanes == Lanes::tiles) return tactic.teams ? is(gpu_vec_, 4) : is(8, 1);
    if (tactic.lanes == Lanes::images) return tactic.teams ? is(4, 8) : is(kCpuVec, kItemBlock);
    if (!tactic.teams) return rows && is(kCpuVec, kItemBlock);
    // Blocks of 2 are for Mali, which runs half as many items once each needs more than 32 registers.
    return holds_most || is(gpu_vec_, 4) || (rows && is(gpu_vec_, 2));
  }

  [[nodiscard]] bool has_unit_stride(const Dimension& dimension) const {
    return dimension.strides[0] == 1 && (reduction_.sink != Sink::normalize || dimension.strides[1] == 1);
  }

  [[nodiscard]] bool has_dense_rows() const {
    return reduction_.reduced.size() == 1 && has_unit_stride(reduction_.reduced[0]);
  }

  [[nodiscard]] bool serves(const Choice& choice) const {
    const std::string_view lanes = choice.word("lanes");
    if (choice.word("scope") == "generic") return true;
    if (!kernel::is_narrow(element_count(reduction_.kept) * element_count(reduction_.reduced))) return false;
    if (lanes == "rows") return has_dense_rows();
    if (lanes == "tiles") return cell_size(reduction_) > 0;
    if (lanes == "images") return reduction_.is_channels_last() && cell_size(reduction_) > 0;
    const Dimension& channels = reduction_.kept[0];
    for (const std::size_t operand : {0U, 1U}) {
      if (!kernel::has_narrow_line(operand, reduction_.reduced) ||
          !kernel::is_narrow(channels.strides[operand] * kCpuVec))
        return false;
    }
    return choice.word("scope") != "dense" ||
           (reduction_.reduced.size() == 1 && channels.strides[0] == 1 && channels.strides[1] == 1);
  }

  [[nodiscard]] Choice with_launch_settings(Choice choice, const Limits& limits) const {
    ReductionTactic tactic = tactic_of(choice);
    const std::int64_t group = choice.number("group");
    tactic.local = group > 0 ? group : std::min(tactic.local, kLargestOrdinaryGroup);
    set_launch(choice, Tactics(reduction_, limits).completed(tactic));
    return choice;
  }

  [[nodiscard]] std::string pattern() const {
    std::string words =
        reduction_.is_channels_last() ? "channels_last interleaved" : "channels_first contiguous";
    std::vector<Dimension> all = reduction_.reduced;
    all.insert(reduction_.is_channels_last() ? all.begin() : all.end(), reduction_.kept[0]);
    for (std::size_t operand = 0; operand < reduction_.full_tensors(); ++operand) {
      const std::string strides = stride_pattern(all, operand);
      if (strides.find_first_not_of('1') != std::string::npos && element_count(reduction_.kept) > 1) {
        words += " t" + std::to_string(operand) + ":" + strides;
      }
    }
    if (!reduction_.is_channels_last() && !has_dense_rows()) words += " gaps";
    if (all[0].extent % gpu_vec_ != 0 || reduction_.x_offset % gpu_vec_ != 0 ||
        reduction_.y_offset % gpu_vec_ != 0) {
      words += " unaligned";
    }
    if (reduction_.in_place) words += " in_place";
    return half_arithmetic_ ? words + " half" : words;
  }

  Reduction reduction_;
  DataType type_;
  std::int64_t gpu_vec_;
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
  reduction.in_place = call.outputs[0].alias.has_value();
  reduction.element_bytes = info(call.inputs[0].dtype).bytes;
  return std::make_unique<NormalizationProblem>(call, std::move(reduction), half_arithmetic);
}

}  // namespace acl_tune
