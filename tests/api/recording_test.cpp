// Recording a workload, and what a locale may not change.

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <locale>

#include "runtime/formats/workload.hpp"
#include "tests/api/from_c.h"
#include "tests/api/harness.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"

namespace acl_tune::test {
namespace {

using testing::HasSubstr;
using enum DataType;

Call dequantize_call(std::int64_t count) { return {"dequantize", {{{count}, qasymm8, 0.1F, 7}}}; }

void run_on_host(Operator& op, int times) {
  const std::vector<std::uint8_t> stored(buffer_bytes(op.call().inputs[0]), 0x5a);
  Floats real(stored.size());
  for (int i = 0; i < times; ++i) op.run({stored}, {real});
}

class Recording : public testing::Test {
 protected:
  Context host() { return Context::host({.threads = 1, .record = path}); }

  std::map<std::string, double> weights() {
    std::map<std::string, double> found;
    for (const Case& item : read_workload(path).cases) found[item.name] = item.weight;
    return found;
  }

  TempFolder folder;
  std::filesystem::path path = folder / "my recording.json";
};

TEST_F(Recording, CountsTheRunsOfEachCallOverClonesAndStarts) {
  for (int start = 0; start < 2; ++start) {
    const Context context = host();
    Operator first = context.configure(dequantize_call(10));
    Operator again = context.configure(dequantize_call(10));
    Operator clone = first.clone();
    for (Operator* op : {&first, &again, &clone}) run_on_host(*op, 5);
    EXPECT_THROW(first.run({}, {}), Error);
    EXPECT_EQ(context.configure(dequantize_call(20)).workspace_size(), 0);
    EXPECT_THROW((void)context.configure(dequantize_call(0)), Error);
  }
  EXPECT_EQ(weights(),
            (std::map<std::string, double>{{"dequantize_qasymm8_10", 30}, {"dequantize_qasymm8_20", 0}}));
  EXPECT_THAT(folder.read(path.filename().string()), testing::Not(HasSubstr("ZZZZ"))) << "the tensor's bytes";
}

TEST_F(Recording, IsOffUntilTheVariableAsksAndOutlastsExitAndKill) {
  // The context is still alive when the process ends.
  const auto application = [&](const char* variable, void (*end)(int), int argument) {
    const pid_t child = fork();
    if (child == 0) {
      if (chdir(folder.path().c_str()) != 0) _exit(1);
      variable != nullptr ? setenv("ACL_TUNE_RECORD", variable, 1) : unsetenv("ACL_TUNE_RECORD");
      Operator op = Context::host({.threads = 1}).configure(dequantize_call(1 + argument));
      run_on_host(op, 3);
      if (chdir("/") == 0) end(argument);
    }
    waitpid(child, nullptr, 0);
  };
  application(nullptr, std::exit, 0);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  application(path.filename().c_str(), std::exit, 0);
  application(
      path.filename().c_str(), [](int signal) { raise(signal); }, SIGKILL);
  EXPECT_EQ(weights(),
            (std::map<std::string, double>{{"dequantize_qasymm8_1", 3}, {"dequantize_qasymm8_10", 0}}));
}

TEST_F(Recording, NeverOverwritesAnotherFileNorStopsAnOperator) {
  path = folder.write("notes.txt", "my notes");
  EXPECT_THAT(error_message([&] { host(); }), HasSubstr("cannot record to"));
  EXPECT_EQ(folder.read("notes.txt"), "my notes");
  path = folder / "later" / "recording.json";
  EXPECT_THAT(error_message([&] { host(); }, Code::io), HasSubstr("cannot be written"));

  std::filesystem::create_directory(path.parent_path());
  std::string log;
  const Context context = Context::host({.log = [&](std::string_view line) { log += line; }, .record = path});
  std::filesystem::remove(path.parent_path());
  Operator op = context.configure(dequantize_call(10));
  run_on_host(op, 2);
  EXPECT_THAT(log, HasSubstr("the recording was not saved"));
  EXPECT_THROW(context.save_recording(), Error);
  std::filesystem::create_directory(path.parent_path());
  context.save_recording();
  EXPECT_EQ(weights().at("dequantize_qasymm8_10"), 2);
}

TEST_F(Recording, HoldsEverySampleOfEveryOperatorEvenIfStrictModeRefusesIt) {
  std::vector<Call> calls;
  {
    const Context context(test_device().queue(), {.strict = true, .record = path});
    for (const OperationPtr& operation : builtin_operations()) {
      for (const Call& call : {operation->samples().front(), operation->samples().back()}) {
        calls.push_back(operation->complete(call));
        EXPECT_THROW((void)context.configure(call), Error);
      }
    }
  }
  const Workload workload = read_workload(path);
  for (const Call& call : calls)
    EXPECT_EQ(std::ranges::count(workload.cases, call, &Case::call), 1) << call.op;
}

TEST_F(Recording, OnceTunedMakesEveryCallAnExactHit) {
  const Tensor view{.shape = {7, 13}, .dtype = f32, .strides = {80, 1}, .offset = 3};
  const std::vector<Call> calls = {{.op = "NEG", .inputs = {view}, .in_place = true},
                                   {"mul",
                                    {{{40}, f32}, {{9, 40}, f32}},
                                    {{.alias = 1}},
                                    {{"scale", 1.0 / 3}, {"activation", Activation{"bounded_relu", 0.1}}}}};
  {
    const Context context(test_device().queue(), {.strict = true, .record = path});
    for (const Call& call : calls) EXPECT_THROW((void)context.configure(call), Error);
  }
  const Outcome tuned = run_tool({"tune", path, "--cache", folder / "tuned.db", "--mode", "rapid", "--device",
                                  std::to_string(test_device().index)});
  ASSERT_EQ(tuned.status, 0) << tuned;
  const Context context(test_device().queue(), {.cache = folder / "tuned.db", .strict = true});
  for (const Call& call : calls) {
    const Selection selection = context.configure(call).selection();
    EXPECT_EQ(selection.match, Match::exact) << testing::PrintToString(selection.misses);
  }
}

class Locale : public testing::Test {
 protected:
  void TearDown() override { std::locale::global(std::locale::classic()); }

