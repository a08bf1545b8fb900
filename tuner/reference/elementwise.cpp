#include "tuner/reference/elementwise.hpp"

#include <fmt/core.h>

#include "runtime/core/text.hpp"
#include "tuner/reference/parts.hpp"

namespace acl_tune::reference {
namespace {

// A large input repeats after this many values. Being prime, it lines up with no row, vector or group.
constexpr std::int64_t kPeriod = 65521;
constexpr int kMostRepeatsTried = 256;

void read_block(std::vector<Reader>& inputs, std::int64_t first, std::int64_t total, Block& block) {
  block.first = first;
  block.size = static_cast<std::size_t>(std::min<std::int64_t>(Block::kCapacity, total - first));
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i].read(std::span(block.in.at(i)).first(block.size));
}

std::string inputs_text(const Call& call, const Block& block, std::size_t element) {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    values.push_back(value_text(call.inputs[i].dtype, block.in[i][element]));
  }
  return join(values, ", ");
}

/// A few F16 subnormals are part of ordinary data; many mean that it is dying away.
bool is_ordinary(DataType type, std::span<const double> values) {
  const double least = type == DataType::f16 ? kF16MinNormal : kF32MinNormal;
  const auto subnormal = [&](double value) { return value != 0 && std::abs(value) < least; };
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); }) &&
         std::ranges::count_if(values, subnormal) <= (type == DataType::f16 ? std::ssize(values) / 64 : 0);
}

}  // namespace

void Elementwise::fill(std::size_t input, Fill fill, Random& random, Writer& writer) const {
  const DataType type = call().inputs[input].dtype;
  const std::int64_t total = element_count(call().inputs[input].shape);
  const auto count = static_cast<std::size_t>(std::min(total, kPeriod));
  const Bytes period = encode(type, fill == Fill::timing ? ordinary_values(type, domain(input), count, random)
                                                         : awkward_values(type, count, random));
  for (std::int64_t left = total; left > 0; left -= kPeriod) {
    const auto bytes = static_cast<std::size_t>(std::min(left, kPeriod) * info(type).bytes);
    writer.write_bytes(std::span(period).first(bytes));
  }
}

std::optional<std::string> Elementwise::find_error(Buffers inputs, Buffers outputs) const {
  return judge_in_parts(element_count(call().outputs[0].shape), Block::kCapacity, [&](auto begin, auto end) {
    return find_error_between(inputs, outputs, begin, end);
  });
}

std::optional<std::string> Elementwise::find_error_between(Buffers inputs, Buffers outputs,
                                                           std::int64_t begin, std::int64_t end) const {
  std::vector<Reader> arguments = input_readers(inputs);
  std::vector<Reader> results;
  for (std::size_t i = 0; i < outputs.size(); ++i) results.emplace_back(call().outputs[i], outputs[i]);
  for (Reader& reader : arguments) reader.seek(begin);
  for (Reader& reader : results) reader.seek(begin);

  const auto block = std::make_unique<Block>();
  std::array<double, Block::kCapacity> values;
  for (std::int64_t first = begin; first < end; first += std::ssize(values)) {
    read_block(arguments, first, end, *block);
    evaluate(*block);
    const auto got = std::span(values).first(block->size);
    for (std::size_t output = 0; output < results.size(); ++output) {
      results[output].read(got);
      if (auto error = judge(*block, output, got)) return error;
    }
  }
  return std::nullopt;
}

std::optional<std::string> Elementwise::judge(const Block& block, std::size_t output,
                                              std::span<const double> got) const {
  const DataType type = call().outputs[output].dtype;
  const bool signed_zero = sign_of_zero_matters();
  const auto is_right = [&](const Block& expected, std::size_t i) {
    const Allowed& allowed = expected.out[output][i];
    if (signed_zero && allowed.low == 0 && std::signbit(allowed.low) != std::signbit(got[i])) return false;
    return accepts(type, allowed, got[i]);
  };
  std::unique_ptr<Block> flushed;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (is_right(block, i)) continue;
    if (!flushed) flushed = with_subnormals_flushed(block);
    if (is_right(*flushed, i)) continue;
    const std::int64_t position = block.first + static_cast<std::int64_t>(i);
    return fmt::format("{} (inputs there: {})",
                       describe_mismatch(call(), output, position, block.out[output][i], got[i]),
                       inputs_text(call(), block, i));
  }
  return std::nullopt;
}

/// A device may take F32 subnormal inputs for zero.
std::unique_ptr<Block> Elementwise::with_subnormals_flushed(const Block& block) const {
  auto flushed = std::make_unique<Block>(block);
  for (auto& input : flushed->in) {
    for (double& value : input) {
      if (is_f32_subnormal(value)) value = std::copysign(0.0, value);
    }
  }
  evaluate(*flushed);
  return flushed;
}

std::optional<int> Elementwise::safe_repeats(Buffers inputs) const {
  if (!info(output_type()).is_float) return std::nullopt;
  std::vector<Reader> readers = input_readers(inputs);
  const auto block = std::make_unique<Block>();
  read_block(readers, 0, element_count(call().outputs[0].shape), *block);
  auto earlier = block->in;
  int calls = 0;
  while (calls < kMostRepeatsTried && feed_back(*block)) {
    if (++calls % 2 != 0) continue;
    if (block->in == earlier) return std::nullopt;  // At rest, or changing sign for ever.
    earlier = block->in;
  }
  return std::max(1, calls - calls / 5);  // Elements outside the block may go a little sooner.
}

/// One call in place. Returns whether the data is still ordinary.
bool Elementwise::feed_back(Block& block) const {
  evaluate(block);
  bool ordinary = true;
  for (std::size_t output = 0; output < call().outputs.size(); ++output) {
    const Tensor& tensor = call().outputs[output];
    if (!tensor.alias) continue;
    const auto values = std::span(block.in[*tensor.alias]).first(block.size);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = rounded(tensor.dtype, (block.out[output][i].low + block.out[output][i].high) / 2);
    }
    ordinary = ordinary && is_ordinary(tensor.dtype, values);
  }
  return ordinary;
}

bool Elementwise::overwrites(std::size_t input) const {
  return std::ranges::any_of(call().outputs, [&](const Tensor& output) { return output.alias == input; });
}

bool Elementwise::in_place() const { return overwrites(0) || overwrites(1); }

std::vector<Reader> Elementwise::input_readers(Buffers inputs) const {
  std::vector<Reader> readers;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    readers.emplace_back(broadcast_view(call().inputs[i], call().outputs[0].shape), inputs[i]);
  }
  return readers;
}

}  // namespace acl_tune::reference
