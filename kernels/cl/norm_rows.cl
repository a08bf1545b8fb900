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
  Index head;  // Elements before the first whole vector.
  Index tail;  // Where those after the last whole vector start.
} Unit;

INLINE Team find_team(const Walk* walk, Index* unit) {
  const int shift = STRATEGY == TEAM ? walk->team_shift : 0;
  *unit = (Index)get_group_id(0) * ((int)get_local_size(0) >> shift) + ((int)get_local_id(0) >> shift);
  return (Team){1 << shift, get_local_id(0) & ((1 << shift) - 1), 1};
}

INLINE Unit open_unit(Index number, Tensors t, const Geometry* geometry) {
  const Index values = t.walk->values;
  Unit unit = {find_segment(number, t)};
  const long start = (int)t.walk->sink == NORMALIZE ? unit.segment.y_start : unit.segment.x_start;
  unit.head = min((Index)(-start & geometry->alignment_mask), values);
  const Index vectors = (values - unit.head) / VEC;
  unit.tail = unit.head + vectors * VEC;
  take_vectors(&unit.segment, vectors, t.walk);
  unit.segment.edges = unit.segment.part == 0 && vectors * VEC < values ? 2 : 0;
  return unit;
}

INLINE long packed_start(Unit unit, Tensors t) {
  return unit.segment.x_start + unit.segment.first_vector * VEC;
}

INLINE Place vector_place(Unit unit, Index vector, const Walk* walk) {
  return find_place(unit.head + vector * VEC, VEC, walk->row_length);
}

INLINE int edge_length(Unit unit, int edge, const Walk* walk) {
  return (edge == 0 ? unit.head : (Index)walk->values - unit.tail) & (VEC - 1);
}

// An item that has a line to itself takes a whole vector at each end, which is faster than a part of one.
INLINE bool overlaps_edges(const Walk* walk) {
  return STRATEGY == ITEM && walk->segments.value == 1 && walk->values >= VEC;
}

INLINE Place edge_place(Unit unit, int edge, const Walk* walk) {
  const int length = edge_length(unit, edge, walk);
  const int count = length > 0 && overlaps_edges(walk) ? VEC : length;
  return find_place(edge == 0 ? 0 : (Index)walk->values - count, count, walk->row_length);
}

INLINE Raw load_values(Unit unit, Place place, Tensors t, bool stream) {
  return load_view(t.x + unit.segment.x_start * BYTES(TYPE), TYPE, t.x_view, place, t.walk->row_length,
                   stream);
}

INLINE void store_values(Unit unit, Place place, Tensors t, vint values) {
  store_view(t.y + unit.segment.y_start * BYTES(TYPE), TYPE, t.y_view, place, t.walk->row_length,
             pack(values, TYPE), (int)t.walk->stream);
}

INLINE stat count_values(Unit unit, const Walk* walk) {
  const Index edges = unit.segment.part == 0 ? unit.head + (Index)walk->values - unit.tail : 0;
  return (unit.segment.end_vector - unit.segment.first_vector) * VEC + edges;
}

INLINE stat any_value(Unit unit, Tensors t) {
  const Index index = min(unit.head + unit.segment.first_vector * VEC, (Index)t.walk->values - 1);
  const long at = unit.segment.x_start + element_offset(t.x_view, find_place(index, 1, t.walk->row_length));
  return FIRST_LANE(to_float(load_element(t.x + at * BYTES(TYPE), TYPE), TYPE));
}

INLINE Moments edge_moments(Unit unit, int edge, vfloat values, const Walk* walk) {
  const int count = edge_length(unit, edge, walk);
  const bool at_end = edge == 1 && overlaps_edges(walk);
  const vint present = at_end ? lane_numbers() >= VEC - count : lane_numbers() < count;
  const float pivot = at_end ? LAST_LANE(values) : FIRST_LANE(values);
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
