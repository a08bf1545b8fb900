// Runs cases on Arm Compute Library for acl.py. Each line of input is a JSON request, {"do": NAME, ...}, and
// gets one line of output: {"result": ...} or {"error": TEXT}. Built by build-acl, not by CMake.

#include <arm_compute/core/CL/CLHelpers.h>
#include <arm_compute/core/Helpers.h>
#include <arm_compute/runtime/CL/CLScheduler.h>
#include <arm_compute/runtime/CL/CLTensor.h>
#include <arm_compute/runtime/CL/CLTuner.h>
#include <arm_compute/runtime/CL/Utils.h>
#include <arm_compute/runtime/CL/functions/CLDequantizationLayer.h>
#include <arm_compute/runtime/CL/functions/CLElementwiseUnaryLayer.h>
#include <arm_compute/runtime/CL/functions/CLInstanceNormalizationLayer.h>
#include <arm_compute/runtime/CL/functions/CLMeanStdDevNormalizationLayer.h>
#include <arm_compute/runtime/CL/functions/CLPixelWiseMultiplication.h>
#include <nlohmann/json.hpp>

#include <chrono>
#include <deque>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>

namespace {

using namespace arm_compute;
using Json = nlohmann::json;
using Function = std::unique_ptr<IFunction>;

template <typename Value>
Value named(const std::string& name, const std::map<std::string, Value>& values) {
  const auto found = values.find(name);
  if (found == values.end()) throw std::runtime_error("it has no public OpenCL function for " + name);
  return found->second;
}

template <typename Work>
double seconds_for(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The library refuses a device without non-uniform work-groups, such as PoCL's and NVIDIA's. This claims the
/// feature, and makes up for it by lowering each local size to a divisor of the global size.
void emulate_non_uniform_groups() {
  CLSymbols& symbols = CLSymbols::get();
  symbols.clGetDeviceInfo_ptr = [real = symbols.clGetDeviceInfo_ptr](cl_device_id device, cl_device_info name,
                                                                     size_t size, void* value, size_t* used) {
    const cl_int status = real(device, name, size, value, used);
    if (name == CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT && value) *static_cast<cl_bool*>(value) = CL_TRUE;
    return status;
  };
  symbols.clBuildProgram_ptr = [real = symbols.clBuildProgram_ptr](cl_program program, cl_uint count,
                                                                   const cl_device_id* devices,
                                                                   const char* options, auto... rest) {
    constexpr std::string_view kStandard = "-cl-std=CL3.0";
    std::string kept = options ? options : "";
    if (const size_t at = kept.find(kStandard); at != std::string::npos) kept.erase(at, kStandard.size());
    return real(program, count, devices, kept.c_str(), rest...);
  };
  symbols.clEnqueueNDRangeKernel_ptr = [real = symbols.clEnqueueNDRangeKernel_ptr](
                                           cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                           const size_t* offset, const size_t* global, const size_t* local,
                                           auto... rest) {
    std::array<size_t, 3> divisors{};
    for (cl_uint axis = 0; local && axis < rank; ++axis) {
      divisors[axis] = std::max<size_t>(std::min(local[axis], global[axis]), 1);
      while (global[axis] % divisors[axis] != 0) --divisors[axis];
    }
    return real(queue, kernel, rank, offset, global, local ? divisors.data() : nullptr, rest...);
  };
}

cl::Device find_device(const std::string& name) {
  if (!CLSymbols::get().load({"libOpenCL.so.1"})) throw std::runtime_error("cannot load libOpenCL.so.1");
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      // acl-tune trims the spaces that some drivers put around a name.
      if (device.getInfo<CL_DEVICE_NAME>().find(name) != std::string::npos) return device;
    }
  }
  throw std::runtime_error("no device is called " + name);
}

TensorInfo describe(const Json& tensor, const Json& item) {
  std::vector<size_t> extents = tensor.at("shape");
  const bool complex = item.at("op") == "complex_mul";
  if (complex) extents.pop_back();
  TensorShape shape(1);
  for (size_t i = 0; i < extents.size(); ++i) shape.set(i, extents[extents.size() - 1 - i]);
  if (item.at("op") == "mean_stddev_norm" && shape.num_dimensions() > 2)
    shape.collapse(shape.num_dimensions() - 1, 1);
  TensorInfo info(shape, complex ? 2 : 1,
                  named<DataType>(tensor.at("dtype"), {{"f32", DataType::F32},
                                                       {"f16", DataType::F16},
                                                       {"u8", DataType::U8},
                                                       {"s16", DataType::S16},
                                                       {"s32", DataType::S32},
                                                       {"qasymm8", DataType::QASYMM8},
                                                       {"qasymm8_signed", DataType::QASYMM8_SIGNED},
                                                       {"qsymm16", DataType::QSYMM16}}));
  if (tensor.contains("scale")) {
    info.set_quantization_info(QuantizationInfo(tensor.value("scale", 1.F), tensor.value("zero_point", 0)));
  }
  if (item.value("layout", "nchw") == "nhwc") info.set_data_layout(DataLayout::NHWC);
  return info;
}