  /// Makes 1234.5 come out as "1.234,5" from streams and as "1234,5" from printf.
  void speak_german() {
    const Outcome made = run_program({"localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"});
    ASSERT_EQ(made.status, 0) << made;
    setenv("LOCPATH", folder.path().c_str(), 1);
    std::locale::global(std::locale("de_DE"));
    unsetenv("LOCPATH");
    ASSERT_EQ(std::to_string(1234.5), "1234,500000");
    ASSERT_EQ((std::ostringstream() << 1234.5).str(), "1.234,5");
  }

  /// All that an application can observe of a start through C++ and one through C.
  std::vector<std::string> observe(bool strict) {
    const std::string recording = folder / "recording.json";
    const std::string cache = folder / "cache.db";
    folder.write("recording.json", R"({"cases": [{"name": "a", "op": "mean_stddev_norm", "epsilon": 0.00125,
                                       "weight": 1234.5, "inputs": [{"shape": [4096], "dtype": "f32"}]}]})");
    const Context context(test_device().queue(),
                          {.writable_cache = cache, .strict = strict, .record = recording});
    Operator mul = context.configure({"mul", {{{12000}, f32}, {{1}, f32}}, {}, {{"scale", 1500.25}}});
    const cl::Buffer product = upload(Floats(12000));
    mul.run(test_device().queue(), {upload(Floats(12000, 2))(), upload({3})()}, {product()});
    EXPECT_EQ(download(product), Floats(12000, 9001.5));
    context.save_recording();

    const std::array<unsigned char, 4> stored = {0, 3, 4, 255};
    Floats real(4);
    const acl_tune_options options{.threads = 1, .record = recording.c_str()};
    EXPECT_EQ(dequantize_from_c(&options, stored.data(), real.data()), ACL_TUNE_OK);
    EXPECT_EQ(real, (Floats{-0.75, 0, 0.25, 63}));
    return {mul.selection().choice, folder.read("recording.json"),
            validate({"dequantize", {{{12000}, qasymm8, -1234.5F}}}).message};
  }

  TempFolder folder;
};

TEST_F(Locale, GermanChangesNoResultKeyFileOrMessage) {
  const std::vector<std::string> classic = observe(false);
  EXPECT_THAT(classic[1], testing::AllOf(HasSubstr("1500.25"), HasSubstr("1234.5"), HasSubstr("0.00125")));
  speak_german();
  EXPECT_EQ(observe(true), classic) << "strict mode needs the keys that were stored";

  std::filesystem::remove(folder / "cache.db");
  EXPECT_EQ(observe(false), classic);
  std::locale::global(std::locale::classic());
  EXPECT_EQ(observe(true), classic);
}

}  // namespace
}  // namespace acl_tune::test
