#include "tuner/trials.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace acl_tune {

std::string_view describe(Outcome outcome) {
  switch (outcome) {
    case Outcome::build_failed:
      return "did not build";
    case Outcome::launch_failed:
      return "did not launch";
    case Outcome::wrong_result:
      return "gave a wrong result";
    case Outcome::timed_out:
      return "timed out";
    case Outcome::crashed:
      return "crashed";
    case Outcome::measured:
      break;
  }
  return "was measured";
}

void Trials::resume(std::span<const Trial> earlier) {
  double seconds = 0;
  for (const Trial& trial : earlier) {
    if (trial.outcome == Outcome::measured && trial.samples_us.empty()) continue;
    Contender& candidate = (*this)[trial.choice];
    candidate.trial = trial;
    if (!candidate.failed()) candidate.cost = std::ranges::min(trial.samples_us);
    seconds = std::max(seconds, trial.at_seconds);
  }
  began_ -= seconds;
}

Contender& Trials::operator[](const Choice& choice) {
  const auto [entry, is_new] = by_choice_.try_emplace(choice, Contender{{choice}});
  if (is_new) in_order_.push_back(&entry->second);
  return entry->second;
}

std::vector<Contender*> Trials::ranking() const {
  std::vector<Contender*> ranked;
  std::ranges::copy_if(in_order_, std::back_inserter(ranked), [](const Contender* candidate) {
    return candidate->cost > 0 && !candidate->failed();
  });
  std::ranges::stable_sort(ranked, {}, &Contender::cost);
  return ranked;
}

void Trials::attempt(Contender& candidate, const std::function<void()>& action) {
  if (candidate.failed()) return;
  try {
    action();
  } catch (const CandidateFailure& failure) {
    candidate.trial.outcome = failure.outcome;
    candidate.trial.detail = failure.what();
    candidate.unsaved = true;
  }
  if (candidate.trial.at_seconds == 0) candidate.trial.at_seconds = elapsed();
  if (candidate.failed()) save();
}

std::optional<double> Trials::sample(Contender& candidate, Batch batch) {
  std::optional<double> result;
  attempt(candidate, [&] {
    const double microseconds = bench_.time(candidate.choice(), batch);
    if (!std::isfinite(microseconds) || microseconds <= 0) {
      throw CandidateFailure(Outcome::launch_failed,
                             "its time of " + std::to_string(microseconds) + " us is impossible");
    }
    candidate.trial.samples_us.push_back(microseconds);
    candidate.unsaved = true;
    result = microseconds;
  });
  return result;
}

bool Trials::check(Contender& candidate) {
  attempt(candidate, [&] { candidate.checked_against = bench_.check(candidate.choice()); });
  return !candidate.failed();
}

void Trials::save() {
  std::vector<Trial> changed;
  for (Contender* candidate : in_order_) {
    if (std::exchange(candidate->unsaved, false)) changed.push_back(candidate->trial);
  }
  if (!changed.empty() && sink_) sink_(changed);
}

}  // namespace acl_tune
