/* Normalises two rows in place. Given a cache, it runs from that and compiles nothing.
 *
 *   cc normalize.c $(pkg-config --cflags --libs acl-tune) -o normalize
 *   ./normalize [CACHE]
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <acl_tune/acl_tune.h>
#include <stdio.h>
#include <stdlib.h>

static void require(bool holds, const char* message) {
  if (holds) return;
  fprintf(stderr, "%s\n", message);
  exit(EXIT_FAILURE);
}

static void check(acl_tune_status status) { require(status == ACL_TUNE_OK, acl_tune_last_error()); }

int main(int argc, char** argv) {
  /* The application's own OpenCL objects. */
  float rows[2][4] = {{1, 3, 1, 3}, {1001, 1001, 999, 999}};
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS, "no OpenCL device");
  cl_context opencl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(opencl, device, 0, NULL);
  cl_mem buffer = clCreateBuffer(opencl, CL_MEM_COPY_HOST_PTR, sizeof rows, rows, NULL);

  /* Once for each device. */
  const acl_tune_options options = {.cache = argc > 1 ? argv[1] : NULL, .strict = argc > 1};
  acl_tune_context* context;
  check(acl_tune_context_create_for_queue(queue, &options, &context));

  /* Once for each call. */
  const acl_tune_tensor x = {.dtype = ACL_TUNE_F32, .rank = 2, .shape = {2, 4}};
  const acl_tune_parameter epsilon = ACL_TUNE_NUMBER("epsilon", 1e-6);
  const acl_tune_call call = {.op = "mean_stddev_norm",
                              .inputs = &x,
                              .input_count = 1,
                              .parameters = &epsilon,
                              .parameter_count = 1,
                              .in_place = true};
  acl_tune_operator* norm;
  check(acl_tune_configure(context, &call, &norm));

  /* As often as you like. */
  check(acl_tune_run(norm, queue, &buffer, 1, &buffer, 1, NULL));

  require(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof rows, rows, 0, NULL, NULL) == CL_SUCCESS,
          "cannot read the result");
  for (int i = 0; i < 2; ++i) printf("%.3f %.3f %.3f %.3f\n", rows[i][0], rows[i][1], rows[i][2], rows[i][3]);
  printf("programs compiled: %zu\n", acl_tune_source_builds(context));

  acl_tune_operator_destroy(norm);
  acl_tune_context_destroy(context);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(opencl);
  return EXIT_SUCCESS;
}
