#include <gmock/gmock.h>

#include <fmt/core.h>

#include <cstring>
#include <random>

#include "runtime/core/program_source.hpp"
#include "runtime/custom/kernel.hpp"
#include "runtime/custom/source.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"
#include "tuner/custom/data.hpp"
#include "tuner/custom/draft.hpp"
#include "tuner/custom/load.hpp"
#include "tuner/npy.hpp"
#include "tuner/space.hpp"

// Expressions, sources, descriptions and T1 files. Nothing here needs a device.
namespace acl_tune {
namespace {

using test::error_message;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Limits kBoard{DeviceKind::gpu, 4, 256, {256, 256, 64}, 32768, 1 << 30, 1 << 30};

std::string evaluated(const std::string& text) {
  const Value value = Expression(text, std::array<std::string, 2>{"a", "b"})
                          .evaluate(std::array{Value(std::int64_t{7}), Value(std::int64_t{0})});
  if (!value.is_list()) return value.text();
  std::vector<std::string> items;
  for (const Value& item : value.items()) items.push_back(item.text());
  return json_list(items);
}

TEST(Expressions, CoverWhatRealFilesUse) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"[1, 2] + list(range(32, 96+1, 32))", "[1, 2, 32, 64, 96]"},
           {"[2**i for i in range(0, 6) if i != a - 4]", "[1, 2, 4, 16, 32]"},
           {"list(a * a for a in (1, 2,))", "[1, 4]"},
           {"1, 2", "[1, 2]"},
           {"range(5, 0, -2)", "[5, 3, 1]"},
           {"32 % ((8 * 8) / 16) == 0", "1"},
           {"1 <= a < 7", "0"},
           {"b == 0 or a % b == 0", "1"},
           {"not (a in [1, 7] and 'x' not in ['y'])", "0"},
           {"[4096, 2048][-1] + max([3, 15]) - min(a, 2)", "2061"},
           {"1e-5 * 2 if False else .5", "0.5"},
           {"ceil_div(a, 2) + round_up(a, 4) + math.ceil(a / 2) + int(-a / 2) + 0x10", "29"},
           {"-2**2 + 2**-1", "-3.5"}}) {
    EXPECT_EQ(evaluated(text), expected) << text;
  }
}

TEST(Expressions, ErrorsPointAtThePlace) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"1 + a // b", "column 7 of '1 + a // b': division by zero"},
           {"a + 2**63", "column 6 of 'a + 2**63': the result overflows"},
           {"(-2**62 * 2) // -1", "column 14"},
           {"1e308 * 10", "overflows"},
           {"99999999999999999999", "column 1 of '99999999999999999999': the number overflows"},
           {"a + bb", "column 5 of 'a + bb': unknown name 'bb'; did you mean 'b'?"},
           {"__import__('os').system('true')", "unknown function"},
           {"a > 1 && b", "column 7 of 'a > 1 && b': write 'and'"},
           {"(a", "expected ')'"},
           {"", "expected a value"},
           {"[1][1]", "index 1 is outside"},
           {"'x' + 1", "expected a number"},
           {"range(10**18)", "too long"},
           {"[sum(range(60000)) for i in range(60000)]", "takes too long"},
           {std::string(5000, '('), "nested too deeply"},
           {std::string(5000, '-'), "nested too deeply"},
           {std::string(70000, '1'), "too long"}}) {
    EXPECT_THAT(error_message([&text = text] { evaluated(text); }), HasSubstr(expected))
        << text.substr(0, 40);
  }
}

std::string random_expression(std::mt19937& random, int depth) {
  constexpr std::array kInfixes = {"+", "-", "*",  "//", "%",  "/",   "&", "|",
                                   "^", "<", "<=", "==", "!=", "and", "or"};
  const auto operand = [&] { return random_expression(random, depth - 1); };
  if (depth == 0) return random() % 5 == 0 ? "a" : std::to_string(static_cast<int>(random() % 41) - 20);
  const std::string left = operand();
  if (random() % 8 == 0)
    return fmt::format("({} {} {})", left, std::array{"**", "<<", ">>"}.at(random() % 3), random() % 3);
  if (random() % 8 == 0) return fmt::format("({} {})", std::array{"-", "~", "not"}.at(random() % 3), left);
  return fmt::format(fmt::runtime(random() % 2 == 0 ? "({} {} {})" : "{} {} {}"), left,
                     kInfixes.at(random() % kInfixes.size()), operand());
}

