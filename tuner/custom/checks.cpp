#include "tuner/custom/checks.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "runtime/formats/file.hpp"
#include "tuner/npy.hpp"
#include "tuner/reference/formats.hpp"
#include "tuner/reference/random.hpp"
#include "tuner/reference/view.hpp"

namespace acl_tune {
namespace {

constexpr std::int64_t kUsualHighestInteger = 99;

std::size_t byte_count(const Tensor& tensor) { return static_cast<std::size_t>(buffer_bytes(tensor)); }

void store_element(DataType type, const Value& value, std::byte* element) {
  if (type != DataType::f16) return store_value(type, value, element);
  const reference::Half half(value.real());
  std::memcpy(element, &half, sizeof half);
}

Bytes computed_elements(const Expression& formula, std::vector<Value> values, const Tensor& tensor) {
  Bytes bytes(byte_count(tensor));
  const auto size = static_cast<std::size_t>(info(tensor.dtype).bytes);
  values.emplace_back();
  const bool varies = std::ranges::count(formula.used(), values.size() - 1) > 0;
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    if (at > 0 && !varies) {
      std::memcpy(&bytes[at], bytes.data(), size);
      continue;
    }
    values.back() = static_cast<std::int64_t>(at / size);
    const Value value = formula.evaluate(values);
    const Status stored = to_status([&] { store_element(tensor.dtype, value, &bytes[at]); });
    if (!stored.ok()) formula.refuse(stored.message);
  }
  return bytes;
}

Bytes random_elements(const Contents& contents, std::span<const Value> dimensions, const Tensor& tensor) {
  const bool real = info(tensor.dtype).is_float;
  std::array<Value, 2> bounds = {Value(), Value(real ? 1 : kUsualHighestInteger)};
  for (std::size_t i = 0; i < contents.bounds.size(); ++i) {
    bounds.at(i) = contents.bounds[i].evaluate(dimensions);
    std::array<std::byte, sizeof(double)> element{};
    const Status stored = to_status([&] { store_element(tensor.dtype, bounds.at(i), element.data()); });
    if (!stored.ok()) contents.bounds[i].refuse(stored.message);
  }
  if (bounds[1] < bounds[0]) contents.bounds[1].refuse("is below the lower bound");
  const double low = bounds[0].real();
  const double high = bounds[1].real();
  const auto first = real ? 0 : static_cast<std::uint64_t>(bounds[0].integer());
  const auto count = real ? 0 : static_cast<std::uint64_t>(bounds[1].integer()) - first + 1;

  reference::Random random(contents.seed);
  Bytes bytes(byte_count(tensor));
  const auto size = static_cast<std::size_t>(info(tensor.dtype).bytes);
  reference::Writer writer(tensor, bytes.data());
  std::array<double, 1024> block{};
  for (std::size_t at = 0; real && at < bytes.size(); at += size * block.size()) {
    for (double& value : block) value = random.uniform(low, high);
    writer.write(std::span(block).first(std::min(block.size(), (bytes.size() - at) / size)));
  }
  for (std::size_t at = 0; !real && at < bytes.size(); at += size) {
    const std::uint64_t value = count == 0 ? random.bits() : first + random.bits() % count;
    std::memcpy(&bytes[at], &value, size);
  }
  return bytes;
}

Bytes file_elements(const std::filesystem::path& path, Tensor tensor, const KernelArgument& buffer) {
  if (lower_case(path.extension().string()) == ".npy") {
    // A buffer that has only a length takes an array of any shape.
    const Shape found = buffer.expressions.size() == 1 ? read_npy(path).shape : tensor.shape;
    if (element_count(found) == element_count(tensor.shape)) tensor.shape = found;
    return read_npy(path, tensor, buffer.name);
  }
  const std::string raw = read_file(path, byte_count(tensor));
  if (raw.size() != byte_count(tensor))
    reject("{}: holds {} bytes, but {} has {}", path.string(), raw.size(), buffer.name, byte_count(tensor));
  const auto bytes = std::as_bytes(std::span(raw));
  return {bytes.begin(), bytes.end()};
}

Contents read_contents(const JsonValue& json, const Description& description, std::uint64_t seed) {
  std::vector<std::string> names = description.names;
  names.resize(description.dimension_count());
  Contents contents{.seed = seed};
  if (json.is_object()) json.allow_keys({"random", "seed", "file"});
  if (json.is_string() && lower_case(json.string()) == "random") return contents;
  if (json.is_string() && lower_case(json.string()).ends_with(".npy"))
    json.refuse(R"(write {"file": )" + json.dump() + "}");
  if (!json.is_object()) {
    names.emplace_back("i");
    contents.formula = Expression::read(json, names);
  } else if (const auto file = json.find("file")) {
    json.allow_keys({"file"});
    contents.file = file->string();
    contents.folder = description.json.at("folder").string();
    if (contents.file.empty()) file->refuse("the name is empty");
  } else {
    contents.bounds = read_expressions(json.at("random"), names, 2);
    if (contents.bounds.size() != 2) json.at("random").refuse("must be the least and the greatest value");
    if (const auto own = json.find("seed")) contents.seed = static_cast<std::uint64_t>(own->integer());
  }
  return contents;
}

Tolerance read_tolerance(const JsonValue& json) {
  json.allow_keys({"absolute", "relative", "total"});
  const auto bound = [&](std::string_view key) {
    const std::optional<JsonValue> value = json.find(key);
    if (value && value->number() < 0) value->refuse("must not be negative");
    return value ? std::optional(value->number()) : std::nullopt;
  };
  return {bound("absolute"), bound("relative"), bound("total")};
}

BufferChecks read_buffer_checks(const JsonValue& json, const Description& description, std::size_t position) {
  const KernelArgument& buffer = description.arguments[position];
  BufferChecks checks{.argument = &buffer, .fill = {.seed = position}, .compared = buffer.output.has_value()};
  if (const auto fill = json.find("fill")) {
    if (!buffer.input)
      fill->refuse("the kernel only writes this buffer; give it the access read_write to fill it");
    checks.fill = read_contents(*fill, description, position);
  }
  for (const std::string_view key : {"expected", "tolerance", "check"}) {
    if (json.find(key) && !buffer.output) json.at(key).refuse("the kernel only reads this buffer");
  }
  if (const auto expected = json.find("expected")) {
    checks.expected = read_contents(*expected, description, position);
    if (!checks.expected->formula && checks.expected->file.empty()) expected->refuse("cannot be random");
  }
  const std::optional<JsonValue> common = description.json.find("tolerance");
  const Tolerance of_reals = common ? read_tolerance(*common) : Tolerance{};
  if (info(buffer.type.scalar).is_float) checks.tolerance = of_reals;
  if (const auto own = json.find("tolerance")) checks.tolerance = read_tolerance(*own);
  if (const auto check = json.find("check")) checks.compared = check->boolean();
  return checks;
}

}  // namespace

