#include <fmt/core.h>

#include <random>

#include "compiler/maintenance/coverage.hpp"
#include "compiler/maintenance/prune.hpp"
#include "compiler/maintenance/verify.hpp"
#include "runtime/cache/schema.hpp"
#include "tests/cache/fixtures.hpp"
#include "tests/fault_driver/fault_driver.hpp"

namespace acl_tune::test {
namespace {

constexpr std::size_t kPageBytes = 4096;

void edit_a_row(const Path& path, std::mt19937& random) {
  const std::array tables = {&kDevices,  &kVariants, &kWinners,     &kEvidence,
                             &kSearches, &kTrials,   &kDescriptions};
  const Table& table = *tables[random() % tables.size()];
  std::string_view name = table.name;
  std::string_view column = table.columns[random() % table.columns.size()].name;
  if (random() % 4 == 0) {
    name = "blobs";
    column = std::array{"id", "size", "zstd"}[random() % 3];
  }
  const std::array<std::string, 7> values = {"''",
                                             "-1",
                                             "1 << 62",
                                             "zeroblob(70000)",
                                             fmt::format("{} || '0'", column),
                                             fmt::format("replace({}, '1', '7')", column),
                                             fmt::format("(SELECT max({}) FROM {})", column, name)};
  execute_sql(path,
              fmt::format("UPDATE OR IGNORE {} SET {} = {}", name, column, values[random() % values.size()]));
}

Path damaged_copy(const TempFolder& folder, std::string bytes, unsigned seed) {
  std::mt19937 random(seed);
  const std::size_t page = random() % (bytes.size() / kPageBytes) * kPageBytes;
  if (seed % 5 == 0) bytes.resize(random() % 2 == 0 ? page : random() % bytes.size());
  if (seed % 5 == 1) bytes.replace(page, kPageBytes, kPageBytes, '\0');
  // Bits anywhere, or in the first pages, which hold the tables rather than the binaries.
  for (auto flips = seed % 5 == 2 || seed % 5 == 3 ? 1 + random() % 32 : 0; flips > 0; --flips) {
    char& byte = bytes[random() % (seed % 5 == 2 ? bytes.size() : kSmallestCacheBytes)];
    byte = static_cast<char>(byte ^ 1 << random() % 8);
  }
  Path path = folder.write("damaged.db", bytes);
  if (seed % 5 == 4) edit_a_row(path, random);
  return path;
}

/// Whether `action` went through. Refusing the file is the only other thing that it may do.
template <typename Action>
bool tolerates(Action action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    EXPECT_TRUE(error.code() == Code::bad_cache || error.code() == Code::cache_miss) << error.what();
    return false;
  }
}

TEST(DamagedFiles, GiveTheRightResultOrACleanRefusal) {
  FaultDriver driver;
  driver.use_in_this_process();
  const TempFolder folder;
  const Path sound = folder / "sound.db";
  const Case item = exp_case("[4099]");
  const Choice winner = plant_real(sound, item);
  const DeviceInfo device = current_device();
  const auto problem = problem_of(item, device);
  Cache::open_to_write(sound).store_trials(device, problem->key(), problem->version(), {{{winner}}});
  Cache::open_to_write(sound).store_description("kernel", "text");
  const std::string bytes = bytes_of(sound);
  const std::string contents = export_of(sound);

  std::map<std::string, int> tally;
  for (int seed = 0; seed < campaign_size("ACL_TUNE_TEST_DAMAGED_FILES", 100); ++seed) {
    SCOPED_TRACE(seed);
    const Path path = damaged_copy(folder, bytes, static_cast<unsigned>(seed));
    const std::string image = bytes_of(path);
    Options options{.strict = seed >= 10};
    if (seed % 2 == 0 || image.empty()) options.cache = path;
    if (options.cache.empty()) options.cache_bytes = std::as_bytes(std::span(image));
    Selection selection;
    const bool ran = tolerates([&] {
      Operator configured = open_context(options).configure(item.call);
      selection = configured.selection();
      EXPECT_TRUE(runs_right(configured));
    });
    const bool hit = ran && selection.match == Match::exact && selection.origin == Origin::shipped_cache;
    EXPECT_TRUE(hit ? selection.choice == winner.text() : !ran || !selection.misses.empty());
    ++tally[hit ? "hit" : ran ? "fell back" : "refused"];

    tolerates([&] {
      if (!verify_cache(path).empty()) return;
      EXPECT_TRUE(hit);
      EXPECT_EQ(export_of(path), contents) << "damage went unnoticed";
    });
    tolerates([&] {
      Cache cache = Cache::open_to_read(path);
      check_coverage(cache, {{item}});
    });
    tolerates([&] { export_of(path); });
    if (tolerates(
            [&] { prune_cache(path, folder / "salvaged.db", {.keep_trials = true, .salvage = true}); })) {
      EXPECT_EQ(verify_cache(folder / "salvaged.db"), std::vector<std::string>());
    }
    EXPECT_TRUE(bytes_of(path) == image);
  }
  EXPECT_EQ(driver.count("clCreateProgramWithBinary"),
            driver.count("clCreateProgramWithBinary", "binary=own"));
  EXPECT_EQ(tally.size(), 3) << "the damage should be of every degree";
  for (const auto& [result, count] : tally) fmt::print("{}: {}\n", result, count);
}

}  // namespace
}  // namespace acl_tune::test
