// The runtime inside someone else's process. These are written for the sanitisers to watch.

#include <latch>
#include <thread>

#include "runtime/formats/workload.hpp"
#include "tests/api/harness.hpp"
#include "tests/fault_driver/fault_driver.hpp"
#include "tests/support/errors.hpp"

namespace acl_tune::test {
namespace {

/// Starts them all at once, and waits for them.
void on_eight_threads(const std::function<void(unsigned thread)>& work) {
  std::latch ready(8);
  std::vector<std::jthread> threads(8);
  for (unsigned i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&, i] {
      ready.arrive_and_wait();
      work(i);
    });
  }
}

void negate_once(const Context& context, const cl::Context& opencl, const cl::CommandQueue& queue) {
  const Floats x = random_floats(100);
  const cl::Buffer output = upload(x, 0, opencl);
  context.configure(neg_call(100)).run(queue(), {upload(x, 0, opencl)()}, {output()});
  EXPECT_EQ(download(output, queue), negated(x));
}

TEST(Linking, AQueueOnTheSecondOfTwoDevices) {
  std::vector<cl::Device> devices;
  cl::Platform(test_device().device.getInfo<CL_DEVICE_PLATFORM>()).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  if (devices.size() < 2) {
    if (!environment_value("POCL_DEVICES").empty()) GTEST_SKIP() << "the platform has one device";
    const std::string driver = test_device().info.identity.device_name.starts_with("cpu") ? "cpu" : "pthread";
    const Outcome again = run_program({"/proc/self/exe", "--gtest_filter=*TwoDevices"},
                                      {{"POCL_DEVICES", driver + " " + driver}});
    ASSERT_EQ(again.status, 0) << again;
    if (again.out.find("SKIPPED") != std::string::npos) GTEST_SKIP() << "the platform has one device";
    return;
  }
  const TempFolder folder;
  const cl::Context opencl({devices[0], devices[1]});
  const cl::CommandQueue first(opencl, devices[0]);
  const cl::CommandQueue second(opencl, devices[1]);
  negate_once(Context(second(), {.writable_cache = folder / "cache.db"}), opencl, second);
  const Context cached(second(), {.cache = folder / "cache.db", .strict = true});
  negate_once(cached, opencl, second);
  EXPECT_NE(error_message([&] { negate_once(cached, opencl, first); }).find("on another device"),
            std::string::npos);
}

TEST(Linking, FiveHundredContextsReleaseAllThatTheyRetain) {
  const TestDevice& on = test_device();
  const TempFolder folder;
  FaultDriver driver;
  driver.use_in_this_process();
  negate_once(Context(on.queue(), {.writable_cache = folder / "cache.db"}), on.context, on.queue);
  {
    Operator norm = splitting_context(folder).configure(norm_call());
    const cl::CommandQueue unordered(on.context, on.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const std::array buffers = {upload(random_floats(kRow)), upload(Floats(kRow))};
    for (const cl::CommandQueue& queue : {unordered, on.queue, unordered, unordered}) {
      cl::Event done;
      norm.run(queue(), {buffers[0]()}, {buffers[1]()}, {.done = &done()});
      done.wait();
    }
  }
  for (int round = 0; round < 500 && !HasFailure(); ++round) {
    const cl::Context opencl(on.device);
    const cl::CommandQueue queue(opencl, on.device);
    negate_once(Context(queue(), {.cache = folder / "cache.db", .strict = true}), opencl, queue);
  }
  EXPECT_EQ(driver.count("clCreateProgramWithBinary"), 500);
  EXPECT_EQ(driver.live_references(), 0);
}

TEST(Linking, EightThreadsShareOneVariant) {
  const TestDevice& on = test_device();
  const TempFolder folder;
  {
    const Context context(on.queue(),
                          {.writable_cache = folder / "cache.db", .record = folder / "calls.json"});
    on_eight_threads([&](unsigned thread) {
      const cl::CommandQueue queue(on.context, on.device);
      Operator op = context.configure(neg_call(64));
      for (unsigned run = 0; run < 1000; ++run) {
        if (run % 100 == 0) op = op.clone();
        const Floats x = random_floats(64, thread * 1000 + run);
        const cl::Buffer output = upload(x);
        op.run(queue(), {upload(x)()}, {output()});
        ASSERT_EQ(download(output, queue), negated(x));
      }
    });
    EXPECT_EQ(context.source_builds(), 1);
  }
  EXPECT_EQ(read_workload(folder / "calls.json").cases.at(0).weight, 8000);
}

TEST(Linking, ThreadsAndContextsAddToOneRecordingAndOneLog) {
  const TempFolder folder;
  int lines = 0;
  {
    const Options options{.threads = 1, .record = folder / "calls.json"};
    const Context shared =
        Context::host({.log = [&](std::string_view) { ++lines; }, .threads = 1, .record = options.record});
    on_eight_threads([&](unsigned thread) {
      const Context context = thread % 2 == 0 ? shared : Context::host(options);
      for (std::size_t count = 1; count <= 10; ++count) {
        const std::vector<std::uint8_t> stored(count, 4);
        Floats real(count);
        context.configure({"dequantize", {{{std::ssize(stored)}, DataType::qasymm8, 0.5F}}})
            .run({stored}, {real});
        EXPECT_EQ(real, Floats(count, 2));
        if (count == 5) context.save_recording();
      }
    });
  }
  EXPECT_EQ(lines, 4 * 10);
  const Workload workload = read_workload(folder / "calls.json");
  EXPECT_EQ(workload.cases.size(), 10);
  for (const Case& item : workload.cases) EXPECT_EQ(item.weight, 8) << item.name;
}

}  // namespace
}  // namespace acl_tune::test
