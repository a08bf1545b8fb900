#pragma once

#include <acl_tune/export.h>

#include <stdexcept>
#include <string>

namespace acl_tune {

enum class Code {
  ok,
  invalid_argument,  ///< A description, buffer or input file breaks a rule.
  unsupported,       ///< The request is valid, but this device cannot serve it.
  no_device,         ///< There is no OpenCL device at all.
  cache_miss,        ///< Strict mode found no usable binary.
  bad_cache,         ///< The file is damaged, too new, or not a cache.
  io,                ///< A file could not be written.
  driver,            ///< An OpenCL call failed.
  out_of_memory,
  internal,
};

/// What validation returns. The message names the argument and the rule that it breaks.
struct Status {
  Code code = Code::ok;
  std::string message;

  [[nodiscard]] bool ok() const { return code == Code::ok; }
};

/// What every other function throws on failure.
class ACL_TUNE_API Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] Code code() const { return code_; }

 private:
  Code code_;
};

}  // namespace acl_tune
