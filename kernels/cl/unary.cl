// y = FUNCTION(x), element by element; see elementwise.h for layout and edges.
//
// FUNCTION  RSQRT, EXP, NEG, SIN, ABS, LOG, ROUND or COPY
// TYPE      F32 or F16; S32 for NEG; U8 or S8, meaning quantised, for RSQRT; any for COPY
#include "convert.h"

#define RSQRT 1
#define EXP 2
#define NEG 3
#define SIN 4
#define ABS 5
#define LOG 6
#define ROUND 7
#define COPY 8

#define SIGN_BIT (TYPE == F16 ? 0x8000 : INT_MIN)

typedef struct {
  float zero_point;
  Quantizer output;
} Parameters;

// PoCL's vector sin is slow, and spoils small lanes when another is huge. So moderate arguments are
// reduced here, and only the others go to the scalar built-in.
INLINE vfloat sine(vfloat x) {
  const vfloat biased = fma(x, (vfloat)M_1_PI_F, (vfloat)BIAS);
  const vfloat half_turns = biased - BIAS;
  // Pi as the sum of three floats. The first step is exact, which keeps results near 0 accurate.
  vfloat r = fma(half_turns, (vfloat)-0x1.921fb6p+1f, x);
  r = fma(half_turns, (vfloat)0x1.777a5cp-24f, r);
  r = fma(half_turns, (vfloat)0x1.ee59dap-49f, r);
  const vfloat square = r * r;
  // Fitted for the least relative error up to pi / 2, where it is 0.11 * 2^-24.
  vfloat series = square * 2.60402339e-06f - 0.00019808847f;
  series = square * series + 0.00833305623f;
  series = square * series - 0.166666597f;
  const vfloat result = AS(float, AS(int, (series * square) * r + r) ^ (AS(int, biased) << 31));

  const float moderate = 65536.0f;
  if (!any_lane(fabs(x) > moderate)) return result;
  float in[VEC], out[VEC];
  STORE_LANES(x, in);
  STORE_LANES(result, out);
  _Pragma("nounroll") for (int i = 0; i < VEC; ++i) {
    if (fabs(in[i]) > moderate) out[i] = sin(in[i]);
  }
  return LOAD_LANES(out);
}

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
  *y = from_float(exp(to_float(x, TYPE)), TYPE);
#elif FUNCTION == SIN
  *y = from_float(sine(to_float(x, TYPE)), TYPE);
#elif FUNCTION == LOG
  *y = from_float(log(to_float(x, TYPE)), TYPE);
#elif FUNCTION == ROUND
  *y = from_float(rint(to_float(x, TYPE)), TYPE);
#endif
}

#define INPUTS(X) X(x, TYPE)
#define OUTPUTS(X) X(y, TYPE)
#include "elementwise.h"
