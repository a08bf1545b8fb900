#include "compiler/build_job.hpp"

#include <algorithm>
#include <utility>

#include "compiler/process/protocol.hpp"
#include "runtime/core/error.hpp"

namespace acl_tune {

BuildJob BuildJob::only(std::vector<Variant> part) const {
  BuildJob job{purpose, std::move(part)};
  for (const Variant& variant : job.variants) {
    const std::string key = variant.key();
    std::ranges::copy_if(uses, std::back_inserter(job.uses),
                         [&](const Use& use) { return use.variant_key == key; });
  }
  return job;
}

Choice read_choice(Message& message) {
  std::optional<Choice> choice = Settings::parse(message.read<std::string>());
  if (!choice) fail(Code::internal, "a worker was sent malformed settings");
  return std::move(*choice);
}

void write_variants(Message& message, const std::vector<Variant>& variants) {
  message.write(variants.size());
  for (const Variant& variant : variants) {
    const Family& family = *variant.family;
    message.append(Message::of(family.name, family.source, family.build_options, family.batchable,
                               family.source_hash, family.version, variant.options.text()));
  }
}

std::vector<Variant> read_variants(Message& message) {
  const auto text = [&] { return message.read<std::string>(); };
  std::vector<Variant> variants(message.read<std::size_t>());
  for (Variant& variant : variants) {
    variant.family =
        std::make_shared<const Family>(Family{text(), text(), text(), message.read<bool>(), text(), text()});
    variant.options = read_choice(message);
  }
  return variants;
}

Message build_request(const BuildJob& job) {
  Message message = Message::of(RequestKind::build, job.purpose, job.uses.size());
  for (const Use& use : job.uses)
    message.write(use.variant_key).write(use.case_text).write(use.choice.text());
  write_variants(message, job.variants);
  return message;
}

BuildJob read_build_job(Message& message) {
  BuildJob job{message.read<Purpose>()};
  job.uses.resize(message.read<std::size_t>());
  for (Use& use : job.uses)
    use = {message.read<std::string>(), message.read<std::string>(), read_choice(message)};
  job.variants = read_variants(message);
  return job;
}

}  // namespace acl_tune
