#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runtime/core/family.hpp"
#include "runtime/opencl/api.hpp"

namespace acl_tune {

/// Compiles variants as one program. More than one needs batchable families with equal build options.
/// A failure throws Code::driver with the build log.
cl::Program build_program(const cl::Context& context, const cl::Device& device,
                          std::span<const Variant> variants);

/// Builds a program from what program_binary() gave. Throws Code::driver if the driver refuses it.
cl::Program load_program(const cl::Context& context, const cl::Device& device, std::string_view binary);

/// The program's binary for this device, taken after creating its kernels.
std::string program_binary(const cl::Program& program, const cl::Device& device);

}  // namespace acl_tune
