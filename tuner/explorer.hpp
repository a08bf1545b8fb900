#pragma once

#include <map>
#include <vector>

#include "tuner/space.hpp"
#include "tuner/tune_problem.hpp"

namespace acl_tune {

/// Screens a problem's candidates in rounds: first the default and known winners, then what a search
/// proposes among the likely choices, and last among the others that need no compiling.
class Explorer {
 public:
  Explorer(const Assignment& assignment, Trials& trials);

  /// Goes on until the mode's allowance is spent. False if the time until `end` ran out first.
  bool explore(double end);
  /// One more round, whatever the allowance. False if no candidate is left.
  bool explore_further();

  /// Those that have led at some time, the latest first.
  [[nodiscard]] const std::vector<Contender*>& leaders() const { return leaders_; }

 private:
  void start_search(SearchSpace space);
  /// Searches the unsearched choices that pass, in place of the others. False if none does.
  bool search_among(const std::function<bool(const Choice&)>& passes);
  void enter(const Choice& choice);
  void enter_seeds();
  void enter_proposals(bool within_allowance);
  [[nodiscard]] bool has_room() const;
  double effort_at(const Point& point);
  void run_round();
  void count_screening(const Contender& candidate);
  void tell_search(const Contender& candidate);
  [[nodiscard]] double seconds_to_decide() const;

  const Assignment& assignment_;
  Trials& trials_;
  TestBench& bench_;
  ChoiceSpace space_;
  bool check_each_;
  std::optional<Search> search_;
  std::vector<Choice>
      unsearched_;  ///< Of a built-in kernel: the distinct choices that no search has been given.
  std::size_t most_candidates_;
  double effort_left_;
  double screening_left_;
  std::map<Point, double> efforts_;  ///< Asking the bench takes a plan, and each proposal asks often.
  std::size_t round_size_ = bench_.appetite();
  std::vector<Contender*> round_;
  std::vector<Contender*> leaders_;
};

}  // namespace acl_tune
