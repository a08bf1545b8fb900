#include <acl_tune/acl_tune.h>

#include <string>
#include <vector>

#include "runtime/api/c/convert.hpp"

using acl_tune::Context;
using acl_tune::c::array;
using acl_tune::c::from_c;
using acl_tune::c::required;
using acl_tune::c::to_c;

static_assert(ACL_TUNE_INTERNAL == static_cast<int>(acl_tune::Code::internal));
static_assert(ACL_TUNE_MATCH_UNTUNED == static_cast<int>(acl_tune::Match::untuned));
static_assert(ACL_TUNE_FROM_HOST == static_cast<int>(acl_tune::Origin::host));

struct acl_tune_context {
  Context context;
};

struct acl_tune_operator {
  acl_tune_operator(acl_tune::Operator configured) : op(std::move(configured)) {
    const acl_tune::Call& call = op.call();
    const acl_tune::Selection& selection = op.selection();
    for (const auto& tensor : call.inputs) tensors.push_back(to_c(tensor));
    for (const auto& tensor : call.outputs) tensors.push_back(to_c(tensor));
    for (const std::string& miss : selection.misses) misses.push_back(miss.c_str());
    host_inputs.reserve(call.inputs.size());
    host_outputs.reserve(call.outputs.size());
    info = {.inputs = tensors.data(),
            .input_count = call.inputs.size(),
            .outputs = tensors.data() + call.inputs.size(),
            .output_count = call.outputs.size(),
            .workspace_size = op.workspace_size(),
            .match = static_cast<acl_tune_match>(selection.match),
            .origin = static_cast<acl_tune_origin>(selection.origin),
            .choice = selection.choice.c_str(),
            .misses = misses.data(),
            .miss_count = misses.size()};
  }

  acl_tune::Operator op;
  std::vector<acl_tune_tensor> tensors;
  std::vector<const char*> misses;
  acl_tune_info info;
  std::vector<std::span<const std::byte>> host_inputs;  // Kept here so that a run need not allocate.
  std::vector<std::span<std::byte>> host_outputs;
};

namespace {

thread_local std::string last_error;

// Every entry point that can fail goes through this, so that no exception reaches C.
template <typename Action>
acl_tune_status guard(Action action) noexcept {
  try {
    acl_tune::Status status = acl_tune::to_status(action);
    if (!status.ok()) last_error = std::move(status.message);
    return static_cast<acl_tune_status>(status.code);
  } catch (const std::bad_alloc&) {
    last_error = "out of memory";  // Both texts are short enough to need no allocation.
    return ACL_TUNE_OUT_OF_MEMORY;
  } catch (...) {
    last_error = "unknown error";
    return ACL_TUNE_INTERNAL;
  }
}

// The handle is null after a failure.
template <typename Handle, typename Make>
acl_tune_status create(Handle** handle, Make make) noexcept {
  return guard([&] {
    required(handle, "the pointer that receives the handle") = nullptr;
    *handle = new Handle{make()};  // NOLINT(bugprone-unhandled-exception-at-new): guard() handles it.
  });
}

std::span<std::byte> bytes(const acl_tune_host_output& memory) {
  return {static_cast<std::byte*>(memory.data), memory.size};
}

}  // namespace

const char* acl_tune_last_error() { return last_error.c_str(); }

const char* acl_tune_version() { return ACL_TUNE_VERSION; }

acl_tune_status acl_tune_buffer_bytes(const acl_tune_tensor* tensor, uint64_t* bytes) {
  return guard(
      [&] { required(bytes, "bytes") = acl_tune::buffer_bytes(from_c(required(tensor, "tensor"))); });
}

acl_tune_status acl_tune_context_create(cl_context opencl, cl_device_id device,
                                        const acl_tune_options* options, acl_tune_context** context) {
  return create(context, [&] { return Context(opencl, device, from_c(options)); });
}

acl_tune_status acl_tune_context_create_for_queue(cl_command_queue queue, const acl_tune_options* options,
                                                  acl_tune_context** context) {
  return create(context, [&] { return Context(queue, from_c(options)); });
}

acl_tune_status acl_tune_context_create_host(const acl_tune_options* options, acl_tune_context** context) {
  return create(context, [&] { return Context::host(from_c(options)); });
}

