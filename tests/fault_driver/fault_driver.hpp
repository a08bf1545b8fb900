#pragma once

// An OpenCL driver that forwards to the installed one and misbehaves as a script says.
//
//   FaultDriver driver("name='Mali-G78' type=gpu; time=100 noise=0.05; local=64 factor=0.9; local=32 hang");
//   run_tool({"tune", ...}, driver.environment());      // or driver.use_in_this_process();
//   EXPECT_EQ(driver.count("clCreateProgramWithSource"), 0);
//
// A script is rules between semicolons or line ends. A rule is words, `key` or `key=value`, with quotes
// around a value that has spaces. Its effects apply to each call that meets all its conditions. Where rules
// set the same thing the last wins, but factors multiply.
//
// Conditions
//   call=clBuildProgram   The function. Without it, fail, hang, crash and delay apply to launches.
//   kernel=TEXT           The kernel's name contains the text.
//   source=TEXT           The program's source does, also after a trip through a binary.
//   define='VEC 4'        The macro has this value for the kernel, or else anywhere in the program.
//   from=source|binary    How the program was created.
//   local=64, local=8x4   The launch's local size.
//   modifier=N            The kernel's work-group batch size modifier.
//   after=N, times=N      Let the first N matching calls of each process pass; apply to at most N.
// Faults
//   fail=-30, hang, crash, delay=MILLISECONDS
//   skip=all              The launch does nothing.
//   skip=last_group       It is one group shorter on its outermost axis. The kernel sees the smaller size.
//   corrupt=N             Afterwards, the first bytes of the buffer in argument N are overwritten.
// Times
//   time=MICROSECONDS, factor=X   What a launch takes, by its event and by the wall clock.
//   noise=0.05 seed=N     The relative deviation, drawn anew after each wait, so that batches keep it.
//   drift=0.3 over=2      Times grow by this share during that many seconds of scripted time (default 1).
//   timestamps=zero|reversed|huge   What profiling events claim.
//   A wait really lasts as long as scripted. Through environment(), the steady clock also shows exactly the
//   scripted time between two readings around launches, however slow or busy the machine is.
// The device
//   name= vendor= version= driver= platform= platform_version= type=gpu|cpu units= max_group=
//   max_extent=1024x1024x64 local_memory= max_allocation= global_memory= kernel_max_group=
//   add_extension=NAME hide_extension=NAME     Launches beyond the scripted limits fail.
//   vendor_id=N claimed_max_group=N            A limit that each kernel reports, and launches may exceed.
//   scheduling=BITS       The capabilities that come with add_extension=cl_arm_scheduling_controls (7).
// Binaries
//   stub_binary           A program gives a useless binary until one of its kernels has been created.
//   accept_any_binary     Otherwise one made under other identity strings is refused.
//   quick_builds          PoCL compiles a kernel once for all local sizes, and once for all tests: every
//                         process, workers included, shares a cache folder beside the test programs.
//
// The log has a line for each call, from every process, such as
//   clEnqueueNDRangeKernel kernel=scale local=64x1x1 modifier=0
//   clCreateProgramWithBinary from=binary binary=own          (or foreign, stub, unknown)

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/process.hpp"

namespace acl_tune::test {

class FaultDriver {
 public:
  /// Throws std::invalid_argument if the script has an unknown word.
  explicit FaultDriver(std::string script = {});
  ~FaultDriver();
  FaultDriver(const FaultDriver&) = delete;
  FaultDriver& operator=(const FaultDriver&) = delete;

  /// Makes this the only driver of a program and of its workers.
  [[nodiscard]] Environment environment() const;
  /// Applies the script to this process, devices already open included, until this object is destroyed.
  void use_in_this_process();

  [[nodiscard]] std::vector<std::string> log() const;
  void clear_log() const;
  /// How many lines of the log are about the function and contain `detail`.
  [[nodiscard]] int count(std::string_view call, std::string_view detail = {}) const;
  /// Creations plus retains less releases of contexts, queues, buffers, programs, kernels and events.
  [[nodiscard]] int live_references() const;

 private:
  std::string script_;
  TempFolder folder_;
  Environment replaced_;
};

}  // namespace acl_tune::test
