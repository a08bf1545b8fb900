#include "tuner/custom/data.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

#include "runtime/core/error.hpp"
#include "tuner/reference/parts.hpp"
#include "tuner/statistics.hpp"

namespace acl_tune {
namespace {

constexpr std::size_t kBlockElements = 4096;

/// Room for another order of summation, and no more.
double usual_tolerance(DataType type) {
  if (type == DataType::f16) return 1e-2;
  return type == DataType::f32 ? 1e-4 : type == DataType::f64 ? 1e-10 : 0;
}

/// The median magnitude of a sample of the elements. Zeros are left out, and so are elements whose bytes are
/// all alike, as they are where nothing was written.
double typical_size(DataType type, std::span<const std::byte> elements) {
  constexpr std::size_t kSample = 4096;
  const auto size = static_cast<std::size_t>(info(type).bytes);
  const std::size_t step = size * ((elements.size() / size / kSample) | 1);
  std::vector<double> sizes;
  for (std::size_t at = 0; at < elements.size(); at += step) {
    const auto element = elements.subspan(at, size);
    const double value = std::abs(reference::decode(type, element).front());
    if (std::isfinite(value) && value > 0 &&
        std::ranges::count(element, element.front()) < std::ssize(element))
      sizes.push_back(value);
  }
  return sizes.empty() ? 0 : median(sizes);
}

std::string index_text(const Shape& shape, std::int64_t flat) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; flat /= shape[axis]) index[axis] = flat % shape[axis];
  return to_text(index);
}

}  // namespace

KernelData::KernelData(const Description& description, const Call& call)
    : Reference(call), description_(description), checks_(read_checks(description)) {}

void KernelData::fill(std::size_t input, Fill /*fill*/, reference::Random& /*random*/,
                      reference::Writer& writer) const {
  for (const BufferChecks& buffer : checks_) {
    if (buffer.argument->input == input)
      writer.write_bytes(buffer.fill.elements(description_, call(), *buffer.argument));
  }
}

void KernelData::expect(std::vector<Bytes> standard) {
  targets_.clear();
  for (const BufferChecks& buffer : checks_) {
    if (!buffer.compared) continue;
    const KernelArgument& argument = *buffer.argument;
    const Tolerance& given = buffer.tolerance;
    Target target{&buffer,
                  buffer.expected ? buffer.expected->elements(description_, call(), argument)
                                  : std::move(standard.at(argument.output.value_or(0))),
                  given.absolute.value_or(0), given.relative.value_or(0)};
    if (!given.absolute && !given.relative) {
      // A sum that happens to cancel has the error of a typical one.
      target.relative = usual_tolerance(argument.type.scalar);
      target.absolute =
          given.total.value_or(target.relative * typical_size(argument.type.scalar, target.elements));
    }
    targets_.push_back(std::move(target));
  }
}

std::optional<std::string> KernelData::compare_part(const Target& target, const std::byte* found,
                                                    std::size_t first, std::size_t end, double& total) const {
  const KernelArgument& argument = *target.buffer->argument;
  const Tensor& tensor = tensor_of(call(), argument);
  const auto size = static_cast<std::size_t>(info(tensor.dtype).bytes);
  const bool by_bytes = !info(tensor.dtype).is_float && target.absolute == 0 && target.relative == 0;
  const std::size_t block = kBlockElements * size;
  for (std::size_t start = first * size; start < end * size; start += block) {
    const auto wanted_bytes = std::span(target.elements).subspan(start, std::min(block, end * size - start));
    if (std::memcmp(wanted_bytes.data(), found + start, wanted_bytes.size()) == 0) continue;
    const std::vector<double> wanted = reference::decode(tensor.dtype, wanted_bytes);
    const std::vector<double> got = reference::decode(tensor.dtype, {found + start, wanted_bytes.size()});
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (argument.type.lanes == 3 && i % 4 == 3) continue;
      const bool same = by_bytes ? std::memcmp(&wanted_bytes[i * size], found + start + i * size, size) == 0
                                 : got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]));
      if (same) continue;
      const double difference = std::abs(got[i] - wanted[i]);
      const double allowed =
          std::isfinite(wanted[i]) ? target.absolute + target.relative * std::abs(wanted[i]) : 0;
      total += difference;
      if (!by_bytes && difference <= allowed) continue;
      return fmt::format("{}{} is {:.9g}, but should be {:.9g} within {:.3g}", argument.name,
                         index_text(tensor.shape, static_cast<std::int64_t>(start / size + i)), got[i],
                         wanted[i], allowed);
    }
  }
  return std::nullopt;
}

std::optional<std::string> KernelData::compare(const Target& target, const std::byte* found) const {
  const KernelArgument& argument = *target.buffer->argument;
  std::atomic<double> sum = 0;
  const auto judge = [&](std::int64_t first, std::int64_t end) {
    double own = 0;
    auto error =
        compare_part(target, found, static_cast<std::size_t>(first), static_cast<std::size_t>(end), own);
    sum += own;
    return error;
  };
  const std::int64_t count = std::ssize(target.elements) / info(argument.type.scalar).bytes;
  if (auto error = reference::judge_in_parts(count, kBlockElements, judge)) return error;
  const double total = sum;
  const double allowed = target.buffer->tolerance.total.value_or(total);
  if (total <= allowed) return std::nullopt;
  return fmt::format("the differences in {} add up to {:.3g}, but may reach only {:.3g}", argument.name,
                     total, allowed);
}

std::optional<std::string> KernelData::find_error(reference::Buffers /*inputs*/,
                                                  reference::Buffers outputs) const {
  for (const Target& target : targets_) {
    if (auto error = compare(target, outputs[target.buffer->argument->output.value_or(0)])) return error;
  }
  return std::nullopt;
}

}  // namespace acl_tune
