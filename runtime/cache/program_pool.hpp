#pragma once

#include <acl_tune/status.hpp>

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "runtime/opencl/api.hpp"

namespace acl_tune {

/// Makes each program once, when it is first needed. A thread waits only for the program that it asked for.
class ProgramPool {
 public:
  /// Rethrows the earlier Error if `make` has failed for this key, unless that was for lack of memory.
  cl::Program get(const std::string& key, const std::function<cl::Program()>& make);

 private:
  struct Entry {
    std::mutex mutex;
    cl::Program program;
    Status failure;
  };

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace acl_tune
