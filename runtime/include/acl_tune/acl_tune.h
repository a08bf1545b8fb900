/* The C API (C99). It mirrors the C++ one in <acl_tune/acl_tune.hpp>.
 *
 * Zero is the default for every field of every structure, so name only what you need. Descriptions and
 * options are copied, and need not outlive the call that takes them. */
#ifndef ACL_TUNE_ACL_TUNE_H
#define ACL_TUNE_ACL_TUNE_H

#include <CL/cl.h>
#include <acl_tune/export.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
/* C lets an enumeration hold any int. This makes that true for C++ too, so that we can refuse bad ones. */
#define ACL_TUNE_ANY_INT : int
#else
#define ACL_TUNE_ANY_INT
#endif

/* ---- Errors ---- */

typedef enum acl_tune_status {
  ACL_TUNE_OK,
  ACL_TUNE_INVALID_ARGUMENT, /* A description, buffer or input file breaks a rule. */
  ACL_TUNE_UNSUPPORTED,      /* The request is valid, but this device cannot serve it. */
  ACL_TUNE_NO_DEVICE,
  ACL_TUNE_CACHE_MISS, /* Strict mode found no usable binary. */
  ACL_TUNE_BAD_CACHE,  /* The file is damaged, too new, or not a cache. */
  ACL_TUNE_IO,         /* A file could not be written. */
  ACL_TUNE_DRIVER,     /* An OpenCL call failed. */
  ACL_TUNE_OUT_OF_MEMORY,
  ACL_TUNE_INTERNAL,
} acl_tune_status;

/* The cause of this thread's latest failure, valid until its next one. Never null. */
ACL_TUNE_API const char* acl_tune_last_error(void);

/* The library's version, such as "0.1.0". */
ACL_TUNE_API const char* acl_tune_version(void);

/* ---- Describing a call ---- */

#define ACL_TUNE_MAX_RANK 6

typedef enum acl_tune_dtype ACL_TUNE_ANY_INT {
  ACL_TUNE_UNSPECIFIED, /* For an output: derive it from the inputs. */
  ACL_TUNE_F32,
  ACL_TUNE_F16,
  ACL_TUNE_U8,
  ACL_TUNE_S16,
  ACL_TUNE_S32,
  ACL_TUNE_QASYMM8,
  ACL_TUNE_QASYMM8_SIGNED,
  ACL_TUNE_QSYMM16,
  ACL_TUNE_QSYMM8,
  ACL_TUNE_QSYMM8_PER_CHANNEL,
  ACL_TUNE_F64, /* This and the rest are for your own kernels only. */
  ACL_TUNE_S8,
  ACL_TUNE_U16,
  ACL_TUNE_U32,
  ACL_TUNE_S64,
  ACL_TUNE_U64,
} acl_tune_dtype;

/* A view into a buffer. Shapes are outermost first, as in NumPy; strides and offset count elements. */
typedef struct acl_tune_tensor {
  acl_tune_dtype dtype;
  size_t rank; /* An output may leave it 0. */
  int64_t shape[ACL_TUNE_MAX_RANK];
  const int64_t* strides; /* `rank` of them; null for a dense tensor. */
  int64_t offset;
  float scale; /* Quantised types: real value = scale * (stored - zero_point). */
  int32_t zero_point;
  const float* scales; /* ACL_TUNE_QSYMM8_PER_CHANNEL: one for each element. */
  size_t scale_count;
  bool has_alias; /* For an output: it overwrites the input with the index `alias`. */
  size_t alias;
} acl_tune_tensor;

typedef enum acl_tune_parameter_kind ACL_TUNE_ANY_INT {
  ACL_TUNE_KIND_NUMBER,
  ACL_TUNE_KIND_INTEGER,
  ACL_TUNE_KIND_FLAG,
  ACL_TUNE_KIND_WORD,
  ACL_TUNE_KIND_ACTIVATION,
} acl_tune_parameter_kind;

/* Initialise it with one of the macros below. Names and defaults are those of a workload file. */
typedef struct acl_tune_parameter {
  const char* name;
  acl_tune_parameter_kind kind;
  int64_t integer;
  const char* word;
  double a;
  double b;
} acl_tune_parameter;

