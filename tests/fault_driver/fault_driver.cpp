#include "tests/fault_driver/fault_driver.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
#include <stdexcept>
#include <utility>

#include "tests/fault_driver/script.hpp"

namespace acl_tune::test {
namespace {

std::string module_path() {
  return std::filesystem::canonical("/proc/self/exe").replace_filename("libfault_icd.so");
}

/// The library that the first .icd file names.
std::string installed_driver() {
  if (std::string library = environment_value(fault::kForwardVariable); !library.empty()) return library;
  const std::string vendors = environment_value("OCL_ICD_VENDORS");
  std::set<std::filesystem::path> files;
  for (const auto& entry :
       std::filesystem::directory_iterator(vendors.empty() ? "/etc/OpenCL/vendors" : vendors)) {
    if (entry.path().extension() == ".icd") files.insert(entry.path());
  }
  std::string library;
  if (files.empty() || !std::getline(std::ifstream(*files.begin()), library))
    throw std::runtime_error("there is no OpenCL driver to forward to");
  return library;
}

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

}  // namespace

FaultDriver::FaultDriver(std::string script) : script_(std::move(script)) {
  fault::parse_script(script_);
  folder_.write("vendors/fault.icd", module_path() + "\n");
  clear_log();
}

FaultDriver::~FaultDriver() {
  for (const auto& [name, value] : replaced_) set_variable(name, value);
}

Environment FaultDriver::environment() const {
  Environment variables = {{"OCL_ICD_VENDORS", (folder_ / "vendors/").string()},
                           {fault::kForwardVariable, installed_driver()},
                           {fault::kScriptVariable, script_},
                           {fault::kLogVariable, (folder_ / "log").string()}};
  const auto mentions = [rules = fault::parse_script(script_)](const char* key) {
    return std::ranges::any_of(rules, [&](const auto& rule) { return rule.contains(key); });
  };
  if (mentions("quick_builds")) {
    variables[fault::kCacheVariable] = std::filesystem::path(module_path()).replace_filename("fault_cache");
    variables.emplace("POCL_WORK_GROUP_SPECIALIZATION", "0");
  }
  if (mentions("time")) {
    variables["LD_PRELOAD"] = module_path();
    variables["ASAN_OPTIONS"] = environment_value("ASAN_OPTIONS") + ":verify_asan_link_order=0";
  }
  return variables;
}

void FaultDriver::use_in_this_process() {
  for (const auto& [name, value] : environment()) {
    const char* before = std::getenv(name.c_str());
    replaced_.try_emplace(name, before ? std::optional<std::string>(before) : std::nullopt);
    set_variable(name, value);
  }
  // The loader looks for drivers only once, so it may be too late to be found by it.
  void* module = dlopen(module_path().c_str(), RTLD_NOW | RTLD_NODELETE);
  if (!module) throw std::runtime_error(dlerror());
  reinterpret_cast<void (*)()>(dlsym(module, "fault_driver_attach"))();
}

std::vector<std::string> FaultDriver::log() const {
  std::vector<std::string> lines;
  std::ifstream file(folder_ / "log");
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

void FaultDriver::clear_log() const { folder_.write("log", ""); }

int FaultDriver::count(std::string_view call, std::string_view detail) const {
  return static_cast<int>(std::ranges::count_if(log(), [&](const std::string& line) {
    return line.substr(0, line.find(' ')) == call && line.find(detail) != std::string::npos;
  }));
}

int FaultDriver::live_references() const { return count("acquired") - count("released"); }

}  // namespace acl_tune::test
