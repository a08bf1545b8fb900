#include "tuner/search/search.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "tuner/search/model.hpp"
#include "tuner/search/normal.hpp"

namespace acl_tune {
namespace {

std::vector<std::vector<std::string>> grid(const std::vector<std::size_t>& sizes) {
  std::vector<std::vector<std::string>> axes;
  for (const std::size_t size : sizes) {
    axes.emplace_back();
    for (std::size_t value = 0; value < size; ++value) axes.back().push_back(std::to_string(value));
  }
  return axes;
}

std::size_t sum(const Point& point) { return std::accumulate(point.begin(), point.end(), std::size_t{0}); }

/// 1 at (3, 4, 5, ...), rising in every direction.
double bowl(const Point& point) {
  double cost = 1;
  for (std::size_t axis = 0; axis < point.size(); ++axis)
    cost += std::pow(static_cast<double>(point[axis]) - static_cast<double>(3 + axis % 5), 2);
  return cost;
}

double best_of(Search& search, int evaluations, int outstanding = 1) {
  double best = INFINITY;
  for (int done = 0; done < evaluations; done += outstanding) {
    std::vector<Point> batch(static_cast<std::size_t>(outstanding));
    for (Point& point : batch) point = search.propose().value();
    for (const Point& point : batch) {
      search.record(point, bowl(point));
      best = std::min(best, bowl(point));
    }
  }
  return best;
}

TEST(Search, ProposesEachLegalPointOfASmallSpaceOnce) {
  std::mt19937_64 random(1);
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const std::vector<std::size_t> sizes = {1 + random() % 12, 1 + random() % 12, 1 + random() % 9};
    const auto legal = [](const Point& point) { return sum(point) % 3 != 1; };
    std::size_t expected = 0;
    for (std::size_t i = 0; i < sizes[0] * sizes[1] * sizes[2]; ++i)
      expected += legal({i % sizes[0], i / sizes[0] % sizes[1], i / sizes[0] / sizes[1]}) ? 1 : 0;
    Search search({grid(sizes), legal}, seed);
    std::set<Point> seen;
    while (const auto point = search.propose()) {
      ASSERT_TRUE(legal(*point));
      ASSERT_TRUE(seen.insert(*point).second);
      if (random() % 5 == 0) continue;
      search.record(*point, random() % 4 == 0 ? std::nullopt : std::optional(bowl(*point)));
    }
    EXPECT_EQ(seen.size(), expected);
  }
}

TEST(Search, HandlesDegenerateSpaces) {
  Search no_axes({}, 0);
  EXPECT_EQ(no_axes.propose(), Point{});
  EXPECT_FALSE(no_axes.propose());
  EXPECT_FALSE(Search({grid({3, 0})}, 0).propose());
  EXPECT_FALSE(Search({grid({3, 3}), [](const Point&) { return false; }}, 0).propose());
  EXPECT_THROW(Search({grid({3})}, 0).record({3}, 1), std::invalid_argument);
}

TEST(Search, NeverProposesWhatWasRecorded) {
  Search search({{{"a", "b", "c"}}}, 0);
  search.record({0}, 1);
  search.record({2}, std::nullopt);
  search.record({2}, 5);
  EXPECT_EQ(search.propose(), Point{1});
  EXPECT_FALSE(search.propose());
}

TEST(Search, TheSeedDecidesTheOrder) {
  const auto first = [](std::uint64_t seed) { return Search({grid({30, 30})}, seed).propose(); };
  EXPECT_EQ(first(1), first(1));
  std::set<std::optional<Point>> firsts;
  for (std::uint64_t seed = 0; seed < 20; ++seed) firsts.insert(first(seed));
  EXPECT_GE(firsts.size(), 17U);
}

TEST(Search, FindsTheBottomOfABowlAlsoWithProposalsOutstanding) {
  for (const int outstanding : {1, 8}) {
    Search search({grid({10, 10, 10, 10})}, 3);
    EXPECT_LE(best_of(search, 96, outstanding), 2);
  }
}

TEST(Search, SearchesTenMillionPointsWithoutVisitingThem) {
  std::size_t visits = 0;
  Search search({grid({10, 10, 10, 10, 10, 10, 10}), [&](const Point&) { return ++visits > 0; }}, 4);
  EXPECT_LE(best_of(search, 200), 4);
  EXPECT_LT(visits, 100'000U);
}

TEST(Search, FindsAllOfTheFewLegalPointsAmongTenMillion) {
  Search search({grid({10, 10, 10, 10, 10, 10, 10}), [](const Point& point) { return sum(point) == 1; }}, 5);
  std::set<Point> seen;
  while (const auto point = search.propose()) seen.insert(*point);
  EXPECT_EQ(seen.size(), 7U);
}

TEST(Search, TakesASpaceTooLargeToCount) {
  Search search({grid(std::vector<std::size_t>(30, 10))}, 6);
  EXPECT_TRUE(search.propose());
}

TEST(Search, PrefersCheapPoints) {
  const auto cheap_proposals = [](const Search::Effort& effort) {
    Search search({grid({4, 10, 10})}, 7);
    std::mt19937_64 random(1);
    int count = 0;
    for (int i = 0; i < 20; ++i) {
      const Point point = search.propose(effort).value();
      search.record(point, static_cast<double>(random() % 100));
      count += point[0] == 2 ? 1 : 0;
    }
    return count;
  };
  EXPECT_GT(cheap_proposals([](const Point& point) { return point[0] == 2 ? 1.0 : 1000.0; }),
            cheap_proposals({}) + 5);
}

TEST(Model, ALateCandidateIsPredictedLikeAnEarlyOne) {
  const Similarity similarity(grid({9, 9}));
  Model model(similarity);
  for (const Point& point : {Point{4, 4}, Point{0, 1}, Point{8, 3}, Point{5, 5}}) model.add_candidate(point);
  for (const std::size_t candidate : {1U, 2U, 3U}) model.observe(candidate);
  model.add_candidate({4, 4});
  const std::vector<std::optional<float>> values = {1.0F, -1.0F, 0.5F};
  const std::vector<float> means = model.means(values);
  EXPECT_NEAR(means[4], means[0], 1e-5);
  EXPECT_NEAR(model.variance(4), model.variance(0), 1e-5);
  EXPECT_NEAR(means[1], 1, 0.2);
  EXPECT_LT(model.variance(1), model.variance(0));
}

TEST(Normal, MatchesKnownValues) {
  EXPECT_NEAR(expected_improvement(0, 0, 1), 0.39894, 1e-4);
  EXPECT_NEAR(expected_improvement(0, 2, 2), 2 * 0.083315, 1e-4);
  EXPECT_GT(expected_improvement(0, 20, 1), expected_improvement(0, 30, 1));
  const std::vector<float> scores = normal_scores({7, 1, 7, INFINITY});
  EXPECT_NEAR(scores[1], -1.150, 0.02);
  EXPECT_EQ(scores[0], 0);
  EXPECT_EQ(scores[3], -scores[1]);
}

}  // namespace
}  // namespace acl_tune