ActivationLayerInfo activation_of(const Json& item) {
  using enum ActivationFunction;
  const Json activation = item.value("activation", Json::object());
  const auto function = named<ActivationFunction>(activation.value("function", "identity"),
                                                  {{"identity", IDENTITY},
                                                   {"relu", RELU},
                                                   {"bounded_relu", BOUNDED_RELU},
                                                   {"lu_bounded_relu", LU_BOUNDED_RELU},
                                                   {"leaky_relu", LEAKY_RELU},
                                                   {"linear", LINEAR},
                                                   {"abs", ABS},
                                                   {"square", SQUARE},
                                                   {"sqrt", SQRT},
                                                   {"logistic", LOGISTIC},
                                                   {"tanh", TANH},
                                                   {"soft_relu", SOFT_RELU},
                                                   {"elu", ELU},
                                                   {"hard_swish", HARD_SWISH},
                                                   {"swish", SWISH},
                                                   {"gelu", GELU}});
  if (function == IDENTITY) return {};
  return {function, activation.value("a", 0.F), activation.value("b", 0.F)};
}

/// validate() takes a tensor's description where configure() takes the tensor.
const ITensorInfo* for_validate(CLTensor* tensor) { return tensor->info(); }
auto for_validate(const auto& parameter) { return parameter; }

template <typename Layer>
Function make(auto... arguments) {
  Layer::validate(for_validate(arguments)...).throw_if_error();
  auto layer = std::make_unique<Layer>();
  layer->configure(arguments...);
  return layer;
}

Function make_function(const Json& item, std::deque<CLTensor>& tensors) {
  const std::string op = item.at("op");
  CLTensor* const first = &tensors.front();
  CLTensor* const output = &tensors.back();
  if (op == "instance_norm") {
    return make<CLInstanceNormalizationLayer>(first, output, item.value("gamma", 1.F),
                                              item.value("beta", 0.F), item.value("epsilon", 1e-12F),
                                              item.value("mixed_precision", true));
  }
  if (op == "mean_stddev_norm") {
    return make<CLMeanStdDevNormalizationLayer>(first, output, item.value("epsilon", 1e-8F));
  }
  if (op == "complex_mul") {
    return make<CLComplexPixelWiseMultiplication>(first, &tensors[1], output, activation_of(item));
  }
  if (op == "mul") {
    return make<CLPixelWiseMultiplication>(
        first, &tensors[1], output, item.value("scale", 1.F),
        item.value("overflow", "saturate") == "wrap" ? ConvertPolicy::WRAP : ConvertPolicy::SATURATE,
        named<RoundingPolicy>(item.value("rounding", "to_zero"),
                              {{"to_zero", RoundingPolicy::TO_ZERO},
                               {"to_nearest_up", RoundingPolicy::TO_NEAREST_UP},
                               {"to_nearest_even", RoundingPolicy::TO_NEAREST_EVEN}}),
        activation_of(item));
  }
  using Unary = Function (*)(CLTensor*, CLTensor*);
  return named<Unary>(op, {{"rsqrt", make<CLRsqrtLayer>},
                           {"exp", make<CLExpLayer>},
                           {"neg", make<CLNegLayer>},
                           {"sin", make<CLSinLayer>},
                           {"abs", make<CLAbsLayer>},
                           {"log", make<CLLogLayer>},
                           {"round", make<CLRoundLayer>},
                           {"dequantize", make<CLDequantizationLayer>}})(first, output);
}

/// Calls `visit(offset, bytes)` for each stretch of elements, in order. The library may pad rows.
void for_each_stretch(const ITensorInfo& info, const auto& visit) {
  const size_t elements = info.tensor_shape().total_size();
  const size_t length = info.has_padding() ? info.dimension(0) : elements;
  for (size_t i = 0; i < elements; i += length) {
    visit(info.offset_element_in_bytes(index2coords(info.tensor_shape(), static_cast<int>(i))),
          static_cast<std::streamsize>(length * info.element_size()));
  }
}

