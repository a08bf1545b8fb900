// Fused activations, evaluated in F32. NaN stays NaN.
//
// ACTIVATION  CLAMP: only those that limit a value to a range. GENERAL: all.
#include "functions.h"

#define CLAMP 1
#define GENERAL 2

// In the order of runtime/operators/activation.cpp.
#define ONLY_CLAMPS 0
#define LEAKY_RELU 1
#define LINEAR 2
#define ABSOLUTE 3
#define SQUARE 4
#define SQUARE_ROOT 5
#define LOGISTIC 6
#define TANH 7
#define SOFT_RELU 8
#define ELU 9
#define HARD_SWISH 10
#define SWISH 11
#define GELU 12
#define IDENTITY 13

typedef struct {
  int function;
  float a;  // When it only clamps: the upper bound.
  float b;  // And the lower.
} Activation;

// The exponent is never positive, so nothing overflows.
INLINE vfloat logistic(vfloat x) {
  const vfloat decay = decay_of(-fabs(x));
  return (x >= 0.0f ? (vfloat)1.0f : decay) / (1.0f + decay);
}

INLINE vfloat activate(vfloat x, Activation with) {
#if ACTIVATION == GENERAL
  switch (with.function) {
    case LEAKY_RELU:
      return x >= 0.0f ? x : with.a * x;
    case LINEAR:
      return with.a * x + with.b;
    case ABSOLUTE:
      return fabs(x);
    case SQUARE:
      return x * x;
    case SQUARE_ROOT:
      return sqrt(x);
    case LOGISTIC:
      return logistic(x);
    case TANH:
      return with.a * hyperbolic_tangent(with.b * x);
    case SOFT_RELU:
      return limit(x, 0.0f, INFINITY) + log_of_one_plus(decay_of(-fabs(x)));
    case ELU:
      return x >= 0.0f ? x : with.a * exp_minus_one(-fabs(x));
    case HARD_SWISH:
      return x * (limit(x + 3.0f, 0.0f, 6.0f) * (1.0f / 6.0f));
    case SWISH:
      return x * logistic(with.a * x);
    case GELU:
      return x * normal_distribution(x);
  }
#endif
  // On a GPU the test is cheaper than clamping to the infinities.
  if (LOCKSTEP && with.function == IDENTITY) return x;
  return limit(x, with.b, with.a);
}
