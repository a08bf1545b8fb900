#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/report/data.hpp"
#include "runtime/core/error.hpp"
#include "runtime/formats/file.hpp"

namespace acl_tune::cli {
namespace {

// With its length given, so that the compiler need not count 250,000 characters.
using namespace std::string_view_literals;
constexpr std::string_view kPage =
#include "report_page.inc"
    ""sv;
constexpr std::string_view kDataMark = "{{data}}";

struct ReportArguments {
  std::filesystem::path cache;
  std::filesystem::path output;
};

int write_report(const ReportArguments& arguments) {
  Cache cache = Cache::open_to_read(arguments.cache);
  std::error_code absent;
  if (std::filesystem::equivalent(arguments.cache, arguments.output, absent)) {
    reject("--output {} would overwrite the cache", arguments.output.string());
  }
  const std::string data = report_data(cache, arguments.cache.filename().string());
  const std::size_t mark = kPage.find(kDataMark);
  write_file(arguments.output, {kPage.substr(0, mark), data, kPage.substr(mark + kDataMark.size())});
  fmt::print(stderr, "Wrote {}\n", arguments.output.string());
  return kDone;
}

}  // namespace

Command report_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  return {.name = "report",
          .summary = "Show a cache's winners and searches as one HTML page; needs no device",
          .examples = {"acl-tune report --cache model.db --output model.html"},
          .options = {{"--cache", "The cache to show; it is only read", &arguments->cache, true},
                      {"--output", "The HTML file to write", &arguments->output, true}},
          .run = [arguments] { return write_report(*arguments); }};
}

}  // namespace acl_tune::cli
