// Conversions between stored elements and F32. None needs cl_khr_fp16.
#include "vector.h"

#if defined(cl_khr_fp16) && !TARGET_PTX
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#if TARGET_CPU && VEC > 1 && (defined(__aarch64__) || __clang_major__ >= 15)
#define NATIVE_HALVES 1
typedef _Float16 __attribute__((ext_vector_type(VEC))) native_halves;
#endif

INLINE vfloat half_to_float(vint bits) {
  const VECTOR(ushort) halves = CONVERT(ushort, bits);
#if NATIVE_HALVES
  return __builtin_convertvector(__builtin_astype(halves, native_halves), vfloat);
#elif TARGET_PTX
  ushort in[VEC];
  float out[VEC];
  STORE_LANES(halves, in);
  UNROLL for (int i = 0; i < VEC; ++i) __asm__("cvt.f32.f16 %0, %1;" : "=f"(out[i]) : "h"(in[i]));
  return LOAD_LANES(out);
#else
  return VECTOR(vload_half)(0, (const half*)&halves);
#endif
}

// Rounds to nearest, ties to even.
INLINE vint float_to_half(vfloat value) {
  VECTOR(ushort) halves;
#if NATIVE_HALVES
  halves = __builtin_astype(__builtin_convertvector(value, native_halves), VECTOR(ushort));
#elif TARGET_PTX
  float in[VEC];
  ushort out[VEC];
  STORE_LANES(value, in);
  UNROLL for (int i = 0; i < VEC; ++i) __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(out[i]) : "f"(in[i]));
  halves = LOAD_LANES(out);
#else
  JOIN(VECTOR(vstore_half), _rte)(value, 0, (half*)&halves);
#endif
  return CONVERT(int, halves);
}

INLINE vfloat to_float(vint bits, int type) { return type == F16 ? half_to_float(bits) : AS(float, bits); }
INLINE vint from_float(vfloat value, int type) { return type == F16 ? float_to_half(value) : AS(int, value); }

// Near 1.5 * 2^23 floats are one apart and their bits count up with them. Adding it therefore converts
// between small integers and floats, several times faster than a GPU's conversion unit.
#define BIAS 12582912.0f
#define BIAS_BITS 0x4B400000

// stored - zero_point, exactly.
INLINE vfloat remove_zero_point(vint stored, float zero_point) {
  return AS(float, stored + BIAS_BITS) - (BIAS + zero_point);
}

typedef struct {
  float factor;
  float zero_point;
  int lowest;
  int highest;
} Quantizer;

// value * factor + zero_point, rounded to even and saturated. Only the low 16 bits of a lane are meant.
INLINE vint quantize(vfloat value, Quantizer to) {
  const vint bits = AS(int, value* to.factor + (BIAS + to.zero_point));
  return min(max(bits, (vint)(BIAS_BITS + to.lowest)), (vint)(BIAS_BITS + to.highest));
}
