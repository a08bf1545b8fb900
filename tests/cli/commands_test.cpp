// The commands as scripts call them, on the device under test.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <acl_tune/context.hpp>
#include <nlohmann/json.hpp>

#include "runtime/cache/cache.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/device.hpp"
#include "tests/support/process.hpp"
#include "tuner/measure/runner.hpp"
#include "tuner/npy.hpp"

namespace acl_tune::test {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using testing::HasSubstr;

class Commands : public testing::Test {
 protected:
  void write_case(std::string_view members) const {
    folder.write("w.json", fmt::format(R"({{"cases": [{{"name": "probe", {}}}]}})", members));
  }

  [[nodiscard]] Outcome tool(const Words& arguments) const {
    return run_tool(arguments, environment, folder.path());
  }

  [[nodiscard]] Json json_of(const Words& arguments) const {
    const Outcome outcome = tool(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return Json::parse(outcome.out);
  }

  TempFolder folder;
  Environment environment;
  std::string device = std::to_string(test_device().index);
};

TEST_F(Commands, EachHasHelpWithExamples) {
  for (const std::string name : {"devices", "variants", "compile", "tune", "bench", "run"}) {
    const Outcome outcome = tool({name, "--help"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr("Examples:\n  acl-tune " + name));
  }
}

TEST_F(Commands, DevicesListsOpenClAndTheHost) {
  const Json devices = json_of({"devices", "--json"})["devices"];
  EXPECT_EQ(devices.at(test_device().index)["name"], test_device().info.identity.device_name);
  EXPECT_EQ(devices.back()["id"], "host");
}

TEST_F(Commands, VariantsAreFewAndDistinct) {
  const Json all = json_of({"variants", "--json"})["variants"];
  EXPECT_LT(all.size(), 1000);
  const std::set<Json> distinct(all.begin(), all.end());
  EXPECT_EQ(distinct.size(), all.size());
  const Json some = json_of({"variants", "--op", "exp", "--json"})["variants"];
  EXPECT_THAT(some.size(), testing::AllOf(testing::Gt(0), testing::Lt(all.size())));
  for (const Json& variant : some) {
    EXPECT_TRUE(variant["family"].is_string() && variant["options"].is_object());
    EXPECT_TRUE(distinct.contains(variant));
  }
}

TEST_F(Commands, OneTunedWidthServesEveryOtherWithoutCompiling) {
  write_case(R"("op": "mean_stddev_norm", "inputs": [{"shape": [768, 96], "dtype": "f32"}])");
  const Json tuned =
      json_of({"tune", "w.json", "--cache", "c.db", "--mode", "rapid", "--device", device, "--json"});
  EXPECT_EQ(tuned["cases"][0]["checked_against"], "double-precision reference");
  const std::string before = folder.read("c.db");

  environment = {{"POCL_CACHE_DIR", folder / "empty"}, {"CUDA_CACHE_DISABLE", "1"}};
  const Json bench =
      json_of({"bench", "w.json", "--cache", "c.db", "--strict", "--device", device, "--json"});
  EXPECT_EQ(bench["device"], test_device().info.identity.device_name);
  EXPECT_EQ(bench["source_builds"], 0);
  EXPECT_GT(bench["startup_ms"], 0);
  const Json& times = bench["cases"].at(0);
  EXPECT_EQ(times["name"], "probe");
  EXPECT_EQ(times["match"], "exact");
  EXPECT_EQ(times["choice"], tuned["cases"][0]["choice"]);
  EXPECT_TRUE(times.at("default_us").is_null() || times["default_us"] > 0);
  for (const std::string name : {"time", "copy"}) {
    EXPECT_GT(times.at(name + "_low_us"), 0);
    EXPECT_LE(times[name + "_low_us"], times.at(name + "_us"));
    EXPECT_LE(times[name + "_us"], times.at(name + "_high_us"));
  }

  const OpenDevice opened(choose_device(device));
  const Context context(opened.queue(), {.cache = folder / "c.db", .strict = true});
  for (int width = 1; width <= 300; ++width) {
    const Case item = parse_case(fmt::format(
        R"("op": "mean_stddev_norm", "epsilon": 1e-{}, "inputs": [{{"shape": [{}, {}], "dtype": "f32"}}])",
        1 + width % 12, width % 50 == 0 ? 757 : 1 + width % 7, width));
    Operator configured = context.configure(item.call);
    const Scratch scratch(*item.operation, item.call, Fill::awkward, static_cast<std::uint64_t>(width));
    const CallMemory memory(opened, scratch);
    operator_runner(opened, configured)(memory);
    ASSERT_EQ(scratch.find_error(memory.read()), std::nullopt) << "width " << width;
  }
  EXPECT_EQ(context.source_builds(), 0);
  EXPECT_EQ(folder.read("c.db"), before);
}

TEST_F(Commands, TheHostIsTunedAndRunLikeAnyDevice) {
  write_case(
      R"("op": "dequantize", "inputs": [{"shape": [3], "dtype": "qasymm8", "scale": 0.5, "zero_point": 4}])");
  const Outcome tuned = tool({"tune", "w.json", "--cache", "c.db", "--device", "host"});
  ASSERT_EQ(tuned.status, 0) << tuned;
  EXPECT_THAT(tuned.out, testing::ContainsRegex("default us +tuned us.*GB/s +of copy"));
  const Json bench =
      json_of({"bench", "w.json", "--cache", "c.db", "--strict", "--device", "HOST", "--json"});
  EXPECT_EQ(bench["cases"][0]["match"], "exact");

  const std::array<std::uint8_t, 3> x = {0, 4, 255};
  const std::array y = {-2.0F, 0.0F, 125.5F};
  write_npy(folder / "x.npy", {{3}, DataType::u8}, std::as_bytes(std::span(x)));
  const Outcome ran =
      tool({"run", "w.json", "--case", "probe", "--input", "x.npy", "--output", "y.npy", "--device", "host"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(read_npy(folder / "y.npy").elements, testing::ElementsAreArray(std::as_bytes(std::span(y))));
}

class BadInput : public Commands {
 protected:
  BadInput() {
    write_case(R"("op": "exp", "inputs": [{"shape": [4], "dtype": "f32"}])");
    write_npy(folder / "x.npy", {{4}, DataType::f32}, Bytes(16));
    Cache::open_to_write(folder / "c.db").store_description("kept", "as it is");
  }

  void expect_refusal(const Words& arguments, const Words& causes, int status = 2) const {
    SCOPED_TRACE(testing::PrintToString(arguments));
    const std::string before = folder.read("c.db");
    const Outcome outcome = tool(arguments);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_EQ(outcome.out, "");
    for (const std::string& cause : causes) EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(folder.read("c.db"), before);
    EXPECT_FALSE(std::filesystem::exists(folder / "y.npy"));
  }

  void expect_all_refuse(const Words& more, const Words& causes, int status = 2) const {
    for (Words command :
         {Words{"tune"}, {"compile"}, {"bench"}, {"run", "--input", "x.npy", "--output", "y.npy"}}) {
      command.insert(command.end(), {"w.json", "--cache", "c.db"});
      command.insert(command.end(), more.begin(), more.end());
      expect_refusal(command, causes, status);
    }
  }
};

TEST_F(BadInput, NoOpenClDevice) {
  std::filesystem::create_directory(folder / "vendors");
  environment = {{"OCL_ICD_VENDORS", folder / "vendors/"}, {"OCL_ICD_FILENAMES", std::nullopt}};
  expect_all_refuse({}, {"no OpenCL device", "install"}, 1);
}

TEST_F(BadInput, AnUnknownDevice) {
  expect_all_refuse({"--device", "abacus"},
                    {"unknown device 'abacus'", test_device().info.identity.device_name});
  expect_all_refuse({"--device", "99"}, {"unknown device '99'"});
}

TEST_F(BadInput, AFaultyCase) {
  const std::map<std::string, std::string> faults = {
      {R"("op": "expp", "inputs": [{"shape": [4], "dtype": "f32"}])", "did you mean 'exp'"},
      {R"("op": "exp", "inplace": true, "inputs": [{"shape": [4], "dtype": "f32"}])",
       "did you mean 'in_place'"},
      {R"("op": "exp", "inputs": [{"shape": [4, -1], "dtype": "f32"}])", "inputs[0]"},
      {R"("op": "exp", "inputs": [{"shape": [4], "dtype": "f33"}])", "'f33'"},
      {R"("op": "exp", "inputs": [{"shape": [4], "dtype": "u8"}])", "u8"},
      {R"("op": "mean_stddev_norm", "epsilon": -1, "inputs": [{"shape": [4], "dtype": "f32"}])", "epsilon"}};
  for (const auto& [members, cause] : faults) {
    write_case(members);
    expect_all_refuse({}, {"w.json", "'probe'", cause});
  }
}

TEST_F(BadInput, AMalformedOrMissingWorkload) {
  folder.write("w.json", "{\"cases\": [\n{\"name\" 1}]}");
  expect_all_refuse({}, {"w.json", "line 2"});
  std::filesystem::remove(folder / "w.json");
  expect_all_refuse({}, {"w.json", "No such file"});
}

TEST_F(BadInput, ATensorTooLargeForTheDevice) {
  write_case(R"("op": "exp", "inputs": [{"shape": [4], "strides": [1000000000000], "dtype": "f32"}])");
  expect_all_refuse({}, {"w.json", "'probe'", "inputs[0]", "too large for the device"});
}

TEST_F(BadInput, ArraysThatDoNotFitTheirCase) {
  const auto expect_run_refuses = [&](Words more, const Words& causes) {
    more.insert(more.begin(), {"run", "w.json", "--cache", "c.db"});
    expect_refusal(more, causes);
  };
  write_npy(folder / "long.npy", {{5}, DataType::f32}, Bytes(20));
  write_npy(folder / "ints.npy", {{4}, DataType::s32}, Bytes(16));
  expect_run_refuses({"--input", "long.npy", "--output", "y.npy"},
                     {"long.npy", "'probe'", "inputs[0]", "[5]", "[4]"});
  expect_run_refuses({"--input", "ints.npy", "--output", "y.npy"}, {"ints.npy", "'probe'", "inputs[0]"});
  expect_run_refuses({"--input", "w.json", "--output", "y.npy"}, {"w.json", "npy"});
  expect_run_refuses({"--input", "x.npy", "--input", "x.npy", "--output", "y.npy"}, {"1 input", "2 times"});
  expect_run_refuses({"--input", "x.npy", "--output", "c.db"}, {"would overwrite"});
  expect_run_refuses({"--case", "prob", "--input", "x.npy", "--output", "y.npy"}, {"did you mean 'probe'"});
}

TEST_F(BadInput, AFileThatIsNoCache) {
  folder.write("c.db", std::string(5000, 'x'));
  expect_all_refuse({}, {"c.db", "not"});
}

TEST_F(BadInput, AFilterThatMatchesNothing) {
  expect_refusal({"compile", "--cache", "c.db", "--op", "softmax"}, {"unknown operator 'softmax'"});
  expect_refusal({"compile", "w.json", "--cache", "c.db", "--op", "log"}, {"no case", "'log'"});
  expect_refusal({"variants", "--op", "softmax"}, {"unknown operator 'softmax'"});
}

TEST_F(BadInput, OptionsOutOfRange) {
  for (const Words& option : std::vector<Words>{{"--budget", "0"},
                                                {"--budget", "nan"},
                                                {"--budget", "soon"},
                                                {"--mode", "fast"},
                                                {"--shard", "0/2"},
                                                {"--shard", "3/2"},
                                                {"--jobs", "-1"},
                                                {"--jobs", "9999"}}) {
    expect_refusal({"tune", "w.json", "--cache", "c.db", option[0], option[1]}, {option[0]});
  }
  expect_refusal({"tune", "w.json"}, {"--cache"});
  expect_refusal({"tuen"}, {"did you mean 'tune'"});
}

TEST_F(BadInput, StrictModeFailsOnAMissAndSaysWhy) {
  expect_refusal({"bench", "w.json", "--cache", "c.db", "--strict"}, {"'probe'", "no binary"}, 1);
}

}  // namespace
}  // namespace acl_tune::test
