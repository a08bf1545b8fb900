#include "tuner/tune.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "compiler/grouping.hpp"
#include "compiler/pack.hpp"
#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "tuner/agenda.hpp"
#include "tuner/custom/checks.hpp"
#include "tuner/messages.hpp"
#include "tuner/race.hpp"
#include "tuner/tune_problem.hpp"
#include "tuner/worker/worker_bench.hpp"

namespace acl_tune {
namespace {

using State = ProblemResult::State;

constexpr std::size_t kSimilarWinners = 3;

// Parts of a budget, and what packing takes, in seconds.
constexpr double kSurveyShare = 0.15;
constexpr double kMostPackingShare = 0.25;
constexpr double kPackingSeconds = 1;
constexpr double kPackingSecondsPerProblem = 0.25;
constexpr double kCopySeconds = 2;
/// With less than this, a search of a user's kernel is not worth taking up again.
constexpr double kLeastKernelSeconds = 2;
/// Packing would drop the other launch shapes from a binary, but for so few it is not worth a fresh compiler.
constexpr std::size_t kFewShapes = 4;

/// One run of the tuner over a cache.
class Session {
 public:
  Session(const Device& device, Cache& cache, const TuneOptions& options, const Mode& mode,
          const Reporter& reporter, std::vector<Topic>& topics)
      : device_(device.info),
        cache_(cache),
        options_(options),
        mode_(mode),
        reporter_(reporter),
        topics_(topics),
        store_(cache, device.info, reporter),
        site_(device.id, options.workers),
        pool_(site_),
        bench_(device, site_, pool_) {}

  void run() {
    std::vector<Topic*> open = find_open_topics();
    build_essentials();
    if (std::isfinite(deadline().at)) {
      tune_within_budget(std::move(open));
    } else {
      for (Topic* topic : open) tune_topic(*topic, kForever);
    }
    pool_.wait();
    measure_drift();
    if (is_host()) return;
    reporter_.status("building the winners' final binaries");
    pack(variants_to_pack(cache_, device_, changed_variants_), device_, site_, pool_, store_);
  }

  /// A user's kernel can take any time to build. If that ran out, its winner is kept, and the next run adds
  /// the binary.
  void store_unbuilt_winners() {
    for (const auto& [topic, store] : std::exchange(unstored_, {})) {
      store();
      reporter_.message(fmt::format("{}: the winner has no binary yet", topic->item->name));
    }
  }

  TuneSummary summary() {
    TuneSummary result{.unbuilt = store_.failures(), .serves_workload = true, .drift = drift_};
    for (const std::string& variant : bench_.compiler_casualties()) {
      if (std::ranges::count(result.unbuilt, variant, &Unbuilt::variant) > 0) continue;
      result.unbuilt.push_back({variant, "the compiler crashed or hung"});
    }
    for (Topic& topic : topics_) {
      const std::optional<Winner>& winner = topic.result.winner;
      result.serves_workload &=
          (winner && has_binary(topic, winner->choice)) || has_binary(topic, generic(topic));
      settle_description(topic, result);
      result.problems.push_back(std::move(topic.result));
    }
    return result;
  }

 private:
  [[nodiscard]] bool is_host() const { return device_.limits.kind == DeviceKind::host; }
  [[nodiscard]] const Deadline& deadline() const { return options_.workers.deadline; }
  [[nodiscard]] Choice generic(const Topic& topic) const {
    return topic.problem->generic_choice(device_.limits);
  }

  bool has_binary(const Topic& topic, const Choice& choice) {
    const std::optional<Variant> variant = topic.problem->variant(choice);
    if (is_host() || !variant) return is_host();
    // Asking the cache unpacks and checks a whole program, and many problems share one.
    if (stored_variants_.contains(variant->key())) return true;
    return cache_.has_variant(device_.identity, *variant) && stored_variants_.insert(variant->key()).second;
  }

  /// For a user's kernel. Without a winner, its description does not replace one that may have some.
  void settle_description(const Topic& topic, TuneSummary& summary) {
    const Description* kernel = topic.item->operation->description();
    if (kernel == nullptr) return;
    if (topic.result.winner || (!cache_.description(kernel->name) && has_binary(topic, generic(topic)))) {
      store_description(cache_, *topic.item);
    }
    // With no default declared, the generic variant is one candidate among others, and may fail like them.
    const std::optional<Variant> variant = topic.problem->variant(generic(topic));
    if (!topic.result.winner || !variant || kernel->json.find("default")) return;
    std::erase_if(summary.unbuilt, [&](const Unbuilt& item) { return item.variant == variant->label(); });
  }