/* clang-format off */
#define ACL_TUNE_NUMBER(name, value) {name, ACL_TUNE_KIND_NUMBER, 0, NULL, value, 0}
#define ACL_TUNE_INTEGER(name, value) {name, ACL_TUNE_KIND_INTEGER, value, NULL, 0, 0}
#define ACL_TUNE_FLAG(name, value) {name, ACL_TUNE_KIND_FLAG, value, NULL, 0, 0}
#define ACL_TUNE_WORD(name, value) {name, ACL_TUNE_KIND_WORD, 0, value, 0, 0}
#define ACL_TUNE_ACTIVATION(function, a, b) {"activation", ACL_TUNE_KIND_ACTIVATION, 0, function, a, b}
/* clang-format on */

/* One use of an operator. */
typedef struct acl_tune_call {
  const char* op;
  const acl_tune_tensor* inputs;
  size_t input_count;
  const acl_tune_tensor* outputs; /* Needed only for what cannot be derived. */
  size_t output_count;
  const acl_tune_parameter* parameters;
  size_t parameter_count;
  bool in_place; /* Write over the first input that has the output's shape and type. */
} acl_tune_call;

/* The smallest buffer that holds the view, its offset included. */
ACL_TUNE_API acl_tune_status acl_tune_buffer_bytes(const acl_tune_tensor* tensor, uint64_t* bytes);

/* ---- Contexts: one device with its caches and loaded programs. Any thread may use one. ---- */

typedef struct acl_tune_context acl_tune_context;

/* The application's own threads, for the host device. */
typedef struct acl_tune_scheduler {
  size_t threads;
  /* Calls task(argument, i) once for each i below count, on any threads, and returns when all are done. */
  void (*parallel_for)(void* data, void (*task)(void* argument, size_t index), void* argument, size_t count);
  void* data;
} acl_tune_scheduler;

typedef struct acl_tune_options {
  const char* cache;       /* The shipped cache. It is only ever read. */
  const void* cache_bytes; /* The same from memory, which must outlive the context. */
  size_t cache_size;
  const char* writable_cache;    /* Keeps what had to be compiled, for the next start. */
  uint64_t writable_cache_limit; /* In bytes; 0 for 64 MiB. */
  bool strict;                   /* Never compile: fail with ACL_TUNE_CACHE_MISS instead. */
  bool untuned;                  /* Ignore winners and use the defaults, to see what tuning gained. */
  void (*log)(void* data, const char* message); /* Receives each miss and fallback. */
  void* log_data;
  acl_tune_scheduler scheduler; /* Host only. Without parallel_for, the context starts its own threads. */
  size_t threads;               /* How many of those; 0 for one on each core. */
  const char* record; /* A workload file to which every configured call is added; else $ACL_TUNE_RECORD. */
} acl_tune_options;

/* Works in the application's own context, which it retains. `options` may be null, here and below. */
ACL_TUNE_API acl_tune_status acl_tune_context_create(cl_context opencl, cl_device_id device,
                                                     const acl_tune_options* options,
                                                     acl_tune_context** context);
/* The same for the queue's context and device. */
ACL_TUNE_API acl_tune_status acl_tune_context_create_for_queue(cl_command_queue queue,
                                                               const acl_tune_options* options,
                                                               acl_tune_context** context);
/* The SIMD kernels on the calling processor. Needs no OpenCL platform. */
ACL_TUNE_API acl_tune_status acl_tune_context_create_host(const acl_tune_options* options,
                                                          acl_tune_context** context);
/* Its operators stay valid. Null is ignored. */
ACL_TUNE_API void acl_tune_context_destroy(acl_tune_context* context);

/* Makes one of your own kernels known from its JSON description, ahead of any that a cache holds under that
 * name. The files that it names are relative to `folder`, which may be null. */
ACL_TUNE_API acl_tune_status acl_tune_add_kernel(const acl_tune_context* context, const char* description,
                                                 const char* folder);

/* How many programs the context has compiled from source. */
ACL_TUNE_API size_t acl_tune_source_builds(const acl_tune_context* context);
/* Brings the recording, if there is one, up to date. That also happens by itself at the end. */
ACL_TUNE_API acl_tune_status acl_tune_save_recording(const acl_tune_context* context);

/* Checks the call's rules and, unless `context` is null, that its device can serve it. No device work. */
ACL_TUNE_API acl_tune_status acl_tune_validate(const acl_tune_context* context, const acl_tune_call* call);

/* ---- Operators: configured calls. Each serves one thread at a time; clone it for another. ---- */

