#include "tuner/custom/standard.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/core/error.hpp"
#include "tuner/custom/checks.hpp"
#include "tuner/space.hpp"
#include "tuner/trials.hpp"

namespace acl_tune {
namespace {

constexpr std::size_t kFirstPanel = 5;
constexpr std::size_t kLargestPanel = 33;

std::string failure_text(const CandidateFailure& failure) {
  return fmt::format("{}: {}", describe(failure.outcome), failure.what());
}

/// Sorts configurations into camps that agree with their first member.
class Vote {
 public:
  explicit Vote(const StandardBench& bench) : bench_(bench) {}

  void add(std::span<const Choice> voters) {
    for (const Choice& voter : voters) bench_.order(voter);
    std::vector<Choice> undecided(voters.begin(), voters.end());
    for (std::size_t camp = 0; camp < camps_.size() && !undecided.empty(); ++camp) {
      if (adopt(camps_[camp].front())) recruit(camps_[camp], undecided);
    }
    while (!undecided.empty()) {
      const Choice founder = undecided.front();
      undecided.erase(undecided.begin());
      if (adopt(founder)) recruit(camps_.emplace_back(1, founder), undecided);
    }
    std::ranges::stable_sort(camps_, std::greater(), &std::vector<Choice>::size);
  }

  /// The size of the largest camp, if that is ahead of any other by `lead`; else 0.
  [[nodiscard]] std::size_t winning_votes(std::size_t lead) const {
    const std::size_t first = camps_.empty() ? 0 : camps_[0].size();
    return first >= (camps_.size() > 1 ? camps_[1].size() : 0) + lead ? first : 0;
  }

  bool adopt_winner() { return adopt(camps_.front().front()); }
  [[nodiscard]] const std::string& last_failure() const { return last_failure_; }

 private:
  bool adopt(const Choice& choice) {
    if (adopted_ == choice) return true;
    adopted_.reset();
    try {
      bench_.adopt(choice);
      adopted_ = choice;
    } catch (const CandidateFailure& failure) {
      last_failure_ = choice.text() + ' ' + failure_text(failure);
    }
    return adopted_.has_value();
  }

  /// Takes those that agree into the camp, and drops those that do not run at all.
  void recruit(std::vector<Choice>& camp, std::vector<Choice>& undecided) {
    for (const Choice& voter : std::exchange(undecided, {})) {
      try {
        bench_.compare(voter);
        camp.push_back(voter);
      } catch (const CandidateFailure& failure) {
        last_failure_ = voter.text() + ' ' + failure_text(failure);
        if (failure.outcome == Outcome::wrong_result) undecided.push_back(voter);
      }
    }
  }

  const StandardBench& bench_;
  std::vector<std::vector<Choice>> camps_;
  std::optional<Choice> adopted_;
  std::string last_failure_;
};

/// Spread over the space, since neighbours tend to share their mistakes.
std::vector<Choice> draw_panel(const Problem& problem, const Limits& limits) {
  const ChoiceSpace space(problem, limits, Breadth::all);
  Search search(space.search_space(), 1);
  std::vector<Choice> panel;
  while (panel.size() < kLargestPanel) {
    const std::optional<Point> point = search.propose();
    if (!point) break;
    panel.push_back(space.choice(*point));
  }
  return panel;
}

std::string settle_by_vote(const Problem& problem, const Limits& limits, const StandardBench& bench) {
  const std::vector<Choice> panel = draw_panel(problem, limits);
  Vote vote(bench);
  for (std::size_t asked = 0; asked < panel.size();) {
    const std::size_t more = std::min(asked == 0 ? kFirstPanel : asked - 1, panel.size() - asked);
    vote.add(std::span(panel).subspan(asked, more));
    asked += more;
    const std::size_t votes = vote.winning_votes(asked < panel.size() ? 3 : 1);
    if (votes < std::min<std::size_t>(2, panel.size()) || !vote.adopt_winner()) continue;
    return asked == 1 ? "itself, the only configuration"
                      : fmt::format("the agreement of {} of {} configurations", votes, asked);
  }
  if (panel.empty()) fail(Code::unsupported, "no configuration fits the device");
  fail(Code::unsupported,
       "{} configurations were tried, and no result has a majority to check against; the last one, {}",
       panel.size(), vote.last_failure());
}

std::string settle_by_running(const Description& description, const Problem& problem, const Limits& limits,
                              const StandardBench& bench) {
  if (const std::optional<JsonValue> reference = description.json.find("reference")) {
    std::string name = "the reference kernel " + reference->at("kernel").string();
    try {
      bench.adopt(std::nullopt);
    } catch (const CandidateFailure& failure) {
      fail(Code::unsupported, "{} {}", name, failure_text(failure));
    }
    return name;
  }
  if (!description.json.find("default")) return settle_by_vote(problem, limits, bench);
  const Choice choice = problem.default_choice(limits);
  const auto is_as_declared = [&](const TuningParameter& it) {
    return choice.word(it.name) == it.texts[it.preferred];
  };
  std::string_view excuse = "is not legal here";
  try {
    if (std::ranges::all_of(description.parameters, is_as_declared)) {
      bench.adopt(choice);
      return "the default configuration";
    }
  } catch (const CandidateFailure& failure) {
    excuse = describe(failure.outcome);
  }
  return fmt::format("{}, since the default {}", settle_by_vote(problem, limits, bench), excuse);
}

}  // namespace

std::string settle_standard(const Description& description, const Problem& problem, const Limits& limits,
                            const StandardBench& bench) {
  std::vector<BufferChecks> outputs = read_checks(description);
  std::erase_if(outputs, [](const BufferChecks& buffer) { return !buffer.compared; });
  const auto given =
      std::ranges::count_if(outputs, [](const BufferChecks& buffer) { return buffer.expected.has_value(); });
  if (given == std::ssize(outputs)) return "the expected values";
  return (given > 0 ? "the expected values and " : "") +
         settle_by_running(description, problem, limits, bench);
}

}  // namespace acl_tune
