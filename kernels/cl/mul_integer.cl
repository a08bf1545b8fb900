// y = a * b * scale for integers, exact and rounded once; see elementwise.h for layout and edges.
//
// TYPE_A, TYPE_B, TYPE_Y  U8, S16 or S32
// SCALE                   SHIFT: 1 / 2^n. BY_255: 1 / 255. ANY: every scale.
#include "vector.h"

#define SHIFT 1
#define BY_255 2
#define ANY 3

#if SCALE == ANY || TYPE_A == S32
#define WIDE long
#define UNSIGNED_WIDE ulong
#else
#define WIDE int
#define UNSIGNED_WIDE uint
#endif
typedef VECTOR(WIDE) vwide;
typedef VECTOR(UNSIGNED_WIDE) vunsigned;
#define TO(type, value) CONVERT(type, value)
#define BITS_AS(type, value) AS(type, value)

// The scale is multiplier * 2^(left_shift - right_shift), or 1 / 255.
typedef struct {
  long bias;           // Added before shifting right, or before dividing by 255.
  long negative_bias;  // Added as well if the product is negative.
  int odd_bias;        // Added as well if the shifted value is odd.
  int multiplier;
  int right_shift;
  int left_shift;
  int by_255;
  int drops_30_bits;  // S32 with a tiny scale: right_shift counts from bit 30 of the product.
  int saturates;
  int lowest;
  int highest;
  int padding;
} Parameters;

// All ones in negative lanes.
INLINE vwide sign_mask(vwide value) { return value >> (int)(8 * sizeof(WIDE) - 1); }

INLINE vwide saturate_or_wrap(vwide value, Parameters with) {
  return with.saturates ? min(max(value, (vwide)with.lowest), (vwide)with.highest) : value;
}

INLINE vwide round_shift(vwide value, vwide negative, Parameters with) {
  const vwide bias = (WIDE)with.bias + (negative & (WIDE)with.negative_bias) +
                     ((value >> with.right_shift) & (WIDE)with.odd_bias);
  return BITS_AS(WIDE, BITS_AS(UNSIGNED_WIDE, value) + BITS_AS(UNSIGNED_WIDE, bias)) >> with.right_shift;
}

// 255 is odd, so there are no ties and the two nearest modes agree.
INLINE vwide divide_by_255(vwide value, vwide negative, Parameters with) {
  const vunsigned size = BITS_AS(UNSIGNED_WIDE, ((value ^ negative) - negative) + (WIDE)with.bias);
  return (BITS_AS(WIDE, size / (UNSIGNED_WIDE)255) ^ negative) - negative;
}

#if SCALE == ANY
// value * multiplier, or a stand-in of 64 bits that gives the same result.
INLINE vwide apply_multiplier(vwide value, Parameters with) {
  if (TYPE_A != S32) return value * (long)with.multiplier;
  // The product is high * 2^31 + low, up to 86 bits.
  const vwide low_product = (value & (long)INT_MAX) * (long)with.multiplier;
  const vwide low = low_product & (long)INT_MAX;
  vwide high = (value >> 31) * (long)with.multiplier + (low_product >> 31);
  if (with.drops_30_bits) return (high << 1) | min(low, (vwide)1L);
  if (with.saturates) high = min(max(high, (vwide)(INT_MIN - 1L)), (vwide)(INT_MAX + 2L));
  return (high << 31) | low;
}
#endif

INLINE void compute(vint a, vint b, vint* y, Parameters parameters) {
  vwide value = TYPE_A == S32 ? TO(WIDE, a) * TO(WIDE, b) : TO(WIDE, a * b);
  const vwide negative = sign_mask(value);
  if (SCALE == BY_255 || (SCALE == ANY && parameters.by_255)) {
    value = divide_by_255(value, negative, parameters);
  } else {
#if SCALE == ANY
    value = round_shift(apply_multiplier(value, parameters), negative, parameters);
    value = saturate_or_wrap(value, parameters) << parameters.left_shift;
#else
    value = round_shift(value, negative, parameters);
#endif
  }
  *y = CONVERT(int, saturate_or_wrap(value, parameters));
}

#define INPUTS(X) X(a, TYPE_A) X(b, TYPE_B)
#define OUTPUTS(X) X(y, TYPE_Y)
#include "elementwise.h"