  /// Whether the winner came from this very kernel and a search at least as thorough as the one asked for.
  [[nodiscard]] bool is_enough(const Topic& topic, const Winner& winner) const {
    const Mode* mode = find_mode(winner.mode);
    return !options_.again && mode != nullptr && mode->thoroughness >= mode_.thoroughness &&
           winner.version == topic.problem->version() && topic.problem->plan(winner.choice, device_.limits);
  }

  std::vector<Topic*> find_open_topics() {
    std::vector<Topic*> open;
    for (Topic& topic : topics_) {
      std::optional<Winner> winner = cache_.winner(device_.identity, topic.problem->key());
      if (winner && winner->tuned_on == device_.identity && is_enough(topic, *winner)) {
        topic.result.state = State::kept;
        topic.result.winner = std::move(winner);
        ++finished_;
      } else {
        open.push_back(&topic);
      }
    }
    return open;
  }

  /// The generic variants, with which every case runs whatever happens later, and any lost binary of a
  /// winner.
  void build_essentials() {
    if (is_host()) return;
    WantedVariants wanted;
    for (const Topic& topic : topics_) {
      const std::string text = case_text(*topic.item);
      wanted.add(text, *topic.problem, generic(topic));
      if (topic.result.winner) wanted.add(text, *topic.problem, topic.result.winner->choice);
    }
    wanted.keep([&](const auto& entry) { return !cache_.has_variant(device_.identity, entry.variant); });
    const std::size_t most = even_group_size(wanted.entries().size());
    reporter_.status("building the generic variants");
    store_.submit(pool_, std::move(wanted), Purpose::native, most);
  }

  /// The time of the default, or 0.
  double time_default(const Topic& topic) {
    const Choice choice = topic.problem->default_choice(device_.limits);
    const auto earlier = cache_.trials(device_.identity, topic.problem->key(), topic.problem->version());
    const auto known = std::ranges::find(earlier, choice, &Trial::choice);
    if (known != earlier.end()) return known->samples_us.empty() ? 0 : known->samples_us.front();
    bench_.select(*topic.item, *topic.problem);
    bench_.order(choice);
    // Whatever goes wrong here is met again, and recorded, when the problem's turn comes.
    try {
      return bench_.time(choice, {kScreeningBatch});
    } catch (const std::runtime_error&) {
      return 0;
    }
  }

  /// Times the first problem's default once more, since a slow drift hardly shows within one search.
  void measure_drift() {
    if (first_ == nullptr || !first_->result.winner) return;
    drift_ = first_->result.drift;
    const double before_us = first_->result.winner->default_time.low_us;
    if (visited_.size() == 1 || before_us == 0 || seconds_now() > searches_end_) return;
    bench_.select(*first_->item, *first_->problem);
    Trials trials(bench_, {});
    Timing now;
    to_status([&] { now = time_alone(trials, trials[first_->problem->default_choice(device_.limits)]); });
    deadline().throw_if_passed();
    if (now.low_us > 0) drift_ = (1 + drift_) * now.low_us / before_us - 1;
  }

  void tune_within_budget(std::vector<Topic*> open) {
    const double budget = deadline().remaining();
    const auto is_kernel = [](const Topic* topic) {
      return topic->item->operation->description() != nullptr;
    };
    // The search of a user's kernel leaves time for its own winner's binary.
    double packing = (std::ranges::all_of(open, is_kernel) ? 0 : kPackingSeconds) +
                     kPackingSecondsPerProblem * static_cast<double>(open.size());
    // If packing cannot fit, it is left to a later run, and only the last winner's binary needs time.
    if (packing > kMostPackingShare * budget) packing = std::min(packing, kPackingSeconds);
    searches_end_ = deadline().at - std::min(kMostPackingShare * budget, packing);
    sort_by_load(open);
    if (open.size() > 1) {
      reporter_.status("timing the defaults, to share out the budget");
      survey(open, [&](const Topic& topic) {
        return deadline().remaining() > (1 - kSurveyShare) * budget ? time_default(topic) : 0;
      });
      sort_by_load(open);
    }
    // What one sweep leaves over goes to the searches that it cut short.
    for (bool progress = true; progress && !open.empty();) {
      const std::size_t tried_before = tried_;
      std::vector<Topic*> cut_short;
      for (std::size_t i = 0; i < open.size() && seconds_now() < searches_end_; ++i) {
        const double seconds = (searches_end_ - seconds_now()) * share_of_first(std::span(open).subspan(i));
        if (is_kernel(open[i]) && visited_.contains(open[i]) && seconds < kLeastKernelSeconds) continue;
        if (!tune_topic(*open[i], seconds)) cut_short.push_back(open[i]);
      }
      open = std::move(cut_short);
      progress = tried_ > tried_before;
    }
  }

