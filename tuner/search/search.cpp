#include "tuner/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <stdexcept>
#include <utility>

#include "tuner/search/model.hpp"
#include "tuner/search/normal.hpp"
#include "tuner/search/walk.hpp"

namespace acl_tune {
namespace {

// The candidates are the whole space if it is small. Otherwise they are a sample, and the neighbours of the
// best points as those are found.
constexpr std::size_t kSampleSize = 20'000;
constexpr std::size_t kSampleVisits = 100'000;
constexpr std::size_t kMostCandidates = 32'000;
constexpr std::size_t kNeighbourDraws = 200;
constexpr std::size_t kLeaders = 5;
constexpr std::size_t kHopelessVisits = std::size_t{1} << 26;

// A step takes time in proportion to the observations, so a full model starts again from the best of them.
constexpr std::size_t kMostObservations = 320;
constexpr std::size_t kKeptObservations = 128;
constexpr std::size_t kRelearnedPerStep = 8;

constexpr std::size_t kRandomStarts = 6;
/// In normal scores: how much worse each value that is no power of two is expected to be, and the spread.
constexpr float kOddPenalty = 0.3F;
constexpr float kPriorDeviation = 1.5F;
constexpr float kLeastVariance = 1e-6F;
/// Effort is asked only of this many of the most promising points, since asking may be slow.
constexpr std::size_t kShortlist = 512;

constexpr double kFailed = std::numeric_limits<double>::infinity();

struct Status {
  bool taken = false;  ///< Proposed or recorded.
  std::optional<double> cost;
  std::optional<std::size_t> candidate;
};
using Points = std::map<Point, Status>;
using Entry = Points::value_type;

struct Candidate {
  Entry* entry;
  float prior;  ///< The normal score that is expected of it before any measurement.
  bool open;
  bool observed = false;
};

std::vector<std::size_t> sizes_of(const SearchSpace& space) {
  std::vector<std::size_t> sizes;
  for (const auto& axis : space.axes) sizes.push_back(axis.size());
  return sizes;
}

}  // namespace

struct Search::State {
  State(SearchSpace searched, std::uint64_t seed)
      : space(std::move(searched)), random(seed), walk(sizes_of(space), random), similarity(space.axes) {
    if (!space.listed) {
      sample(kSampleSize);
      return;
    }
    for (const Point& point : *space.listed) offer(point);
    walk.finish();
  }

  [[nodiscard]] bool legal(const Point& point) const { return !space.legal || space.legal(point); }

  std::size_t enlist(Entry& entry) {
    auto& [point, status] = entry;
    if (!status.candidate) {
      status.candidate = candidates.size();
      candidates.push_back(
          {&entry, kOddPenalty * static_cast<float>(similarity.odd_values(point)), !status.taken});
      open += status.taken ? 0 : 1;
      model.add_candidate(point);
    }
    return *status.candidate;
  }

  void offer(const Point& point) {
    if (!legal(point)) return;
    const auto [entry, is_new] = points.try_emplace(point);
    if (is_new) enlist(*entry);
  }

  /// Walks on until `wanted` candidates are open. Where legal points are rare, it settles for one.
  void sample(std::size_t wanted) {
    for (std::size_t visits = 0; !walk.finished() && open < wanted; ++visits, walk.advance()) {
      if (visits >= (open > 0 ? kSampleVisits : kHopelessVisits)) return;
      offer(walk.point());
    }
  }

  void offer_neighbours(const Point& centre) {
    for (std::size_t i = 0; i < kNeighbourDraws && candidates.size() < kMostCandidates; ++i) {
      Point point = centre;
      for (std::size_t changes = 1 + i % 3; changes > 0; --changes) {
        const std::size_t axis = draw(random, point.size());
        point[axis] = draw(random, space.axes[axis].size());
      }
      offer(point);
    }
  }

  void take(Entry& entry) {
    Status& status = entry.second;
    if (std::exchange(status.taken, true)) return;
    unobserved.push_back(&entry);
    if (!status.candidate) return;
    candidates[*status.candidate].open = false;
    --open;
  }

  void observe(Entry& entry) {
    const std::size_t index = enlist(entry);
    if (!std::exchange(candidates[index].observed, true)) model.observe(index);
  }

  /// Forgets all but the best observations and a sample of the others, which later steps learn again.
  void restart() {
    model = Model(similarity);
    open = 0;
    for (const Candidate& candidate : std::exchange(candidates, {})) {
      candidate.entry->second.candidate.reset();
      if (candidate.open) enlist(*candidate.entry);
    }
    unobserved.clear();
    to_relearn = measured;
    const std::size_t kept = std::min(kKeptObservations, measured.size());
    for (std::size_t i = kept / 2; i < kept; ++i)
      std::swap(to_relearn[i], to_relearn[i + draw(random, to_relearn.size() - i)]);
    to_relearn.resize(kept);
    for (std::size_t i = 1; i < kept / 2; i += 2) std::swap(to_relearn[i], to_relearn[kept - i]);
    std::ranges::reverse(to_relearn);
  }

