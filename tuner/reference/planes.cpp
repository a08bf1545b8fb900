#include "tuner/reference/planes.hpp"

namespace acl_tune::reference {
namespace {

/// How one plane is filled: centre + spread * noise, but for one odd element.
struct Recipe {
  double centre = 0;
  double spread = 1;
  bool two_valued = false;  ///< The noise is 1 or -1 in turn.
  std::int64_t odd_index = -1;
  double odd_value = 0;
};

Recipe ordinary_recipe(Random& random) { return {random.uniform(-1, 1), random.uniform(0.5, 2)}; }

Recipe awkward_recipe(DataType type, std::int64_t length, Random& random) {
  const bool half = type == DataType::f16;
  switch (random.integer(0, 9)) {
    case 0:
      return {random.pick({1000.0, -1000.0}), 1, random.one_in(2)};
    case 1:
      return {random.pick({0.7, 0.0, -1000.1, half ? 60000 : 1e12}), 0};
    case 2:
      return {0, 1, false, 0, random.pick({1e4, -6e4})};
    case 3:
      return {0.7, 0.01, false, random.integer(0, length - 1), 300};
    case 4:
      return {0, 512, true};
    case 5:
      return {0, half ? 65000 : 1e12};  // In F32, 2^40 such squares still have a finite sum.
    case 6:
      return {0, random.pick({1e-2, 1e-4, 1e-6})};
    case 7:
      return {0, 1, false, random.integer(0, length - 1), random.pick({kNan, kInfinity, -kInfinity})};
    default:
      return ordinary_recipe(random);
  }
}

double follow(const Recipe& recipe, std::int64_t index, Random& random) {
  if (index == recipe.odd_index) return recipe.odd_value;
  const double noise = recipe.two_valued ? static_cast<double>(index % 2 * 2 - 1) : random.uniform(-1, 1);
  return recipe.centre + recipe.spread * noise;
}

}  // namespace

Planes image_planes(const Call& call) {
  Shape shape = call.inputs[0].shape;
  if (shape.size() == 3) shape.insert(shape.begin(), 1);
  if (std::get<std::string>(call.parameters.at("layout")) == "nhwc") {
    return {shape[0], shape[1] * shape[2], shape[3]};
  }
  return {shape[0] * shape[1], shape[2] * shape[3], 1};
}

void fill_planes(const Planes& planes, DataType type, Fill fill, Random& random, Writer& writer) {
  std::vector<Recipe> recipes(static_cast<std::size_t>(planes.lanes));
  std::array<double, kPlaneBlock> values;
  std::size_t count = 0;
  for (std::int64_t group = 0; group < planes.groups; ++group) {
    for (Recipe& recipe : recipes) {
      recipe = fill == Fill::timing ? ordinary_recipe(random) : awkward_recipe(type, planes.length, random);
    }
    for (std::int64_t index = 0; index < planes.length; ++index) {
      for (const Recipe& recipe : recipes) {
        values[count++] = follow(recipe, index, random);
        if (count == values.size()) writer.write(std::span(values).first(std::exchange(count, 0)));
      }
    }
  }
  writer.write(std::span(values).first(count));
}

StatisticsReader::StatisticsReader(const Planes& planes, const Tensor& tensor, const std::byte* buffer)
    : planes_(planes),
      first_pass_(tensor, buffer),
      second_pass_(tensor, buffer),
      values_(static_cast<std::size_t>(std::max(kPlaneBlock, planes.lanes))),
      sums_(static_cast<std::size_t>(planes.lanes)),
      statistics_(sums_.size()) {}

/// Passes the rest of the group, after its first element in each lane, to `visit(sums, value)`.
template <typename Visit>
void StatisticsReader::pass(Reader& reader, Visit visit) {
  std::size_t lane = 0;
  for (std::int64_t left = (planes_.length - 1) * planes_.lanes; left > 0; left -= kPlaneBlock) {
    const auto values = std::span(values_).first(static_cast<std::size_t>(std::min(left, kPlaneBlock)));
    reader.read(values);
    if (sums_.size() == 1) {
      Sums sums = sums_[0];  // A local copy stays in registers.
      for (const double value : values) visit(sums, value);
      sums_[0] = sums;
    } else {
      for (const double value : values) {
        visit(sums_[lane], value);
        if (++lane == sums_.size()) lane = 0;
      }
    }
  }
}

const std::vector<Statistics>& StatisticsReader::next_group() {
  const auto origins = std::span(values_).first(sums_.size());
  first_pass_.read(origins);
  second_pass_.read(origins);
  for (std::size_t lane = 0; lane < sums_.size(); ++lane) sums_[lane] = {origins[lane]};
  pass(first_pass_, [](Sums& sums, double value) { sums.shift += value - sums.origin; });

  const auto add_deviation = [](Sums& sums, double value) {
    const double deviation = value - sums.origin - sums.shift;
    sums.squares += deviation * deviation;
    sums.farthest = std::max(sums.farthest, std::abs(deviation));
  };
  for (Sums& sums : sums_) {
    sums.shift /= static_cast<double>(planes_.length);
    add_deviation(sums, sums.origin);
  }
  pass(second_pass_, add_deviation);

  for (std::size_t lane = 0; lane < sums_.size(); ++lane) statistics_[lane] = summarise(sums_[lane]);
  return statistics_;
}

Statistics StatisticsReader::summarise(const Sums& sums) const {
  const auto count = static_cast<double>(planes_.length);
  const double mean = sums.origin + sums.shift;
  const double variance = sums.squares / count;
  if (!std::isfinite(variance)) return {mean, variance, Allowed::anything(), Allowed::anything()};
  if (variance == 0) return {mean, 0, Allowed::exactly(mean), Allowed::exactly(0)};

  const double d = (4 + 2 * std::sqrt(count)) * kU * std::abs(mean);
  const double g = (8 + std::min(count, 4096.0) / 2) * kU;
  // The last term of each error is what flushing subnormals can lose.
  const double e = d + g * sums.farthest + kF32MinNormal;
  const double error = g * variance + 2 * d * std::sqrt(variance) + e * e + kF32MinNormal;
  return {mean, variance, Allowed::near(mean, e), {std::max(0.0, variance - error), variance + error}};
}

}  // namespace acl_tune::reference
