// Elementary functions of an F16 value whose result is rounded to F16. Within that range and precision the
// series of functions.h can be much shorter: each is fitted to add less than a fiftieth of an F16 ulp.
#include "functions.h"

INLINE vfloat exponential_of_half(vfloat x) {
  if (LOCKSTEP) return exp(x);
  const vfloat power = limit(x, -18.0f, 12.0f) * M_LOG2E_F;
  const vfloat biased = power + (BIAS + 127);
  const vfloat r = power - (biased - (BIAS + 127));
  const vfloat high = (r * 0.00958286953f + 0.055906468f) * r + 0.240240986f;
  return (high * (r * r) + (r * 0.693124188f + 1.0f)) * AS(float, AS(int, biased) << 23);
}

INLINE vfloat logarithm_of_half(vfloat x) {
  if (LOCKSTEP) return log(x);
  const vint bits = AS(int, x);
  const vint exponent = (bits - as_int(M_SQRT1_2_F)) >> 23;
  const vfloat f = AS(float, bits - (exponent << 23)) - 1.0f;
  const vfloat square = f * f;
  const vfloat high = (f * -0.14216158f + 0.21928288f) * f - 0.253879968f;
  const vfloat series = square * high + (f * 0.332740206f - 0.499917393f);
  return logarithm_or_special(square * series + (CONVERT(float, exponent) * M_LN2_F + f), bits);
}

INLINE vfloat sine_of_half(vfloat x) {
  const vfloat biased = FUSED(x, M_1_PI_F, BIAS);
  const vfloat r = FUSED(biased - BIAS, 0x1.777a5cp-24f, FUSED(biased - BIAS, -0x1.921fb6p+1f, x));
  const vfloat square = r * r;
  const vfloat series = (square * -0.00018525644f + 0.00831377726f) * square - 0.166658208f;
  return AS(float, AS(int, series*(square * r) + r) ^ (AS(int, biased) << 31));
}
