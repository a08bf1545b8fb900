/* Calls that a C99 compiler has compiled. */
#pragma once

#include <acl_tune/acl_tune.h>

#ifdef __cplusplus
extern "C" {
#endif

/* min(max(a * b * 0.5, 0), 1.25) for a of 3 x 100 and b of 100, over a. */
acl_tune_status configure_gate_from_c(const acl_tune_context* context, acl_tune_operator** op);

/* 0.25 * (stored - 3) for four bytes, on the host. */
acl_tune_status dequantize_from_c(const acl_tune_options* options, const unsigned char* stored, float* real);

#ifdef __cplusplus
}
#endif
