#include "tuner/agenda.hpp"

#include <algorithm>
#include <map>

#include "tuner/statistics.hpp"

namespace acl_tune {
namespace {

constexpr double kLaunchMicroseconds = 5;
constexpr double kBytesPerMicrosecond = 2e4;

}  // namespace

std::vector<Topic> make_agenda(const Workload& workload, const Limits& limits, const Shard& shard) {
  std::vector<Topic> topics;
  std::map<std::string, std::size_t> positions;
  for (const Case& item : workload.cases) {
    std::unique_ptr<Problem> problem = problem_of(item, limits);
    const auto [position, is_new] = positions.try_emplace(problem->key().text(), topics.size());
    if (is_new) {
      Topic& topic = topics.emplace_back(Topic{&item, std::move(problem)});
      topic.result.bytes = bytes_moved(item.call);
      topic.call_us = kLaunchMicroseconds + static_cast<double>(topic.result.bytes) / kBytesPerMicrosecond;
    }
    topics[position->second].weight += item.weight;
    topics[position->second].result.cases.push_back(item.name);
  }
  std::vector<Topic> share;
  for (std::size_t i = 0; i < topics.size(); ++i) {
    if (shard.has(i)) share.push_back(std::move(topics[i]));
  }
  return share;
}

void sort_by_load(std::vector<Topic*>& topics) {
  std::ranges::stable_sort(topics, std::greater(), &Topic::load);
}

double share_of_first(std::span<Topic* const> topics) {
  double total = 0;
  for (const Topic* topic : topics) total += topic->load();
  return total > 0 ? topics.front()->load() / total : 1 / static_cast<double>(topics.size());
}

void survey(std::span<Topic* const> topics, const std::function<double(const Topic&)>& measure) {
  std::vector<double> corrections;
  std::vector<Topic*> guessed;
  for (Topic* topic : topics) {
    const double microseconds = measure(*topic);
    if (microseconds > 0) {
      corrections.push_back(microseconds / topic->call_us);
      topic->call_us = microseconds;
    } else {
      guessed.push_back(topic);
    }
  }
  const double correction = corrections.empty() ? 1 : median(corrections);
  for (Topic* topic : guessed) topic->call_us *= correction;
}

}  // namespace acl_tune
