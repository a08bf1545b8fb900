#pragma once

// The one place that includes OpenCL-CLHPP. Its namespace is renamed so that its inline functions cannot
// be merged with those of an application that compiles it with other settings.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 110  // The 2023.02 header does not compile with 120.
#define cl acl_tune_cl
#include <CL/opencl.hpp>
#undef cl

#include <string_view>

namespace acl_tune {

namespace cl = ::acl_tune_cl;

/// Throws an Error that names the OpenCL call and the decoded status.
[[noreturn]] void throw_opencl_error(cl_int status, std::string_view call);

inline void check(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS) throw_opencl_error(status, call);
}

}  // namespace acl_tune