  Assignment assignment_for(Topic& topic, const std::optional<Winner>& earlier, double seconds) {
    Assignment assignment{*topic.problem, device_.limits, mode_};
    assignment.seconds = seconds;
    assignment.seed = options_.seed;
    assignment.most_candidates = options_.most_candidates;
    if (earlier) assignment.earlier_winner = earlier->choice;
    assignment.recheck = earlier && is_enough(topic, *earlier);
    // The latest winner may not be in the cache yet, since its binary is still being built.
    const ProblemKey& key = topic.problem->key();
    if (latest_ && latest_->problem.signature == key.signature) assignment.similar.push_back(latest_->choice);
    for (const Winner& winner : cache_.nearest_winners(device_.identity, key, kSimilarWinners)) {
      assignment.similar.push_back(winner.choice);
    }
    return assignment;
  }

  void save_trials(Topic& topic, std::span<const Trial> trials) {
    cache_.store_trials(device_, topic.problem->key(), topic.problem->version(), trials);
    for (const Trial& trial : trials) {
      if (trial.outcome == Outcome::measured || bench_.is_too_large(trial.choice)) continue;
      topic.result.failures.push_back(trial);
      // A driver that refuses one launch often refuses hundreds for the same reason.
      if (trial.outcome == Outcome::launch_failed && !refusals_.insert(trial.detail).second) continue;
      reporter_.message(failure_message(topic.item->name, trial));
    }
  }

  /// False if the budget cut its search short.
  bool tune_topic(Topic& topic, double seconds) {
    const Problem& problem = *topic.problem;
    const bool first_visit = visited_.insert(&topic).second;
    if (!first_visit) pool_.wait();
    const std::optional<Winner> earlier = cache_.winner(device_.identity, problem.key());
    Assignment assignment = assignment_for(topic, earlier, seconds);
    bench_.select(*topic.item, problem);
    Trials trials(bench_, [&](std::span<const Trial> changed) { save_trials(topic, changed); });
    if (!options_.again || !first_visit) {
      trials.resume(cache_.trials(device_.identity, problem.key(), problem.version()));
    }
    const std::size_t resumed = trials.all().size();
    assignment.on_round = [&] { reporter_.status(round_status(position(1), topic.item->name, trials)); };
    assignment.on_round();

    std::optional<Decision> verdict;
    std::string error = "no candidate ran and gave the right result";
    try {
      verdict = tune_problem(assignment, trials);
      if (verdict) store_when_runnable(topic, winner_of(topic, *verdict, earlier));
    } catch (const SetupFailure& failure) {
      verdict.reset();
      error = failure.what();
    }
    topic.result.tried += trials.all().size() - resumed;
    tried_ += trials.all().size() - resumed;
    if (!verdict) {
      give_up(topic, error);
      return true;
    }
    topic.result.drift = verdict->drift;
    if (first_ == nullptr) first_ = &topic;
    return verdict->complete;
  }

  Winner winner_of(const Topic& topic, const Decision& verdict, const std::optional<Winner>& earlier) {
    const std::string version = topic.problem->version();
    const Mode* reached = verdict.complete ? &mode_ : nullptr;
    const Mode* before = earlier && earlier->version == version ? find_mode(earlier->mode) : nullptr;
    const bool still_counts =
        before != nullptr && (earlier->tuned_on == device_.identity || earlier->choice == verdict.winner);
    if (still_counts && (reached == nullptr || before->thoroughness > reached->thoroughness))
      reached = before;
    return {.problem = topic.problem->key(),
            .version = version,
            .choice = verdict.winner,
            .tuned_on = device_.identity,
            .case_name = topic.item->name,
            .case_text = case_text(*topic.item),
            .mode = std::string(reached != nullptr ? reached->name : kPartial),
            .checked_against = verdict.checked_against,
            .time = verdict.time,
            .default_time = verdict.default_time,
            .copy_time = time_copy(earlier)};
  }

