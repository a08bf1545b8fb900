// Normalisation with one statistic in each lane, as for the channels of NHWC. normalize.h has the kernel
// and its options; this file has the addressing.
//
// A line is an image: a matrix with a row for each pixel and a column for each channel. A unit is a strip
// of VEC columns in one segment, and neighbouring items take neighbouring strips. Where the channels would
// not fill vectors, several pixels are folded into one matrix row; the last row may then be partial.
#define SCALAR_STATISTICS 0
#include "segment.h"

typedef struct {
  long columns;
  long whole_rows;
  long last_row_columns;  // Of the partial row after them, or 0.
  Divisor strips;
  long x_column_step;
  long y_column_step;
  long copies;  // Of each partial result, side by side: one for each folded pixel of the next launch.
} Geometry;

typedef struct {
  Segment segment;
  long column;
  int lanes;
  const Geometry* geometry;
} Unit;

INLINE Team find_team(const Walk* walk, long* unit) {
  const int shift = STRATEGY == TEAM ? walk->team_shift : 0;
  const int width = get_local_size(0) >> shift;
  *unit = (long)get_group_id(0) * width + (get_local_id(0) & (width - 1));
  return (Team){1 << shift, STRATEGY == TEAM ? get_local_id(0) >> (31 - clz(width)) : 0, width};
}

INLINE Unit open_unit(long number, Tensors t, const Geometry* geometry) {
  long strip;
  Unit unit = {find_segment(divide(number, geometry->strips, &strip), t)};
  unit.column = strip * VEC;
  unit.lanes = min(geometry->columns - unit.column, (long)VEC);
  unit.geometry = geometry;
  unit.segment.x_start += unit.column * geometry->x_column_step;
  unit.segment.y_start += unit.column * geometry->y_column_step;
  take_vectors(&unit.segment, geometry->whole_rows, t.walk);
  unit.segment.edges = unit.segment.part == 0 && unit.column < geometry->last_row_columns;
  return unit;
}

INLINE Place vector_place(Unit unit, long vector, const Walk* walk) {
  return find_place(vector, unit.lanes, walk->rows);
}

INLINE Place edge_place(Unit unit, int edge, const Walk* walk) {
  const long lanes = min(unit.geometry->last_row_columns - unit.column, (long)VEC);
  return find_place(unit.geometry->whole_rows, lanes, walk->rows);
}

INLINE vint load_strip(global const uchar* first, int type, long step, int lanes, bool stream) {
  const View across = {0, step, 0};
  return load_view(first, type, &across, (Place){0, 0, 0, lanes}, (Rows){{1, 0}, 0}, stream);
}

INLINE void store_strip(global uchar* first, int type, long step, int lanes, vint values, bool stream) {
  const View across = {0, step, 0};
  store_view(first, type, &across, (Place){0, 0, 0, lanes}, (Rows){{1, 0}, 0}, values, stream);
}

INLINE vint load_values(Unit unit, Place place, Tensors t, bool stream) {
  const long at = unit.segment.x_start + element_offset(t.x_view, place);
  return load_strip(t.x + at * BYTES(TYPE), TYPE, unit.geometry->x_column_step, place.count, stream);
}

INLINE void store_values(Unit unit, Place place, Tensors t, vint values) {
  const long at = unit.segment.y_start + element_offset(t.y_view, place);
  store_strip(t.y + at * BYTES(TYPE), TYPE, unit.geometry->y_column_step, place.count, values,
              t.walk->stream);
}

INLINE stat one_below(int count) { return lane_numbers() < count ? (vfloat)1.0f : (vfloat)0.0f; }

INLINE stat count_values(Unit unit, const Walk* walk) {
  return (float)(unit.segment.end_vector - unit.segment.first_vector) +
         one_below(unit.segment.edges > 0 ? edge_place(unit, 0, walk).count : 0);
}

INLINE stat any_value(Unit unit, Tensors t) {
  const long row = min(unit.segment.first_vector, unit.geometry->whole_rows - 1);
  return to_float(load_values(unit, vector_place(unit, row, t.walk), t, false), TYPE);
}

INLINE Moments edge_moments(vfloat values, int count) {
  return (Moments){one_below(count), values, (vfloat)0.0f};
}

INLINE stat load_partial(global const float* plane, Unit unit, long index) {
  global const float* first = plane + index * unit.geometry->columns + unit.column;
  return AS(float, load_strip((global const uchar*)first, F32, 1, unit.lanes, false));
}

INLINE void store_partial(global float* plane, Unit unit, long index, Team team, stat value) {
  for (long copy = team.member; copy < unit.geometry->copies; copy += team.size) {
    global float* first =
        plane + (index * unit.geometry->copies + copy) * unit.geometry->columns + unit.column;
    store_strip((global uchar*)first, F32, 1, unit.lanes, AS(int, value), false);
  }
}

INLINE void store_statistic(global uchar* at, int type, Unit unit, stat value) {
  store_strip(at, type, unit.geometry->y_column_step, unit.lanes, from_float(value, type), false);
}

#define LANES_PER_STATISTIC 1
#define SUM_LANES(values) (values)
#define ANY_OF_LANES(values) (values)
#include "normalize.h"
