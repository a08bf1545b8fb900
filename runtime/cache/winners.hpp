#pragma once

#include <optional>
#include <vector>

#include "runtime/cache/records.hpp"
#include "runtime/cache/rows.hpp"

// Queries for winners. Each reads a bounded number of rows, however large the file.
namespace acl_tune {

/// The problem's winners on the driver's hardware model: the driver's own first, then the newest.
std::vector<Row> select_exact_winners(Database& database, const Identity& driver, const ProblemKey& problem);

/// All the signature's winners on the driver's hardware model; empty if they are too many to compare.
std::optional<std::vector<Row>> select_few_winners(Database& database, const Identity& driver,
                                                   std::string_view signature);

/// Problems of one signature, pattern and size class have the same neighbours.
int size_class(const ProblemKey& problem);
/// Some of the signature's winners, on both sides of the problem's size.
std::vector<Row> select_neighbours(Database& database, const Identity& driver, const ProblemKey& problem);

/// Sorts rows of winners: the driver's own first, then the newest.
void sort_by_preference(std::vector<Row>& winners, const Identity& driver);

/// The row with its evidence and driver; empty, with a note of the damage, if either is lost.
std::optional<Winner> load_winner(Database& database, const Row& row);

}  // namespace acl_tune
