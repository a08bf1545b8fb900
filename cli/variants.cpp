#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "compiler/compile.hpp"
#include "tuner/custom/load.hpp"

namespace acl_tune::cli {
namespace {

struct VariantsArguments {
  std::filesystem::path workload;
  std::string op;
  bool json = false;
};

std::string as_json(const std::vector<Variant>& variants) {
  Json list = Json::array();
  for (const Variant& variant : variants) {
    Json options = Json::object();
    for (const auto& [name, value] : variant.options.values()) options[name] = value;
    list.push_back({{"family", variant.family->name},
                    {"options", options},
                    {"needs_half_arithmetic", variant.needs_half_arithmetic}});
  }
  return json_text({{"variants", list}});
}

std::string as_table(const std::vector<Variant>& variants) {
  Table table({"family", "options"});
  for (const Variant& variant : variants) table.add_row({variant.family->name, variant.options.text()});
  return table.text() + counted(variants.size(), "variant") + '\n';
}

int show_variants(const VariantsArguments& arguments) {
  VariantFilter filter{.op = arguments.op};
  if (!arguments.workload.empty()) filter.workload = load_workload(arguments.workload);
  const std::vector<Variant> variants = list_variants(filter);
  fmt::print("{}", arguments.json ? as_json(variants) : as_table(variants));
  return kDone;
}

}  // namespace

Command variants_command() {
  const auto arguments = std::make_shared<VariantsArguments>();
  return {
      .name = "variants",
      .summary = "List the variants that can be compiled",
      .examples = {"acl-tune variants --op instance_norm", "acl-tune variants model.json --json"},
      .options = {{"WORKLOAD", "Only the variants that can serve this file's calls", &arguments->workload},
                  {"--op", "Only this operator's variants", &arguments->op},
                  json_option(arguments->json)},
      .run = [arguments] { return show_variants(*arguments); }};
}

}  // namespace acl_tune::cli