void acl_tune_context_destroy(acl_tune_context* context) { delete context; }

acl_tune_status acl_tune_add_kernel(const acl_tune_context* context, const char* description,
                                    const char* folder) {
  return guard([&] {
    required(context, "context")
        .context.add_kernel(&required(description, "description"), folder != nullptr ? folder : "");
  });
}

size_t acl_tune_source_builds(const acl_tune_context* context) {
  return context != nullptr ? context->context.source_builds() : 0;
}

acl_tune_status acl_tune_save_recording(const acl_tune_context* context) {
  return guard([&] { required(context, "context").context.save_recording(); });
}

acl_tune_status acl_tune_validate(const acl_tune_context* context, const acl_tune_call* call) {
  return guard([&] {
    const acl_tune::Call described = from_c(call);
    const auto status =
        context != nullptr ? context->context.validate(described) : acl_tune::validate(described);
    if (!status.ok()) throw acl_tune::Error(status.code, status.message);
  });
}

acl_tune_status acl_tune_configure(const acl_tune_context* context, const acl_tune_call* call,
                                   acl_tune_operator** op) {
  return acl_tune_configure_within(context, call, Context::kNoLimit, op);
}

acl_tune_status acl_tune_configure_within(const acl_tune_context* context, const acl_tune_call* call,
                                          uint64_t workspace_limit, acl_tune_operator** op) {
  return create(
      op, [&] { return required(context, "context").context.configure(from_c(call), workspace_limit); });
}

acl_tune_status acl_tune_operator_clone(const acl_tune_operator* op, acl_tune_operator** clone) {
  return create(clone, [&] { return required(op, "op").op.clone(); });
}

void acl_tune_operator_destroy(acl_tune_operator* op) { delete op; }

const acl_tune_info* acl_tune_operator_info(const acl_tune_operator* op) {
  return op != nullptr ? &op->info : nullptr;
}

acl_tune_status acl_tune_run(acl_tune_operator* op, cl_command_queue queue, const cl_mem* inputs,
                             size_t input_count, const cl_mem* outputs, size_t output_count,
                             const acl_tune_run_options* options) {
  return guard([&] {
    acl_tune::RunOptions how;
    if (options != nullptr) {
      how = {options->workspace, array(options->wait_for, options->wait_count, "wait_for"), options->done};
    }
    required(op, "op").op.run(queue, array(inputs, input_count, "inputs"),
                              array(outputs, output_count, "outputs"), how);
  });
}

acl_tune_status acl_tune_set_scalar(acl_tune_operator* op, const acl_tune_parameter* scalar) {
  return guard([&] {
    const char* name = &required(required(scalar, "scalar").name, "the scalar's name");
    required(op, "op").op.set_scalar(name, from_c(*scalar));
  });
}

acl_tune_status acl_tune_bind(acl_tune_operator* op, const cl_mem* inputs, size_t input_count,
                              const cl_mem* outputs, size_t output_count, acl_tune_launch* launch) {
  return guard([&] {
    const auto [kernel, dimensions, global, local] = required(op, "op").op.bind(
        array(inputs, input_count, "inputs"), array(outputs, output_count, "outputs"));
    required(launch, "launch") = {
        kernel, dimensions, {global[0], global[1], global[2]}, {local[0], local[1], local[2]}};
  });
}

acl_tune_status acl_tune_run_host(acl_tune_operator* op, const acl_tune_host_input* inputs,
                                  size_t input_count, const acl_tune_host_output* outputs,
                                  size_t output_count, const acl_tune_host_output* workspace) {
  return guard([&] {
    acl_tune_operator& handle = required(op, "op");
    handle.host_inputs.clear();
    handle.host_outputs.clear();
    for (const auto& input : array(inputs, input_count, "inputs")) {
      handle.host_inputs.emplace_back(static_cast<const std::byte*>(input.data), input.size);
    }
    for (const auto& output : array(outputs, output_count, "outputs"))
      handle.host_outputs.push_back(bytes(output));
    handle.op.run(handle.host_inputs, handle.host_outputs,
                  workspace != nullptr ? bytes(*workspace) : std::span<std::byte>());
  });
}
