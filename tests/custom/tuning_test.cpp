#include <acl_tune/acl_tune.h>
#include <gmock/gmock.h>
#include <acl_tune/acl_tune.hpp>

#include <fmt/core.h>

#include <map>
#include <numeric>
#include <random>

#include "runtime/custom/description.hpp"
#include "runtime/formats/file.hpp"
#include "tests/support/device.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"
#include "tuner/custom/load.hpp"
#include "tuner/npy.hpp"

// Users' kernels on a real driver: from the command line to an application.
namespace acl_tune {
namespace {

using testing::HasSubstr;

/// y += factor * x. MODE picks a mistake, and each mistake saves time.
constexpr std::string_view kAxpySource = R"(
#include "modes.h"
kernel void axpy(int n, float factor, global const float* x, global float* y, local float* shared) {
  const int i = get_global_id(0);
  const int own = get_local_id(0);
  const int other = get_local_size(0) - 1 - own;
  shared[other] = x[i - own + other];
  if (MODE != RACY) barrier(CLK_LOCAL_MEM_FENCE);
  if (MODE == ENDLESS) for (volatile global float* flag = y; *flag == *flag;) {}
  y[i] += factor * shared[own] + (MODE == WRONG);
  if (MODE == OVERRUN && i == 0) y[n] = 0;
  if (MODE == UNDERRUN && i == 0) y[-1] = 0;
#if MODE == BROKEN
  no_such_function();
#endif
}
kernel void plain(global float* y, global const float* x) { y[get_global_id(0)] += 2 * x[get_global_id(0)]; }
)";

constexpr std::string_view kModes =
    "#define RACY 11\n#define OVERRUN 12\n#define UNDERRUN 13\n#define ENDLESS 14\n#define BROKEN "
    "15\n#define WRONG 16\n";

class OwnKernel : public testing::Test {
 protected:
  OwnKernel() {
    folder.write("axpy.cl", kAxpySource);
    folder.write("modes.h", kModes);
  }

  void describe(const JsonMembers& changes, std::string_view x = "", std::string_view y = "") {
    const std::string text =
        fmt::format(R"({{"source": "axpy.cl", "kernel": "axpy", "dimensions": {{"n": 1024}},
      "parameters": {{"MODE": 0, "GROUP": 256}}, "global": "n", "local": "GROUP", "arguments": [
      {{"name": "n", "type": "int", "value": "n"}}, {{"name": "factor", "type": "float", "value": 2}},
      {{"name": "x", "type": "float", "shape": "n", "access": "read"{}}},
      {{"name": "y", "type": "float", "shape": "n", "access": "read_write"{}}},
      {{"name": "shared", "type": "float", "local": "GROUP"}}]}})",
                    x, y);
    folder.write("axpy.json", with_members(JsonValue::parse(text), changes));
  }

  test::Outcome tool(std::vector<std::string> words, int status = 0) {
    if (words.front() != "cache" && words.front() != "variants" && words.front() != "init") {
      words.insert(words.end(), {"--device", std::to_string(test::test_device().index)});
    }
    test::Outcome outcome = test::run_tool(std::move(words), {}, folder.path());
    EXPECT_EQ(outcome.status, status) << outcome;
    return outcome;
  }

  JsonValue tune(const std::string& file = "axpy.json", int status = 0, const std::string& timeout = "20") {
    const auto outcome =
        tool({"tune", file, "--cache", "k.db", "--mode", "rapid", "--timeout", timeout, "--json"}, status);
    return JsonValue::parse(outcome.out).at("cases").items(9).front();
  }

  static std::map<std::string, std::string> failures(const JsonValue& result) {
    std::map<std::string, std::string> by_mode;
    for (const JsonValue& failure : result.at("failures").items(99)) {
      const std::string mode(Settings::parse(failure.at("choice").string()).value().word("MODE"));
      by_mode[mode] = failure.at("outcome").string() + ": " + failure.at("detail").string();
    }
    return by_mode;
  }

  static cl::Buffer upload(std::vector<float> values) {
    return {test::test_device().context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data()};
  }

  static std::vector<float> download(const cl::Buffer& buffer) {
    std::vector<float> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(float));
    test::test_device().queue.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(float),
                                                values.data());
    return values;
  }

  test::TempFolder folder;
};

