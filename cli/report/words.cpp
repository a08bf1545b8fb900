#include "cli/report/words.hpp"

#include <fmt/core.h>

#include <span>
#include <vector>

#include "runtime/core/tensor.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune::cli {
namespace {

struct Phrase {
  std::string_view axis;
  std::string_view value;  ///< "*" for any that no earlier line has.
  std::string_view words;  ///< "{}" is the value. Empty if the setting goes without saying.
  std::string_view lanes;  ///< If given, the line holds only for choices with these lanes.
};

// In the order of the sentence.
constexpr auto kOpenClPhrases = std::to_array<Phrase>({
    {"strategy", "grid", "the data is spread over many work-items"},
    {"strategy", "loop", "each work-item loops over a long run"},
    {"strategy", "item", "each work-item sums its own values"},
    {"strategy", "team", "a team of work-items shares each sum"},
    {"lanes", "rows", ""},
    {"lanes", "columns", "one channel or row in each vector lane"},
    {"lanes", "tiles", "whole rows or images taken in tiles, through local memory"},
    {"lanes", "images", "images read in the order of memory"},
    {"scope", "dense", ""},
    {"scope", "strided", ""},
    {"scope", "generic", "the kernel that takes any view"},
    {"vec", "1", "one value at a time"},
    {"vec", "*", "vectors of {} values"},
    {"items", "1", ""},
    {"items", "*", "up to {} vectors for each work-item"},
    {"block", "1", ""},
    {"block", "*", "blocks of {} vectors"},
    {"rounds", "1", ""},
    {"rounds", "*", "teams or runs of tiles {} times the least size", "tiles"},
    {"rounds", "*", "segments of {} times the least length", "images"},
    {"rounds", "*", "up to {} blocks for each work-item"},
    {"local", "1", "one work-item in a group"},
    {"local", "*", "groups of {} work-items"},
    {"group", "0", ""},
    {"group", "*", "a kernel compiled for groups of {}"},
    {"width", "1", ""},
    {"width", "*", "tiles of {} times the least size", "tiles"},
    {"width", "*", "at least {} vectors of channels side by side"},
    {"split", "0", "one launch"},
    {"split", "1", "sums split into segments, which the last launch joins"},
    {"split", "2", "sums split into segments, joined by an extra launch"},
    {"arithmetic", "single", ""},
    {"arithmetic", "half", "half-precision arithmetic in the last step"},
    {"stream", "0", ""},
    {"stream", "1", "stores that bypass the caches"},
    {"batch_modifier", "0", ""},
    {"batch_modifier", "*", "Mali's batch size modifier at {}"},
});

constexpr auto kHostPhrases = std::to_array<Phrase>({
    {"target", "plain", "a plain loop"},
    {"target", "neon", "Neon instructions"},
    {"target", "avx2", "AVX2 instructions"},
    {"target", "avx512", "AVX-512 instructions"},
    {"unroll", "1", ""},
    {"unroll", "*", "unrolled {} times"},
    {"threads", "1", "on one thread"},
    {"threads", "*", "on {} threads"},
    {"block", "0", ""},
    {"block", "*", "each claiming {} elements at a time"},
    {"stream", "0", ""},
    {"stream", "1", "stores that bypass the caches"},
});

std::string with_crosses(std::span<const std::int64_t> extents) {
  std::vector<std::string> parts;
  for (const std::int64_t extent : extents) parts.push_back(std::to_string(extent));
  return join(parts, "×");
}

std::string group_words(std::span<const std::int64_t> local) {
  while (!local.empty() && local.back() == 1) local = local.first(local.size() - 1);
  return local.empty() ? "one work-item in a group" : "groups of " + with_crosses(local) + " work-items";
}

}  // namespace

std::string plain_words(const Choice& choice, Vocabulary vocabulary, const std::optional<LocalSize>& local) {
  std::span<const Phrase> phrases;
  if (vocabulary == Vocabulary::opencl) phrases = kOpenClPhrases;
  if (vocabulary == Vocabulary::host) phrases = kHostPhrases;

  std::vector<std::string> parts;
  Choice unsaid = choice;
  if (vocabulary == Vocabulary::users && local) {
    parts.push_back(group_words(*local));
    unsaid.erase("local_x").erase("local_y").erase("local_z");
  }
  for (const Phrase& phrase : phrases) {
    const std::string_view value = unsaid.word(phrase.axis);
    if (value.empty() || (phrase.value != "*" && phrase.value != value)) continue;
    if (!phrase.lanes.empty() && phrase.lanes != choice.word("lanes")) continue;
    if (!phrase.words.empty()) parts.push_back(fmt::format(fmt::runtime(phrase.words), value));
    unsaid.erase(phrase.axis);
  }
  if (!parts.empty() && parts[0][0] >= 'a') parts[0][0] -= 'a' - 'A';
  for (const auto& [name, value] : unsaid.values()) parts.push_back(fmt::format("{}={}", name, value));
  return parts.empty() ? "There is nothing to choose." : join(parts, "; ") + ".";
}

std::string plain_words(const Call& call) {
  std::vector<std::string> parts = {call.op};
  std::vector<std::string> inputs;
  bool has_views = false;
  for (const Tensor& input : call.inputs) {
    inputs.push_back(fmt::format("{} {}", info(input.dtype).name, with_crosses(input.shape)));
    has_views = has_views || input.offset != 0 || input.strides != dense_strides(input.shape);
  }
  if (!inputs.empty()) parts.push_back(join(inputs, ", "));
  if (const auto layout = call.parameters.find("layout"); layout != call.parameters.end()) {
    if (const auto* word = std::get_if<std::string>(&layout->second)) parts.push_back(*word);
  }
  if (has_views) parts.emplace_back("view");
  if (!call.outputs.empty() && call.outputs[0].alias) parts.emplace_back("in place");
  return join(parts, " · ");
}

}  // namespace acl_tune::cli
