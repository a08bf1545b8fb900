#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <thread>

#include "compiler/maintenance/merge.hpp"
#include "compiler/maintenance/verify.hpp"
#include "runtime/host/device.hpp"
#include "tests/cache/fixtures.hpp"
#include "tests/fault_driver/fault_driver.hpp"
#include "tests/support/calls.hpp"

namespace acl_tune::test {
namespace {

/// One start of an application that configures and runs one case.
struct Start : Selection {
  std::size_t source_builds = 0;
};

class Resolving : public testing::Test {
 protected:
  void SetUp() override { use_driver(""); }

  void use_driver(const std::string& script) {
    driver.reset();
    driver.emplace(script).use_in_this_process();
  }

  Start start(const Options& options) {
    const Context context = open_context(options);
    Operator configured = context.configure(item.call);
    EXPECT_TRUE(runs_right(configured));
    return {configured.selection(), context.source_builds()};
  }

  std::string refusal(Options options) {
    options.strict = true;
    return error_message([&] { start(options); }, Code::cache_miss);
  }

  std::optional<FaultDriver> driver;
  TempFolder folder;
  Path shipped = folder / "shipped.db";
  Path writable = folder / "state" / "writable.db";
  Case item = exp_case("[4099]");
};

TEST_F(Resolving, EveryStartHitsAndTheFileStaysAsItIs) {
  const Choice winner = plant_real(shipped, item);
  const std::string before = bytes_of(shipped);
  driver->clear_log();
  for (int i = 0; i < 3; ++i) {
    const Start result = start({.cache = shipped, .writable_cache = writable});
    EXPECT_EQ(result.match, Match::exact);
    EXPECT_EQ(result.origin, Origin::shipped_cache);
    EXPECT_EQ(result.choice, winner.text());
    EXPECT_TRUE(result.misses.empty());
  }
  EXPECT_EQ(driver->count("clCreateProgramWithSource"), 0);
  EXPECT_EQ(driver->count("clCreateProgramWithBinary"), 3) << "the generic program is not needed";
  EXPECT_EQ(bytes_of(shipped), before);
  EXPECT_EQ(names_in(folder.path()), std::vector<std::string>{"shipped.db"});
}

TEST_F(Resolving, ThreadsShareOneLoad) {
  plant_real(shipped, item);
  driver->clear_log();
  const Context context = open_context({.cache = shipped, .strict = true});
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&context, other = exp_case(fmt::format("[{}]", 100 + i))] {
      EXPECT_EQ(context.configure(other.call).selection().match, Match::nearest);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(driver->count("clCreateProgramWithBinary"), 1);
}

TEST_F(Resolving, NoBinaryReachesAnotherDriver) {
  plant_real(shipped, item);
  const std::map<std::string, std::string> fields = {
      {"name", "device_name"},      {"vendor", "device_vendor"},   {"version", "device_version"},
      {"driver", "driver_version"}, {"platform", "platform_name"}, {"platform_version", "platform_version"}};
  for (const auto& [word, field] : fields) {
    use_driver(fmt::format("accept_any_binary {}='OpenCL 3.0 other'", word));
    EXPECT_TRUE(mentions(refusal({.cache = shipped}), field + " is 'OpenCL 3.0 other' here"));
    EXPECT_EQ(driver->count("clCreateProgramWithBinary") + driver->count("clCreateProgramWithSource"), 0);
  }
}

TEST_F(Resolving, ARefusedBinaryIsBuiltAgain) {
  const Choice winner = plant_real(shipped, item);
  for (const char* call : {"clCreateProgramWithBinary", "clBuildProgram", "clCreateKernel"}) {
    for (const int status : {-30, -42, -11}) {
      use_driver(fmt::format("call={} from=binary fail={}", call, status));
      std::vector<std::string> log;
      const Start result =
          start({.cache = shipped, .log = [&](std::string_view line) { log.emplace_back(line); }});
      EXPECT_EQ(result.origin, Origin::source);
      EXPECT_EQ(result.choice, winner.text());
      EXPECT_TRUE(mentions(result.misses, call));
      EXPECT_TRUE(mentions(log, fmt::format("({})", status)));
      EXPECT_TRUE(mentions(refusal({.cache = shipped}), call));
    }
  }
}

TEST_F(Resolving, TheFallbackBinaryAndThenOtherChoicesComeBeforeSource) {
  const Choice winner = plant_real(shipped, item);
  use_driver("call=clCreateProgramWithBinary times=1 fail=-42");
  const Start other = start({.cache = shipped});
  EXPECT_EQ(other.match, Match::untuned);
  EXPECT_EQ(other.source_builds, 0);

  use_driver("");
  const DeviceInfo device = current_device();
  Cache cache = Cache::open_to_write(shipped);
  ProgramRecord program =
      cache.program(device.identity, problem_of(item, device)->variant(winner).value()).value();
  program.fallback_binary = std::exchange(program.binary, "a cubin that this driver does not take");
  cache.store_program(device, program);
  const Start fallback = start({.cache = shipped, .strict = true});
  EXPECT_EQ(fallback.match, Match::exact);
  EXPECT_TRUE(mentions(fallback.misses, "cannot run"));
}

TEST_F(Resolving, AKernelsOwnGroupLimitShrinksTheGroups) {
  use_driver("type=gpu");
  plant_real(shipped, item);
  use_driver("type=gpu kernel_max_group=32");
  const Start cached = start({.cache = shipped, .strict = true});
  EXPECT_EQ(cached.match, Match::nearest);
  EXPECT_TRUE(mentions(cached.misses, "at most 32"));
  EXPECT_EQ(start({}).source_builds, 1);
}

TEST_F(Resolving, AnUpdatedDriverInAFleetRebuildsOnce) {
  std::vector<Path> boards;
  Choice winner;
  for (const char* name : {"Mali-G52", "Mali-G78", "Mali-G610"}) {
    use_driver(fmt::format("name={} driver=1", name));
    winner = plant_real(boards.emplace_back(folder / name), item);
  }
  merge_caches(boards, shipped);
  const Options options{.cache = shipped, .writable_cache = writable};

  use_driver("name=Mali-G78 driver=2 stub_binary");
  const Start first = start(options);
  EXPECT_EQ(first.source_builds, 1);
  EXPECT_EQ(first.choice, winner.text());
  EXPECT_TRUE(mentions(first.misses, "driver_version is '2' here but '1' in the cache"));
  const Start second = start(options);
  EXPECT_EQ(second.source_builds, 0);
  EXPECT_EQ(second.match, Match::exact);
  EXPECT_EQ(second.origin, Origin::writable_cache);
  EXPECT_EQ(driver->count("clCreateProgramWithBinary"), 1);
  EXPECT_EQ(driver->count("clCreateProgramWithBinary", "binary=own"), 1)
      << "not the stub, nor the old driver's";

  use_driver("name=Mali-G52 driver=1");
  EXPECT_EQ(start(options).origin, Origin::shipped_cache);
}

TEST_F(Resolving, NoTroubleWithTheWritableCacheFailsAnOperator) {
  const Path foreign = folder.write("notes.txt", "not a cache");
  for (const Path& path : {foreign, foreign / "below a file", folder.path()}) {
    EXPECT_TRUE(mentions(start({.writable_cache = path}).misses, "not kept for the next start")) << path;
  }
  EXPECT_EQ(bytes_of(foreign), "not a cache");
  EXPECT_TRUE(mentions(start({.writable_cache = writable, .writable_cache_limit = 1000}).misses, "no room"));
  EXPECT_FALSE(std::filesystem::exists(writable));

  plant(shipped, fake_device(), item);
  const std::string before = bytes_of(shipped);
  EXPECT_TRUE(mentions(start({.cache = shipped, .writable_cache = shipped}).misses, "never written"));
  EXPECT_EQ(bytes_of(shipped), before);
}

TEST_F(Resolving, ADamagedWritableCacheHeals) {
  EXPECT_EQ(start({.writable_cache = writable}).source_builds, 1);
  for (const bool truncate : {false, true}) {
    truncate ? std::filesystem::resize_file(writable, 5000)
             : execute_sql(writable, "UPDATE blobs SET zstd = x'00'");
    EXPECT_TRUE(mentions(start({.writable_cache = writable}).misses, "is damaged"));
    EXPECT_EQ(start({.writable_cache = writable}).origin, Origin::writable_cache);
    EXPECT_TRUE(verify_cache(writable).empty());
  }
}

TEST_F(Resolving, ADamagedCacheFallsBackButAWrongPathIsAnError) {
  plant(shipped, fake_device(), item);
  std::filesystem::resize_file(shipped, 5000);
  EXPECT_TRUE(mentions(start({.cache = shipped}).misses, "is damaged"));
  EXPECT_TRUE(mentions(refusal({.cache = shipped}), "is damaged"));
  for (const Path& path : {folder / "missing", folder.write("notes.txt", "not a cache")}) {
    EXPECT_TRUE(
        mentions(error_message([&] { open_context({.cache = path}); }, Code::bad_cache), path.string()));
  }
}

TEST_F(Resolving, StorageThatFailsAtAnyReadFallsBack) {
  plant_real(shipped, item);
  static int reads_left;
  const auto failing_read = +[](int file, void* bytes, std::size_t count, off_t at) {
    errno = EIO;
    return reads_left-- > 0 ? pread(file, bytes, count, at) : -1;
  };
  sqlite3_vfs* files = sqlite3_vfs_find(nullptr);
  for (const char* name : {"pread", "pread64"}) {
    files->xSetSystemCall(files, name, reinterpret_cast<sqlite3_syscall_ptr>(failing_read));
  }
  for (const int sound_reads : {0, 1, 2, 5, 12}) {
    reads_left = sound_reads;
    EXPECT_TRUE(mentions(refusal({.cache = shipped}), shipped.string()));
    reads_left = sound_reads;
    EXPECT_EQ(start({.cache = shipped}).origin, Origin::source);
  }
  files->xSetSystemCall(files, nullptr, nullptr);
}

TEST_F(Resolving, AFailedBuildReportsItsCause) {
  use_driver("call=clBuildProgram fail=-11");
  EXPECT_TRUE(mentions(error_message([&] { start({}); }, Code::driver), "CL_BUILD_PROGRAM_FAILURE"));
}

TEST_F(Resolving, UnalignedBytesServeAsACache) {
  plant_real(shipped, item);
  const std::string image = " " + bytes_of(shipped);
  const auto bytes = std::as_bytes(std::span(image)).subspan(1);
  EXPECT_EQ(start({.cache_bytes = bytes, .strict = true}).match, Match::exact);
  EXPECT_EQ(image.substr(1), bytes_of(shipped));
}

TEST(ResolvingOnTheHost, WinnersNeedNoBinaries) {
  const TempFolder folder;
  const Case item =
      parse_case(R"("op": "dequantize", "inputs": [{"shape": [1000], "dtype": "qasymm8", "scale": 0.5}])");
  const DeviceInfo host = describe_host();
  const Choice choice = problem_of(item, host)->default_choice(host.limits);
  Cache::open_to_write(folder / "host.db").store_winner(host, winner_of(item, host, choice));
  const Selection selection =
      Context::host({.cache = folder / "host.db", .strict = true}).configure(item.call).selection();
  EXPECT_EQ(selection.match, Match::exact);
  EXPECT_EQ(selection.origin, Origin::host);
  EXPECT_EQ(Context::host({.strict = true}).configure(item.call).selection().match, Match::untuned);
}

}  // namespace
}  // namespace acl_tune::test
