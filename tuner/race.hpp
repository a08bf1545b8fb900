#pragma once

#include <vector>

#include "tuner/trials.hpp"

// Ways to compare candidates. Each takes their samples in turn, so that drift hits them all alike.
namespace acl_tune {

inline constexpr double kScreeningBatch = 1e-3;  ///< Seconds.
inline constexpr double kDecidingBatch = 2e-3;
/// For Batch::settling. A call that takes longer is not bound by the caches.
inline constexpr double kLongestSettling = 16e-3;

/// Whether a call is so long, and so much longer than its rival's, that measuring it well would be a waste.
inline bool is_outclassed(double microseconds, double rival_us) {
  return microseconds > 2e4 && microseconds > 4 * rival_us;
}
/// What a duel takes then.
inline constexpr int kOutclassedPasses = 2;

/// Gives each newcomer a cost from a few short batches, and fewer if it clearly loses. The leader so far
/// runs with them, and ties their costs to the earlier ones.
void screen(Trials& trials, const std::vector<Contender*>& newcomers);

/// The fastest over at most `passes` batches each; null if they all fail.
Contender* run_final(Trials& trials, const std::vector<Contender*>& finalists, int passes);

struct Duel {
  bool challenger_wins = false;  ///< By more than the noise.
  Timing challenger;
  Timing incumbent;
};

/// A fresh, paired measurement. It ends early if the outcome is plain, and takes up to `most_passes` if a
/// gain is likely but not yet certain and the time `end` allows. The caller must look whether either of them
/// has failed.
Duel run_duel(Trials& trials, Contender& challenger, Contender& incumbent, int most_passes, double end);

/// A fresh measurement of one candidate.
Timing time_alone(Trials& trials, Contender& candidate);

}  // namespace acl_tune
