#include "runtime/api/kernel_catalog.hpp"

#include "runtime/core/error.hpp"
#include "runtime/custom/kernel.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {

void KernelCatalog::add(OperationPtr kernel) {
  const std::lock_guard lock(mutex_);
  const std::string name = kernel->name();
  kernels_[name] = std::move(kernel);
}

OperationPtr KernelCatalog::find(const std::string& name, Resolver& resolver) {
  if (is_operator(name)) return find_builtin(name);
  if (const std::lock_guard lock(mutex_); kernels_.contains(name)) return kernels_[name];
  const std::optional<std::string> text = resolver.description(name);
  OperationPtr kernel;
  const Status status =
      to_status([&] { kernel = text ? kernel_operation(JsonValue::parse(*text), {}) : find_builtin(name); });
  if (!text) reject("{} (no cache describes a kernel of that name either)", status.message);
  if (!status.ok()) fail(Code::bad_cache, "the cache's description of '{}': {}", name, status.message);
  const std::lock_guard lock(mutex_);
  return kernels_.try_emplace(name, kernel).first->second;
}

}  // namespace acl_tune
