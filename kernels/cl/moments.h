// Mean and variance that stay accurate for any mean, outlier and length, and the normalisation itself.
//
// TYPE             F32 or F16
// MIXED_PRECISION  0: normalise in half arithmetic wherever that cannot overflow. Needs cl_khr_fp16.
#include "convert.h"
#include "memory.h"
#include "team.h"

INLINE vfloat floats_of(Raw raw) { return to_float(unpack(raw, TYPE), TYPE); }

// `squares` is the sum of squared distances from the mean.
typedef struct {
  stat count;
  stat mean;
  stat squares;
} Moments;

// The two running errors are carried along, so that neither sum stalls when it outgrows its terms.
typedef struct {
  Moments moments;
  stat residual;  // The sum of distances from the rounded mean.
  stat excess;    // What rounding has added to the squares.
} Accumulator;

typedef struct {
  float epsilon;
  float gamma;
  float beta;
} Affine;

INLINE Accumulator start_accumulator(void) {
  const stat zero = 0.0f;
  const Accumulator accumulator = {{zero, zero, zero}, zero, zero};
  return accumulator;
}

INLINE void accumulate(Accumulator* into, Moments part) {
  const Moments old = into->moments;
  const stat centre = old.count == 0.0f ? part.mean : old.mean;
  const stat count = old.count + part.count;
  const stat distance = part.count == 0.0f ? (stat)0.0f : part.mean - centre;
  const stat residual = into->residual + part.count * distance;
  const stat mean = centre + residual / max(count, (stat)1.0f);
  const stat moved = mean - centre;
  const stat remaining = distance - moved;
  const stat gain = (part.squares + part.count * remaining * remaining) +
                    (moved * (old.count * moved - 2.0f * into->residual) - into->excess);
  const stat squares = old.squares + gain;
  into->excess = (squares - old.squares) - gain;
  into->residual = residual - count * moved;
  into->moments = (Moments){count, mean, squares};
}

// From the sums of distances from `centre` and of their squares. That loses no accuracy if `centre` is the
// mean of these values, or of at least as many others that they will be joined with.
INLINE Moments moments_around(stat centre, float count, stat sum, stat squares) {
  const stat shift = sum * (1.0f / count);
  return (Moments){(stat)count, centre + shift, squares - sum * shift};
}

// Joins the members' moments, which cover `count` values in all. `pivot` is one of those values, the same
// for each member: distances from it make the mean of equal values exact.
INLINE Moments join_team(Moments own, stat count, stat pivot, Team team, local stat* scratch) {
  if (STRATEGY == ITEM) return own;
  const stat own_mean = own.count == 0.0f ? pivot : own.mean;
  const stat mean =
      pivot + team_sum(own.count * (own_mean - pivot), team, scratch, 0) / max(count, (stat)1.0f);
  const stat distance = own_mean - mean;
  return (Moments){count, mean, team_sum(own.squares + own.count * distance * distance, team, scratch, 1)};
}

// What a launch does with the statistics that it has gathered.
#define NORMALIZE 0
#define WRITE_PARTIALS 1
#define WRITE_F32_STATISTICS 2
#define WRITE_F16_STATISTICS 3
#define STATISTIC_TYPE(sink) (TYPE == F16 && (sink) == WRITE_F16_STATISTICS ? F16 : F32)

// `at` is where the mean goes, in elements.
INLINE void store_statistics(global uchar* y, long at, long variance_offset, int sink, float mean,
                             float variance) {
  const int type = STATISTIC_TYPE(sink);
  store_element(y + at * BYTES(type), type, FIRST_LANE(from_float(mean, type)));
  store_element(y + (at + variance_offset) * BYTES(type), type, FIRST_LANE(from_float(variance, type)));
}

INLINE stat variance_of(Moments moments) { return max(moments.squares, (stat)0.0f) / moments.count; }

typedef struct {
  stat mean;
  stat inverse_deviation;
  bool fits_half;
} Normalizer;

INLINE Normalizer make_normalizer(Moments moments, Affine affine) {
  Normalizer result = {moments.mean, rsqrt(variance_of(moments) + affine.epsilon), false};
#if !MIXED_PRECISION
  // No value is further from the mean than the root of the squares, plus the rounding of the mean.
  const vfloat reach = sqrt(max(moments.squares, (stat)0.0f)) + fabs(moments.mean) * 0x1p-10f;
  const vfloat factor = fabs(result.inverse_deviation * affine.gamma);
  const float beta = fabs(affine.beta);
  result.fits_half =
      (beta == 0.0f || beta > 0x1p-14f) && !any_lane(!(reach < 0x1p15f && factor > 0x1p-14f &&
                                                       factor < 0x1p15f && reach * factor + beta < 0x1p15f));
#endif
  return result;
}

#define NORMALIZED(x, mean, inverse_deviation, affine) \
  (((x) - (mean)) * (inverse_deviation) * (affine).gamma + (affine).beta)

INLINE vint normalized(vfloat x, Normalizer with, Affine affine) {
#if !MIXED_PRECISION
  if (with.fits_half) {
    const VECTOR(half) centred = CONVERT(half, x) - CONVERT(half, (vfloat)with.mean);
    const VECTOR(half) factor = CONVERT(half, (vfloat)(with.inverse_deviation * affine.gamma));
    return CONVERT(int, AS(ushort, centred * factor + (half)affine.beta));
  }
#endif
  return from_float(NORMALIZED(x, with.mean, with.inverse_deviation, affine), TYPE);
}
