#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "runtime/core/error.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/core/text.hpp"
#include "runtime/custom/kernel.hpp"

namespace acl_tune {
namespace {

using Sizes = std::array<std::int64_t, 3>;
using Values = std::vector<Value>;

constexpr std::array<const char*, 3> kLocalAxes = {"local_x", "local_y", "local_z"};
/// For launches of one, two and three dimensions whose local size is left to the tuner.
constexpr std::array<Sizes, 3> kDefaultLocal = {{{64, 1, 1}, {16, 4, 1}, {8, 4, 2}}};
constexpr std::int64_t kLargestLocal = 1024;
constexpr std::int64_t kLargestGlobal = std::int64_t{1} << 48;
constexpr std::size_t kMostSearchSteps = 1 << 20;

constexpr Limits kNoLimits{.max_group_size = 1 << 20,
                           .max_group_extent = {1 << 20, 1 << 20, 1 << 20},
                           .local_memory = kLargestGlobal};

/// How many of the dimensions and parameters must have values before the expressions can be evaluated.
std::size_t reach(std::span<const Expression> expressions) {
  std::size_t count = 0;
  for (const Expression& expression : expressions) {
    if (!expression.used().empty()) count = std::max(count, expression.used().back() + 1);
  }
  return count;
}

class KernelProblem : public Problem {
 public:
  KernelProblem(std::shared_ptr<const Description> description, const Call& call)
      : description_(std::move(description)),
        call_(call),
        dimensions_(dimension_values(*description_, call)) {
    key_.signature = description_->name;
    key_.pattern = join(std::span(description_->names).first(dimensions_.size()), " ");
    for (const Value& dimension : dimensions_) key_.extents.push_back(dimension.integer());
    if (key_.extents.empty()) key_.extents = {1};
    launch_reach_ = std::max(reach(description_->global), reach(description_->local));
    for (const KernelArgument& argument : description_->arguments) {
      if (argument.kind == KernelArgument::Kind::local_memory)
        launch_reach_ = std::max(launch_reach_, reach(argument.expressions));
    }
    const std::optional<Values> legal = nearest_to_default(kNoLimits);
    if (!legal)
      reject("{}: found no configuration that is legal {}", description_->name, why_not_the_default());
    anywhere_ = *legal;
    static_cast<void>(arguments(anywhere_));
  }

  [[nodiscard]] std::string version() const override { return description_->family->version; }

  [[nodiscard]] Choice default_choice(const Limits& limits) const override {
    const Values values = nearest_to_default(limits).value_or(anywhere_);
    Choice choice;
    for (std::size_t i = dimensions_.size(); i < values.size(); ++i)
      choice.set(description_->names[i], values[i].text());
    return adapt(choice, limits);
  }

  [[nodiscard]] Choice generic_choice(const Limits& limits) const override { return default_choice(limits); }

  /// Only what needs no other binary is changed: the local size that the tuner picked, and any parameter that
  /// the choice lacks.
  [[nodiscard]] Choice adapt(const Choice& choice, const Limits& limits) const override {
    Choice adapted = choice;
    for (std::size_t i = dimensions_.size(); i < anywhere_.size(); ++i) {
      if (!choice.values().contains(description_->names[i]))
        adapted.set(description_->names[i], anywhere_[i].text());
    }
    const std::optional<Values> values = values_of(adapted);
    if (!description_->local.empty() || !values) return adapted;
    Sizes global{};
    if (!to_status([&] { global = sizes(description_->global, *values); }).ok()) return adapted;
    std::int64_t room = limits.max_group_size;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      const std::int64_t wanted = choice.number(kLocalAxes[axis], kDefaultLocal[rank() - 1][axis]);
      std::int64_t size =
          std::max<std::int64_t>(std::min({wanted, room, limits.max_group_extent[axis], kLargestLocal}), 1);
      while (size > 1 && !suits(size, global[axis])) --size;
      adapted.set(kLocalAxes[axis], size);
      room /= size;
    }
    return adapted;
  }

  /// Unlike plan(), this reports an expression that cannot be evaluated.
  [[nodiscard]] bool worth_trying(const Choice& choice, const Limits& limits,
                                  Breadth /*breadth*/) const override {
    const std::optional<Values> values = values_of(choice);
    if (!values || !satisfies(*values, [](const Expression&) { return true; })) return false;
    return naming(*values, [&] { return launch(*values, choice, limits).has_value(); });
  }

  [[nodiscard]] std::optional<Variant> variant(const Choice& choice) const override {
    const std::optional<Values> values = values_of(choice, /*only_compiled=*/true);
    const auto is_compiled = [&](std::size_t slot) {
      return slot >= dimensions_.size() && description_->parameters[slot - dimensions_.size()].compiled;
    };
    if (!values || !satisfies(*values, [&](const Expression& it) {
          return std::ranges::all_of(it.used(), is_compiled);
        })) {
      return std::nullopt;
    }
    return variant_of(choice);
  }

