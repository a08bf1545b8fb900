// y = FUNCTION(x), element by element; see elementwise.h for layout and edges.
//
// FUNCTION  RSQRT, EXP, NEG, SIN, ABS, LOG, ROUND or COPY
// TYPE      F32 or F16; S32 for NEG; U8 or S8, meaning quantised, for RSQRT; any for COPY
#include "half_functions.h"

#define RSQRT 1
#define EXP 2
#define NEG 3
#define SIN 4
#define ABS 5
#define LOG 6
#define ROUND 7
#define COPY 8

#define SIGN_BIT (TYPE == F16 ? 0x8000 : INT_MIN)
#if TYPE == F16
#define FOR_TYPE(function) function##_of_half
#else
#define FOR_TYPE(function) function
#endif

typedef struct {
  float zero_point;
  Quantizer output;
} Parameters;

INLINE void compute(vint x, vint* y, Parameters parameters) {
#if FUNCTION == COPY
  *y = x;
#elif FUNCTION == NEG && TYPE == S32
  *y = AS(int, -AS(uint, x));
#elif FUNCTION == NEG
  *y = x ^ SIGN_BIT;
#elif FUNCTION == ABS
  *y = x & ~SIGN_BIT;
#elif FUNCTION == RSQRT && BYTES(TYPE) == 1
  const vfloat steps = remove_zero_point(x, parameters.zero_point);
  *y = quantize(steps < 0.0f ? (vfloat)0.0f : rsqrt(steps), parameters.output);
#elif FUNCTION == RSQRT
  *y = from_float(rsqrt(to_float(x, TYPE)), TYPE);
#elif FUNCTION == EXP
  *y = from_float(FOR_TYPE(exponential)(to_float(x, TYPE)), TYPE);
#elif FUNCTION == SIN
  *y = from_float(FOR_TYPE(sine)(to_float(x, TYPE)), TYPE);
#elif FUNCTION == LOG
  *y = from_float(FOR_TYPE(logarithm)(to_float(x, TYPE)), TYPE);
#elif FUNCTION == ROUND
  *y = from_float(nearest_even(to_float(x, TYPE)), TYPE);
#endif
}

#define INPUTS(X) X(x, TYPE)
#define OUTPUTS(X) X(y, TYPE)
#include "elementwise.h"
