/* An application with its own SQLite, which it keeps in a transaction while the runtime writes a cache. */
#define CL_TARGET_OPENCL_VERSION 120
#include <acl_tune/acl_tune.h>
#include <sqlite3.h>
#include <stdio.h>

#ifdef OLD_SQLITE
int sqlite3_libversion_number(void) { return 3022000; }
#endif

int main(int argc, char** argv) {
  sqlite3* own = NULL;
  sqlite3_open(":memory:", &own);
  sqlite3_exec(own, "BEGIN; CREATE TABLE notes (text)", NULL, NULL, NULL);

  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context opencl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  const acl_tune_options options = {.writable_cache = argv[argc - 1]};
  const acl_tune_tensor x = {.dtype = ACL_TUNE_F32, .rank = 1, .shape = {8}};
  const acl_tune_call call = {.op = "neg", .inputs = &x, .input_count = 1};
  acl_tune_context* context = NULL;
  acl_tune_operator* op = NULL;
  if (acl_tune_context_create(opencl, device, &options, &context) ||
      acl_tune_configure(context, &call, &op)) {
    puts(acl_tune_last_error());
    return 1;
  }
  const acl_tune_info* info = acl_tune_operator_info(op);
  for (size_t i = 0; i < info->miss_count; ++i) puts(info->misses[i]);
  printf("programs compiled: %zu\n", acl_tune_source_builds(context));
  acl_tune_operator_destroy(op);
  acl_tune_context_destroy(context);
  clReleaseContext(opencl);

  return sqlite3_exec(own, "INSERT INTO notes VALUES (1); COMMIT", NULL, NULL, NULL) || sqlite3_close(own);
}
