#include "runtime/core/kernel_source.hpp"

#include <zstd.h>

#include <set>

#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

#include "embedded_kernels.inc"

std::string decompressed_bundle() {
  std::string text(kBundleSize, '\0');
  const std::size_t frame = ZSTD_findFrameCompressedSize(kCompressedBundle, sizeof kCompressedBundle);
  if (ZSTD_decompress(text.data(), text.size(), kCompressedBundle, frame) != kBundleSize) {
    fail(Code::internal, "the embedded kernels cannot be decompressed");
  }
  return text;
}

std::string_view embedded_file(const std::string& name) {
  static const std::string bundle = decompressed_bundle();
  const std::string heading = '\f' + name + '\n';
  const std::size_t at = bundle.find(heading);
  if (at == std::string::npos) fail(Code::internal, "no kernel file {} is embedded", name);
  const std::string_view rest = std::string_view(bundle).substr(at + heading.size());
  return rest.substr(0, rest.find('\f'));
}

void append_expanded(std::string& source, const std::string& name, std::set<std::string>& seen) {
  if (!seen.insert(name).second) return;
  constexpr std::string_view kInclude = "\n#include \"";
  std::string_view rest = embedded_file(name);
  for (std::size_t at = rest.find(kInclude); at != std::string_view::npos; at = rest.find(kInclude)) {
    source += rest.substr(0, at + 1);
    rest.remove_prefix(at + kInclude.size());
    const std::size_t quote = rest.find('"');
    append_expanded(source, std::string(rest.substr(0, quote)), seen);
    rest.remove_prefix(quote + 1);
  }
  source += rest;
}

}  // namespace

std::shared_ptr<const Family> embedded_family(std::string_view name, int launch_rule) {
  std::string source;
  std::set<std::string> seen;
  append_expanded(source, std::string(name) + ".cl", seen);
  // -w: PoCL prints its count of warnings, and a library must not print.
  return make_family(std::string(name), std::move(source), std::to_string(launch_rule), "-w", true);
}

}  // namespace acl_tune
