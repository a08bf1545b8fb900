#include "tuner/race.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "tuner/statistics.hpp"

namespace acl_tune {
namespace {

/// After each pass of screening, a candidate this many times slower than the best drops out.
constexpr std::array kClearLoss = {2.0, 1.25, 1.0};

constexpr Batch kConfirmingBatch{kDecidingBatch, kLongestSettling};
constexpr int kFewestPasses = 7;
constexpr double kSmallestGain = 0.01;
constexpr double kPlainGain = 0.15;

struct Lane {
  Contender* candidate;
  std::vector<double> samples;
  bool running = true;

  /// Disturbances only ever add time, so among few samples the least says most.
  [[nodiscard]] double best() const { return samples.empty() ? HUGE_VAL : std::ranges::min(samples); }
};

std::vector<Lane> lanes_of(const std::vector<Contender*>& candidates) {
  std::vector<Lane> lanes;
  lanes.reserve(candidates.size());
  for (Contender* candidate : candidates) lanes.push_back({candidate});
  return lanes;
}

/// Every other pass runs backwards, so that no lane gains from its place.
void run_pass(Trials& trials, std::vector<Lane>& lanes, int pass, Batch batch) {
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    Lane& lane = lanes[pass % 2 == 0 ? i : lanes.size() - 1 - i];
    if (!lane.running) continue;
    if (const std::optional<double> sample = trials.sample(*lane.candidate, batch)) {
      lane.samples.push_back(*sample);
    } else {
      lane = {lane.candidate, {}, false};
    }
  }
}

/// The median of its samples, each divided by the mean of its pass.
double standing(const Lane& lane, const std::vector<Lane>& lanes) {
  std::vector<double> means(lane.samples.size());
  for (const Lane& other : lanes) {
    for (std::size_t pass = 0; pass < means.size(); ++pass) means[pass] += other.samples[pass];
  }
  return paired_ratio(lane.samples, means).median_us;
}

}  // namespace

void screen(Trials& trials, const std::vector<Contender*>& newcomers) {
  std::vector<Lane> lanes = lanes_of(newcomers);
  const std::vector<Contender*> ranking = trials.ranking();
  if (!ranking.empty()) lanes.push_back({ranking.front()});
  const auto fresh = std::span(lanes).first(newcomers.size());
  // The first times are those against which drift is judged.
  const Batch batch{kScreeningBatch, ranking.empty() ? kLongestSettling : 0};
  for (std::size_t pass = 0; pass < kClearLoss.size() && std::ranges::any_of(fresh, &Lane::running); ++pass) {
    run_pass(trials, lanes, static_cast<int>(pass), batch);
    const double bar = kClearLoss[pass] * std::ranges::min_element(lanes, {}, &Lane::best)->best();
    for (Lane& lane : fresh) lane.running = lane.running && lane.best() <= bar;
  }
  const bool anchored = !ranking.empty() && !lanes.back().samples.empty();
  const double scale = anchored ? ranking.front()->cost / lanes.back().best() : 1;
  for (const Lane& lane : fresh) {
    if (lane.samples.empty()) continue;
    lane.candidate->cost = scale * lane.best();
    lane.candidate->first_us = lane.best();
  }
}

Contender* run_final(Trials& trials, const std::vector<Contender*>& finalists, int passes) {
  constexpr int kPassesBeforeDropping = 3;
  constexpr double kFinalLoss = 1.15;
  std::vector<Lane> lanes = lanes_of(finalists);
  for (int pass = 0; pass < passes && lanes.size() > 1; ++pass) {
    run_pass(trials, lanes, pass, {kDecidingBatch});
    std::erase_if(lanes, [](const Lane& lane) { return !lane.running; });
    const double best_us = lanes.empty() ? 0 : std::ranges::min_element(lanes, {}, &Lane::best)->best();
    std::erase_if(lanes, [&](const Lane& lane) { return is_outclassed(lane.best(), best_us); });
    if (pass + 1 < kPassesBeforeDropping || lanes.empty()) continue;
    const double bar = kFinalLoss * best_us;
    std::erase_if(lanes, [&](const Lane& lane) { return lane.best() > bar; });
  }
  if (lanes.empty()) return nullptr;
  return std::ranges::min_element(lanes, {}, [&](const Lane& lane) { return standing(lane, lanes); })
      ->candidate;
}

Duel run_duel(Trials& trials, Contender& challenger, Contender& incumbent, int most_passes, double end) {
  const double began = trials.bench().now();
  std::vector<Lane> lanes = lanes_of({&challenger, &incumbent});
  Duel duel;
  // The outcome is looked at only after 7, 15, 31... passes, since each look is a chance to be fooled.
  for (int pass = 0, look = kFewestPasses; std::ranges::all_of(lanes, &Lane::running); look = 2 * look + 1) {
    for (; pass < look; ++pass) {
      run_pass(trials, lanes, pass, kConfirmingBatch);
      if (pass + 1 == kOutclassedPasses && is_outclassed(lanes[1].best(), lanes[0].best()))
        lanes[1].running = false;
    }
    const Timing ratio = paired_ratio(lanes[0].samples, lanes[1].samples);
    const bool last = 2 * look + 1 > most_passes || 2 * trials.bench().now() - began > end;
    const double needed = look == kFewestPasses && !last ? kPlainGain : kSmallestGain;
    const bool outclassed = !lanes[1].running && !incumbent.failed();
    duel.challenger_wins = outclassed || ratio.high_us < 1 - needed;
    const bool hopeless = (look == kFewestPasses ? ratio.low_us : ratio.median_us) > 1 - 2 * kSmallestGain;
    if (duel.challenger_wins || hopeless || last) break;
  }
  duel.challenger = summarize(lanes[0].samples);
  duel.incumbent = summarize(lanes[1].samples);
  // When the device's speed jumps, pairs and medians can disagree. Then nothing has been shown.
  if (duel.challenger.median_us >= duel.incumbent.median_us) duel.challenger_wins = false;
  return duel;
}

Timing time_alone(Trials& trials, Contender& candidate) {
  std::vector<Lane> lanes = lanes_of({&candidate});
  for (int pass = 0; pass < kFewestPasses; ++pass) run_pass(trials, lanes, pass, kConfirmingBatch);
  return summarize(lanes[0].samples);
}

}  // namespace acl_tune
