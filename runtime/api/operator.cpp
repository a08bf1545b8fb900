#include "runtime/api/operator_state.hpp"
#include "runtime/api/query.hpp"
#include "runtime/core/error.hpp"
#include "runtime/custom/kernel.hpp"

namespace acl_tune {
namespace {

using State = Operator::State;

// Lists the tensors' buffers as inputs, then outputs. One that is in place may be null or missing.
template <typename Handle, typename Inputs, typename Outputs, typename ToHandle>
void gather(const State& state, const Inputs& inputs, const Outputs& outputs, ToHandle to_handle,
            std::vector<Handle>& handles) {
  const Call& call = state.configuration->call;
  if (inputs.size() != call.inputs.size() || outputs.size() > call.outputs.size()) {
    reject("{}: takes {} input and {} output buffers, but got {} and {}", call.op, call.inputs.size(),
           call.outputs.size(), inputs.size(), outputs.size());
  }
  for (std::size_t i = 0; i < handles.size(); ++i) {
    if (i < inputs.size()) {
      handles[i] = to_handle(inputs[i]);
    } else {
      const std::size_t output = i - inputs.size();
      handles[i] = output < outputs.size() ? to_handle(outputs[output]) : nullptr;
      if (const auto& alias = call.outputs[output].alias) {
        if (handles[i] != nullptr && handles[i] != handles[*alias]) {
          reject("{} is in place, so its buffer must be that of inputs[{}]", state.rules.label(i), *alias);
        }
        handles[i] = handles[*alias];
      }
    }
    if (handles[i] == nullptr) reject("{} has no buffer", state.rules.label(i));
  }
}

// Fills in the tensors' places, asking `locate` about all but those that are in place.
template <typename Locate>
void locate_tensors(State& state, Locate locate) {
  const Call& call = state.configuration->call;
  std::size_t i = 0;
  for (; i < call.inputs.size(); ++i) state.places[i] = locate(i);
  for (const Tensor& output : call.outputs) {
    state.places[i] = output.alias ? state.places[*output.alias] : locate(i);
    ++i;
  }
}

void check_places(const State& state, bool with_workspace) {
  state.rules.check(std::span(state.places).first(state.places.size() - (with_workspace ? 0 : 1)));
}

void count_run(const Configuration& configuration) {
  if (configuration.runs) configuration.runs->fetch_add(1, std::memory_order_relaxed);
}

Place host_place(const void* address, std::size_t size) {
  return {nullptr, static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address)),
          static_cast<std::int64_t>(size)};
}

// Handles are asked about on every run, since a released one can come back as another buffer.
Place locate_buffer(const State& state, cl_mem buffer, std::size_t index) {
  const Configuration& configuration = *state.configuration;
  if (query<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) != configuration.target->context()) {
    reject("{} belongs to another OpenCL context", state.rules.label(index));
  }
  const auto flags = query<cl_mem_flags>(clGetMemObjectInfo, buffer, CL_MEM_FLAGS);
  const bool is_input = index < configuration.call.inputs.size();
  const bool is_workspace = index == state.buffers.size();
  if ((flags & CL_MEM_WRITE_ONLY) != 0 && (is_input || is_workspace)) {
    reject("{} is read, but its buffer is CL_MEM_WRITE_ONLY", state.rules.label(index));
  }
  if ((flags & CL_MEM_READ_ONLY) != 0 && state.rules.is_written(index)) {
    reject("{} is written, but its buffer is CL_MEM_READ_ONLY", state.rules.label(index));
  }
  const auto size = query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
  const auto parent = query<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  const auto origin = parent ? query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET) : 0;
  const cl_mem root = parent ? parent : buffer;
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    return host_place(query<std::byte*>(clGetMemObjectInfo, root, CL_MEM_HOST_PTR) + origin, size);
  }
  return {root, static_cast<std::int64_t>(origin), static_cast<std::int64_t>(size)};
}

void check_queue(const Configuration& configuration, cl_command_queue queue) {
  const Target& target = *configuration.target;
  const std::string& op = configuration.call.op;
  if (target.is_host()) reject("{}: was configured for the host, so it takes memory and no queue", op);
  if (queue == nullptr) reject("{}: the queue is null", op);
  if (query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) != target.context()) {
    reject("{}: the queue belongs to another OpenCL context", op);
  }
  if (query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) != target.device()) {
    reject("{}: the queue is on another device than the one that the operator was configured for", op);
  }
}

void take_buffers(State& state, std::span<const cl_mem> inputs, std::span<const cl_mem> outputs) {
  gather(state, inputs, outputs, std::identity(), state.buffers);
  locate_tensors(state, [&](std::size_t i) { return locate_buffer(state, state.buffers[i], i); });
}

const Description& described_kernel(const State& state, std::string_view action) {
  const Description* description = state.configuration->operation->description();
  if (description == nullptr)
    reject("{}: {} is for your own kernels, not for built-in operators", state.configuration->call.op,
           action);
  return *description;
}

