#pragma once

#include <gtest/gtest.h>
#include <acl_tune/acl_tune.hpp>

#include <cmath>
#include <random>
#include <span>
#include <vector>

#include "runtime/cache/cache.hpp"
#include "runtime/operators/catalog.hpp"
#include "tests/support/device.hpp"
#include "tests/support/paths.hpp"

// An application's side of the API, with answers worked out here.
namespace acl_tune::test {

using Floats = std::vector<float>;

inline Floats random_floats(std::size_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  Floats values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>(1, 2)(random);
  return values;
}

inline cl::Buffer upload(Floats values, cl_mem_flags flags = 0,
                         const cl::Context& context = test_device().context) {
  return {context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data()};
}

inline Floats download(const cl::Buffer& buffer, const cl::CommandQueue& queue = test_device().queue) {
  Floats values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(float));
  check(queue.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(float), values.data()), "reading");
  return values;
}

inline Call neg_call(std::int64_t count) { return {"neg", {{{count}, DataType::f32}}}; }

inline Floats negated(Floats values) {
  for (float& value : values) value = -value;
  return values;
}

inline constexpr std::int64_t kRow = 40'000;

inline Call norm_call() { return {"mean_stddev_norm", {{{kRow}, DataType::f32}}}; }

inline testing::AssertionResult is_normalized(const Floats& x, const Floats& y) {
  double mean = 0;
  double variance = 0;
  for (const float value : x) mean += static_cast<double>(value) / kRow;
  for (const float value : x) variance += (value - mean) * (value - mean) / kRow;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double wanted = (x[i] - mean) / std::sqrt(variance);
    if (!(std::abs(y.at(i) - wanted) < 1e-4)) {
      return testing::AssertionFailure() << "element " << i << " is " << y[i] << ", not " << wanted;
    }
  }
  return testing::AssertionSuccess();
}

/// A context in which norm_call() takes several launches and a workspace, whatever the default is.
inline Context splitting_context(const TempFolder& folder) {
  const DeviceInfo& device = test_device().info;
  const OperationPtr operation = find_builtin(norm_call().op);
  const auto problem = make_problem(*operation, operation->complete(norm_call()), device.limits);
  for (std::int64_t rounds = 1; rounds < kRow; rounds *= 2) {
    const Choice choice = problem->default_choice(device.limits).set("split", 2).set("rounds", rounds);
    const std::optional<Plan> plan = problem->plan(choice, device.limits);
    if (!plan || plan->launches.size() < 2 || plan->workspace_bytes == 0) continue;
    Cache::open_to_write(folder / "split.db")
        .store_winner(device, {problem->key(), problem->version(), choice});
    return Context(test_device().queue(), {.cache = folder / "split.db"});
  }
  throw std::logic_error("no choice splits the row");
}

}  // namespace acl_tune::test