TEST_F(OwnKernel, FaultyConfigurationsAreNamedAndNoneWins) {
  describe({{"parameters", R"({"MODE": [0, 11, 12, 13, 14, 15], "GROUP": 256})"}, {"default", "{}"}});
  const JsonValue result = tune("axpy.json", 0, "8");
  EXPECT_EQ(result.at("choice").string(), "GROUP=256 MODE=0");
  EXPECT_EQ(result.at("checked_against").string(), "the default configuration");
  auto found = failures(result);
  EXPECT_THAT(found["11"], HasSubstr("wrong result: y["));
  EXPECT_THAT(found["12"], HasSubstr("past the end"));
  EXPECT_THAT(found["13"], HasSubstr("before the start of y"));
  EXPECT_THAT(found["14"], HasSubstr("timed out"));
  EXPECT_THAT(found["15"], testing::AllOf(HasSubstr("did not build"), HasSubstr("axpy.cl:14"),
                                          HasSubstr("no_such_function")));

  std::vector<std::string> invalidities;
  for (const JsonValue& trial :
       JsonValue::parse(tool({"cache", "export", "k.db", "--format", "t4"}).out).at("results").items(9)) {
    invalidities.push_back(trial.at("configuration").at("MODE").dump() + ' ' +
                           trial.at("invalidity").string());
  }
  EXPECT_THAT(invalidities, testing::UnorderedElementsAre("0 correct", "11 correctness", "12 correctness",
                                                          "13 correctness", "14 timeout", "15 compile"));
}

TEST_F(OwnKernel, ARaceBetweenGroupsIsNamedAndDoesNotWin) {
  if (test::test_device().info.limits.compute_units < 2) GTEST_SKIP() << "groups never run at once";
  folder.write("count.cl", R"(kernel void count(volatile global int* total) {
    if (MODE == 0) atomic_inc(total); else *total += 1;
  })");
  folder.write("count.json", R"({"source": "count.cl", "kernel": "count", "parameters": {"MODE": [0, 1]},
    "global": 2000000, "local": 1, "arguments": [{"name": "total", "type": "int", "shape": 1,
    "access": "read_write", "fill": 0, "expected": 2000000}]})");
  const JsonValue result = tune("count.json");
  EXPECT_EQ(result.at("choice").string(), "MODE=0");
  EXPECT_THAT(failures(result)["1"], HasSubstr("wrong result: total[0]"));
}

TEST_F(OwnKernel, WithNoDefaultTheMajorityDecides) {
  describe({{"parameters", R"({"MODE": [16, 0, 1], "GROUP": 256})"}});
  const JsonValue result = tune();
  EXPECT_EQ(result.at("checked_against").string(), "the agreement of 2 of 3 configurations");
  EXPECT_THAT(failures(result), testing::ElementsAre(testing::Key("16")));
}

TEST_F(OwnKernel, WithNoMajorityNothingWins) {
  describe({{"parameters", R"({"MODE": [16, 0], "GROUP": 256})"}});
  EXPECT_THAT(tune("axpy.json", 1).at("error").string(), HasSubstr("no result has a majority"));
}

TEST_F(OwnKernel, AReferenceKernelOverrulesTheDefault) {
  describe({{"parameters", R"({"MODE": [16, 0], "GROUP": 256})"},
            {"default", "{}"},
            {"reference", R"({"kernel": "plain", "arguments": ["y", "x"]})"}});
  const JsonValue result = tune();
  EXPECT_EQ(result.at("checked_against").string(), "the reference kernel plain");
  EXPECT_EQ(result.at("choice").string(), "GROUP=256 MODE=0");
}