typedef struct acl_tune_operator acl_tune_operator;

/* Finds the best choice whose binary is at hand. */
ACL_TUNE_API acl_tune_status acl_tune_configure(const acl_tune_context* context, const acl_tune_call* call,
                                                acl_tune_operator** op);
/* The same among the choices that need at most `workspace_limit` bytes of workspace. */
ACL_TUNE_API acl_tune_status acl_tune_configure_within(const acl_tune_context* context,
                                                       const acl_tune_call* call, uint64_t workspace_limit,
                                                       acl_tune_operator** op);
ACL_TUNE_API acl_tune_status acl_tune_operator_clone(const acl_tune_operator* op, acl_tune_operator** clone);
/* Runs that are already enqueued still complete. Null is ignored. */
ACL_TUNE_API void acl_tune_operator_destroy(acl_tune_operator* op);

typedef enum acl_tune_match {
  ACL_TUNE_MATCH_EXACT,   /* The winner of this very problem. */
  ACL_TUNE_MATCH_NEAREST, /* The winner of the most similar tuned problem, made legal for this one. */
  ACL_TUNE_MATCH_UNTUNED, /* A built-in default. */
} acl_tune_match;

typedef enum acl_tune_origin {
  ACL_TUNE_FROM_SHIPPED_CACHE,
  ACL_TUNE_FROM_WRITABLE_CACHE,
  ACL_TUNE_FROM_SOURCE,
  ACL_TUNE_FROM_HOST,
} acl_tune_origin;

/* What configure derived and picked. Everything in it lives as long as the operator. */
typedef struct acl_tune_info {
  const acl_tune_tensor* inputs; /* Both with all their fields filled in. */
  size_t input_count;
  const acl_tune_tensor* outputs;
  size_t output_count;
  uint64_t workspace_size;
  acl_tune_match match;
  acl_tune_origin origin;
  const char* choice;        /* Such as "items=1 local=256 strategy=vector vec=4". */
  const char* const* misses; /* Why it is not an exact match whose binary came from a cache. */
  size_t miss_count;
} acl_tune_info;

/* Null only if `op` is. */
ACL_TUNE_API const acl_tune_info* acl_tune_operator_info(const acl_tune_operator* op);

typedef struct acl_tune_run_options {
  cl_mem workspace; /* At least workspace_size bytes; null to use the operator's own. */
  const cl_event* wait_for;
  size_t wait_count;
  cl_event* done; /* Receives the last launch's event, which the caller releases. */
} acl_tune_run_options;

/* Enqueues the call and returns. An output that is in place takes its input's buffer, or is left out. */
ACL_TUNE_API acl_tune_status acl_tune_run(acl_tune_operator* op, cl_command_queue queue, const cl_mem* inputs,
                                          size_t input_count, const cl_mem* outputs, size_t output_count,
                                          const acl_tune_run_options* options);

/* Changes a scalar argument of one of your own kernels for this operator's later runs. */
ACL_TUNE_API acl_tune_status acl_tune_set_scalar(acl_tune_operator* op, const acl_tune_parameter* scalar);

/* The arguments of clEnqueueNDRangeKernel. The kernel lives as long as its operator. */
typedef struct acl_tune_launch {
  cl_kernel kernel;
  cl_uint dimensions;
  size_t global[3];
  size_t local[3];
} acl_tune_launch;

/* Checks and sets the buffers of one of your own kernels as acl_tune_run does, but leaves the enqueuing to
 * the caller. */
ACL_TUNE_API acl_tune_status acl_tune_bind(acl_tune_operator* op, const cl_mem* inputs, size_t input_count,
                                           const cl_mem* outputs, size_t output_count,
                                           acl_tune_launch* launch);

/* Host memory, with its size in bytes. */
typedef struct acl_tune_host_input {
  const void* data;
  size_t size;
} acl_tune_host_input;
typedef struct acl_tune_host_output {
  void* data;
  size_t size;
} acl_tune_host_output;

/* Runs an operator of a host context to completion. A null `workspace` selects the operator's own. */
ACL_TUNE_API acl_tune_status acl_tune_run_host(acl_tune_operator* op, const acl_tune_host_input* inputs,
                                               size_t input_count, const acl_tune_host_output* outputs,
                                               size_t output_count, const acl_tune_host_output* workspace);

#undef ACL_TUNE_ANY_INT
#ifdef __cplusplus
}
#endif

#endif
