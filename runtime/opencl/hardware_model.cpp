#include "runtime/opencl/hardware_model.hpp"

#include <fmt/core.h>

#include <string_view>

namespace acl_tune {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// PoCL 3 says "pthread-skylake-avx512-AMD EPYC" and PoCL 7 "cpu-skylake-avx512-AMD EPYC". The middle is
// LLVM's name for the processor, which a newer LLVM may also change. On Arm it can be all there is.
std::string_view without_pocl_prefix(std::string_view name) {
  for (const std::string_view driver : {"pthread-", "basic-", "cpu-minimal-", "cpu-tbb-", "cpu-"}) {
    if (!name.starts_with(driver)) continue;
    name.remove_prefix(driver.size());
    const std::size_t space = name.find(' ');
    return space == kNowhere ? name : name.substr(name.rfind('-', space) + 1);
  }
  return name;
}

std::string_view hardware_name(const Identity& driver) {
  const std::string_view name = driver.device_name;
  // Adreno's name may lack the model, as in "QUALCOMM Adreno(TM)" with "OpenCL 2.0 Adreno(TM) 640".
  if (const std::size_t at = driver.device_version.find("Adreno"); at != kNowhere) {
    return std::string_view(driver.device_version).substr(at);
  }
  // Only some of Arm's drivers add the core count and revision, as in "Mali-G610 MC6 r0p0".
  if (name.starts_with("Mali-")) return name.substr(0, name.find(' '));
  // Mesa adds versions, as in "AMD Radeon RX 6800 (radeonsi, navi21, LLVM 15.0.6, DRM 3.49)".
  for (const std::string_view version : {"LLVM ", "DRM "}) {
    if (const std::size_t at = name.find(version); at != kNowhere)
      return name.substr(0, name.rfind(" (", at));
  }
  return without_pocl_prefix(name);
}

}  // namespace

std::string hardware_model(const Identity& driver, std::int64_t compute_units) {
  return fmt::format("{}, {} units, {}", hardware_name(driver), compute_units, driver.platform_name);
}

}  // namespace acl_tune
