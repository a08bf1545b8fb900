#include "runtime/api/c/convert.hpp"

#include <algorithm>

#include "runtime/core/tensor.hpp"

namespace acl_tune::c {
namespace {

static_assert(ACL_TUNE_MAX_RANK == kMaxRank);
static_assert(ACL_TUNE_U64 == static_cast<int>(DataType::u64));

std::string text(const char* characters, std::string_view name) { return &required(characters, name); }

std::filesystem::path optional_path(const char* path) { return path != nullptr ? path : ""; }

std::vector<Tensor> tensors(const acl_tune_tensor* items, std::size_t count, std::string_view name) {
  std::vector<Tensor> result;
  for (const acl_tune_tensor& tensor : array(items, count, name)) {
    try {
      result.push_back(from_c(tensor));
    } catch (const Error& error) {
      reject("{}[{}].{}", name, result.size(), error.what());
    }
  }
  return result;
}

Parameter value(const acl_tune_parameter& parameter) {
  switch (parameter.kind) {
    case ACL_TUNE_KIND_NUMBER:
      return parameter.a;
    case ACL_TUNE_KIND_INTEGER:
      return parameter.integer;
    case ACL_TUNE_KIND_FLAG:
      return parameter.integer != 0;
    case ACL_TUNE_KIND_WORD:
      return text(parameter.word, parameter.name);
    case ACL_TUNE_KIND_ACTIVATION:
      return Activation{text(parameter.word, parameter.name), parameter.a, parameter.b};
  }
  reject("{}: {} is not a kind of parameter", parameter.name, static_cast<int>(parameter.kind));
}

Scheduler scheduler(const acl_tune_scheduler& from) {
  if (from.parallel_for == nullptr) return {};
  return {from.threads, [from](Scheduler::Task task, void* argument, std::size_t count) {
            from.parallel_for(from.data, task, argument, count);
          }};
}

}  // namespace

Tensor from_c(const acl_tune_tensor& tensor) {
  if (tensor.rank > kMaxRank) reject("rank: is {}, but the limit is {}", tensor.rank, kMaxRank);
  if (tensor.rank < kMaxRank && tensor.shape[tensor.rank] != 0) {
    reject("rank: is {}, but the shape has more extents", tensor.rank);
  }
  if (tensor.rank == 0 && tensor.strides != nullptr) reject("strides: need a rank and a shape");
  const auto scales = array(tensor.scales, tensor.scale_count, "scales");
  Tensor result{.shape = {tensor.shape, tensor.shape + tensor.rank},
                .dtype = info(static_cast<DataType>(tensor.dtype)).type,
                .zero_point = tensor.zero_point,
                .scales = {scales.begin(), scales.end()},
                .offset = tensor.offset};
  if (tensor.scale != 0) result.scale = tensor.scale;
  if (tensor.strides != nullptr) result.strides.assign(tensor.strides, tensor.strides + tensor.rank);
  if (tensor.has_alias) result.alias = tensor.alias;
  return result;
}

Parameter from_c(const acl_tune_parameter& parameter) { return value(parameter); }

Call from_c(const acl_tune_call* call) {
  const acl_tune_call& from = required(call, "call");
  Call result{.op = text(from.op, "op"), .in_place = from.in_place};
  result.inputs = tensors(from.inputs, from.input_count, "inputs");
  result.outputs = tensors(from.outputs, from.output_count, "outputs");
  for (const acl_tune_parameter& parameter : array(from.parameters, from.parameter_count, "parameters")) {
    std::string name = text(parameter.name, "a parameter's name");
    if (!result.parameters.emplace(std::move(name), value(parameter)).second) {
      reject("{}: is given twice", parameter.name);
    }
  }
  return result;
}

Options from_c(const acl_tune_options* options) {
  Options result;
  if (options == nullptr) return result;
  result.cache = optional_path(options->cache);
  if (options->cache_bytes != nullptr && options->cache_size == 0)
    reject("cache_size: is 0, but cache_bytes is set");
  result.cache_bytes =
      array(static_cast<const std::byte*>(options->cache_bytes), options->cache_size, "cache_bytes");
  result.writable_cache = optional_path(options->writable_cache);
  if (options->writable_cache_limit != 0) result.writable_cache_limit = options->writable_cache_limit;
  result.strict = options->strict;
  result.untuned = options->untuned;
  if (options->log != nullptr) {
    result.log = [log = options->log, data = options->log_data](std::string_view message) {
      log(data, std::string(message).c_str());
    };
  }
  result.scheduler = scheduler(options->scheduler);
  result.threads = options->threads;
  result.record = optional_path(options->record);
  return result;
}

acl_tune_tensor to_c(const Tensor& tensor) {
  acl_tune_tensor result{.dtype = static_cast<acl_tune_dtype>(tensor.dtype),
                         .rank = tensor.shape.size(),
                         .strides = tensor.strides.data(),
                         .offset = tensor.offset,
                         .scale = tensor.scale.value_or(0),
                         .zero_point = tensor.zero_point,
                         .scales = tensor.scales.data(),
                         .scale_count = tensor.scales.size(),
                         .has_alias = tensor.alias.has_value(),
                         .alias = tensor.alias.value_or(0)};
  std::ranges::copy(tensor.shape, result.shape);
  return result;
}

}  // namespace acl_tune::c
