#pragma once

#include <map>
#include <mutex>
#include <string>

#include "runtime/cache/resolver.hpp"
#include "runtime/core/operation.hpp"

namespace acl_tune {

/// The operations that one context knows by name. Any thread may use it.
class KernelCatalog {
 public:
  void add(OperationPtr kernel);
  /// A kernel that was added, else a built-in operator, else a kernel that a cache describes.
  OperationPtr find(const std::string& name, Resolver& resolver);

 private:
  std::mutex mutex_;
  std::map<std::string, OperationPtr> kernels_;
};

}  // namespace acl_tune