TEST_F(OwnKernel, ExpectedFilesOverruleTheDefaultAndRunAgrees) {
  const Tensor tensor{{1024}, DataType::f32};
  const auto save = [&](std::string_view name, float step, float first) {
    std::vector<float> values(1024);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = first + step * static_cast<float>(i);
    write_npy(folder / name, tensor, std::as_bytes(std::span(values)));
  };
  save("x.npy", 1, 0);
  save("y.npy", 0, 3);
  describe({{"parameters", R"({"MODE": [16, 0], "GROUP": 256})"}, {"default", "{}"}},
           R"(, "fill": {"file": "x.npy"})", R"(, "fill": 3, "expected": {"file": "y{n}.npy"})");
  EXPECT_THAT(tool({"tune", "axpy.json", "--cache", "k.db"}, 2).err, HasSubstr("y1024.npy: cannot be read"));
  save("y1024.npy", 2, 3);
  EXPECT_EQ(tune().at("checked_against").string(), "the expected values");
  tool({"run", "axpy.json", "--input", "x.npy", "--input", "y.npy", "--output", "out.npy", "--cache", "k.db",
        "--strict"});
  EXPECT_EQ(folder.read("out.npy"), folder.read("y1024.npy"));
}

TEST_F(OwnKernel, AT1FileTunesWithinItsBudget) {
  folder.write("in folder/t1.json", R"({"Budget": [{"Type": "ConfigurationCount", "BudgetValue": 3}],
    "ConfigurationSpace": {"TuningParameters": [{"Name": "MODE", "Type": "uint", "Values": "[0]"},
                                                {"Name": "block", "Type": "int", "Values": "[2**i for i in range(7)]"}]},
    "KernelSpecification": {"Language": "OpenCL", "KernelName": "axpy", "KernelFile": "../axpy.cl",
      "GlobalSize": {"X": "256"}, "LocalSize": {"X": "block"}, "Arguments": [
        {"Type": "int32", "MemoryType": "Scalar", "FillValue": 256}, {"Type": "float", "MemoryType": "Scalar", "FillValue": 0.5},
        {"Type": "float", "MemoryType": "Vector", "Size": 256, "AccessType": "ReadOnly", "FillType": "Generator", "DataSource": "i"},
        {"Name": "y", "Type": "float", "MemoryType": "Vector", "Size": 256, "AccessType": "WriteOnly", "FillType": "Constant", "FillValue": 1},
        {"Type": "float", "MemoryType": "Local", "Size": "block"}],
      "ReferenceArguments": [{"Name": "r", "TargetName": "y", "FillType": "Generator", "DataSource": "1 + i / 2",
                              "ValidationMethod": "AbsoluteDifference", "ValidationThreshold": 0.01}]}})");
  const JsonValue result = tune("in folder/t1.json");
  EXPECT_EQ(result.at("tried").integer(), 3);
  EXPECT_EQ(result.at("failures").size(), 0);
}

TEST_F(OwnKernel, ShipsInTheCacheAlone) {
  describe({{"parameters", R"({"MODE": [0, 1], "GROUP": [4, 64]})"},
            {"default", "{}"},
            {"constraints", R"j(["MODE == (n % 64 == 0) or n == 2", "GROUP == (64 if MODE else 4)"])j"}});
  folder.write(
      "w.json",
      R"({"kernels": ["axpy.json"], "cases": [{"name": "large", "op": "axpy", "n": 1024}, {"name": "small", "op": "axpy", "n": 12}]})");
  tune("w.json");
  tool({"cache", "prune", "k.db", "--workload", "w.json", "--output", "pruned.db"});
  tool({"cache", "merge", "pruned.db", "--output", "ship.db"});
  tool({"cache", "verify", "ship.db"});
  tool({"cache", "check", "ship.db", "w.json"});
  EXPECT_THAT(tool({"bench", "w.json", "--cache", "ship.db", "--strict", "--json"}).out,
              HasSubstr(R"("match": "exact")"));
  folder.write("modes.h", std::string(kModes) + "#define MORE\n");
  EXPECT_THAT(tool({"cache", "check", "ship.db", "w.json"}, 1).out, HasSubstr("stale"));
  std::filesystem::remove(folder / "axpy.cl");

  const cl_command_queue queue = test::test_device().queue();
  {
    const Context context(queue,
                          {.cache = folder / "ship.db", .strict = true, .record = folder / "recorded.json"});
    EXPECT_EQ(context.configure({.op = "axpy", .parameters = {{"n", 1024}}}).selection().match, Match::exact);
    // The winner for 1024 is nearer, but not legal.
    Operator axpy = context.configure({.op = "axpy", .parameters = {{"n", 1020}, {"factor", 3}}});
    EXPECT_EQ(axpy.selection().match, Match::nearest);
    EXPECT_EQ(axpy.selection().choice, "GROUP=4 MODE=0");
    const cl::Buffer x = upload(std::vector<float>(1020, 1));
    const cl::Buffer y = upload(std::vector<float>(1020, 0));
    axpy.run(queue, {x(), y()}, {});
    axpy.set_scalar("factor", 10.0);
    const KernelLaunch launch = axpy.bind({x(), y()}, {});
    clEnqueueNDRangeKernel(queue, launch.kernel, launch.dimensions, nullptr, launch.global.data(),
                           launch.local.data(), 0, nullptr, nullptr);
    EXPECT_THAT(download(y), testing::Each(13));
    EXPECT_THAT(test::error_message([&] {
                  axpy.bind({x(), upload({1})()}, {});
                }),
                HasSubstr("needs a buffer of 4080 bytes"));
    EXPECT_THAT(test::error_message([&] { axpy.set_scalar("n", 1.0); }), HasSubstr("no scalar 'n'"));
    EXPECT_THAT(context.validate({.op = "axpy", .parameters = {{"n", 1021}}}).message,
                HasSubstr("no configuration"));
  }
  EXPECT_EQ(read_workload(folder / "recorded.json").cases.at(1).weight, 2);
  tool({"cache", "check", "ship.db", "recorded.json"});
}

