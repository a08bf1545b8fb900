#include "tests/cache/fixtures.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <random>

#include "compiler/maintenance/export.hpp"
#include "runtime/core/text.hpp"
#include "runtime/formats/file.hpp"
#include "runtime/opencl/device.hpp"
#include "runtime/opencl/program.hpp"
#include "runtime/operators/catalog.hpp"
#include "tests/api/harness.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/device.hpp"

namespace acl_tune::test {
namespace {

template <typename MakeBinary>
Choice plant_with(const Path& path, const DeviceInfo& device, const Case& item, MakeBinary make_binary) {
  const auto problem = problem_of(item, device);
  Choice winner = unusual_choice(*problem, device.limits);
  Cache cache = Cache::open_to_write(path);
  for (const Choice& choice : {winner, problem->generic_choice(device.limits)}) {
    const Variant variant = problem->variant(choice).value();
    cache.store_program(device, {{variant}, make_binary(variant)});
  }
  cache.store_winner(device, winner_of(item, device, winner));
  return winner;
}

}  // namespace

DeviceInfo fake_device(const std::string& name, const std::string& driver_version) {
  return {{"platform", "OpenCL 3.0", "vendor", name, "OpenCL 3.0", driver_version, "aarch64, 64-bit",
           name + " model"},
          {DeviceKind::gpu, 4, 1024, {1024, 1024, 64}, 32768, 1 << 30, 1 << 30, 1 << 20}};
}

Variant fake_variant(const Settings& options, const std::string& source) {
  return {make_family("family", source, "rule"), options};
}

std::string noise(std::size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

Winner fake_winner(const DeviceInfo& device, std::int64_t size, std::int64_t local) {
  return {.problem = {"op f32", "dense", {size}},
          .version = "version",
          .choice = Choice().set("local", local),
          .tuned_on = device.identity,
          .case_name = "case",
          .case_text = fmt::format("the case of size {}", size),
          .mode = "normal",
          .checked_against = "reference",
          .time = {1.5, 1.25, 1e300, {0.1, 1.0 / 3}},
          .default_time = {2, 1, 3, {2}},
          .copy_time = {}};
}

Case exp_case(std::string_view shape, std::string_view dtype, std::string_view op) {
  return parse_case(
      fmt::format(R"("op": "{}", "inputs": [{{"shape": {}, "dtype": "{}"}}])", op, shape, dtype));
}

std::unique_ptr<Problem> problem_of(const Case& item, const DeviceInfo& device) {
  return make_problem(*item.operation, item.call, device.limits);
}

Choice unusual_choice(const Problem& problem, const Limits& limits) {
  const auto key = [&](const Choice& choice) { return problem.variant(choice).value().key(); };
  const Choice usual = problem.default_choice(limits);
  for (const Choice& compiled : variant_choices(problem)) {
    Choice choice = problem.adapt(compiled, limits);
    // Like a real winner, it serves no more kinds of view than it has to, and has the device's usual groups.
    if (choice.word("scope") != usual.word("scope")) continue;
    choice.set("local", usual.number("local"));
    if (problem.plan(choice, limits) && key(choice) != key(usual) &&
        key(choice) != key(problem.generic_choice(limits))) {
      return choice;
    }
  }
  throw std::logic_error("the problem has only usual choices");
}

Winner winner_of(const Case& item, const DeviceInfo& device, const Choice& choice) {
  const auto problem = problem_of(item, device);
  return {problem->key(), problem->version(),      choice,  device.identity,
          item.name,      workload_text({{item}}), "normal"};
}

void plant(const Path& cache, const DeviceInfo& device, const Case& item) {
  const Identity& driver = device.identity;
  plant_with(cache, device, item, [&](const Variant& variant) {
    const std::size_t seed =
        std::hash<std::string>()(driver.device_name + driver.driver_version + variant.key());
    return noise(20'000, static_cast<unsigned>(seed));
  });
}

DeviceInfo current_device() { return describe_device(test_device().device); }

Choice plant_real(const Path& cache, const Case& item) {
  const TestDevice& on = test_device();
  return plant_with(cache, current_device(), item, [&](const Variant& variant) {
    return program_binary(build_program(on.context, on.device, {&variant, 1}), on.device);
  });
}

Context open_context(const Options& options) {
  return {test_device().context(), test_device().device(), options};
}

testing::AssertionResult runs_right(Operator& configured) {
  constexpr std::size_t kGuard = 64;
  const std::size_t count = buffer_bytes(configured.call().inputs.at(0)) / sizeof(float);
  const Floats x = random_floats(count);
  const cl::Buffer output = upload(Floats(count + kGuard, -1));
  configured.run(test_device().queue(), {upload(x)()}, {output()});
  const Floats y = download(output);
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double wanted = i < count ? std::exp(static_cast<double>(x[i])) : -1;
    if (!(std::abs(y[i] / wanted - 1) < 1e-6)) {
      return testing::AssertionFailure() << "element " << i << " is " << y[i] << ", not " << wanted;
    }
  }
  return testing::AssertionSuccess();
}

void execute_sql(const Path& file, const std::string& sql) {
  sqlite3* handle = nullptr;
  sqlite3_open(file.c_str(), &handle);
  EXPECT_EQ(sqlite3_exec(handle, sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
      << sqlite3_errmsg(handle);
  sqlite3_close(handle);
}

std::string bytes_of(const Path& file) { return read_file(file, std::size_t{1} << 30); }

std::string export_of(const Path& path) {
  Cache cache = Cache::open_to_read(path);
  std::string text;
  export_json(cache, [&](std::string_view part) { text += part; });
  return text;
}

std::vector<std::string> names_in(const Path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

testing::AssertionResult mentions(const std::vector<std::string>& messages, std::string_view part) {
  const std::string all = join(messages, "\n");
  return testing::AssertionResult(all.find(part) != std::string::npos) << "'" << part << "' in:\n" << all;
}

int campaign_size(const char* variable, int usual) {
  const std::string value = environment_value(variable);
  return value.empty() ? usual : std::stoi(value);
}

}  // namespace acl_tune::test
