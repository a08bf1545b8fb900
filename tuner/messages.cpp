#include "tuner/messages.hpp"

#include <fmt/core.h>

namespace acl_tune {
namespace {

/// The line of a build log that names the first error, or else the first line.
std::string_view gist(std::string_view detail) {
  const std::size_t error = detail.find("error", detail.find('\n'));
  if (error != std::string_view::npos) detail.remove_prefix(detail.rfind('\n', error) + 1);
  return detail.substr(0, detail.find('\n'));
}

}  // namespace

std::string round_status(std::string_view position, std::string_view case_name, const Trials& trials) {
  const std::vector<Contender*> ranking = trials.ranking();
  if (ranking.empty()) return fmt::format("{} {}: searching", position, case_name);
  return fmt::format("{} {}: {} tried, the best takes {:.1f} us", position, case_name, trials.all().size(),
                     ranking.front()->cost);
}

std::string winner_message(std::string_view position, const Winner& winner) {
  return fmt::format("{} {}: {:.1f} us with {}", position, winner.case_name, winner.time.median_us,
                     winner.choice.text());
}

std::string failure_message(std::string_view case_name, const Trial& trial) {
  return fmt::format("{}: candidate {} {}: {}", case_name, trial.choice.text(), describe(trial.outcome),
                     gist(trial.detail));
}

}  // namespace acl_tune