const Tensor& tensor_of(const Call& call, const KernelArgument& buffer) {
  return buffer.input ? call.inputs.at(*buffer.input) : call.outputs.at(buffer.output.value_or(0));
}

Bytes Contents::elements(const Description& description, const Call& call,
                         const KernelArgument& buffer) const {
  const std::vector<Value> dimensions = dimension_values(description, call);
  const Tensor& tensor = tensor_of(call, buffer);
  if (formula) return computed_elements(*formula, dimensions, tensor);
  if (file.empty()) return random_elements(*this, dimensions, tensor);
  std::string name = file;
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    const std::string mark = '{' + description.names[i] + '}';
    for (std::size_t at = 0; (at = name.find(mark, at)) != std::string::npos;)
      name.replace(at, mark.size(), dimensions[i].text());
  }
  return file_elements(folder / name, tensor, buffer);
}

std::vector<BufferChecks> read_checks(const Description& description) {
  const JsonValue list = description.json.at("arguments");
  const std::vector<JsonValue> items = list.items(description.arguments.size());
  std::vector<BufferChecks> checks;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (description.arguments[i].kind == KernelArgument::Kind::buffer)
      checks.push_back(read_buffer_checks(items[i], description, i));
  }
  if (std::ranges::none_of(checks, &BufferChecks::compared))
    list.refuse("at least one output must be checked");
  return checks;
}

std::optional<ReferenceKernel> read_reference_kernel(const Description& description) {
  const std::optional<JsonValue> json = description.json.find("reference");
  if (!json) return std::nullopt;
  json->allow_keys(
      {"kernel", "source", "source_text", "options", "global", "local", "round_up", "arguments"});
  const auto text = [&](std::string_view key) { return json->find(key) ? json->at(key).dump() : ""; };
  JsonMembers changes = {
      {"kernel", json->at("kernel").dump()}, {"name", json_string(description.name)}, {"reference", ""}};
  for (const char* key : {"source_text", "options"}) {
    if (json->find(key)) changes.emplace_back(key, text(key));
  }
  // Without sizes of its own, it is launched like the default configuration.
  for (const char* key : {"global", "local", "round_up"}) {
    if (json->find("global") || json->find(key)) changes.emplace_back(key, text(key));
  }
  ReferenceKernel reference;
  try {
    reference.operation = kernel_operation(JsonValue::parse(with_members(description.json, changes)), {});
  } catch (const Error& error) {
    reject("reference.{}", error.what());
  }

  std::vector<std::string> names;
  for (const KernelArgument& argument : description.arguments) {
    if (!json->find("arguments") && argument.kind != KernelArgument::Kind::local_memory)
      reference.positions.push_back(names.size());
    names.push_back(argument.name);
  }
  if (!json->find("arguments")) return reference;
  for (const JsonValue& name : json->at("arguments").items(names.size())) {
    reference.positions.push_back(
        static_cast<std::size_t>(std::ranges::find(names, name.string()) - names.begin()));
    if (reference.positions.back() == names.size())
      name.refuse("unknown argument; " + suggest(name.string(), names));
  }
  return reference;
}

void check_contents(const Description& description, const Call& call) {
  for (const BufferChecks& buffer : read_checks(description)) {
    const bool usual = !buffer.fill.formula && buffer.fill.file.empty() && buffer.fill.bounds.empty();
    if (!usual) static_cast<void>(buffer.fill.elements(description, call, *buffer.argument));
    if (buffer.expected) static_cast<void>(buffer.expected->elements(description, call, *buffer.argument));
  }
}

}  // namespace acl_tune