  /// It is only for show, and must not cost a winner that is found near the end of a budget.
  Timing time_copy(const std::optional<Winner>& earlier) {
    Timing timing = earlier && earlier->tuned_on == device_.identity ? earlier->copy_time : Timing{};
    if (seconds_now() + kCopySeconds < searches_end_)
      bench_.finish_by(searches_end_ - kPackingSeconds, [&] { timing = bench_.time_copy(); });
    return timing;
  }

  /// A winner enters the cache only after its binary, which is built while the next search gets going.
  void store_when_runnable(Topic& topic, const Winner& winner) {
    latest_ = winner;
    const auto store = [this, &topic, winner] {
      cache_.store_together([&] {
        store_description(cache_, *topic.item);
        cache_.store_winner(device_, winner);
      });
      if (std::exchange(topic.result.state, State::tuned) == State::waiting) ++finished_;
      topic.result.winner = winner;
      unstored_.erase(&topic);
      reporter_.message(winner_message(position(0), winner));
    };
    if (is_host()) return store();
    WantedVariants wanted;
    WantedVariants::Entry& entry = wanted.add(winner.case_text, *topic.problem, winner.choice);
    const bool built = has_binary(topic, winner.choice);
    // A variant that shares its program with no other can get its final binary at once.
    const bool at_once =
        !built && !entry.variant.family->batchable && bench_.launch_shapes(entry.variant) <= kFewShapes;
    if (at_once) {
      entry.winners = {winner.choice};
    } else {
      changed_variants_.insert(entry.variant.key());
    }
    if (built) return store();
    if (topic.item->operation->description() != nullptr) unstored_[&topic] = store;
    store_.submit(pool_, std::move(wanted), at_once ? Purpose::native : Purpose::plain, 1, store);
  }

  void give_up(Topic& topic, const std::string& error) {
    if (std::exchange(topic.result.state, State::failed) == State::waiting) ++finished_;
    topic.result.error = error;
    reporter_.message(fmt::format("{} {}: {}", position(0), topic.item->name, error));
  }

  [[nodiscard]] std::string position(std::size_t ahead) const {
    return fmt::format("[{}/{}]", std::min(finished_ + ahead, topics_.size()), topics_.size());
  }

  const DeviceInfo& device_;
  Cache& cache_;
  const TuneOptions& options_;
  const Mode& mode_;
  const Reporter& reporter_;
  std::vector<Topic>& topics_;
  BinaryStore store_;
  WorkerSite site_;
  BuildPool pool_;
  WorkerBench bench_;
  std::optional<Winner> latest_;
  std::set<const Topic*> visited_;
  std::map<const Topic*, std::function<void()>> unstored_;
  std::set<std::string> refusals_;
  std::set<std::string> stored_variants_;
  std::set<std::string> changed_variants_;
  std::size_t finished_ = 0;
  std::size_t tried_ = 0;
  double searches_end_ = kForever;
  const Topic* first_ = nullptr;  ///< To get a winner.
  double drift_ = 0;
};

}  // namespace

TuneSummary tune(const Device& device, const Workload& workload, const std::filesystem::path& cache_path,
                 const TuneOptions& options, const Reporter& reporter) {
  const Mode* mode = find_mode(options.mode);
  if (mode == nullptr) reject("unknown mode '{}'; {}", options.mode, suggest(options.mode, mode_names()));
  if (workload.cases.empty()) reject("the workload has no cases, so there is nothing to tune");
  std::vector<Topic> topics = make_agenda(workload, device.info.limits, options.shard);
  for (const Topic& topic : topics) {
    const Description* kernel = topic.item->operation->description();
    const Status data =
        kernel != nullptr ? to_status([&] { check_contents(*kernel, topic.item->call); }) : Status();
    if (!data.ok()) fail(data.code, "case '{}': {}", topic.item->name, data.message);
  }
  Cache cache = Cache::open_to_write(cache_path);
  Session session(device, cache, options, *mode, reporter, topics);
  try {
    session.run();
  } catch (const Stopped&) {
    session.store_unbuilt_winners();
    reporter.message(options.workers.deadline.interrupted() ? "interrupted" : "the budget is spent");
  }
  return session.summary();
}

}  // namespace acl_tune
