// What the ICD loader calls, and what happens around every forwarded call.
//
// All objects of a driver point to one table of its functions. Replacing the entries of that table puts
// this driver in front of the real one without wrapping any object.

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <type_traits>

#include "tests/fault_driver/icd/driver.hpp"

namespace acl_tune::fault {

cl_icd_dispatch real;

namespace {

template <typename T, typename... Types>
constexpr bool kIsOneOf = (std::is_same_v<T, Types> || ...);

/// The argument of this type; null if there is none.
template <typename T, typename... Args>
T argument(Args... args) {
  T found = nullptr;
  (
      [&] {
        if constexpr (std::is_same_v<T, Args>) found = args;
      }(),
      ...);
  return found;
}

template <typename... Args>
void describe(Subject& subject, Args... args) {
  if (const auto program = argument<cl_program>(args...)) subject.kernel.program = programs.get(program);
  if (const auto kernel = argument<cl_kernel>(args...)) subject.kernel = kernels.get(kernel);
}

void describe(Subject& subject, cl_program program, const char* name, cl_int* /*status*/) {
  subject.kernel = {name ? name : "", programs.get(program)};
}

void describe(Subject& subject, cl_context, cl_uint, const cl_device_id*, const std::size_t* sizes,
              const unsigned char** binaries, cl_int*, cl_int*) {
  subject.kernel.program.from = "binary";
  subject.note = " binary=" + binary_kind({reinterpret_cast<const char*>(binaries[0]), sizes[0]});
}

void describe(Subject& subject, cl_command_queue, cl_kernel kernel, cl_uint dimensions, const std::size_t*,
              const std::size_t*, const std::size_t* local, cl_uint, const cl_event*, cl_event*) {
  subject.kernel = kernels.get(kernel);
  subject.local = local ? Extent{1, 1, 1} : Extent{};
  if (local) std::copy_n(local, std::min(dimensions, 3U), subject.local->begin());
}

void stall_or_crash() {
  std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(number("delay", 0)));
  while (word("hang")) pause();
  if (!word("crash")) return;
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(SIGSEGV, SIG_DFL);
  std::raise(SIGSEGV);
}

template <typename Result, typename... Args>
void count_references(std::string_view call, Result result, Args... args) {
  if constexpr (kIsOneOf<Result, cl_context, cl_command_queue, cl_mem, cl_program, cl_kernel, cl_event>) {
    if (result) write_log("acquired");
  } else if (!result || !std::is_same_v<Result, cl_int>) {
    if (call.starts_with("clRetain") || argument<cl_event*>(args...)) write_log("acquired");
    if (call.starts_with("clRelease")) write_log("released");
  }
}

template <auto Entry, typename Function = std::remove_reference_t<decltype(real.*Entry)>>
struct Hook;

template <auto Entry, typename Result, typename... Args>
struct Hook<Entry, Result (*)(Args...)> {
  static inline const char* name;
  static inline Result (*next)(Args...);

  static void install(cl_icd_dispatch& table, const char* function) {
    name = function;
    if ((next = table.*Entry)) table.*Entry = call;
  }

  static Result failure(cl_int code, Args... args) {
    if constexpr (std::is_same_v<Result, cl_int>) {
      return code;
    } else {
      if (cl_int* status = argument<cl_int*>(args...)) *status = code;
      return nullptr;
    }
  }