TEST(Expressions, AgreeWithPython) {
  std::mt19937 random(1);
  std::string lines;
  for (int i = 0; i < 5000; ++i) {
    const std::string text = random_expression(random, 1 + i % 3);
    std::string ours = "None";
    try {
      ours = evaluated(text);
    } catch (const Error& error) {
      if (std::strstr(error.what(), "overflows") != nullptr) continue;  // Python's integers have no limit.
    }
    lines += fmt::format("{};{}\n", text, ours);
  }
  const test::TempFolder folder;
  const test::Outcome outcome = test::run_program({"python3", "-c", R"(
import sys
agreed = 0
for line in open(sys.argv[1]):
    text, ours = line.split(";")
    try:
        theirs = eval(text, {"a": 7})
    except (ZeroDivisionError, TypeError, ValueError):
        theirs = None
    assert theirs == eval(ours) and isinstance(theirs, float) == isinstance(eval(ours), float), (line, theirs)
    agreed += theirs is not None
assert agreed > 4000, agreed
)",
                                                   folder.write("cases", lines)});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

class Descriptions : public testing::Test {
 protected:
  Descriptions() {
    folder.write("my kernels/scale.cl",
                 "#include \"sub/a.h\"\nkernel void scale(global float* y) { y[0] = TILE; }\n");
    folder.write("my kernels/sub/a.h", "#pragma once\n#include \"b.h\"\n");
    folder.write("my kernels/sub/b.h", "#include \"a.h\"\n#define B 1\n");
  }

  Case load(const JsonMembers& changes = {}) {
    const JsonValue json =
        JsonValue::parse(R"({"source": "scale.cl", "kernel": "scale", "dimensions": {"n": 96},
      "parameters": {"TILE": [4, 1, 2, 8], "GROUP": "[2**i for i in range(10)]"}, "constraints": ["n % TILE == 0"],
      "default": {"TILE": 4, "GROUP": 8}, "global": "n // TILE", "local": "GROUP",
      "arguments": [{"name": "y", "type": "float", "shape": "n", "access": "read_write"}]})");
    return load_workload(folder.write("my kernels/scale.json", with_members(json, changes))).cases.at(0);
  }

  static std::unique_ptr<Problem> at(const Case& item, std::int64_t n) {
    return item.operation->opencl_problem(item.operation->complete({.parameters = {{"n", n}}}));
  }

  test::TempFolder folder;
};

TEST_F(Descriptions, EditingAHeaderChangesTheBinaryAndTheVersion) {
  const auto family = [&] { return *load().operation->description()->family; };
  const Family before = family();
  folder.write("my kernels/sub/b.h", "\xEF\xBB\xBF#include \"a.h\"\r\n#define B 1\r\n");
  EXPECT_EQ(family().version, before.version);
  folder.write("my kernels/sub/b.h", "#include \"a.h\"\n#define B 2\n");
  EXPECT_NE(family().source_hash, before.source_hash);
  EXPECT_NE(family().version, before.version);
}

TEST_F(Descriptions, OnlyLiveIncludesMustExist) {
  const auto expand = [&](std::string_view text) { return expand_includes(folder.write("k.cl", text), {}); };
  EXPECT_THAT(expand("/*\n#include \"gone.h\"\n*/\n// #include \"gone.h\"\n"),
              testing::Not(HasSubstr("#error")));
  EXPECT_THAT(expand("#if 0\n # include <gone.h>\n#endif\n"),
              HasSubstr("#error \"cannot find the header gone.h\""));
  EXPECT_THAT(error_message([&] { expand("\n#include \"gone.h\"\n"); }),
              HasSubstr("k.cl:2: cannot find the header gone.h"));
  for (int i = 0; i < 40; ++i)
    folder.write(fmt::format("{}.h", i),
                 fmt::format("{1}\n#include \"{0}.h\"\n#include \"{0}.h\"\n", i + 1, std::string(9999, ' ')));
  folder.write("40.h", "");
  EXPECT_THAT(error_message([&] { expand("#include \"0.h\"\n"); }), HasSubstr("too large with its includes"));
}

TEST_F(Descriptions, AParameterThatTheSourceLacksNeedsNoBinaryOfItsOwn) {
  const Case item = load();
  EXPECT_EQ(all_variants(*item.operation).size(), 4);
  // 96, 48, 24 and 12 items have 6, 5, 4 and 3 divisors that are powers of two.
  EXPECT_EQ(ChoiceSpace(*at(item, 96), kBoard, Breadth::all).list(SIZE_MAX).size(), 18);
  EXPECT_TRUE(may_mention("#define X(n) TILE_##n", "TILE_1"));
}

