#include "tests/fault_driver/fault_driver.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "runtime/core/error.hpp"
#include "runtime/opencl/device.hpp"
#include "runtime/opencl/program.hpp"

namespace acl_tune::test {
namespace {

constexpr std::size_t kItems = 64;

/// A kernel that writes ones.
struct Rig {
  cl::Device device = opencl_devices().at(0);
  cl::Context context{device};
  cl::CommandQueue queue{context, device, CL_QUEUE_PROFILING_ENABLE};
  cl::Buffer buffer{context, CL_MEM_READ_WRITE, kItems * sizeof(int)};
  std::vector<Variant> variants = {
      {make_family("ones", "kernel void ones(global int* y) { y[get_global_id(0)] = ONE; }", ""),
       {{"ONE", "1"}}}};
  cl::Program program = build_program(context, device, variants);
  cl::Kernel kernel;
  cl::Event event;

  cl_int launch(std::size_t local) {
    if (!kernel()) kernel = cl::Kernel(program, "ones");
    kernel.setArg(0, buffer);
    return queue.enqueueNDRangeKernel(kernel, cl::NullRange, kItems, local, nullptr, &event);
  }
  std::ptrdiff_t ones_written(std::size_t local) {
    std::vector<int> values(kItems);
    queue.enqueueFillBuffer(buffer, 0, 0, kItems * sizeof(int));
    launch(local);
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, kItems * sizeof(int), values.data());
    return std::ranges::count(values, 1);
  }
  double event_us(std::size_t local) {
    launch(local);
    queue.finish();
    return 1e-3 *
           static_cast<double>(static_cast<cl_long>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                                    event.getProfilingInfo<CL_PROFILING_COMMAND_START>()));
  }
};

struct Scripted : FaultDriver {
  explicit Scripted(std::string script) : FaultDriver(std::move(script)) { use_in_this_process(); }
};

std::vector<std::string> child_command() {
  return {std::filesystem::canonical("/proc/self/exe"), "--gtest_also_run_disabled_tests",
          "--gtest_filter=*.DISABLED_*"};
}

// The child process of the tests below, where the driver is found by the loader.
TEST(FaultDriverChild, DISABLED_TimesABatch) {
  Rig rig;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 10; ++i) rig.launch(16);
  rig.queue.finish();
  EXPECT_EQ(std::chrono::steady_clock::now() - start, std::chrono::microseconds(30));
}

TEST(FaultDriver, TheWallClockShowsExactlyTheScriptedTime) {
  const Outcome outcome = run_program(child_command(), FaultDriver("time=3").environment());
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(FaultDriver, CrashesAndHangs) {
  const FaultDriver crashing("call=clBuildProgram define='ONE 1' crash");
  EXPECT_EQ(run_program(child_command(), crashing.environment()).status, 128 + SIGSEGV);
  const FaultDriver hanging("local=16 after=2 hang");
  Process child(child_command(), hanging.environment());
  while (hanging.count("clEnqueueNDRangeKernel") < 3)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  child.send_signal(SIGKILL);
  EXPECT_EQ(child.wait().status, 128 + SIGKILL);
  EXPECT_EQ(hanging.count("clEnqueueNDRangeKernel", "local=16x1x1"), 3);
}

TEST(FaultDriver, ChangesTheDeviceAndEnforcesItsLimits) {
  const Scripted driver(
      "name='Mali G1' driver=r9 platform=ARM type=gpu max_group=32 max_extent=16x8x4;"
      "add_extension=cl_arm_scheduling_controls");
  Rig rig;
  const DeviceInfo info = describe_device(rig.device);
  EXPECT_EQ(info.identity.device_name, "Mali G1");
  EXPECT_EQ(info.identity.driver_version, "r9");
  EXPECT_EQ(info.identity.platform_name, "ARM");
  EXPECT_EQ(info.limits.kind, DeviceKind::gpu);
  EXPECT_EQ(info.limits.max_group_extent, (std::array<std::int64_t, 3>{16, 8, 4}));
  EXPECT_TRUE(info.limits.batch_modifier);
  EXPECT_EQ(rig.launch(32), CL_INVALID_WORK_ITEM_SIZE);
  const cl_int modifier = -2;
  EXPECT_EQ(clSetKernelExecInfo(rig.kernel(), CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_MODIFIER_ARM,
                                sizeof modifier, &modifier),
            CL_SUCCESS);
  EXPECT_EQ(rig.ones_written(16), 64);
  EXPECT_EQ(driver.count("clEnqueueNDRangeKernel", "modifier=-2"), 1);
}

TEST(FaultDriver, ScriptsEventTimes) {
  const Scripted driver(
      "time=100; local=16 factor=0.5; local=32 timestamps=reversed; local=8 drift=1 over=1e-9");
  Rig rig;
  EXPECT_DOUBLE_EQ(rig.event_us(64), 100);
  EXPECT_DOUBLE_EQ(rig.event_us(16), 50);
  EXPECT_LT(rig.event_us(32), 0);
  EXPECT_DOUBLE_EQ(rig.event_us(8), 200);
}

TEST(FaultDriver, SpoilsResultsAndFailsCalls) {
  const Scripted driver(
      "local=16 skip=last_group; local=32 skip=all; local=8 corrupt=0; local=64 times=1 fail=-5");
  Rig rig;
  EXPECT_EQ(rig.ones_written(16), 48);
  EXPECT_EQ(rig.ones_written(32), 0);
  EXPECT_EQ(rig.ones_written(8), 63);
  EXPECT_EQ(rig.launch(64), -5);
  EXPECT_EQ(rig.ones_written(64), 64);
}

TEST(FaultDriver, TellsBinariesApart) {
  const Scripted driver("driver=1 stub_binary");
  Rig rig;
  EXPECT_LT(rig.program.getInfo<CL_PROGRAM_BINARY_SIZES>().at(0), 20U);
  const std::string binary = program_binary(rig.program, rig.device);
  rig.program = load_program(rig.context, rig.device, binary);
  EXPECT_EQ(rig.ones_written(16), 64);
  EXPECT_EQ(driver.count("clCreateProgramWithBinary", "binary=own"), 1);

  const Scripted updated("driver=2");
  EXPECT_THROW(load_program(rig.context, rig.device, binary), Error);
  const Scripted careless("driver=2 accept_any_binary");
  load_program(rig.context, rig.device, binary);
  load_program(rig.context, rig.device, "garbage");
  EXPECT_EQ(careless.count("clCreateProgramWithBinary", "binary=foreign"), 1);
}

TEST(FaultDriver, CountsReferences) {
  const Scripted driver("");
  {
    Rig rig;
    rig.ones_written(16);
    EXPECT_EQ(driver.live_references(), 6);
  }
  EXPECT_EQ(driver.live_references(), 0);
}

TEST(FaultDriver, RefusesAMisspeltScript) {
  EXPECT_THROW(FaultDriver("locla=4 hang"), std::invalid_argument);
}

}  // namespace
}  // namespace acl_tune::test
