// y = a * b * scale for integers, exact and rounded once; see elementwise.h for layout and edges.
//
// TYPE_A, TYPE_B, TYPE_Y  U8, S16 or S32
// SCALE                   SHIFT: 1 / 2^n. FRACTION: below 1, for inputs of up to 16 bits. ANY: every scale.
#include "vector.h"

#define SHIFT 1
#define FRACTION 2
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
#define IS_UNSIGNED (TYPE_A == U8 && TYPE_B == U8)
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
  uint fraction;  // FRACTION: the scale is fraction / 2^(32 + right_shift), and biases apply to sizes.
} Parameters;

// All ones in negative lanes.
INLINE vwide sign_mask(vwide value) { return IS_UNSIGNED ? (vwide)0 : value >> (int)(8 * sizeof(WIDE) - 1); }

INLINE vwide saturate_or_wrap(vwide value, Parameters with) {
  if (!with.saturates) return value;
  value = min(value, (vwide)with.highest);
  return IS_UNSIGNED ? value : max(value, (vwide)with.lowest);
}

INLINE vwide round_shift(vwide value, vwide negative, Parameters with) {
  if (with.right_shift == 0) return value;
  vwide bias = (WIDE)with.bias + (negative & (WIDE)with.negative_bias);
  if (with.odd_bias) bias += (value >> with.right_shift) & 1;
  return BITS_AS(WIDE, BITS_AS(UNSIGNED_WIDE, value) + BITS_AS(UNSIGNED_WIDE, bias)) >> with.right_shift;
}

// 255 is odd, so there are no ties and the two nearest modes agree.
INLINE vwide divide_by_255(vwide value, vwide negative, Parameters with) {
  const vunsigned size = BITS_AS(UNSIGNED_WIDE, ((value ^ negative) - negative) + (WIDE)with.bias);
  return (BITS_AS(WIDE, size / (UNSIGNED_WIDE)255) ^ negative) - negative;
}

#if SCALE == FRACTION
// The two words of a * b + small + large, where `small` is 0 or -1.
INLINE void multiply_add(vuint a, uint b, vint small, long large, vuint* lower, vuint* upper) {
#if STRATEGY == LOOP
  // Even and odd lanes stay where they are, which spares a CPU all shuffles.
  const ulong8 word = 0xffffffffUL;
  const ulong8 even = (as_ulong8(a) & word) * (ulong)b + (ulong)large - (as_ulong8(small) & 1UL);
  const ulong8 odd = (as_ulong8(a) >> 32) * (ulong)b + (ulong)large - (as_ulong8(small) >> 63);
  *lower = as_uint16((even & word) | odd << 32);
  *upper = as_uint16(even >> 32 | (odd & ~word));
#else
  const VECTOR(ulong) sum = CONVERT(ulong, a) * (ulong)b + AS(ulong, large + CONVERT(long, small));
  *lower = CONVERT(uint, sum);
  *upper = CONVERT(uint, sum >> 32);
#endif
}

// The result is the upper word of one 32-bit multiplication.
INLINE vint apply_fraction(vint value, vint negative, Parameters with) {
  // For a product of bytes, 2^23 / 255 is close enough, and a CPU then needs no 64-bit lanes.
  if (STRATEGY == LOOP && IS_UNSIGNED && with.by_255)
    return (value + (with.bias != 0 ? 127 : 0)) * 0x8081 >> 23;
  const vuint factor = AS(uint, (value ^ negative) - negative);
  vuint lower, upper;
  multiply_add(factor, with.fraction, negative & (int)with.negative_bias, with.bias, &lower, &upper);
  vuint size = upper >> with.right_shift;
  if (with.odd_bias) {
    // A tie has been rounded up, and has left nothing behind.
    const vuint rest = lower | (upper - (size << with.right_shift));
    size &= ~1u | min(rest, (vuint)1);
  }
  return (AS(int, size) ^ negative) - negative;
}
#endif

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
#if SCALE == SHIFT
  value = round_shift(value, negative, parameters);
#elif SCALE == FRACTION
  value = apply_fraction(value, negative, parameters);
#else
  if (parameters.by_255) {
    value = divide_by_255(value, negative, parameters);
  } else {
    value = round_shift(apply_multiplier(value, parameters), negative, parameters);
    if (parameters.left_shift > 0) value = saturate_or_wrap(value, parameters) << parameters.left_shift;
  }
#endif
  *y = CONVERT(int, saturate_or_wrap(value, parameters));
}

#define INPUTS(X) X(a, TYPE_A) X(b, TYPE_B)
#define OUTPUTS(X) X(y, TYPE_Y)
#include "elementwise.h"
