// Normalisation with one statistic in each lane, as for the channels of NHWC. normalize.h has the kernel
// and its options; this file has the addressing.
//
// A line is an image: a matrix with a row for each pixel and a column for each channel. A unit is a strip
// of VEC columns in one segment, and neighbouring items take neighbouring strips. Where the channels would
// not fill vectors, several pixels are folded into one matrix row; the last row may then be partial.
// SCOPE=DENSE means here that the channels are contiguous and the pixels evenly spaced.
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
  Index column;
  int lanes;
  const Geometry* geometry;
} Unit;

INLINE Team find_team(const Walk* walk, Index* unit) {
  const int shift = STRATEGY == TEAM ? walk->team_shift : 0;
  const int width = (int)get_local_size(0) >> shift;
  *unit = (Index)get_group_id(0) * width + ((int)get_local_id(0) & (width - 1));
  return (Team){1 << shift, STRATEGY == TEAM ? (int)get_local_id(0) >> (31 - clz(width)) : 0, width};
}

INLINE Unit open_unit(Index number, Tensors t, const Geometry* geometry) {
  Index strip;
  Unit unit = {find_segment(divide(number, geometry->strips, &strip), t)};
  unit.column = strip * VEC;
  unit.lanes = min((Index)geometry->columns - unit.column, (Index)VEC);
  unit.geometry = geometry;
  unit.segment.x_start += unit.column * geometry->x_column_step;
  unit.segment.y_start += unit.column * geometry->y_column_step;
  take_vectors(&unit.segment, geometry->whole_rows, t.walk);
  unit.segment.edges = unit.segment.part == 0 && unit.column < (Index)geometry->last_row_columns;
  return unit;
}

// Where the unit would start if the strips of its segment lay one after another. A CPU reads ahead in that
// order, which is the order of memory.
INLINE long packed_start(Unit unit, Tensors t) {
  return unit.segment.x_start + unit.segment.first_vector * t.x_view->step +
         unit.column * (t.walk->segment_vectors - 1);
}

INLINE Place vector_place(Unit unit, Index vector, const Walk* walk) {
  return find_place(vector, unit.lanes, walk->row_length);
}

INLINE Place edge_place(Unit unit, int edge, const Walk* walk) {
  const Index lanes = min((Index)unit.geometry->last_row_columns - unit.column, (Index)VEC);
  return find_place(unit.geometry->whole_rows, lanes, walk->row_length);
}

INLINE long row_offset(const View* view, Place place) {
  return SCOPE == DENSE ? place.index * (Index)view->step : element_offset(view, place);
}

INLINE Raw load_strip(global const uchar* first, int type, long step, int lanes, bool stream) {
  const View across = {0, step, 0};
  return load_view(first, type, &across, (Place){0, 0, 0, lanes}, (Divisor){1, 0}, stream);
}

INLINE void store_strip(global uchar* first, int type, long step, int lanes, vint values, bool stream) {
  const View across = {0, step, 0};
  store_view(first, type, &across, (Place){0, 0, 0, lanes}, (Divisor){1, 0}, pack(values, type), stream);
}

INLINE Raw load_values(Unit unit, Place place, Tensors t, bool stream) {
  const long at = unit.segment.x_start + row_offset(t.x_view, place);
  return load_strip(t.x + at * BYTES(TYPE), TYPE, unit.geometry->x_column_step, place.count, stream);
}

INLINE void store_values(Unit unit, Place place, Tensors t, vint values) {
  const long at = unit.segment.y_start + row_offset(t.y_view, place);
  store_strip(t.y + at * BYTES(TYPE), TYPE, unit.geometry->y_column_step, place.count, values,
              (int)t.walk->stream);
}

INLINE stat one_below(int count) { return lane_numbers() < count ? (vfloat)1.0f : (vfloat)0.0f; }

INLINE stat count_values(Unit unit, const Walk* walk) {
  return (float)(unit.segment.end_vector - unit.segment.first_vector) +
         one_below(unit.segment.edges > 0 ? edge_place(unit, 0, walk).count : 0);
}

INLINE stat any_value(Unit unit, Tensors t) {
  const Index row = min(unit.segment.first_vector, (Index)unit.geometry->whole_rows - 1);
  return floats_of(load_values(unit, vector_place(unit, row, t.walk), t, false));
}

INLINE Moments edge_moments(Unit unit, int edge, vfloat values, const Walk* walk) {
  return (Moments){one_below(edge_place(unit, edge, walk).count), values, (vfloat)0.0f};
}

INLINE stat load_partial(global const float* plane, Unit unit, long index) {
  global const float* first = plane + index * unit.geometry->columns + unit.column;
  return AS(float, unpack(load_strip((global const uchar*)first, F32, 1, unit.lanes, false), F32));
}

INLINE void store_partial(global float* plane, Unit unit, long index, Team team, stat value) {
  ROLLED for (int copy = team.member; copy < (int)unit.geometry->copies; copy += team.size) {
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
