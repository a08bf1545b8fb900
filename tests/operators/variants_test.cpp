// Every variant against the reference. What is tested comes from the operators' own declarations.
#include <algorithm>
#include <map>
#include <set>

#include "compiler/grouping.hpp"
#include "tests/operators/harness.hpp"
#include "tuner/reference/random.hpp"

namespace acl_tune::test {
namespace {

/// Some of one operation's variants: a test of its own, so that processes can share the work.
struct Shard {
  OperationPtr operation;
  std::size_t number;
  std::vector<Variant> variants;
};

void PrintTo(const Shard& shard, std::ostream* stream) { *stream << shard.variants.size() << " variants"; }

std::vector<Shard> shards() {
  std::vector<Shard> result;
  for (const OperationPtr& operation : all_operations()) {
    std::size_t number = 0;
    for (std::vector<Variant>& group : group_variants(all_variants(*operation))) {
      result.push_back({operation, number++, std::move(group)});
    }
  }
  return result;
}

/// Vectors, groups and blocks all hold a power of two, so these lie below, at and above each of them.
std::vector<std::int64_t> edge_sizes() {
  if (effort() == Effort::small) return {1, 3, 16, 17, 64, 67};
  std::set<std::int64_t> sizes;
  for (std::int64_t power = 2; power <= 8192; power *= 2) sizes.insert({power - 1, power, power + 1});
  return {sizes.begin(), sizes.end()};
}

/// Shapes that put `size` along each direction in which a kernel may vectorise or share out the work.
std::vector<Shape> edge_shapes(const Call& sample, std::int64_t size) {
  const std::int64_t other = size > 600 ? 2 + size % 2 : 3 + size % 17;
  if (!takes_images(sample)) return {{other, size}, size > 600 ? Shape{size} : Shape{size, other}};
  if (std::get<std::string>(sample.parameters.at("layout")) == "nchw")
    return {{other, 1, size}, {size, 1, other}};
  return {{2, size, 1, other}, {other, 1, size}};
}

class Variants : public testing::TestWithParam<Shard> {
 protected:
  void SetUp() override {
    for (const Variant& variant : GetParam().variants) {
      if (variant.why_unsupported(limits_as(DeviceKind::gpu)).empty()) runs_[variant.key()] = 0;
    }
    if (runs_.empty()) GTEST_SKIP() << "the device supports none of these variants";
  }

  [[nodiscard]] static Case case_of(const Call& call) {
    return {"", GetParam().operation, GetParam().operation->complete(call)};
  }

  /// The partial choices that name a variant of this shard.
  [[nodiscard]] std::vector<Choice> own_choices(const Call& call) const {
    const auto problem = GetParam().operation->opencl_problem(case_of(call).call);
    std::vector<Choice> choices = variant_choices(*problem);
    std::erase_if(choices, [&](const Choice& choice) { return !runs_.contains(key_of(*problem, choice)); });
    return choices;
  }

  /// Runs each of the shard's variants that serves the call, with its usual settings and with random ones.
  void try_call(const Call& call) {
    const std::vector<Choice> partials = own_choices(call);
    if (partials.empty()) return;
    ++calls_;
    Trial trial(case_of(call), calls_ % 4 == 0 ? Fill::timing : Fill::awkward, test_seed() + calls_);
    const Problem& problem = trial.problem();
    for (const Choice& partial : partials) {
      const std::string key = key_of(problem, partial);
      const Limits limits = limits_as(draw_(0, 1) == 0 ? DeviceKind::gpu : DeviceKind::cpu);
      const Choice usual = problem.adapt(partial, limits);
      if (key_of(problem, usual) != key || failed_.contains(key)) continue;
      for (const Choice& choice : std::set{usual, with_random_settings(problem, usual, limits, draw_)}) {
        const testing::AssertionResult result = trial.is_right(choice, limits);
        EXPECT_TRUE(result);
        ++runs_[key];
        if (result) continue;
        failed_.insert(key);  // One report for each variant is enough.
        break;
      }
    }
  }

  void try_edges(const Call& sample) {
    for (const std::int64_t size : edge_sizes()) {
      for (const Shape& shape : edge_shapes(sample, size)) {
        Call call = sample;
        set_shape(call, shape);
        try_call(call);
      }
    }
  }

  void try_variations(const Call& sample) {
    CallGenerator generator(draw_, by_effort(150, 6'000, 50'000));
    for (int i = 0; i < by_effort(6, 48, 96); ++i) {
      Call call = sample;
      // Other parameters may call for other variants, so look for some that stay with these.
      for (int attempt = 0; attempt < 10; ++attempt) {
        generator.vary_parameters(call);
        if (!own_choices(call).empty()) break;
      }
      generator.vary_shapes(call);
      if (i % 3 != 0) generator.vary_views(call);
      try_call(call);
    }
  }

  static std::string key_of(const Problem& problem, const Choice& choice) {
    const std::optional<Variant> variant = problem.variant(choice);
    return variant ? variant->key() : "";
  }

  std::map<std::string, int> runs_;
  std::set<std::string> failed_;
  std::uint64_t calls_ = 0;
  Draw draw_ = [this](std::int64_t low, std::int64_t high) { return random_.integer(low, high); };
  reference::Random random_{test_seed() + 1000 * GetParam().number};
};

TEST_P(Variants, MatchTheReference) {
  for (const Call& sample : GetParam().operation->samples()) {
    if (own_choices(sample).empty()) continue;
    try_edges(sample);
    try_variations(sample);
  }
  for (const Variant& variant : GetParam().variants) {
    if (!runs_.contains(variant.key()) || failed_.contains(variant.key())) continue;
    EXPECT_GE(runs_[variant.key()], by_effort(4, 30, 30)) << variant.label() << " was hardly run";
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Variants, testing::ValuesIn(shards()), [](const auto& test) {
  return test.param.operation->name() + "_" + std::to_string(test.param.number);
});

}  // namespace
}  // namespace acl_tune::test