TEST_F(OwnKernel, CompilesWithoutTuningAndRunsFromC) {
  describe({{"parameters", R"({"MODE": [0, 1], "GROUP": [4, 8]})"}});
  EXPECT_THAT(tool({"variants", "axpy.json"}).out, HasSubstr("2 variants"));
  EXPECT_THAT(tool({"compile", "axpy.json", "--cache", "k.db"}).out, HasSubstr("2 variants built"));

  const cl_command_queue queue = test::test_device().queue();
  const std::string cache = folder / "k.db";
  const acl_tune_options options{.cache = cache.c_str(), .strict = true};
  const acl_tune_parameter parameters[] = {ACL_TUNE_INTEGER("n", 8), ACL_TUNE_NUMBER("factor", 5)};
  acl_tune_call call{.op = "axpy", .parameters = parameters, .parameter_count = 1};
  acl_tune_context* context = nullptr;
  acl_tune_operator* op = nullptr;
  ASSERT_EQ(acl_tune_context_create_for_queue(queue, &options, &context), ACL_TUNE_OK);
  ASSERT_EQ(acl_tune_configure(context, &call, &op), ACL_TUNE_OK) << acl_tune_last_error();
  const cl::Buffer x = upload(std::vector<float>(8, 1));
  const cl::Buffer y = upload(std::vector<float>(8, 0));
  const cl_mem inputs[] = {x(), y()};
  acl_tune_launch launch{};
  EXPECT_EQ(acl_tune_run(op, queue, inputs, 2, nullptr, 0, nullptr), ACL_TUNE_OK);
  EXPECT_EQ(acl_tune_set_scalar(op, &parameters[1]), ACL_TUNE_OK);
  ASSERT_EQ(acl_tune_bind(op, inputs, 2, nullptr, 0, &launch), ACL_TUNE_OK);
  clEnqueueNDRangeKernel(queue, launch.kernel, launch.dimensions, nullptr, launch.global, launch.local, 0,
                         nullptr, nullptr);
  EXPECT_THAT(download(y), testing::Each(7));

  call.op = "other";
  EXPECT_EQ(acl_tune_validate(context, &call), ACL_TUNE_INVALID_ARGUMENT);
  describe({{"name", R"("other")"}, {"parameters", R"({"MODE": 0, "GROUP": 4})"}});
  EXPECT_EQ(acl_tune_add_kernel(context, folder.read("axpy.json").c_str(), folder.path().c_str()),
            ACL_TUNE_OK);
  EXPECT_EQ(acl_tune_validate(context, &call), ACL_TUNE_OK);
  acl_tune_operator_destroy(op);
  acl_tune_context_destroy(context);
}

