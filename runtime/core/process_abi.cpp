#include "runtime/core/process_abi.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

namespace acl_tune {

std::string process_abi() {
  utsname system{};
  uname(&system);
  return fmt::format("{}, {}-bit", system.machine, 8 * sizeof(void*));
}

}  // namespace acl_tune
