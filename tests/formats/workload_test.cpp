#include "runtime/formats/workload.hpp"

#include <gtest/gtest.h>

#include "runtime/formats/json.hpp"
#include "tests/formats/checks.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace acl_tune::test {
namespace {

constexpr std::string_view kEverything = R"({"$schema": "anything", "cases": [
  {"name": "bert", "op": "mean_stddev_norm", "inputs": [{"shape": [128, 768], "dtype": "f16"}], "in_place": true},
  {"name": "gate \"ä\"", "op": "mul", "scale": 0.1, "overflow": "wrap", "rounding": "to_zero", "weight": 2.5,
   "inputs": [{"shape": [2, 144], "dtype": "qasymm8", "scale": 0.05, "zero_point": 128},
              {"shape": [144], "dtype": "qasymm8", "scale": 7.038531e-26}],
   "outputs": [{"dtype": "qasymm8", "scale": 0.05, "zero_point": 128, "strides": [160, 1], "offset": 5000000000}]},
  {"name": "sum", "op": "add_mul_add", "activation": {"function": "lu_bounded_relu", "a": 6, "b": -2},
   "inputs": [{"shape": [2], "dtype": "qasymm8", "scale": 1}, {"shape": [2], "dtype": "qasymm8", "scale": 1},
              {"shape": [2], "dtype": "qsymm8_per_channel", "scales": [0.5, 0.1]},
              {"shape": [2], "dtype": "qsymm16", "scale": 1}],
   "outputs": [{"scale": 2}, {"alias": 1}]}
]})";

const std::string kInputs = R"("inputs": [{"shape": [2, 3, 4], "dtype": "f32"}])";

std::string complaint(std::string_view text) {
  return error_message([&] { parse_workload(text, "my file.json"); });
}

std::string case_complaint(const std::string& members) {
  return error_message([&] { parse_case(members); });
}

std::string input_complaint(const std::string& members) {
  return case_complaint(R"("op": "exp", "inputs": [{)" + members + "}]");
}

TEST(Workload, ReadsEveryField) {
  const Workload workload = parse_workload(kEverything, "w.json");
  ASSERT_EQ(workload.cases.size(), 3U);
  EXPECT_EQ(workload.cases[0].weight, 1);
  EXPECT_EQ(workload.cases[0].call.outputs.at(0).alias, 0U);
  EXPECT_EQ(workload.cases[0].call.parameters.at("epsilon"), Parameter(double{1e-8F}));

  const Case& gate = workload.cases[1];
  EXPECT_EQ(gate.name, "gate \"ä\"");
  EXPECT_EQ(gate.weight, 2.5);
  EXPECT_EQ(gate.call.parameters.at("overflow"), Parameter("wrap"));
  EXPECT_EQ(gate.call.outputs.at(0),
            (Tensor{{2, 144}, DataType::qasymm8, 0.05F, 128, {}, {160, 1}, 5000000000}));

  const Call& sum = workload.cases[2].call;
  EXPECT_EQ(sum.parameters.at("activation"), Parameter(Activation{"lu_bounded_relu", 6, -2}));
  EXPECT_EQ(sum.inputs[2].scales, (std::vector{0.5F, 0.1F}));
  EXPECT_EQ(sum.outputs.at(1).alias, 1U);
}

TEST(Workload, ReadsBackWhatItWrites) {
  const Workload first = parse_workload(kEverything, "w.json");
  const std::string text = workload_text(first);
  EXPECT_TRUE(mentions(text, R"("scale": 0.05,)"));
  const Workload second = parse_workload(text, "w.json");
  ASSERT_EQ(second.cases.size(), first.cases.size());
  for (std::size_t i = 0; i < first.cases.size(); ++i) {
    EXPECT_EQ(second.cases[i].name, first.cases[i].name);
    EXPECT_EQ(second.cases[i].weight, first.cases[i].weight);
    EXPECT_EQ(second.cases[i].call, first.cases[i].call);
  }
}

