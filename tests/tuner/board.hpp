#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "runtime/cache/records.hpp"
#include "tests/fault_driver/fault_driver.hpp"

namespace acl_tune::test {

using Words = std::vector<std::string>;

/// A GPU made of the fault-injecting driver, on which each launch takes 500 us unless the script says more.
class Board : public FaultDriver {
 public:
  explicit Board(const std::string& script = {});

  /// How often something was launched with this local size.
  [[nodiscard]] int launches(std::int64_t local) const;
};

/// A local size that the search offers for `abs` on a Board, and that no untuned choice uses.
std::int64_t unusual_size();

/// A folder with the workload w.json, at first of one `abs`, in which the tool keeps the cache c.db.
class OnABoard : public testing::Test {
 protected:
  OnABoard() { write_workload({20'000}); }

  /// A case of `abs` for each size, named like n20000.
  void write_workload(const std::vector<int>& sizes) const;
  /// The board's, with the workers' folders inside this one.
  [[nodiscard]] Environment environment(const Board& board) const;
  [[nodiscard]] Outcome tool(const Board& board, const Words& arguments) const;
  [[nodiscard]] static Words tune_command(const Words& more = {});
  [[nodiscard]] Outcome tune(const Board& board, const Words& more = {}) const;
  [[nodiscard]] Outcome bench_strictly(const Board& board, const std::string& cache = "c.db") const;

  /// Of every driver in the cache.
  [[nodiscard]] std::vector<Winner> winners(const std::string& cache = "c.db") const;
  [[nodiscard]] Choice only_winner() const;
  [[nodiscard]] std::vector<Trial> trials_that(acl_tune::Outcome outcome) const;

  TempFolder folder;
};

MATCHER_P(ExitsWith, status, "") { return arg.status == status; }

/// False if the condition has not come true after minutes.
bool eventually(const std::function<bool()>& condition);

}  // namespace acl_tune::test