TEST_F(Descriptions, TheDefaultGivesWayToConstraintsAndLimits) {
  const Case item = load();
  EXPECT_EQ(at(item, 96)->default_choice(kBoard).text(), "GROUP=8 TILE=4");
  EXPECT_EQ(at(item, 6)->default_choice(kBoard).text(), "GROUP=2 TILE=1");
  EXPECT_EQ(at(load({{"default", R"({"GROUP": 512})"}}), 8192)->default_choice(kBoard).text(),
            "GROUP=256 TILE=4");
  EXPECT_THAT(error_message([&] {
                at(load({{"constraints", R"("n > 50")"}}), 8);
              }),
              HasSubstr("'n > 50' is false"));
}

TEST_F(Descriptions, ALocalSizeLeftToTheTunerDividesOrRoundsUp) {
  const Choice winner{{"TILE", "1"}, {"GROUP", "1"}, {"local_x", "64"}};
  const auto sizes = [&](const Case& item) {
    const auto problem = at(item, 100);
    const Launch launch = problem->plan(problem->adapt(winner, kBoard), kBoard).value().launches.at(0);
    return std::pair(launch.global[0], launch.local[0]);
  };
  EXPECT_THAT(sizes(load({{"local", ""}})), testing::Pair(100, 50));
  EXPECT_THAT(sizes(load({{"local", ""}, {"round_up", "true"}})), testing::Pair(128, 64));
}