bool is_out_of_order(cl_command_queue queue) {
  return (query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

void enqueue_with_own_workspace(State& state, cl_command_queue queue, const RunOptions& options) {
  DeviceWorkspace& workspace = *state.device_workspace;
  const bool out_of_order = is_out_of_order(queue);
  cl::Event end;
  state.executable->enqueue(queue, state.buffers, workspace.buffer(),
                            workspace.begin_run(queue, options.wait_for),
                            out_of_order ? &end() : options.done, out_of_order);
  if (out_of_order && options.done != nullptr) {
    check(clRetainEvent(end()), "clRetainEvent");
    *options.done = end();
  }
  workspace.end_run(queue, std::move(end));
}

template <typename Input, typename Output>
void run_on_host(State& state, std::span<const Input> inputs, std::span<const Output> outputs,
                 std::span<std::byte> workspace) {
  const Configuration& configuration = *state.configuration;
  if (!configuration.target->is_host()) {
    reject("{}: was configured for an OpenCL device, so it takes a queue and buffers", configuration.call.op);
  }
  const auto address = [](const auto& bytes) -> void* { return const_cast<std::byte*>(bytes.data()); };
  gather(state, inputs, outputs, address, state.addresses);
  locate_tensors(state, [&](std::size_t i) {
    return host_place(state.addresses[i],
                      i < inputs.size() ? inputs[i].size() : outputs[i - inputs.size()].size());
  });
  const bool callers_workspace = state.host_workspace && workspace.data() != nullptr;
  state.places.back() = host_place(workspace.data(), workspace.size());
  check_places(state, callers_workspace);
  configuration.plan.host_task(state.addresses,
                               callers_workspace ? workspace.data() : state.host_workspace.get(),
                               configuration.target->scheduler);
  count_run(configuration);
}

}  // namespace

Operator::State::State(std::shared_ptr<const Configuration> shared, std::optional<Executable> kernels)
    : configuration(std::move(shared)),
      rules(configuration->call, configuration->plan.workspace_bytes),
      places(configuration->call.inputs.size() + configuration->call.outputs.size() + 1),
      executable(std::move(kernels)) {
  const Target& target = *configuration->target;
  const Plan& plan = configuration->plan;
  if (target.is_host()) {
    addresses.resize(places.size() - 1);
    // Left uninitialised, so that it costs no memory if the caller always brings a workspace.
    if (plan.workspace_bytes > 0)
      host_workspace.reset(new std::byte[static_cast<std::size_t>(plan.workspace_bytes)]);
  } else {
    buffers.resize(places.size() - 1);
    if (!executable) executable.emplace(target.context, target.device, configuration->program, plan);
    if (plan.workspace_bytes > 0) device_workspace.emplace(target.context, plan.workspace_bytes);
  }
}

Operator::Operator(std::unique_ptr<State> state) : state_(std::move(state)) {}
Operator::Operator(Operator&&) noexcept = default;
Operator& Operator::operator=(Operator&&) noexcept = default;
Operator::~Operator() = default;

Operator Operator::clone() const { return Operator(std::make_unique<State>(state_->configuration)); }

const Call& Operator::call() const { return state_->configuration->call; }

const Selection& Operator::selection() const { return state_->configuration->selection; }

std::uint64_t Operator::workspace_size() const {
  return static_cast<std::uint64_t>(state_->configuration->plan.workspace_bytes);
}

void Operator::run(cl_command_queue queue, std::span<const cl_mem> inputs, std::span<const cl_mem> outputs,
                   const RunOptions& options) {
  State& state = *state_;
  const Configuration& configuration = *state.configuration;
  check_queue(configuration, queue);
  take_buffers(state, inputs, outputs);
  const bool callers_workspace = state.device_workspace && options.workspace != nullptr;
  if (callers_workspace) state.places.back() = locate_buffer(state, options.workspace, state.buffers.size());
  check_places(state, callers_workspace);

  if (state.device_workspace && !callers_workspace) {
    enqueue_with_own_workspace(state, queue, options);
  } else {
    const bool chain = configuration.plan.launches.size() > 1 && is_out_of_order(queue);
    state.executable->enqueue(queue, state.buffers, callers_workspace ? options.workspace : nullptr,
                              options.wait_for, options.done, chain);
  }
  count_run(configuration);
}

void Operator::set_scalar(std::string_view name, const Parameter& value) {
  const ScalarBytes scalar = scalar_bytes(described_kernel(*state_, "set_scalar"), name, value);
  state_->executable->set_value(scalar.position, scalar.bytes);
}

KernelLaunch Operator::bind(std::span<const cl_mem> inputs, std::span<const cl_mem> outputs) {
  described_kernel(*state_, "bind");
  take_buffers(*state_, inputs, outputs);
  check_places(*state_, /*with_workspace=*/false);
  count_run(*state_->configuration);
  return state_->executable->bind(state_->buffers);
}

void Operator::run(std::span<const std::span<const std::byte>> inputs,
                   std::span<const std::span<std::byte>> outputs, std::span<std::byte> workspace) {
  run_on_host(*state_, inputs, outputs, workspace);
}

void Operator::run(std::initializer_list<HostInput> inputs, std::initializer_list<HostOutput> outputs,
                   std::span<std::byte> workspace) {
  run_on_host(*state_, std::span(inputs), std::span(outputs), workspace);
}

}  // namespace acl_tune
