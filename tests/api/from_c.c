#include "tests/api/from_c.h"

acl_tune_status configure_gate_from_c(const acl_tune_context* context, acl_tune_operator** op) {
  const acl_tune_tensor inputs[] = {{.dtype = ACL_TUNE_F32, .rank = 2, .shape = {3, 100}},
                                    {.dtype = ACL_TUNE_F32, .rank = 1, .shape = {100}}};
  const acl_tune_parameter parameters[] = {ACL_TUNE_NUMBER("scale", 0.5), ACL_TUNE_WORD("overflow", "wrap"),
                                           ACL_TUNE_ACTIVATION("bounded_relu", 1.25, 0)};
  const acl_tune_call call = {.op = "mul",
                              .inputs = inputs,
                              .input_count = 2,
                              .parameters = parameters,
                              .parameter_count = 3,
                              .in_place = true};
  return acl_tune_configure(context, &call, op);
}

acl_tune_status dequantize_from_c(const acl_tune_options* options, const unsigned char* stored, float* real) {
  const acl_tune_tensor x = {
      .dtype = ACL_TUNE_QASYMM8, .rank = 1, .shape = {4}, .scale = 0.25F, .zero_point = 3};
  const acl_tune_call call = {.op = "dequantize", .inputs = &x, .input_count = 1};
  const acl_tune_host_input input = {stored, 4};
  const acl_tune_host_output output = {real, 4 * sizeof *real};
  acl_tune_context* context = NULL;
  acl_tune_operator* op = NULL;
  acl_tune_status status = acl_tune_context_create_host(options, &context);
  if (status == ACL_TUNE_OK) status = acl_tune_configure(context, &call, &op);
  acl_tune_context_destroy(context);
  if (status == ACL_TUNE_OK) status = acl_tune_run_host(op, &input, 1, &output, 1, NULL);
  acl_tune_operator_destroy(op);
  return status;
}
