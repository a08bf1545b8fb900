// Elementary functions in F32, within OpenCL's error limits. A GPU's built-ins are as fast as memory, but
// a CPU driver's may be several times slower, so CPU strategies use the series here. Their terms are
// summed in pairs, since a CPU would wait for each step of one long chain.
#include "convert.h"

#if TARGET_CPU && (defined(__FMA__) || defined(__aarch64__))
#define FUSED(a, b, c) ((a) * (b) + (c))
#else
#define FUSED(a, b, c) fma(a, (vfloat)(b), (vfloat)(c))
#endif

// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
#define LN2_HIGH 0x1.62ep-1f
#define LN2_LOW 3.19461849e-05f

// fmin and fmax would turn NaN into a bound.
INLINE vfloat limit(vfloat x, float lower, float upper) {
  const vfloat capped = x > upper ? (vfloat)upper : x;
  return capped < lower ? (vfloat)lower : capped;
}

INLINE vfloat with_sign_of(vfloat size, vfloat x) {
  return AS(float, (AS(int, size) & INT_MAX) | (AS(int, x) & INT_MIN));
}

INLINE vfloat power_of_two(vint exponent) { return AS(float, (exponent + 127) << 23); }

// e^x is 2^exponent times one more than the result.
INLINE vfloat split_exponential(vfloat x, vint* exponent) {
  const vfloat biased = x * M_LOG2E_F + BIAS;
  const vfloat whole = biased - BIAS;
  *exponent = AS(int, biased) - BIAS_BITS;
  const vfloat r = (x - whole * LN2_HIGH) - whole * LN2_LOW;
  // Fitted for the least relative error up to ln 2 / 2, where it is 0.22 * 2^-24.
  const vfloat square = r * r;
  const vfloat high = square * 0.00138825224f + (r * 0.00836656057f + 0.041667201f);
  return square * (square * high + (r * 0.166665433f + 0.499999981f)) + r;
}

INLINE vfloat exponential(vfloat x) {
  if (LOCKSTEP) return exp(x);
  vint exponent;
  const vfloat fraction = split_exponential(limit(x, -104.0f, 89.0f), &exponent);
  // In two steps, so that results can overflow or be subnormal.
  const vfloat root = power_of_two(exponent >> 1);
  return (fraction * root + root) * power_of_two(exponent - (exponent >> 1));
}

// e^x for x <= 0, with subnormal results flushed.
INLINE vfloat decay_of(vfloat x) {
  if (LOCKSTEP) return exp(x);
  vint exponent;
  const vfloat fraction = split_exponential(limit(x, -88.0f, INFINITY), &exponent);
  return power_of_two(exponent) * fraction + power_of_two(exponent);
}

// For x <= 0.
INLINE vfloat exp_minus_one(vfloat x) {
  vint exponent;
  const vfloat fraction = split_exponential(limit(x, -32.0f, INFINITY), &exponent);
  return power_of_two(exponent) * fraction + (power_of_two(exponent) - 1.0f);
}

INLINE vfloat hyperbolic_tangent(vfloat x) {
  const vfloat decay = exp_minus_one(-2.0f * fabs(x));
  return with_sign_of(decay / (decay + 2.0f), x);
}

// ln((1 + f) * 2^exponent), where 1 + f is within a factor of sqrt(2) from 1. It sums the series of atanh.
INLINE vfloat join_logarithm(vfloat f, vfloat exponent) {
  const vfloat s = f / (f + 2.0f);
  const vfloat z = s * s;
  const vfloat series = (z * z) * (z * (2.0f / 9) + 2.0f / 7) + (z * (2.0f / 5) + 2.0f / 3);
  return exponent * LN2_HIGH + (f + (s * (z * series - f) + exponent * LN2_LOW));
}

// Unless the argument, which has these bits, is not positive and finite. Tests of a float that came from a
// half would be turned into tests of the half, which x86 takes lane by lane.
INLINE vfloat logarithm_or_special(vfloat result, vint bits) {
  const vint special = (bits & INT_MAX) == 0 ? (vint)as_int(-INFINITY) : bits | bits >> 31;
  return AS(uint, bits) - 1 < as_uint(FLT_MAX) ? result : AS(float, special);
}

INLINE vfloat logarithm(vfloat x) {
  if (LOCKSTEP) return log(x);
  const vint tiny = x < FLT_MIN;
  const vint bits = AS(int, tiny ? x * 0x1p23f : x);
  const vint exponent = (bits - as_int(M_SQRT1_2_F)) >> 23;
  const vfloat result = join_logarithm(AS(float, bits - (exponent << 23)) - 1.0f,
                                       CONVERT(float, tiny ? exponent - 23 : exponent));
  return logarithm_or_special(result, bits);
}

// For x from 0 to 1.
INLINE vfloat log_of_one_plus(vfloat x) {
  const vfloat exponent = x > M_SQRT2_F - 1.0f ? (vfloat)1.0f : (vfloat)0.0f;
  return join_logarithm(x > M_SQRT2_F - 1.0f ? 0.5f * x - 0.5f : x, exponent);
}

// (1 + erf(x / sqrt(2))) / 2. The logarithm of its tail is fitted for an absolute error of 0.33 * 2^-24.
INLINE vfloat normal_distribution(vfloat x) {
  const vfloat size = limit(fabs(x), -INFINITY, 16.0f);
  const vfloat square = size * size;
  const vfloat high =
      square * (size * -6.42372073e-07f + 1.18081566e-05f) + (size * -5.90267691e-05f - 0.000251403892f);
  const vfloat low = square * (size * 0.00507913641f - 0.036496653f) + (size * -0.318269629f - 0.797887837f);
  const vfloat series = (square * square) * high + low;
  const vfloat tail = 0.5f * decay_of(size * series);
  return x < 0.0f ? tail : 1.0f - tail;
}

INLINE vfloat nearest_even(vfloat x) {
  if (LOCKSTEP) return rint(x);
  return fabs(x) < 0x1p23f ? with_sign_of((fabs(x) + 0x1p23f) - 0x1p23f, x) : x;
}

// PoCL's vector sin is slow, and spoils small lanes when another is huge. So moderate arguments are
// reduced here, and only the others go to the scalar built-in.
INLINE vfloat sine(vfloat x) {
  const vfloat biased = FUSED(x, M_1_PI_F, BIAS);
  const vfloat half_turns = biased - BIAS;
  // Pi as the sum of three floats. The first step is exact, which keeps results near 0 accurate.
  vfloat r = FUSED(half_turns, -0x1.921fb6p+1f, x);
  r = FUSED(half_turns, 0x1.777a5cp-24f, r);
  r = FUSED(half_turns, 0x1.ee59dap-49f, r);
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
  ROLLED for (int i = 0; i < VEC; ++i) {
    if (fabs(in[i]) > moderate) out[i] = sin(in[i]);
  }
  return LOAD_LANES(out);
}
