#include "runtime/core/kernel_source.hpp"

#include <algorithm>
#include <set>

#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

constexpr EmbeddedFile kFiles[] = {
#include "embedded_kernels.inc"
};

void append_expanded(std::string& source, const std::string& name, std::set<std::string>& seen) {
  if (!seen.insert(name).second) return;
  const auto* file = std::ranges::find(kFiles, name, &EmbeddedFile::name);
  if (file == std::end(kFiles)) fail(Code::internal, "no kernel file {} is embedded", name);
  constexpr std::string_view kInclude = "\n#include \"";
  std::string_view rest = file->text;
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
