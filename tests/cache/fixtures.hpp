#pragma once

#include <gtest/gtest.h>
#include <acl_tune/context.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cache/cache.hpp"
#include "runtime/formats/workload.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace acl_tune::test {

using Path = std::filesystem::path;

// Records that no driver ever sees.
DeviceInfo fake_device(const std::string& name = "board", const std::string& driver_version = "1");
Variant fake_variant(const Settings& options, const std::string& source = "source");
/// Bytes that do not compress, the same for the same seed.
std::string noise(std::size_t size, unsigned seed);
Winner fake_winner(const DeviceInfo& device, std::int64_t size, std::int64_t local = 1);

/// Such as exp_case("[100]").
Case exp_case(std::string_view shape, std::string_view dtype = "f32", std::string_view op = "exp");
std::unique_ptr<Problem> problem_of(const Case& item, const DeviceInfo& device);
/// A legal choice whose variant is neither the default's nor the generic one.
Choice unusual_choice(const Problem& problem, const Limits& limits);
Winner winner_of(const Case& item, const DeviceInfo& device, const Choice& choice);
/// What tuning would store, with noise for binaries: unusual_choice() as winner, and the generic variant.
void plant(const Path& cache, const DeviceInfo& device, const Case& item);

/// The device under test, as its driver describes it just now.
DeviceInfo current_device();
/// plant() on current_device(), with real binaries in two programs. Returns the winner.
Choice plant_real(const Path& cache, const Case& item);
Context open_context(const Options& options);
/// Runs a dense F32 exp on the device under test, and checks its output and the bytes after it.
testing::AssertionResult runs_right(Operator& configured);

/// Edits a file behind the library's back.
void execute_sql(const Path& file, const std::string& sql);
std::string bytes_of(const Path& file);
std::string export_of(const Path& cache);
std::vector<std::string> names_in(const Path& folder);
/// Whether any of the messages contains `part`.
testing::AssertionResult mentions(const std::vector<std::string>& messages, std::string_view part);
inline testing::AssertionResult mentions(const std::string& message, std::string_view part) {
  return mentions(std::vector{message}, part);
}
/// The environment variable's number, or else `usual`.
int campaign_size(const char* variable, int usual);

}  // namespace acl_tune::test
