#include "tuner/mode.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace acl_tune {
namespace {

constexpr std::array<Mode, 3> kModes = {{
    {"rapid", 1, Breadth::likely, 16, 0.1, 0.8, 32, 2, 5, 15},
    {"normal", 2, Breadth::likely, 64, 1.5, 2.4, 160, 4, 9, 63},
    {"exhaustive", 3, Breadth::all, SIZE_MAX, HUGE_VAL, HUGE_VAL, SIZE_MAX, 8, 21, 63},
}};

}  // namespace

std::vector<std::string> mode_names() {
  std::vector<std::string> names;
  names.reserve(kModes.size());
  for (const Mode& mode : kModes) names.emplace_back(mode.name);
  return names;
}

const Mode* find_mode(std::string_view name) {
  const auto found = std::ranges::find(kModes, name, &Mode::name);
  return found != kModes.end() ? &*found : nullptr;
}

}  // namespace acl_tune
