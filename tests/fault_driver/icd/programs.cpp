// Programs, kernels and binaries. A binary is the real one, followed by the identity under which it was
// made and by its source.

#include "tests/fault_driver/icd/driver.hpp"

namespace acl_tune::fault {
namespace {

constexpr std::string_view kStub = "stub binary";
constexpr std::string_view kIdentityMark = "\n--fault identity--\n";
constexpr std::string_view kSourceMark = "\n--fault source--\n";

cl_program create_with_source(cl_context context, cl_uint count, const char** strings,
                              const std::size_t* lengths, cl_int* status) {
  cl_program program = real.clCreateProgramWithSource(context, count, strings, lengths, status);
  std::string source;
  for (cl_uint i = 0; program && i < count; ++i)
    source.append(strings[i], lengths && lengths[i] ? lengths[i] : std::strlen(strings[i]));
  programs.set(program, {std::make_shared<std::string>(std::move(source)), "source"});
  return program;
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const std::size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                              cl_int* status) {
  const auto binary = [&](cl_uint i) {
    return std::string_view(reinterpret_cast<const char*>(binaries[i]), sizes[i]);
  };
  const std::string kind = binary_kind(binary(0));
  const bool accept_any = word("accept_any_binary").has_value();
  std::vector<std::size_t> real_sizes;
  for (cl_uint i = 0; i < count; ++i) real_sizes.push_back(std::min(sizes[i], binary(i).find(kIdentityMark)));
  cl_program program = nullptr;
  if (status) *status = CL_INVALID_BINARY;
  if (kind != "stub" && (kind != "foreign" || accept_any))
    program = real.clCreateProgramWithBinary(context, count, devices, real_sizes.data(), binaries, statuses,
                                             status);
  const char* nothing = "kernel void nothing() {}";
  if (!program && accept_any) program = real.clCreateProgramWithSource(context, 1, &nothing, nullptr, status);
  const std::size_t source = std::min(sizes[0], binary(0).find(kSourceMark));
  programs.set(program, {std::make_shared<std::string>(binary(0).substr(source)), "binary"});
  return program;
}

/// One for each device of the program; empty where it is not built.
std::vector<std::string> binaries_of(cl_program program) {
  cl_uint count = 0;
  real.clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, nullptr);
  const ProgramFacts facts = programs.get(program);
  if (word("stub_binary") && !facts.has_kernels) return {count, std::string(kStub)};
  std::vector<std::size_t> sizes(count);
  real.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof(std::size_t), sizes.data(), nullptr);
  std::vector<std::string> binaries(count);
  std::vector<char*> starts(count);
  for (cl_uint i = 0; i < count; ++i) starts[i] = binaries[i].assign(sizes[i], '\0').data();
  real.clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof(char*), starts.data(), nullptr);
  for (std::string& binary : binaries) {
    if (binary.empty()) continue;
    binary.append(kIdentityMark)
        .append(identity())
        .append(kSourceMark)
        .append(facts.source ? *facts.source : "");
  }
  return binaries;
}

cl_int get_program_info(cl_program program, cl_program_info name, std::size_t room, void* out,
                        std::size_t* size_out) {
  if (name != CL_PROGRAM_BINARY_SIZES && (name != CL_PROGRAM_BINARIES || !out))
    return real.clGetProgramInfo(program, name, room, out, size_out);
  const std::vector<std::string> binaries = binaries_of(program);
  const std::size_t size = binaries.size() * sizeof(std::size_t);
  if (size_out) *size_out = size;
  if (out && room < size) return CL_INVALID_VALUE;
  for (std::size_t i = 0; out && i < binaries.size(); ++i) {
    if (name == CL_PROGRAM_BINARY_SIZES) {
      static_cast<std::size_t*>(out)[i] = binaries[i].size();
    } else if (char* target = static_cast<char**>(out)[i]) {
      binaries[i].copy(target, binaries[i].size());
    }
  }
  return CL_SUCCESS;
}

void note_kernel(cl_program program, cl_kernel kernel) {
  ProgramFacts facts = programs.get(program);
  facts.has_kernels = true;
  programs.set(program, facts);
  std::array<char, 256> name{};
  real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  kernels.set(kernel, {name.data(), facts});
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = real.clCreateKernel(program, name, status);
  if (kernel) note_kernel(program, kernel);
  return kernel;
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* created, cl_uint* count_out) {
  cl_uint count = 0;
  const cl_int status = real.clCreateKernelsInProgram(program, room, created, &count);
  if (count_out) *count_out = count;
  for (cl_uint i = 0; status == CL_SUCCESS && created && i < count; ++i) {
    note_kernel(program, created[i]);
    write_log("acquired");
  }
  return status;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  if (value && size == sizeof(cl_mem)) {
    KernelFacts facts = kernels.get(kernel);
    std::memcpy(&facts.pointers[index], value, size);
    kernels.set(kernel, std::move(facts));
  }
  return real.clSetKernelArg(kernel, index, size, value);
}

}  // namespace

std::string binary_kind(std::string_view binary) {
  if (binary == kStub) return "stub";
  const std::size_t mark = binary.find(kIdentityMark);
  if (mark == std::string_view::npos) return "unknown";
  return binary.substr(mark + kIdentityMark.size()).starts_with(identity()) ? "own" : "foreign";
}

void script_programs(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = create_with_source;
  table.clCreateProgramWithBinary = create_with_binary;
  table.clGetProgramInfo = get_program_info;
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_kernels;
  table.clSetKernelArg = set_argument;
}

}  // namespace acl_tune::fault