  void learn() {
    if (model.observed().size() + unobserved.size() > kMostObservations) restart();
    for (Entry* entry : std::exchange(unobserved, {})) observe(*entry);
    for (std::size_t i = 0; i < kRelearnedPerStep && !to_relearn.empty(); ++i) {
      observe(*to_relearn.back());
      to_relearn.pop_back();
    }
  }

  void explore_around_leaders() {
    for (std::size_t i = 0; i < std::min(kLeaders, measured.size()) && !walk.finished(); ++i) {
      if (std::ranges::count(explored, measured[i]) > 0) continue;
      explored.push_back(measured[i]);
      return offer_neighbours(measured[i]->first);
    }
  }

  /// For each candidate, how much it is expected to improve on the best. Ranks stand in for costs, which
  /// makes the search blind to their scale and to outliers.
  std::vector<float> promise() {
    std::vector<double> costs;
    for (const std::size_t index : model.observed()) {
      if (const auto& cost = candidates[index].entry->second.cost) costs.push_back(*cost);
    }
    if (costs.size() < kRandomStarts) return random_promise();
    const std::vector<float> scores = normal_scores(costs);
    std::vector<std::optional<float>> values;
    auto score = scores.begin();
    for (const std::size_t index : model.observed()) {
      const Candidate& candidate = candidates[index];
      values.push_back(candidate.entry->second.cost ? std::optional(*score++ - candidate.prior)
                                                    : std::nullopt);
    }
    const float best = std::ranges::min(scores);
    std::vector<float> result = model.means(values);
    for (std::size_t i = 0; i < result.size(); ++i) {
      const float deviation = kPriorDeviation * std::sqrt(std::max(model.variance(i), kLeastVariance));
      result[i] = expected_improvement(best, result[i] + candidates[i].prior, deviation);
    }
    return result;
  }

  std::vector<float> random_promise() {
    constexpr std::size_t kLevels = 1 << 20;
    std::vector<float> result;
    for (const Candidate& candidate : candidates)
      result.push_back(static_cast<float>(1 + draw(random, kLevels)) * std::exp(-candidate.prior));
    return result;
  }

  Entry& choose(const Effort& effort) {
    const std::vector<float> promised = promise();
    std::vector<std::pair<double, std::size_t>> ranked;
    ranked.reserve(open);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (candidates[i].open) ranked.emplace_back(promised[i], i);
    }
    if (effort) {
      const std::size_t count = std::min(kShortlist, ranked.size());
      std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count), std::greater());
      ranked.resize(count);
      for (auto& [worth, index] : ranked) worth /= effort(candidates[index].entry->first);
    }
    return *candidates[std::ranges::max(ranked).second].entry;
  }

  SearchSpace space;
  std::mt19937_64 random;
  Walk walk;
  Similarity similarity;
  Model model{similarity};
  Points points;
  std::vector<Candidate> candidates;  ///< In the model's order.
  std::size_t open = 0;
  std::vector<Entry*> measured;  ///< Cheapest first.
  std::vector<Entry*> unobserved;
  std::vector<Entry*> to_relearn;
  std::vector<Entry*> explored;
};

Search::Search(SearchSpace space, std::uint64_t seed)
    : state_(std::make_unique<State>(std::move(space), seed)) {}

Search::~Search() = default;

std::optional<Point> Search::propose(const Effort& effort) {
  State& state = *state_;
  state.explore_around_leaders();
  if (state.open == 0) state.sample(kShortlist);
  if (state.open == 0) return std::nullopt;
  state.learn();
  Entry& chosen = state.choose(effort);
  state.take(chosen);
  return chosen.first;
}

void Search::record(const Point& point, std::optional<double> cost) {
  State& state = *state_;
  if (!std::ranges::equal(point, sizes_of(state.space), std::less()))
    throw std::invalid_argument("a point outside the search space was recorded");
  Entry& entry = *state.points.try_emplace(point).first;
  state.take(entry);
  if (entry.second.cost) std::erase(state.measured, &entry);
  entry.second.cost = cost && !std::isnan(*cost) ? *cost : kFailed;
  const auto cost_of = [](const Entry* other) { return other->second.cost; };
  state.measured.insert(std::ranges::upper_bound(state.measured, entry.second.cost, {}, cost_of), &entry);
}

}  // namespace acl_tune