TEST(Workload, TakesFilesAsPeopleWriteThem) {
  const TempFolder folder;
  const auto path =
      folder.write("a folder/my model.JSON",
                   "\xef\xbb\xbf// Exported\r\n{\"cases\": [\r\n"
                   R"({"name": "test", "op": "MUL", "scale": 5E-1, "activation": "ReLU", "weight": null,)"
                   R"("inputs": [{"shape": [128.0, 1e1], "dtype": "F32"}, {"shape": [1], "dtype": "f32"}]}]})"
                   "\r\n\r\n");
  EXPECT_EQ(read_workload(path).cases.at(0).call,
            parse_case(R"("op": "mul", "scale": 0.5, "activation": {"function": "relu"},
                          "inputs": [{"shape": [128, 10], "dtype": "f32"}, {"shape": [1], "dtype": "f32"}])")
                .call);
}

TEST(Workload, NamesTheFileTheCaseAndTheField) {
  EXPECT_EQ(input_complaint(R"("shape": [3, 2.5], "dtype": "f32")"),
            "test.json: case 'test': inputs[0].shape[1]: must be a whole number, but is 2.5");
  EXPECT_EQ(input_complaint(R"("shape": [3, 0], "dtype": "f32")"),
            "test.json: case 'test': inputs[0].shape: [3, 0] has an extent below 1");
  EXPECT_TRUE(mentions(input_complaint(R"("shape": "3x4", "dtype": "f32")"),
                       R"(shape: must be a list, but is "3x4")"));
  EXPECT_TRUE(mentions(input_complaint(R"("shape": [3])"), "inputs[0].dtype: is missing"));
  EXPECT_TRUE(mentions(input_complaint(R"("shape": [3], "dtype": "fp16")"),
                       "dtype: unknown type 'fp16'; did you mean 'f16'?"));
  EXPECT_TRUE(
      mentions(input_complaint(R"("shape": [18446744073709551615], "dtype": "f32")"), "is too large"));
  EXPECT_TRUE(mentions(input_complaint(R"("shape": [1e300], "dtype": "f32")"), "is too large"));
  EXPECT_TRUE(mentions(input_complaint(R"("shape": [3], "dtype": "f32", "zero_point": 4294967296)"),
                       "zero_point: 4294967296 is outside"));
  EXPECT_TRUE(mentions(case_complaint(R"("op": "instance_norm", "epsilon": "1e-5", )" + kInputs),
                       "epsilon: must be a number"));
  EXPECT_TRUE(mentions(case_complaint(R"("op": "instance_norm", "epsilon": 0, )" + kInputs),
                       "'test': epsilon: must be above 0"));
  EXPECT_TRUE(mentions(case_complaint(R"("op": "exp", "in_place": 1, )" + kInputs),
                       "in_place: must be true or false"));
  EXPECT_TRUE(
      mentions(case_complaint(R"("op": "exp", "weight": -1, )" + kInputs), "weight: must not be negative"));
  EXPECT_TRUE(mentions(case_complaint(kInputs), "'test': op: is missing"));
}

TEST(Workload, SuggestsTheNearestName) {
  EXPECT_TRUE(mentions(complaint(R"({"case": []})"), "unknown key 'case'; did you mean 'cases'?"));
  EXPECT_TRUE(mentions(complaint(R"({"cases": [{"Name": "a"}]})"),
                       "cases[0]: unknown key 'Name'; did you mean 'name'?"));
  EXPECT_TRUE(mentions(case_complaint(R"("Op": "exp")"), "did you mean 'op'?"));
  EXPECT_TRUE(mentions(case_complaint(R"("op": "instancenorm")"),
                       "'test': op: unknown operator 'instancenorm'; did you mean 'instance_norm'?"));
  EXPECT_TRUE(
      mentions(case_complaint(R"("op": "instance_norm", "eps": 1, )" + kInputs), "did you mean 'epsilon'?"));
  EXPECT_TRUE(
      mentions(case_complaint(R"("op": "exp", "inplace": true, )" + kInputs), "did you mean 'in_place'?"));
  EXPECT_TRUE(mentions(input_complaint(R"("shape": [3], "type": "f32")"),
                       "inputs[0]: unknown key 'type'; did you mean 'dtype'?"));
  EXPECT_TRUE(
      mentions(input_complaint(R"("shape": [3], "dtype": "f32", "alias": 0)"), "unknown key 'alias'"));
}

