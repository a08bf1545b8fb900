#include "runtime/host/processor.hpp"

#include <algorithm>
#include <istream>
#include <string_view>
#include <vector>

#include "runtime/core/text.hpp"

namespace acl_tune {
namespace {

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(" \t") - first + 1));
}

}  // namespace

Processor read_processor(std::istream& cpuinfo) {
  Processor processor{.vendor = "unknown", .name = "Processor"};
  std::vector<std::string> cores;
  std::string family;
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) continue;
    const std::string key = trimmed(line.substr(0, colon));
    const std::string value = trimmed(line.substr(colon + 1));
    if (key == "vendor_id" || key == "CPU implementer") processor.vendor = value;
    if (key == "model name") processor.name = value;
    if (key == "cpu family" || key == "CPU implementer") family = value + "/";
    if ((key == "model" || key == "CPU part") && std::ranges::count(cores, family + value) == 0) {
      cores.push_back(family + value);
    }
  }
  processor.cores = join(cores, "+");
  return processor;
}

}  // namespace acl_tune