TEST_F(Descriptions, AConstraintThatDividesByZeroIsAnErrorUnlessAnotherIsFalse) {
  const auto count = [&](const std::string& constraints) {
    return ChoiceSpace(*at(load({{"constraints", constraints}}), 96), kBoard, Breadth::all)
        .list(SIZE_MAX)
        .size();
  };
  EXPECT_THAT(error_message([&] { count(R"j(["9 // (TILE - 1)"])j"); }),
              AllOf(HasSubstr("constraints[0]: column 3"), HasSubstr("TILE=1")));
  EXPECT_EQ(count(R"j(["9 // (TILE - 1)", "TILE > 1"])j"), 12);
}

TEST_F(Descriptions, MistakesAreNamed) {
  folder.write("my kernels/fixed.cl",
               "#ifndef GROUP\n#define GROUP 1\n#endif\n#define TILE 2\nkernel void scale();");
  const auto argument = [](std::string_view members) {
    return fmt::format(R"([{{"name": "y", "type": "int", {}}}])", members);
  };
  for (const auto& [key, value, expected] : std::vector<std::array<std::string, 3>>{
           {"parametres", "{}", "did you mean 'parameters'"},
           {"source", R"("none.cl")", "none.cl: cannot be read"},
           {"kernel", R"("scal")", "the source has no kernel scal"},
           {"source", R"("fixed.cl")", "own #define TILE would overrule that parameter"},
           {"name", R"("exp")", "a built-in operator has this name"},
           {"default", R"({"TILE": 3})", "default.TILE: is not one of"},
           {"parameters", R"({"TILE": ["1\n#define X"], "GROUP": 8})", "control characters"},
           {"local", "[1, 1]", "as many sizes as 'global'"},
           {"options", R"("-I sub")", "include_paths"},
           {"reference", R"({"kernel": "plain"})", "reference.kernel: the source has no kernel plain"},
           {"arguments", argument(R"("shape": "TILE", "access": "write")"),
            "cannot depend on a tuning parameter"},
           {"arguments", argument(R"("shape": "n", "access": "read")"), "no buffer is written"},
           {"arguments", argument(R"("shape": "n - 96", "access": "write")"), "y.shape"},
           {"arguments", argument(R"("shape": 1, "access": "write", "fill": 0)"),
            "give it the access read_write"}}) {
    const JsonMembers change = {{key, value}};
    EXPECT_THAT(error_message([&] { load(change); }), AllOf(HasSubstr("scale.json"), HasSubstr(expected)));
  }
}

TEST_F(Descriptions, AWorkloadHoldsThemBesideBuiltInOperators) {
  load();
  Workload workload =
      read_workload(folder.write("w.json", R"({"kernels": ["my kernels/scale.json"], "cases": [
    {"name": "a", "op": "scale", "n": 64.0}, {"name": "b", "op": "exp", "inputs": [{"shape": [4], "dtype": "f32"}]}]})"));
  EXPECT_THAT(workload_text(workload), HasSubstr("my kernels/scale.json"));
  workload.kernel_files.clear();
  const Case again = parse_workload(workload_text(workload), "/nowhere/w.json").cases.at(0);
  EXPECT_EQ(again.call, workload.cases[0].call);
  EXPECT_EQ(at(again, 64)->version(), at(workload.cases[0], 64)->version());
  EXPECT_THAT(error_message([&] { (void)again.operation->complete({}); }),
              HasSubstr("n: this dimension is missing"));
}

TEST_F(Descriptions, TheUsualToleranceIgnoresWhatWasNeverWritten) {
  const Case item =
      load({{"arguments", R"([{"name": "y", "type": "float", "shape": [2, 4], "access": "write"}])"}});
  std::vector<float> right = {1, 2, 0, 0, 0, 0, 0, 0};
  std::memset(&right[3], 0xf7, 5 * sizeof(float));
  const auto bytes = std::as_bytes(std::span(right));
  KernelData data(*item.operation->description(), item.call);
  data.expect({Bytes(bytes.begin(), bytes.end())});
  const auto verdict = [&](float third) {
    right[2] = third;
    return data.find_error({}, std::array{bytes.data()}).value_or("right");
  };
  EXPECT_EQ(verdict(1e-5F), "right");
  EXPECT_THAT(verdict(1e-3F), HasSubstr("y[0, 2] is 0.001"));
  EXPECT_THAT(verdict(NAN), HasSubstr("is nan"));
}

TEST_F(Descriptions, BuffersAreFilledAsDescribed) {
  const std::array<std::uint32_t, 4> stored = {1, 2, 3, 4'000'000'000};
  write_npy(folder / "my kernels/y 96.npy", {{2, 2}, DataType::u32}, std::as_bytes(std::span(stored)));
  const auto filled = [&](std::string_view fill) {
    const Case item = load(
        {{"arguments",
          fmt::format(R"([{{"name": "y", "type": "uint", "shape": 4, "access": "read_write", "fill": {}}}])",
                      fill)}});
    const Scratch scratch(*item.operation, item.call, Fill::timing, 0);
    return reference::decode(DataType::u32, scratch.output(0, scratch.buffers()));
  };
  EXPECT_THAT(filled("5"), ElementsAre(5, 5, 5, 5));
  EXPECT_THAT(filled(R"("n + i % 3")"), ElementsAre(96, 97, 98, 96));
  EXPECT_THAT(filled(R"({"file": "y {n}.npy"})"), ElementsAre(1, 2, 3, 4e9));
  EXPECT_THAT(filled(R"({"random": ["n", "n + 1"]})"), testing::Each(testing::AnyOf(96, 97)));
  EXPECT_THAT(error_message([&] { filled("-1"); }), HasSubstr("-1 does not fit the type uint"));
}

TEST_F(Descriptions, InitReadsTheSignature) {
  const auto source = folder.write("k.cl", R"(
    #ifndef TILE
    #define TILE 16
    #endif
    #define REAL float
    typedef REAL real;
    // kernel void not_this(int x) {}
    __attribute__((reqd_work_group_size(TILE, TILE / 2, 1)))
    __kernel void mul(const unsigned int w, int h, real weight, __global const real *restrict A, __constant uchar4* t,
                      global unsigned short out[], __global real* const sums, __local int* part) {
      const int N = get_global_id(1) * FLT_MAX;
      out[N] = A[N];
      sums[0] += 1;
    })");
  const Case item =
      load_workload(folder.write("out/k.json", draft_description(source, "", folder / "out"))).cases.at(0);
  std::vector<std::string> found;
  for (const JsonValue& argument : item.operation->description()->json.at("arguments").items(9)) {
    found.push_back(argument.at("type").string() + ' ' +
                    (argument.find("access") ? argument.at("access").string() : argument.keys().front()));
  }
  EXPECT_THAT(found, ElementsAre("uint name", "int name", "float name", "float read", "uchar4 read",
                                 "ushort write", "float read_write", "int local"));
  EXPECT_THAT(item.operation->description()->names, ElementsAre("h", "w", "TILE"));
  const auto problem = item.operation->opencl_problem(item.call);
  EXPECT_THAT(problem->plan(problem->default_choice(kBoard), kBoard).value().launches.at(0).local,
              ElementsAre(16, 8, 1));
}

class T1Files : public Descriptions {
 protected:
  TuningTask task(const JsonMembers& changes, std::string_view budget = "[]") {
    const JsonValue kernel =
        JsonValue::parse(R"({"Language": "OpenCL", "KernelName": "scale", "KernelFile": "my kernels/scale.cl",
      "CompilerOptions": ["", "-std=c++11", "-cl-mad-enable -I sub"], "Stream": null, "Misc": {},
      "GlobalSize": {"X": "1000 // TILE", "Y": 3}, "LocalSize": {"X": "block_size_x"},
      "Arguments": [{"Type": "uint16", "MemoryType": "Vector", "Size": 8, "AccessType": "WriteOnly", "FillValue": 0.0}]})");
    return load_task(
        folder.write("t1.json", fmt::format(R"j({{"General": {{"OutputFormat": "XML"}}, "Budget": {},
      "ConfigurationSpace": {{"TuningParameters": [
        {{"Name": "block_size_x", "Type": "int", "Values": "[8] + list(range(16, 64+1, 16))", "Default": [16]}},
        {{"Name": "TILE", "Type": "uint", "Values": [2, 5], "Default": 2}},
        {{"Name": "scale", "Type": "float", "Values": "[1]", "Default": 1}},
        {{"Name": "y", "Type": "string", "Values": "['a b']", "Default": "a b"}}],
        "Conditions": [{{"Parameters": [], "Expression": "16 < block_size_x * TILE <= 128"}}]}},
      "KernelSpecification": {}}})j",
                                            budget, with_members(kernel, changes))));
  }

  Plan plan(const JsonMembers& changes) {
    const Case item = task(changes).workload.cases.at(0);
    const auto problem = item.operation->opencl_problem(item.call);
    return problem->plan(problem->default_choice(kBoard), kBoard).value();
  }
};

TEST_F(T1Files, GridsFollowEachTunersConvention) {
  EXPECT_THAT(plan({}).launches.at(0).global, ElementsAre(512, 3, 1));
  EXPECT_THAT(plan({{"GlobalSizeType", R"("CUDA")"}}).launches.at(0).global, ElementsAre(8000, 3, 1));
  EXPECT_THAT(
      plan({{"ProblemSize", "[100, 9]"}, {"GridDivX", R"(["block_size_x", "TILE"])"}}).launches.at(0).global,
      ElementsAre(64, 3, 1));
}

TEST_F(T1Files, ValuesAndOptionsReachTheCompiler) {
  const Variant variant = plan({}).variant;
  EXPECT_THAT(program_source({&variant, 1}), HasSubstr("#define TILE 2\n#define scale 1.0\n#define y a b\n"));
  EXPECT_EQ(variant.family->build_options,
            "-w -Dkernel_tuner=1 -Dblock_size_y=1 -Dblock_size_z=1 -cl-mad-enable");
}

TEST_F(T1Files, BuffersKeepTheirFillAndTakeSizesFromLists) {
  EXPECT_EQ(task({}).workload.cases.at(0).call.outputs.at(0),
            (Tensor{.shape = {8}, .dtype = DataType::u16, .strides = {1}, .alias = 0}));
  const Call call = task({{"ProblemSize", "[100, 9]"}, {"Arguments", R"j([
    {"Type": "float4", "MemoryType": "Vector", "Size": "ProblemSize[1] + max(TILE)", "AccessType": "ReadOnly"},
    {"Type": "custom", "TypeSize": 12, "MemoryType": "Vector", "Size": "2 * TILE"}])j"}})
                        .workload.cases.at(0)
                        .call;
  EXPECT_THAT(call.inputs.at(0).shape, ElementsAre(14, 4));
  EXPECT_THAT(call.outputs.at(0).shape, ElementsAre(120));
}

TEST_F(T1Files, BudgetsAreRead) {
  EXPECT_EQ(task({}, R"([{"Type": "TuningDuration", "BudgetValue": 9}])").seconds, 9);
  EXPECT_EQ(task({}, R"([{"Type": "ConfigurationFraction", "BudgetValue": 0.5}])").candidates, 3);
}

TEST_F(T1Files, WhatCannotBeTunedIsRefusedByName) {
  for (const auto& [key, value, expected] : std::vector<std::array<std::string, 3>>{
           {"Language", R"("CUDA")", "written in CUDA, and acl-tune tunes only OpenCL"},
           {"Language", R"("Vulkan")", "written in Vulkan"},
           {"LocalSize", R"({"X": "block_size_y"})", "KernelSpecification.LocalSize.X: column 1"},
           {"Arguments", R"([{"Type": "float", "MemoryType": "Vector", "Size": 1, "FillType": "Script"}])",
            "runs no scripts"},
           {"ReferenceArguments", R"([{"TargetName": "z", "FillType": "Constant"}])", "names no vector"}}) {
    const JsonMembers change = {{key, value}};
    EXPECT_THAT(error_message([&] { task(change); }), HasSubstr(expected));
  }
}

}  // namespace
}  // namespace acl_tune