TEST_F(OwnKernel, InitWritesSomethingThatTunesAndOverwritesNothing) {
  folder.write("twice.cl",
               "kernel void twice(global const double* x, global long* y) { y[get_global_id(0)] = 2e3 * "
               "x[get_global_id(0)]; }");
  tool({"init", "twice.cl"});
  EXPECT_THAT(tool({"init", "twice.cl"}, 2).err, HasSubstr("exists already"));
  folder.write("w.json",
               R"({"kernels": ["twice.json"], "cases": [{"name": "a", "op": "twice", "size_x": 6}]})");
  EXPECT_EQ(tune("w.json").at("tried").integer(), 4);
}

/// Runs a few configurations of an example, drawn at random, against plain loops.
class Examples : public OwnKernel {
 protected:
  template <typename Check>
  static void for_configurations(const std::string& name, const Parameters& sizes, Check check) {
    const Case item =
        load_workload(test::source_folder() / "examples/kernels" / (name + ".json")).cases.at(0);
    const auto problem = item.operation->opencl_problem(item.operation->complete({.parameters = sizes}));
    const Limits& limits = test::test_device().info.limits;
    std::mt19937 random(1);
    for (int done = 0; done < 3;) {
      Choice choice;
      JsonMembers defaults;
      for (const Axis& axis : problem->space(limits)) {
        choice.set(axis.name, axis.values[random() % axis.values.size()]);
        if (axis.compiled) defaults.emplace_back(axis.name, choice.word(axis.name));
      }
      if (!problem->plan(choice, limits)) continue;
      SCOPED_TRACE(choice.text());
      const Context context(test::test_device().queue());
      context.add_kernel(
          with_members(item.operation->description()->json, {{"default", json_object(defaults)}}));
      Operator configured = context.configure({.op = name, .parameters = sizes});
      check([&](std::initializer_list<cl_mem> inputs, const cl::Buffer& output) {
        configured.run(test::test_device().queue(), inputs, {output()});
        return download(output);
      });
      ++done;
    }
  }

  /// Small whole numbers, whose sums are exact in any order.
  static std::vector<float> numbers(std::size_t count) {
    std::mt19937 random(static_cast<unsigned>(count));
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(random() % 9);
    return values;
  }
};

TEST_F(Examples, Gemm) {
  const std::vector<float> a = numbers(64 * 96);
  const std::vector<float> b = numbers(96 * 256);
  std::vector<float> c(64 * 256);
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t k = 0; k < 96; ++k) c[i] += a[i / 256 * 96 + k] * b[k * 256 + i % 256];
  }
  for_configurations("gemm", {{"m", 64}, {"n", 256}, {"k", 96}}, [&](auto run) {
    EXPECT_EQ(run({upload(a)(), upload(b)()}, upload(numbers(c.size()))), c);
  });
  EXPECT_GE(
      all_variants(*load_workload(test::source_folder() / "examples/kernels/gemm.json").cases.at(0).operation)
          .size(),
      10'000);
}

TEST_F(Examples, Diffuse) {
  constexpr std::size_t kPitch = 39;
  const std::vector<float> from = numbers(21 * kPitch);
  std::vector<float> to = from;
  for (std::size_t i = kPitch; i < 20 * kPitch; ++i) {
    if (i % kPitch != 0 && i % kPitch != kPitch - 1)
      to[i] = (from[i - 1] + from[i + 1] + from[i - kPitch] + from[i + kPitch]) / 4;
  }
  for_configurations("diffuse", {{"width", 37}, {"height", 19}, {"rate", 0.25}},
                     [&](auto run) { EXPECT_EQ(run({upload(from)()}, upload(from)), to); });
}

TEST_F(Examples, Sum) {
  const std::vector<float> values = numbers(300'007);
  for_configurations("sum", {{"count", 300'007}}, [&](auto run) {
    const cl::Buffer total = upload({5});
    EXPECT_THAT(run({upload(values)(), total()}, total),
                testing::ElementsAre(std::accumulate(values.begin(), values.end(), 5.0F)));
  });
}

}  // namespace
}  // namespace acl_tune