TEST(Workload, RefusesWhatIsAmbiguous) {
  EXPECT_TRUE(mentions(input_complaint(R"("shape": [3], "dtype": "f32", "shape": [4])"),
                       "cases[0].inputs[0].shape: this key appears twice"));
  const std::string one = R"({"name": "a", "op": "exp", )" + kInputs + "}";
  EXPECT_TRUE(mentions(complaint(R"({"cases": [)" + one + "," + one + "]}"),
                       "cases[1]: an earlier case is also named 'a'"));
  EXPECT_TRUE(mentions(complaint(R"({"cases": [{"name": "a\nb"}]})"), "control characters"));
  EXPECT_TRUE(mentions(complaint(R"({"cases": []})"), "cases: the list is empty"));
  EXPECT_TRUE(mentions(complaint("[" + one + "]"), R"({"cases": [...]})"));
}

TEST(Workload, PointsAtBadSyntax) {
  EXPECT_TRUE(mentions(complaint("{\"cases\": [\n  {\"name\": \"a\",}\n]}"),
                       "my file.json: not valid JSON: parse error at line 2, column 16"));
  EXPECT_TRUE(mentions(complaint(""), "unexpected end of input"));
  EXPECT_TRUE(mentions(complaint(R"({"cases": 1e999})"), "1e999"));
  EXPECT_TRUE(mentions(complaint(std::string_view("\xff\xfe{\0}\0", 6)), "UTF-16"));
}

TEST(Workload, RefusesInputPastItsLimits) {
  EXPECT_TRUE(mentions(complaint(std::string(1'000'000, '[')), "the limit is 32 levels"));
  EXPECT_TRUE(mentions(complaint(std::string(kMaxJsonBytes + 1, ' ')), "is too large"));
  EXPECT_TRUE(mentions(error_message([] { read_workload("/dev/zero"); }), "/dev/zero: is too large"));
  EXPECT_TRUE(
      mentions(input_complaint(R"("shape": [1, 1, 1, 1, 1, 1, 1], "dtype": "f32")"), "the limit is 6"));
  EXPECT_LT(input_complaint('"' + std::string(100'000, 'k') + R"(": 1)").size(), 300U);
  EXPECT_LT(input_complaint(R"("shape": [3], "dtype": ")" + std::string(100'000, 'k') + '"').size(), 400U);
}

TEST(Workload, SurvivesDamage) {
  int accepted = 0;
  for_each_mutation(kEverything, 5000, [&](const std::string& text) {
    Workload workload;
    const std::string message = error_message([&] { workload = parse_workload(text, "w.json"); });
    if (workload.cases.empty()) {
      EXPECT_TRUE(message.starts_with("w.json: ")) << message;
      return;
    }
    ++accepted;
    EXPECT_EQ(parse_workload(workload_text(workload), "w.json").cases.back().call,
              workload.cases.back().call);
  });
  EXPECT_GT(accepted, 50);
}

TEST(Workload, ReadsTheSharedWorkloads) {
  const auto folder = shared_path("workloads");
  if (!folder) GTEST_SKIP() << "the shared workloads are absent";
  for (const auto& file : std::filesystem::directory_iterator(*folder)) {
    EXPECT_FALSE(read_workload(file).cases.empty());
  }
}

}  // namespace
}  // namespace acl_tune::test
