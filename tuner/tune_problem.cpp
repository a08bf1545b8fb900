#include "tuner/tune_problem.hpp"

#include <algorithm>

#include "tuner/explorer.hpp"
#include "tuner/race.hpp"

namespace acl_tune {
namespace {

/// Screening is rough, so whatever came this close to the leader gets a place in the final.
constexpr double kFinalistMargin = 1.25;
constexpr std::size_t kFormerLeaders = 3;
/// With this many failures and not one success, the fault is not the candidates'.
constexpr std::size_t kHopelessFailures = 64;

/// Decides between the best of a search and what is in use now.
class Jury {
 public:
  Jury(const Assignment& assignment, Trials& trials, double end)
      : assignment_(assignment),
        trials_(trials),
        end_(end),
        default_(contender(assignment.problem.default_choice(assignment.limits))),
        earlier_(assignment.earlier_winner ? contender(*assignment.earlier_winner) : nullptr) {}

  /// The earlier winner again, if it is right and no slower than the default.
  std::optional<Decision> recheck() {
    if (!standing(earlier_)) return std::nullopt;
    for (const Contender* candidate : {earlier_, default_}) {
      if (standing(candidate)) trials_.bench().order(candidate->choice());
    }
    std::optional<Decision> verdict = judge(*earlier_);
    return verdict && verdict->winner == earlier_->choice() ? verdict : std::nullopt;
  }

  /// Empty if some candidate failed on the way, which calls for another try without it.
  std::optional<Decision> decide(const std::vector<Contender*>& leaders) {
    const bool hurried = trials_.bench().now() > end_;
    Contender* best = run_final(trials_, finalists(leaders), hurried ? 3 : assignment_.mode.final_passes);
    return standing(best) ? judge(*best) : std::nullopt;
  }

 private:
  static bool standing(const Contender* candidate) { return candidate != nullptr && !candidate->failed(); }

  Contender* contender(const Choice& choice) {
    return assignment_.problem.plan(choice, assignment_.limits) ? &trials_[choice] : nullptr;
  }

  [[nodiscard]] std::vector<Contender*> finalists(const std::vector<Contender*>& leaders) const {
    std::vector<Contender*> chosen = trials_.ranking();
    const double bar = kFinalistMargin * chosen.front()->cost;
    chosen.resize(std::min(chosen.size(), assignment_.mode.finalists));
    // One disturbed batch of the leader's makes a whole round look better than it is.
    for (Contender* leader : std::span(leaders).first(std::min(leaders.size(), kFormerLeaders))) {
      if (standing(leader) && std::ranges::count(chosen, leader) == 0) chosen.push_back(leader);
    }
    std::erase_if(chosen,
                  [&](Contender* it) { return it->cost > bar && std::ranges::count(leaders, it) == 0; });
    return chosen;
  }

  Duel duel_of(Contender& challenger, Contender& incumbent) {
    return run_duel(trials_, challenger, incumbent, assignment_.mode.duel_passes, end_);
  }

  std::optional<Decision> judge(Contender& challenger) {
    Contender* winner = &challenger;
    if (standing(earlier_) && earlier_ != winner && earlier_ != default_) {
      if (!duel_of(challenger, *earlier_).challenger_wins) winner = earlier_;
      if (challenger.failed() || earlier_->failed()) return std::nullopt;
    }
    Decision verdict;
    if (standing(default_) && default_ != winner) {
      const Duel duel = duel_of(*winner, *default_);
      if (winner->failed() || default_->failed()) return std::nullopt;
      // An earlier winner is the incumbent, and need only be no slower.
      const bool holds = winner == earlier_ && duel.challenger.median_us <= duel.incumbent.median_us;
      if (!duel.challenger_wins && !holds) winner = default_;
      verdict.time = winner == default_ ? duel.incumbent : duel.challenger;
      verdict.default_time = duel.incumbent;
    } else {
      verdict.time = time_alone(trials_, *winner);
      if (winner == default_) verdict.default_time = verdict.time;
    }
    if (!trials_.check(*winner)) return std::nullopt;
    if (standing(default_) && default_->first_us > 0) {
      verdict.drift = verdict.default_time.low_us / default_->first_us - 1;
    }
    verdict.winner = winner->choice();
    verdict.checked_against = winner->checked_against;
    return verdict;
  }

  const Assignment& assignment_;
  Trials& trials_;
  double end_;
  Contender* default_;
  Contender* earlier_;
};

std::optional<Decision> search_and_decide(const Assignment& assignment, Trials& trials, Jury& jury,
                                          double end) {
  Explorer explorer(assignment, trials);
  const bool complete = explorer.explore(end);
  while (true) {
    while (trials.ranking().empty()) {
      if (trials.all().size() >= kHopelessFailures || !explorer.explore_further()) return std::nullopt;
    }
    if (std::optional<Decision> verdict = jury.decide(explorer.leaders())) {
      verdict->complete = complete;
      return verdict;
    }
  }
}

}  // namespace

std::optional<Decision> tune_problem(const Assignment& assignment, Trials& trials) {
  const double end = trials.bench().now() + assignment.seconds;
  Jury jury(assignment, trials, end);
  std::optional<Decision> verdict = assignment.recheck ? jury.recheck() : std::nullopt;
  if (!verdict) verdict = search_and_decide(assignment, trials, jury, end);
  trials.save();
  return verdict;
}

}  // namespace acl_tune
