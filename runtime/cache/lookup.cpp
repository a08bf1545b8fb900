#include "runtime/cache/lookup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/cache/concessions.hpp"
#include "runtime/cache/misses.hpp"

namespace acl_tune {
namespace {

constexpr std::size_t kMostNeighbours = 8;

/// A winner that had to be changed is no longer exact.
Match after_change(Match match) { return match == Match::exact ? Match::nearest : match; }

/// One look-up. Each function that offers something returns whether a candidate was accepted.
class Walk {
 public:
  Walk(std::span<CacheView* const> views, const Limits& limits, const Problem& problem,
       const Request& request, const Attempt& attempt)
      : views_(views), limits_(limits), problem_(problem), request_(request), attempt_(attempt) {}

  Finding run() {
    const bool found = request_.untuned ? offer_untuned() : offer_stored();
    if (!found) offer_from_source();
    if (!finding_.accepted || !finding_.misses.empty()) {
      for (CacheView* view : views_) {
        for (std::string& damage : view->damage()) note(std::move(damage));
      }
    }
    return std::move(finding_);
  }

 private:
  bool offer_stored() {
    return offer_own_winners() || offer_nearest_winners() || offer_default() || offer_generic() ||
           offer_other_variants();
  }

  bool offer_untuned() { return offer_default() || (unbuilt_.empty() && offer_generic()); }

  bool offer_default() { return offer("the default", Match::untuned, problem_.default_choice(limits_)); }

  bool offer_generic() {
    return offer("the generic choice", Match::untuned, problem_.generic_choice(limits_));
  }

  bool offer_own_winners() {
    const std::string version = problem_.version();
    for (CacheView* view : views_) {
      for (const Hint* winner : view->exact_winners(problem_.key())) {
        if (winner->version != version) {
          note_stale();
          continue;
        }
        own_winners_.push_back(winner);
        const std::size_t waiting = unbuilt_.size();
        if (offer("the winner", Match::exact, winner->choice, winner)) return true;
        if (request_.may_rebuild && own_winners_.front()->from_another_driver && unbuilt_.size() > waiting) {
          Candidate candidate = std::move(unbuilt_.back());
          unbuilt_.pop_back();
          if (compile(std::move(candidate))) return true;
        }
      }
    }
    return false;
  }

  /// With their distances. The problem's own winner is among them, since adapting may make it legal.
  std::vector<std::pair<double, const Hint*>> similar_winners() {
    const std::string version = problem_.version();
    std::vector<std::pair<double, const Hint*>> similar;
    for (const Hint* winner : own_winners_) similar.emplace_back(0, winner);
    bool stale = false;
    for (CacheView* view : views_) {
      for (const Hint& winner : view->nearby_winners(problem_.key())) {
        stale |= winner.version != version;
        if (winner.version == version)
          similar.emplace_back(distance(problem_.key(), winner.problem), &winner);
      }
    }
    if (similar.empty()) stale ? note_stale() : note_no_winners();
    return similar;
  }

  bool offer_nearest_winners() {
    auto similar = similar_winners();
    bool first = true;
    for (std::size_t tried = 0; tried < kMostNeighbours && !similar.empty();) {
      const auto nearest =
          std::ranges::min_element(similar, {}, [](const auto& entry) { return entry.first; });
      const Hint* winner = nearest->second;
      similar.erase(nearest);
      if (std::exchange(first, false) && winner->problem != problem_.key()) {
        note(fmt::format("no winner for this '{}': {}", problem_.key().signature,
                         problem_difference(problem_.key(), winner->problem)));
      }
      const Choice choice = problem_.adapt(winner->choice, limits_);
      if (offer("a similar problem's winner", Match::nearest, choice, winner)) return true;
      // A user's constraints can rule out any number of near winners.
      tried += problem_.plan(choice, limits_) ? 1 : 0;
    }
    return false;
  }

  bool offer_other_variants() {
    for (CacheView* view : views_) {
      // What the runtime happened to build for one shape should not become the choice for all.
      if (view->origin() == Origin::writable_cache && request_.may_compile) continue;
      for (const Choice& compiled : view->stored_variants(problem_)) {
        if (offer({}, Match::untuned, problem_.adapt(compiled, limits_))) return true;
      }
    }
    return false;
  }

  void offer_from_source() {
    for (std::size_t i = 0; request_.may_compile && i < unbuilt_.size(); ++i) {
      if (compile(unbuilt_[i])) return;
    }
  }

