#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tuner/test_bench.hpp"

namespace acl_tune {

/// Such as "timed out".
std::string_view describe(Outcome outcome);

struct Contender {
  Trial trial;
  double cost = 0;      ///< For ranking: microseconds, corrected for drift. 0 until it is known.
  double first_us = 0;  ///< Its best time when it was screened, if that was in this run.
  std::string checked_against;
  bool unsaved = false;

  [[nodiscard]] bool failed() const { return trial.outcome != Outcome::measured; }
  [[nodiscard]] const Choice& choice() const { return trial.choice; }
};

/// Everything that is known of one problem's candidates. Their failures end here, as records.
class Trials {
 public:
  /// Receives the trials that are new or have changed. Each failure comes once, and at once.
  using Sink = std::function<void(std::span<const Trial>)>;

  Trials(TestBench& bench, Sink sink) : bench_(bench), sink_(std::move(sink)), began_(bench.now()) {}

  /// Takes over the trials of an earlier run, so that none is repeated.
  void resume(std::span<const Trial> earlier);

  [[nodiscard]] bool knows(const Choice& choice) const { return by_choice_.contains(choice); }
  /// Adds it if it is new. The reference stays valid.
  Contender& operator[](const Choice& choice);
  [[nodiscard]] const std::vector<Contender*>& all() const { return in_order_; }
  /// Those with a cost that have not failed, cheapest first.
  [[nodiscard]] std::vector<Contender*> ranking() const;

  /// One batch; empty if the candidate fails or has failed.
  std::optional<double> sample(Contender& candidate, Batch batch);
  /// Whether its output is right.
  bool check(Contender& candidate);
  void save();

  /// Seconds since the search began, those of earlier runs included.
  [[nodiscard]] double elapsed() const { return bench_.now() - began_; }
  [[nodiscard]] TestBench& bench() const { return bench_; }

 private:
  void attempt(Contender& candidate, const std::function<void()>& action);

  TestBench& bench_;
  Sink sink_;
  double began_;
  std::map<Choice, Contender> by_choice_;
  std::vector<Contender*> in_order_;
};

}  // namespace acl_tune
