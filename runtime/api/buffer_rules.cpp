#include "runtime/api/buffer_rules.hpp"

#include <algorithm>

#include "runtime/core/error.hpp"

namespace acl_tune {

BufferRules::BufferRules(const Call& call, std::int64_t workspace_bytes) : call_(call) {
  footprints_.reserve(call.inputs.size() + call.outputs.size() + 1);
  for (const Tensor& tensor : call.inputs) footprints_.push_back(footprint(tensor));
  for (const Tensor& tensor : call.outputs) footprints_.push_back(footprint(tensor));
  footprints_.push_back(footprint(workspace_bytes));
}

void BufferRules::check(std::span<const Place> places) const {
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i].size < footprints_[i].end) {
      reject("{} needs a buffer of {} bytes, but has {}", label(i), footprints_[i].end, places[i].size);
    }
  }
  for (std::size_t written = call_.inputs.size(); written < places.size(); ++written) {
    for (std::size_t other = 0; other < written; ++other) {
      if (places[other].root == places[written].root) check_apart(places, written, other);
    }
  }
}

void BufferRules::check_apart(std::span<const Place> places, std::size_t written, std::size_t other) const {
  const Footprint& a = footprints_[written];
  const Footprint& b = footprints_[other];
  const std::int64_t distance = places[other].start - places[written].start;
  const bool same_view = other < call_.inputs.size() && a.first == distance + b.first && a.width == b.width &&
                         a.steps == b.steps;
  // This covers the input that is overwritten, and the same one given twice, as in x *= x.
  if (same_view && is_in_place(written)) return;
  if (!share_bytes(a, b, distance)) return;
  reject("{} overlaps {}; {}", label(written), name(other),
         same_view ? "to write over an input, configure the call with in_place"
                   : "what is written must lie apart from every other view");
}

bool BufferRules::is_in_place(std::size_t buffer) const {
  const std::size_t output = buffer - call_.inputs.size();
  return output < call_.outputs.size() && call_.outputs[output].alias;
}

bool BufferRules::is_written(std::size_t buffer) const {
  return buffer >= call_.inputs.size() ||
         std::ranges::any_of(call_.outputs, [&](const Tensor& output) { return output.alias == buffer; });
}

std::string BufferRules::name(std::size_t buffer) const {
  if (buffer < call_.inputs.size()) return fmt::format("inputs[{}]", buffer);
  const std::size_t output = buffer - call_.inputs.size();
  return output < call_.outputs.size() ? fmt::format("outputs[{}]", output) : "the workspace";
}

std::string BufferRules::label(std::size_t buffer) const { return call_.op + ": " + name(buffer); }

}  // namespace acl_tune