  static Result call(Args... args) {
    if (current_effects) return (real.*Entry)(args...);  // The real driver is calling itself.
    Subject subject{name};
    describe(subject, args...);
    const Rule effects = effects_on(subject);
    current_effects = &effects;
    stall_or_crash();
    const Result result =
        word("fail") ? failure(static_cast<cl_int>(number("fail", 0)), args...) : next(args...);
    current_effects = nullptr;
    count_references(name, result, args...);
    return result;
  }
};

void hook_calls(cl_icd_dispatch& table) {
#define HOOK(function) Hook<&cl_icd_dispatch::function>::install(table, #function)
#define HOOK_OBJECT(kind) HOOK(clRetain##kind), HOOK(clRelease##kind)
  HOOK_OBJECT(Context), HOOK_OBJECT(CommandQueue), HOOK_OBJECT(MemObject);
  HOOK_OBJECT(Program), HOOK_OBJECT(Kernel), HOOK_OBJECT(Event);
  HOOK(clGetPlatformInfo), HOOK(clGetDeviceIDs), HOOK(clGetDeviceInfo);
  HOOK(clCreateContext), HOOK(clCreateContextFromType), HOOK(clGetContextInfo);
  HOOK(clCreateCommandQueue), HOOK(clCreateCommandQueueWithProperties), HOOK(clGetCommandQueueInfo);
  HOOK(clCreateBuffer), HOOK(clCreateSubBuffer), HOOK(clGetMemObjectInfo);
  HOOK(clCreateProgramWithSource), HOOK(clCreateProgramWithBinary), HOOK(clBuildProgram);
  HOOK(clGetProgramInfo), HOOK(clGetProgramBuildInfo);
  HOOK(clCreateKernel), HOOK(clCreateKernelsInProgram), HOOK(clSetKernelArg), HOOK(clSetKernelExecInfo);
  HOOK(clGetKernelInfo), HOOK(clGetKernelWorkGroupInfo);
  HOOK(clCreateUserEvent), HOOK(clWaitForEvents), HOOK(clGetEventInfo), HOOK(clGetEventProfilingInfo);
  HOOK(clFlush), HOOK(clFinish), HOOK(clEnqueueNDRangeKernel);
  HOOK(clEnqueueReadBuffer), HOOK(clEnqueueWriteBuffer), HOOK(clEnqueueCopyBuffer), HOOK(clEnqueueFillBuffer);
  HOOK(clEnqueueMapBuffer), HOOK(clEnqueueUnmapMemObject);
  HOOK(clEnqueueMarkerWithWaitList), HOOK(clEnqueueBarrierWithWaitList);
#undef HOOK_OBJECT
#undef HOOK
}

[[noreturn]] void give_up(const char* reason) {
  std::fprintf(stderr, "fault driver: %s\n", reason);
  std::abort();
}

cl_platform_id open_real_platform() {
  if (const char* folder = std::getenv(kCacheVariable)) setenv("POCL_CACHE_DIR", folder, 1);
  const char* library = std::getenv(kForwardVariable);
  void* driver = library ? dlopen(library, RTLD_NOW | RTLD_NODELETE) : nullptr;
  if (!driver) give_up("cannot load the driver to forward to");
  const auto look_up =
      reinterpret_cast<void* (*)(const char*)>(dlsym(driver, "clGetExtensionFunctionAddress"));
  const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(look_up("clIcdGetPlatformIDsKHR"));
  cl_platform_id platform = nullptr;
  if (list(1, &platform, nullptr) != CL_SUCCESS) give_up("the driver to forward to has no platform");
  return platform;
}

cl_icd_dispatch& table_of(cl_platform_id platform) { return **reinterpret_cast<cl_icd_dispatch**>(platform); }

cl_platform_id attach() {
  static const cl_platform_id platform = [] {
    cl_platform_id opened = open_real_platform();
    cl_icd_dispatch& table = table_of(opened);
    const std::size_t into_page =
        reinterpret_cast<std::uintptr_t>(&table) % static_cast<std::size_t>(getpagesize());
    if (mprotect(reinterpret_cast<char*>(&table) - into_page, into_page + sizeof table,
                 PROT_READ | PROT_WRITE) != 0)
      give_up("cannot change the driver's table of functions");
    real = table;
    script_device(table);
    script_programs(table);
    script_launches(table);
    hook_calls(table);
    return opened;
  }();
  return platform;
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (platforms && room > 0) *platforms = attach();
  if (count) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void fault_driver_attach() { attach(); }

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  if (name == std::string_view("clIcdGetPlatformIDsKHR")) return reinterpret_cast<void*>(list_platforms);
  if (name == std::string_view("clGetPlatformInfo"))
    return reinterpret_cast<void*>(table_of(attach()).clGetPlatformInfo);
  return nullptr;
}

}  // namespace acl_tune::fault
