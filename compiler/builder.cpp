#include "compiler/builder.hpp"

#include <algorithm>

#include "compiler/process/serve.hpp"
#include "compiler/session.hpp"
#include "compiler/vendors/nvidia.hpp"
#include "compiler/vendors/pocl.hpp"
#include "runtime/core/error.hpp"
#include "runtime/opencl/program.hpp"

namespace acl_tune {

cl::Program Builder::program(const std::vector<Variant>& variants, const std::string& binary) {
  constexpr std::size_t kKept = 16;
  std::string key;
  for (const Variant& variant : variants) key += variant.key();
  const auto found = std::ranges::find_if(recent_, [&](const auto& entry) { return entry.first == key; });
  if (found != recent_.end()) return found->second;

  cl::Program result;
  if (!binary.empty()) to_status([&] { result = load_program(device_.context, device_.handle, binary); });
  if (result() == nullptr) result = build_program(device_.context, device_.handle, variants);
  if (recent_.size() == kKept) recent_.erase(recent_.begin());
  recent_.emplace_back(key, result);
  return result;
}

void Builder::compile_launches(const cl::Program& program, const BuildJob& job) const {
  const Limits& limits = device_.info.limits;
  for (const Use& use : job.uses) {
    announce(Stage::launching);
    // A launch that is refused here is only left to be compiled, or refused, later.
    to_status([&] {
      const Case used = parse_case(use.case_text);
      const auto plan = problem_of(used, limits)->plan(use.choice, limits);
      if (plan) pocl::compile_launches(device_, program, used.call, *plan);
    });
  }
  if (!job.uses.empty()) announce(Stage::building);
}

Message Builder::checked_cubin(const BuildJob& job, const std::string& ptx) const {
  std::string cubin;
  cl::Program program;
  announce(Stage::building);
  const Status made = to_status([&] {
    cubin = nvidia::link_cubin(device_.handle, ptx);
    program = load_program(device_.context, device_.handle, cubin);
  });
  if (!made.ok()) return Message::of(ptx, "", "PTX is stored in place of machine code: " + made.message);
  for (const Variant& variant : job.variants) {
    announce(Stage::launching);
    const auto use = std::ranges::find(job.uses, variant.key(), &Use::variant_key);
    if (use == job.uses.end()) fail(Code::internal, "there is no call to check {} with", variant.label());
    checker_(program, variant, *use);
  }
  return Message::of(cubin, ptx, "");
}

Message Builder::build(const BuildJob& job) {
  const Identity& identity = device_.info.identity;
  const bool candidate = job.purpose == Purpose::candidate;
  const cl::Program built =
      candidate ? program(job.variants) : build_program(device_.context, device_.handle, job.variants);
  if (pocl::drives(identity)) {
    if (job.purpose != Purpose::plain) compile_launches(built, job);
    // Asking for a binary makes PoCL compile every kernel once more. Its cache folder passes the work on.
    if (candidate) return Message::of("", "", "");
  }
  const std::string binary = program_binary(built, device_.handle);
  if (job.purpose == Purpose::native && nvidia::drives(identity)) return checked_cubin(job, binary);
  return Message::of(binary, "", "");
}

}  // namespace acl_tune