  /// Offers the choice with each of its stored binaries. If none will do, it waits in `unbuilt_`.
  /// `what` names it in the misses; without a name an illegal choice is passed over in silence.
  bool offer(std::string_view what, Match match, Choice choice, const Hint* winner = nullptr) {
    if (std::ranges::find(offered_, choice) != offered_.end()) return false;
    offered_.push_back(choice);
    std::optional<Candidate> made = make_candidate(what, match, std::move(choice), winner);
    if (!made) return false;
    Candidate& candidate = *made;
    if (limits_.kind == DeviceKind::host) return submit(candidate) == Verdict::accepted;

    const std::vector<StoredBinary> binaries = stored_binaries(candidate.plan.variant, candidate.choice);
    if (binaries.empty()) note_no_binary(candidate.plan.variant);
    for (const StoredBinary& binary : binaries) {
      candidate.binary = binary;
      const Verdict verdict = submit(candidate);
      if (verdict == Verdict::accepted) return true;
      if (verdict == Verdict::group_too_large) {
        const std::optional<Candidate> smaller = with_smaller_groups(candidate);
        return smaller && offer({}, smaller->match, smaller->choice, winner);
      }
    }
    candidate.binary.reset();
    unbuilt_.push_back(std::move(candidate));
    return false;
  }

  bool compile(Candidate candidate) {
    const Verdict verdict = submit(candidate);
    if (verdict != Verdict::group_too_large) return verdict == Verdict::accepted;
    std::optional<Candidate> smaller = with_smaller_groups(candidate);
    return smaller && compile(std::move(*smaller));
  }

  Verdict submit(Candidate& candidate) {
    const Verdict verdict = attempt_(candidate, finding_.misses);
    if (verdict == Verdict::accepted) finding_.accepted = std::move(candidate);
    return verdict;
  }

  std::optional<Candidate> with_smaller_groups(const Candidate& candidate) {
    const std::optional<Choice> choice = halve_groups(problem_, candidate.choice, candidate.plan, limits_);
    return choice ? make_candidate({}, after_change(candidate.match), *choice, candidate.winner)
                  : std::nullopt;
  }

  /// Empty if the choice is illegal, or cannot be brought within the workspace limit.
  std::optional<Candidate> make_candidate(std::string_view what, Match match, Choice choice,
                                          const Hint* winner) {
    std::optional<Plan> plan = problem_.plan(choice, limits_);
    if (!plan) {
      if (!what.empty())
        note(fmt::format("{} ({}) is not legal for this problem and device", what, choice.text()));
      return std::nullopt;
    }
    plan->from_another_driver = winner != nullptr && winner->from_another_driver;
    if (static_cast<std::uint64_t>(plan->workspace_bytes) <= request_.workspace_limit) {
      return Candidate{match, std::move(choice), std::move(*plan), winner};
    }
    if (!what.empty()) {
      note(fmt::format("{} ({}) needs a workspace of {} bytes, over the limit of {}", what, choice.text(),
                       plan->workspace_bytes, request_.workspace_limit));
    }
    const std::optional<Choice> leaner = fit_workspace(problem_, choice, limits_, request_.workspace_limit);
    return leaner ? make_candidate({}, after_change(match), *leaner, winner) : std::nullopt;
  }

  /// Those that were taken after launching this very choice come first.
  std::vector<StoredBinary> stored_binaries(const Variant& variant, const Choice& choice) {
    std::vector<StoredBinary> found;
    const std::string text = choice.text();
    for (const std::string_view launched : {std::string_view(text), std::string_view()}) {
      for (CacheView* view : views_) {
        for (const Row& row : view->binaries(variant)) {
          const auto same = [&](const StoredBinary& other) {
            return other.view == view && (*other.row)["binary"] == row["binary"];
          };
          if (row["launched"] == launched && std::ranges::none_of(found, same)) found.push_back({view, &row});
        }
      }
    }
    return found;
  }

  void note(std::string miss) {
    if (std::ranges::find(finding_.misses, miss) == finding_.misses.end())
      finding_.misses.push_back(std::move(miss));
  }

  void note_from(const CacheView& view, const std::string& what, const std::string& why) {
    note(fmt::format("no {} in {}{}{}", what, view.name(), why.empty() ? "" : ": ", why));
  }

  void note_stale() {
    note(fmt::format(
        "a winner for '{}' is stale: the family version (kernel source or launch rule) has changed; "
        "tune again",
        problem_.key().signature));
  }

  void note_no_winners() {
    const std::string& signature = problem_.key().signature;
    if (views_.empty()) note(fmt::format("no winner for '{}': there is no cache", signature));
    for (CacheView* view : views_) {
      if (view->origin() == Origin::writable_cache && views_.size() > 1) continue;
      note_from(*view, fmt::format("winner for '{}'", signature), view->why_no_winners(signature));
    }
  }

  void note_no_binary(const Variant& variant) {
    if (views_.empty()) note(fmt::format("no binary of '{}': there is no cache", variant.label()));
    for (CacheView* view : views_) {
      note_from(*view, fmt::format("binary of '{}'", variant.label()), view->why_no_binary(variant));
    }
  }

  std::span<CacheView* const> views_;
  const Limits& limits_;
  const Problem& problem_;
  const Request& request_;
  const Attempt& attempt_;
  std::vector<const Hint*> own_winners_;
  std::vector<Choice> offered_;
  std::vector<Candidate> unbuilt_;
  Finding finding_;
};

}  // namespace

Finding look_up(std::span<CacheView* const> views, const Limits& limits, const Problem& problem,
                const Request& request, const Attempt& attempt) {
  return Walk(views, limits, problem, request, attempt).run();
}

}  // namespace acl_tune
