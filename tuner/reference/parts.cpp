#include "tuner/reference/parts.hpp"

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

#include "runtime/core/tensor.hpp"

namespace acl_tune::reference {

std::optional<std::string> judge_in_parts(std::int64_t total, std::int64_t unit, const PartJudge& judge) {
  constexpr std::int64_t kSmallestPart = 1 << 17;
  if (total <= kSmallestPart) return judge(0, total);
  const std::int64_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::int64_t size = round_up(std::max(ceil_div(total, cores), kSmallestPart), unit);
  std::vector<std::future<std::optional<std::string>>> parts;
  for (std::int64_t first = 0; first < total; first += size) {
    parts.push_back(std::async(std::launch::async, judge, first, std::min(first + size, total)));
  }
  for (auto& part : parts) {
    if (std::optional<std::string> error = part.get()) return error;
  }
  return std::nullopt;
}

}  // namespace acl_tune::reference
