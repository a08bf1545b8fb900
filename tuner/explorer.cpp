#include "tuner/explorer.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "tuner/race.hpp"

namespace acl_tune {
namespace {

/// What screening a candidate that needs no compiling takes, in the unit of TestBench::effort().
constexpr double kScreeningEffort = 0.02;
/// What looking for a race in the winner of a user's kernel takes.
constexpr double kLastCheckSeconds = 0.2;
constexpr double kOutOfReach = 1e30;

/// Then each candidate is a program of its own, there may be millions, and nothing vouches for any of them.
bool is_users_kernel(const Assignment& assignment) {
  const Problem& problem = assignment.problem;
  const std::optional<Variant> variant = problem.variant(problem.default_choice(assignment.limits));
  return assignment.limits.kind != DeviceKind::host && !(variant && variant->family->batchable);
}

}  // namespace

Explorer::Explorer(const Assignment& assignment, Trials& trials)
    : assignment_(assignment),
      trials_(trials),
      bench_(trials.bench()),
      space_(assignment.problem, assignment.limits, assignment.mode.breadth),
      check_each_(is_users_kernel(assignment)),
      most_candidates_(assignment.mode.candidates),
      effort_left_(assignment.mode.effort),
      screening_left_(check_each_ ? 0 : assignment.mode.screening_seconds) {
  if (check_each_) {
    most_candidates_ = assignment.most_candidates.value_or(
        std::isfinite(assignment.seconds) ? SIZE_MAX : assignment.mode.candidates_in_large_space);
    effort_left_ = HUGE_VAL;
    start_search(space_.search_space());
  } else {
    unsearched_ = ChoiceSpace(assignment.problem, assignment.limits, Breadth::all).list(SIZE_MAX);
    search_among([&](const Choice& choice) { return space_.contains(choice); });
  }
  for (const Contender* candidate : trials.all()) count_screening(*candidate);
}

void Explorer::start_search(SearchSpace space) {
  search_.emplace(std::move(space), assignment_.seed);
  for (const Contender* candidate : trials_.all()) {
    if (candidate->failed() || candidate->cost > 0) tell_search(*candidate);
  }
}

bool Explorer::search_among(const std::function<bool(const Choice&)>& passes) {
  std::vector<Point> points;
  std::erase_if(unsearched_, [&](const Choice& choice) {
    const std::optional<Point> point = passes(choice) ? space_.point(choice) : std::nullopt;
    if (point) points.push_back(*point);
    return point.has_value();
  });
  const bool any = !points.empty();
  if (any || !search_) start_search({space_.search_space().axes, {}, std::move(points)});
  return any;
}

void Explorer::count_screening(const Contender& candidate) {
  // Two calls warm it up and size its batches.
  const auto batches = static_cast<double>(candidate.trial.samples_us.size());
  screening_left_ -= batches * std::max(kScreeningBatch, candidate.cost / 1e6) + 2 * candidate.cost / 1e6;
}

void Explorer::tell_search(const Contender& candidate) {
  if (const std::optional<Point> point = space_.point(candidate.choice())) {
    search_->record(*point, candidate.failed() ? std::nullopt : std::optional(candidate.cost));
  }
}

void Explorer::enter(const Choice& choice) {
  if (!assignment_.problem.plan(choice, assignment_.limits)) return;
  Contender& candidate = trials_[choice];
  if (candidate.failed() || candidate.cost > 0 || std::ranges::count(round_, &candidate) > 0) return;
  const double effort = bench_.effort(choice);
  effort_left_ -= effort;
  if (effort > 0) std::erase_if(efforts_, [](const auto& known) { return known.second > 0; });
  bench_.order(choice);
  round_.push_back(&candidate);
}

void Explorer::enter_seeds() {
  const Problem& problem = assignment_.problem;
  enter(problem.default_choice(assignment_.limits));
  if (assignment_.earlier_winner) enter(*assignment_.earlier_winner);
  for (const Choice& choice : assignment_.similar) enter(problem.adapt(choice, assignment_.limits));
}

bool Explorer::has_room() const { return trials_.all().size() < most_candidates_ || screening_left_ > 0; }

double Explorer::effort_at(const Point& point) {
  const auto [known, is_new] = efforts_.try_emplace(point);
  if (is_new) known->second = bench_.effort(space_.choice(point));
  return known->second;
}

void Explorer::enter_proposals(bool within_allowance) {
  const auto affordable = [&](double effort) { return !within_allowance || effort == 0 || effort_left_ > 0; };
  const Search::Effort weigh = [&](const Point& point) {
    const double effort = effort_at(point);
    return affordable(effort) ? kScreeningEffort + effort : kOutOfReach;
  };
  // Where every axis is compiled, all candidates cost the same.
  const bool efforts_differ = !std::ranges::all_of(space_.axes(), &Axis::compiled);
  while (round_.size() < round_size_ && (!within_allowance || has_room())) {
    const std::optional<Point> point = search_->propose(efforts_differ ? weigh : Search::Effort());
    if (!point) return;
    const Choice choice = space_.choice(*point);
    if (!affordable(bench_.effort(choice))) return;
    enter(choice);
  }
}

void Explorer::run_round() {
  const std::vector<Contender*> newcomers = std::exchange(round_, {});
  if (check_each_) {
    for (Contender* candidate : newcomers) trials_.check(*candidate);
  }
  screen(trials_, newcomers);
  trials_.save();
  for (const Contender* candidate : newcomers) {
    count_screening(*candidate);
    tell_search(*candidate);
  }
  const std::vector<Contender*> ranking = trials_.ranking();
  if (!ranking.empty()) {
    std::erase(leaders_, ranking.front());
    leaders_.insert(leaders_.begin(), ranking.front());
  }
  assignment_.on_round();
}

double Explorer::seconds_to_decide() const {
  constexpr double kDuelPasses = 7;
  const std::vector<Contender*> ranking = trials_.ranking();
  if (ranking.empty()) return 0;
  const auto batch = [](const Contender* candidate) {
    return std::max(kDecidingBatch, candidate->cost / 1e6);
  };
  const double final_batches =
      static_cast<double>(assignment_.mode.finalists) * assignment_.mode.final_passes;
  const Contender* incumbent = trials_.all().front();
  const double its_passes =
      is_outclassed(incumbent->cost, ranking.front()->cost) ? kOutclassedPasses : kDuelPasses;
  const double settling = assignment_.limits.kind == DeviceKind::gpu ? 0 : kLongestSettling;
  return (final_batches + kDuelPasses) * batch(ranking.front()) + its_passes * (batch(incumbent) + settling);
}

bool Explorer::explore(double end) {
  enter_seeds();
  double last_round = 0;
  double typical_round = 0;
  while (true) {
    const double began = bench_.now();
    // Replacing the workers of an abandoned round and building the winner's binary take about another round.
    const double closing = seconds_to_decide() + (check_each_ ? kLastCheckSeconds + typical_round : 0);
    const bool half_round = check_each_ && began + last_round + closing >= end;
    const bool late = began + (half_round ? last_round / 2 : last_round) + closing >= end;
    round_size_ = bench_.appetite() / (half_round ? 2 : 1);
    if (late && round_.empty()) return false;
    if (!late) enter_proposals(true);
    const auto is_built = [&](const Choice& choice) { return bench_.effort(choice) == 0; };
    if (round_.empty() && has_room() && search_among(is_built)) continue;
    if (round_.empty()) return true;
    // Nothing says how long a user's kernel takes to build or run, and one slow round must not cost the
    // winner.
    const bool may_abandon = check_each_ && !trials_.ranking().empty();
    double preparing = 0;
    const auto round = [&] {
      const double before = bench_.now();
      bench_.prepare();
      preparing = bench_.now() - before;
      run_round();
    };
    if (!bench_.finish_by(may_abandon ? end - closing : HUGE_VAL, round)) return false;
    const double seconds = bench_.now() - began;
    // Preparing hides some of the round's builds, so only a round that can be abandoned may count on that.
    if (!half_round) last_round = seconds - (check_each_ ? preparing : 0);
    typical_round = (typical_round + seconds) / 2;
  }
}

bool Explorer::explore_further() {
  enter_proposals(false);
  if (round_.empty() && search_among([](const Choice&) { return true; })) enter_proposals(false);
  if (round_.empty()) return false;
  run_round();
  return true;
}

}  // namespace acl_tune
