// Normalisation with vectors that run along the values of one statistic, as in row normalisation and
// NCHW planes. normalize.h has the kernel and its options; this file has the addressing.
//
// Vectors are aligned to the tensor, so a line can begin and end with a partial one. Both belong to its
// first segment.
#define SCALAR_STATISTICS 1
#include "segment.h"

typedef struct {
  long alignment_mask;  // VEC - 1 to align vectors, else 0.
} Geometry;

typedef struct {
  Segment segment;
  long head;  // Elements before the first whole vector.
  long tail;  // Where those after the last whole vector start.
} Unit;

INLINE Team find_team(const Walk* walk, long* unit) {
  const int shift = STRATEGY == TEAM ? walk->team_shift : 0;
  *unit = ((long)get_group_id(0) * get_local_size(0) + get_local_id(0)) >> shift;
  return (Team){1 << shift, get_local_id(0) & ((1 << shift) - 1), 1};
}

INLINE Unit open_unit(long number, Tensors t, const Geometry* geometry) {
  Unit unit = {find_segment(number, t)};
  const long start = t.walk->sink == NORMALIZE ? unit.segment.y_start : unit.segment.x_start;
  unit.head = min(-start & geometry->alignment_mask, t.walk->values);
  const long vectors = (ulong)(t.walk->values - unit.head) / VEC;
  unit.tail = unit.head + vectors * VEC;
  take_vectors(&unit.segment, vectors, t.walk);
  unit.segment.edges = unit.segment.part == 0 && vectors * VEC < t.walk->values ? 2 : 0;
  return unit;
}

INLINE Place vector_place(Unit unit, long vector, const Walk* walk) {
  return find_place(unit.head + vector * VEC, VEC, walk->rows);
}

INLINE Place edge_place(Unit unit, int edge, const Walk* walk) {
  return find_place(edge == 0 ? 0 : unit.tail, edge == 0 ? unit.head : walk->values - unit.tail, walk->rows);
}

INLINE vint load_values(Unit unit, Place place, Tensors t, bool stream) {
  return load_view(t.x + unit.segment.x_start * BYTES(TYPE), TYPE, t.x_view, place, t.walk->rows, stream);
}

INLINE void store_values(Unit unit, Place place, Tensors t, vint values) {
  store_view(t.y + unit.segment.y_start * BYTES(TYPE), TYPE, t.y_view, place, t.walk->rows, values,
             t.walk->stream);
}

INLINE stat count_values(Unit unit, const Walk* walk) {
  const long edges = unit.segment.part == 0 ? unit.head + walk->values - unit.tail : 0;
  return (unit.segment.end_vector - unit.segment.first_vector) * VEC + edges;
}

INLINE stat any_value(Unit unit, Tensors t) {
  const long index = min(unit.head + unit.segment.first_vector * VEC, t.walk->values - 1);
  const long at = unit.segment.x_start + element_offset(t.x_view, find_place(index, 1, t.walk->rows));
  return FIRST_LANE(to_float(load_element(t.x + at * BYTES(TYPE), TYPE), TYPE));
}

INLINE Moments edge_moments(vfloat values, int count) {
  const vint present = lane_numbers() < count;
  const float pivot = FIRST_LANE(values);
  const float mean = pivot + sum_lanes(present ? values - pivot : (vfloat)0.0f) / count;
  const vfloat distance = present ? values - mean : (vfloat)0.0f;
  return (Moments){count, mean, sum_lanes(distance * distance)};
}

INLINE stat load_partial(global const float* plane, Unit unit, long index) { return plane[index]; }

INLINE void store_partial(global float* plane, Unit unit, long index, Team team, stat value) {
  if (team.member == 0) plane[index] = value;
}

INLINE void store_statistic(global uchar* at, int type, Unit unit, stat value) {
  store_element(at, type, FIRST_LANE(from_float(value, type)));
}

#define LANES_PER_STATISTIC VEC
#define SUM_LANES(values) sum_lanes(values)
#define ANY_OF_LANES(values) FIRST_LANE(values)
#include "normalize.h"
