#include "runtime/opencl/program.hpp"

#include <vector>

#include "runtime/core/error.hpp"
#include "runtime/core/program_source.hpp"

namespace acl_tune {
namespace {

void finish_build(const cl::Program& program, const cl::Device& device, const std::string& options,
                  std::string_view what) {
  const cl_int status = clBuildProgram(program(), 1, &device(), options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return;
  const Status cause = to_status([&] { check(status, "clBuildProgram"); });
  const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
  fail(Code::driver, "{} on {}: {}{}{}", what, device.getInfo<CL_DEVICE_NAME>(), cause.message,
       log.empty() ? "" : "\n", log);
}

/// Oclgrind cannot run the notes on aliasing that its own compiler leaves when it inlines our functions.
std::string options_for(const Family& family, const cl::Device& device) {
  const bool is_simulator = family.batchable && device.getInfo<CL_DEVICE_VENDOR>() == "Oclgrind";
  return is_simulator ? family.build_options + " -DNO_INLINING=1" : family.build_options;
}

}  // namespace

cl::Program build_program(const cl::Context& context, const cl::Device& device,
                          std::span<const Variant> variants) {
  cl_int status = CL_SUCCESS;
  cl::Program program(context, program_source(variants), false, &status);
  check(status, "clCreateProgramWithSource");
  const Variant& first = variants.front();
  const std::string others = variants.size() > 1 ? fmt::format(" and {} more", variants.size() - 1) : "";
  finish_build(program, device, options_for(*first.family, device), "building " + first.label() + others);
  return program;
}

cl::Program load_program(const cl::Context& context, const cl::Device& device, std::string_view binary) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  cl::Program program(clCreateProgramWithBinary(context(), 1, &device(), &size, &bytes, nullptr, &status));
  check(status, "clCreateProgramWithBinary");
  // No options: Mali refuses some of those for source when it builds from a binary.
  finish_build(program, device, "", "loading a binary");
  return program;
}

std::string program_binary(const cl::Program& program, const cl::Device& device) {
  // Mali finishes compiling only when a kernel is created.
  std::vector<cl::Kernel> kernels;
  check(cl::Program(program).createKernels(&kernels), "clCreateKernelsInProgram");

  std::vector<cl::Device> devices;
  cl::Program::Binaries binaries;
  check(program.getInfo(CL_PROGRAM_DEVICES, &devices), "clGetProgramInfo");
  check(program.getInfo(CL_PROGRAM_BINARIES, &binaries), "clGetProgramInfo");
  // PoCL lists every device of the context, but binaries only for the one that the program was built for.
  if (binaries.size() == 1) devices = {device};
  for (std::size_t i = 0; i < std::min(devices.size(), binaries.size()); ++i) {
    if (devices[i]() == device() && !binaries[i].empty()) return {binaries[i].begin(), binaries[i].end()};
  }
  fail(Code::driver, "the driver of {} gave no binary for a built program", device.getInfo<CL_DEVICE_NAME>());
}

}  // namespace acl_tune