/// Fills a tensor from its "file", starting at "file_offset". One that has none is poisoned.
void fill(CLTensor& tensor, const Json& source) {
  std::vector<char> image(tensor.info()->total_size(), source.contains("file") ? '\0' : '\xFF');
  if (source.contains("file")) {
    std::ifstream file;
    file.exceptions(std::ios::failbit);
    file.open(source.at("file").get<std::string>(), std::ios::binary);
    file.seekg(source.at("file_offset").get<std::streamoff>());
    for_each_stretch(*tensor.info(), [&](auto at, auto bytes) { file.read(image.data() + at, bytes); });
  }
  CLScheduler::get().queue().enqueueWriteBuffer(tensor.cl_buffer(), CL_TRUE, 0, image.size(), image.data());
}

void write_elements(const CLTensor& tensor, const std::string& path) {
  std::vector<char> image(tensor.info()->total_size());
  CLScheduler::get().queue().enqueueReadBuffer(tensor.cl_buffer(), CL_TRUE, 0, image.size(), image.data());
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  for_each_stretch(*tensor.info(), [&](auto at, auto bytes) { file.write(image.data() + at, bytes); });
  file.close();
}

class Session {
 public:
  Json answer(const Json& request) {
    const std::string action = request.at("do");
    if (action == "open") return open(request.at("device"), request.at("mode"), request.at("tuning"));
    if (action == "configure") return configure(request.at("case"));
    if (action == "time") return time(request.at("calls"));
    if (action == "save_tuning") return save_tuning(request.at("file"));
    if (action == "load_programs") {
      return seconds_for([&] { restore_program_cache_from_file(request.at("file")); });
    }
    if (action == "save_programs") {
      save_program_cache_to_file(request.at("file"));
    } else if (action == "output") {
      write_elements(tensors_.back(), request.at("file"));
    } else {
      throw std::runtime_error("unknown request " + action);
    }
    return {};
  }

 private:
  /// Whether the device needed help.
  bool open(const std::string& device_name, const std::string& mode, const std::string& tuning) {
    cl::Device device = find_device(device_name);
    const bool emulated = get_cl_version(device) == CLVersion::CL30 &&
                          !arm_non_uniform_workgroup_supported(device) &&
                          !get_cl_non_uniform_work_group_supported(device);
    if (emulated) emulate_non_uniform_groups();
    tuner_.set_tuner_mode(tuner_mode_from_name(mode));
    if (std::filesystem::exists(tuning)) tuner_.load_from_file(tuning);
    known_kernels_ = tuner_.tuning_params_table().size();
    cl::Context context(device);
    CLScheduler::get().default_init_with_context(device, context, &tuner_);
    return emulated;
  }

  /// The seconds that the library took, without allocating and filling the tensors.
  double configure(const Json& item) {
    function_.reset();
    tensors_.clear();
    const Json& tensors = item.at("tensors");
    for (const Json& tensor : tensors) tensors_.emplace_back().allocator()->init(describe(tensor, item));
    const double seconds = seconds_for([&] { function_ = make_function(item, tensors_); });
    for (size_t i = 0; i < tensors.size(); ++i) {
      tensors_[i].allocator()->allocate();
      fill(tensors_[i], tensors[i]);
    }
    return seconds;
  }

  double time(int calls) {
    return seconds_for([&] {
      for (int call = 0; call < calls; ++call) function_->run();
      CLScheduler::get().sync();
    });
  }

  /// How many kernels were tuned since open().
  size_t save_tuning(const std::string& path) {
    const size_t added = tuner_.tuning_params_table().size() - known_kernels_;
    if (added > 0) tuner_.save_to_file(path);
    return added;
  }

  CLTuner tuner_;
  size_t known_kernels_ = 0;
  std::deque<CLTensor> tensors_;  ///< The inputs, then the output.
  Function function_;
};

}  // namespace

int main() {
  Session session;
  for (std::string line; std::getline(std::cin, line);) {
    Json reply;
    try {
      reply["result"] = session.answer(Json::parse(line));
    } catch (const cl::Error& error) {
      reply = {{"error", error.what() + (" failed with " + std::to_string(error.err()))}};
    } catch (const std::exception& error) {
      reply = {{"error", error.what()}};
    }
    std::cout << reply.dump(-1, ' ', false, Json::error_handler_t::replace) << std::endl;
  }
}
