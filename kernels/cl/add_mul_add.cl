// sum = a + b and y = clamp(sum * factor + addend); see elementwise.h for layout and edges.
//
// TYPE          F32 or F16; U8 or S8, meaning quantised
// COEFFICIENTS  the type of factor and addend: TYPE for floats. For quantised data, U8 takes any 8-bit
//               type with one scale, and F32 takes what dequantize_coefficients left in the workspace.
#include "activation.h"
#include "convert.h"
#include "memory.h"

typedef struct {
  float scale;
  float zero_point;
} Dequantizer;

typedef struct {
  float lower;
  float upper;
  Dequantizer a;
  Dequantizer b;
  Dequantizer factor;
  Dequantizer addend;
  int factor_flip;  // 0x80 for a signed type, whose zero point then has 128 added.
  int addend_flip;
  Quantizer y;
  Quantizer sum;
} Parameters;

INLINE vfloat dequantize(vint stored, Dequantizer from) {
  return remove_zero_point(stored, from.zero_point) * from.scale;
}

INLINE vfloat coefficient(vint stored, int flip, Dequantizer from) {
  return COEFFICIENTS == U8 ? dequantize(stored ^ flip, from) : to_float(stored, COEFFICIENTS);
}

INLINE void compute(vint a, vint b, vint factor_bits, vint addend_bits, vint* y, vint* sum, Parameters with) {
  const vfloat factor = coefficient(factor_bits, with.factor_flip, with.factor);
  const vfloat addend = coefficient(addend_bits, with.addend_flip, with.addend);
#if BYTES(TYPE) == 1
  const vfloat total = dequantize(a, with.a) + remove_zero_point(b, with.b.zero_point) * with.b.scale;
  *sum = quantize(total, with.sum);
  *y = quantize(total * factor + addend, with.y);
#else
  *sum = from_float(to_float(a, TYPE) + to_float(b, TYPE), TYPE);
  *y = from_float(limit(to_float(*sum, TYPE) * factor + addend, with.lower, with.upper), TYPE);
#endif
}

#define INPUTS(X) X(a, TYPE) X(b, TYPE) X(factor, COEFFICIENTS) X(addend, COEFFICIENTS)
#define OUTPUTS(X) X(y, TYPE) X(sum, TYPE)
#include "elementwise.h"

#if BYTES(TYPE) == 1 && COEFFICIENTS == F32
typedef struct {
  long offset;
  long step;
  int bytes;
  int is_signed;
  long zero_point;
} Coefficients;

// Writes the factors and then the addends. `scales` has one entry for each of them.
kernel void dequantize_coefficients(global const uchar* factors, const Coefficients factor_view,
                                    global const uchar* addends, const Coefficients addend_view,
                                    global const float* scales, global float* result, const long channels) {
  const long i = get_global_id(0);
  if (i >= 2 * channels) return;
  const bool is_factor = i < channels;
  const Coefficients view = is_factor ? factor_view : addend_view;
  const long at = (view.offset + (is_factor ? i : i - channels) * view.step) * view.bytes;
  const int type = view.bytes == 2 ? S16 : view.is_signed ? S8 : U8;
  result[i] = (float)(load_element((is_factor ? factors : addends) + at, type) - view.zero_point) * scales[i];
}
#endif