 protected:
  [[nodiscard]] std::vector<Axis> axes(const Limits& limits) const override {
    std::vector<Axis> result;
    for (const TuningParameter& parameter : description_->parameters)
      result.push_back({parameter.name, parameter.texts, parameter.compiled});
    for (std::size_t axis = 0; description_->local.empty() && axis < rank(); ++axis) {
      const std::int64_t global = sizes(description_->global, anywhere_)[axis];
      std::vector<std::int64_t> values;
      for (std::int64_t size = 1; size <= std::min(limits.max_group_extent[axis], kLargestLocal); ++size) {
        const bool divides = !description_->round_up && global % size == 0;
        if (divides || std::has_single_bit(static_cast<std::uint64_t>(size))) values.push_back(size);
      }
      result.push_back(numeric_axis(kLocalAxes[axis], values));
    }
    return result;
  }

  [[nodiscard]] std::optional<Plan> make_plan(const Choice& choice, const Limits& limits) const override {
    std::optional<Plan> plan;
    to_status([&] {
      const std::optional<Values> values = values_of(choice);
      if (!values || !satisfies(*values, [](const Expression&) { return true; })) return;
      if (std::optional<Launch> only = launch(*values, choice, limits))
        plan = Plan{variant_of(choice), {std::move(*only)}};
    });
    return plan;
  }

 private:
  [[nodiscard]] std::size_t rank() const { return description_->global.size(); }

  [[nodiscard]] Variant variant_of(const Choice& choice) const {
    Variant variant{description_->family};
    for (const TuningParameter& parameter : description_->parameters) {
      if (parameter.compiled) variant.options.set(parameter.name, choice.word(parameter.name));
    }
    return variant;
  }

  /// The dimensions and the choice's parameters. Empty if it has a value that the description does not offer.
  [[nodiscard]] std::optional<Values> values_of(const Choice& choice, bool only_compiled = false) const {
    Values values = dimensions_;
    values.reserve(description_->names.size());
    for (const TuningParameter& parameter : description_->parameters) {
      const auto found = only_compiled && !parameter.compiled
                             ? parameter.texts.begin()
                             : std::ranges::find(parameter.texts, choice.word(parameter.name));
      if (found == parameter.texts.end()) return std::nullopt;
      values.push_back(parameter.values[static_cast<std::size_t>(found - parameter.texts.begin())]);
    }
    return values;
  }

  [[nodiscard]] std::string text_of(const Values& values) const {
    Settings settings;
    for (std::size_t i = 0; i < values.size(); ++i) settings.set(description_->names[i], values[i].text());
    return settings.text();
  }

  /// Adds the values to the message of any Error.
  template <typename Action>
  [[nodiscard]] bool naming(const Values& values, Action action) const {
    try {
      return action();
    } catch (const Error& error) {
      reject("{}: {}, with {}", description_->name, error.what(), text_of(values));
    }
  }

  /// A constraint that cannot be evaluated is an error only once it is known that no other one is false.
  template <typename Applies>
  [[nodiscard]] bool satisfies(const Values& values, Applies applies) const {
    const Expression* faulty = nullptr;
    for (const Expression& constraint : description_->constraints) {
      bool holds = true;
      if (applies(constraint) && !to_status([&] { holds = constraint.evaluate(values).truth(); }).ok())
        faulty = &constraint;
      if (!holds) return false;
    }
    if (faulty == nullptr || !std::ranges::all_of(description_->constraints, applies)) return true;
    return naming(values, [&] { return faulty->evaluate(values).truth(); });
  }

  [[nodiscard]] static Sizes sizes(std::span<const Expression> expressions, const Values& values) {
    Sizes result = {1, 1, 1};
    for (std::size_t axis = 0; axis < expressions.size(); ++axis) {
      result[axis] = expressions[axis].integer(values);
      if (result[axis] > kLargestGlobal) expressions[axis].refuse("is too large: the limit is 2^48");
    }
    return result;
  }

  [[nodiscard]] bool suits(std::int64_t local, std::int64_t global) const {
    if (local < 1 || global < 1) return false;
    if (!description_->round_up) return global % local == 0;
    return !description_->local.empty() || local / 2 < global;
  }

  [[nodiscard]] static std::int64_t local_bytes(const KernelArgument& argument, const Values& values) {
    // A kernel that has no use for its local memory in some configuration must still be given some.
    return std::max<std::int64_t>(sizes(argument.expressions, values)[0], 1) * argument.type.stored_lanes() *
           info(argument.type.scalar).bytes;
  }

  /// Without arguments. Empty if the sizes do not go together or do not fit the device.
  [[nodiscard]] std::optional<Launch> geometry(const Values& values, const Choice& choice,
                                               const Limits& limits) const {
    Launch launch{{}, sizes(description_->global, values), sizes(description_->local, values)};
    std::int64_t room = limits.max_group_size;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      std::int64_t& local = launch.local[axis];
      if (description_->local.empty()) local = choice.number(kLocalAxes[axis], 1);
      if (!suits(local, launch.global[axis]) || local > std::min(room, limits.max_group_extent[axis]))
        return std::nullopt;
      launch.global[axis] = round_up(launch.global[axis], local);
      room /= local;
    }
    std::int64_t memory = limits.local_memory;
    for (const KernelArgument& argument : description_->arguments) {
      if (argument.kind == KernelArgument::Kind::local_memory) memory -= local_bytes(argument, values);
      if (memory < 0) return std::nullopt;
    }
    return launch;
  }

  [[nodiscard]] std::optional<Launch> launch(const Values& values, const Choice& choice,
                                             const Limits& limits) const {
    std::optional<Launch> result = geometry(values, choice, limits);
    if (result) {
      result->kernel = description_->kernel;
      result->arguments = arguments(values);
    }
    return result;
  }

  [[nodiscard]] std::string scalar(const KernelArgument& argument, const Values& values) const {
    if (argument.setting)
      return scalar_bytes(*description_, argument.name, call_.parameters.at(argument.name)).bytes;
    Values lanes;
    for (const Expression& lane : argument.expressions) lanes.push_back(lane.evaluate(values));
    try {
      return lane_bytes(argument.type, lanes);
    } catch (const Error& error) {
      argument.expressions.front().refuse(error.what());
    }
  }

  [[nodiscard]] std::vector<Argument> arguments(const Values& values) const {
    std::vector<Argument> result;
    result.reserve(description_->arguments.size());
    for (const KernelArgument& argument : description_->arguments) {
      if (argument.kind == KernelArgument::Kind::scalar) {
        result.push_back({Argument::Kind::value, 0, scalar(argument, values)});
      } else if (argument.kind == KernelArgument::Kind::local_memory) {
        result.push_back(Argument::local_memory(local_bytes(argument, values)));
      } else {
        result.push_back(
            Argument::tensor(argument.input.value_or(call_.inputs.size() + argument.output.value_or(0))));
      }
    }
    return result;
  }

  /// The default if it is legal. Otherwise a search that tries the values nearest to it first.
  [[nodiscard]] std::optional<Values> nearest_to_default(const Limits& limits) const {
    Values values = dimensions_;
    std::size_t steps = kMostSearchSteps;
    return extend(values, limits, steps) ? std::optional(values) : std::nullopt;
  }

  /// Whether the values so far break no rule that they alone decide.
  [[nodiscard]] bool promising(const Values& values, const Limits& limits) const {
    const bool whole = values.size() == description_->names.size();
    const auto is_due = [&](std::size_t needed) {
      return whole || std::max(needed, dimensions_.size()) == values.size();
    };
    if (!satisfies(values, [&](const Expression& it) { return is_due(reach({&it, 1})); })) return false;
    if (whole) return naming(values, [&] { return geometry(values, {}, limits).has_value(); });
    bool fits = true;
    if (is_due(launch_reach_)) to_status([&] { fits = geometry(values, {}, limits).has_value(); });
    return fits;
  }

  bool extend(Values& values, const Limits& limits, std::size_t& steps) const {
    if (!promising(values, limits)) return false;
    if (values.size() == description_->names.size()) return true;
    const TuningParameter& parameter = description_->parameters[values.size() - dimensions_.size()];
    for (std::size_t turn = 0; turn < 2 * parameter.values.size() && steps > 0; ++turn) {
      // One below, one above, two below and so on. An index below zero wraps around and is skipped too.
      const std::size_t index =
          turn % 2 == 1 ? parameter.preferred - (turn + 1) / 2 : parameter.preferred + turn / 2;
      if (index >= parameter.values.size()) continue;
      --steps;
      values.push_back(parameter.values[index]);
      if (extend(values, limits, steps)) return true;
      values.pop_back();
    }
    return false;
  }

  [[nodiscard]] std::string why_not_the_default() const {
    Values values = dimensions_;
    for (const TuningParameter& parameter : description_->parameters)
      values.push_back(parameter.values[parameter.preferred]);
    std::string why = "the global size is no positive multiple of the local size";
    for (const Expression& constraint : description_->constraints) {
      to_status([&] {
        if (!constraint.evaluate(values).truth()) why = fmt::format("'{:.120}' is false", constraint.text());
      });
    }
    return fmt::format("here; with {}, for one, {}", text_of(values), why);
  }

  std::shared_ptr<const Description> description_;
  Call call_;
  Values dimensions_;
  Values anywhere_;  ///< The default on a device without limits.
  std::size_t launch_reach_ = 0;
};

}  // namespace

std::unique_ptr<Problem> kernel_problem(std::shared_ptr<const Description> description, const Call& call) {
  return std::make_unique<KernelProblem>(std::move(description), call);
}

}  // namespace acl_tune
