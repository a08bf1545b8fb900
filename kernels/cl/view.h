// Addressing of strided and broadcast tensors. runtime/operators/view.hpp fills these structures.
//
// A tensor is a set of lines, told apart by up to six outer indices. A line is a run of rows of equal
// length, so that vectors stay full when the innermost extent is small.
//
// SCOPE   DENSE: every line is contiguous. STRIDED: any view whose lanes lie within 2^31 elements of
//         each other. GENERIC: any view.
#include "memory.h"

#define DENSE 1
#define STRIDED 2
#define GENERIC 3

#define MAX_RANK 6

typedef struct {
  long value;
  ulong inverse;  // (2^64 - 1) / value
} Divisor;

typedef struct {
  long rank;
  Divisor extents[MAX_RANK];  // Innermost first.
} Lines;

// Element i of a line lies at i * step + (i / row length) * jump from the line's start.
typedef struct {
  long offset;
  long step;
  long jump;
  long line_strides[MAX_RANK];
} View;

typedef struct {
  Divisor length;
  long lane_inverse;  // 2^16 / min(length, VEC), rounded up
} Rows;

typedef struct {
  long indices[MAX_RANK];
} Line;

// Where in a line a vector starts, and how many of its lanes exist.
typedef struct {
  long index;
  long row;
  long column;
  int count;
} Place;

INLINE long divide(long number, Divisor by, long* remainder) {
  const long quotient = mul_hi((ulong)number, by.inverse);
  const long rest = number - quotient * by.value;
  const bool one_short = rest >= by.value;
  *remainder = one_short ? rest - by.value : rest;
  return quotient + one_short;
}

INLINE Line find_line(long number, const Lines* lines) {
  Line line;
  UNROLL for (int d = 0; d < MAX_RANK; ++d) {
    line.indices[d] = number;
    if (d + 1 < lines->rank) number = divide(number, lines->extents[d], &line.indices[d]);
  }
  return line;
}

// In elements from the start of the buffer.
INLINE long line_start(const View* view, const Line* line, const Lines* lines) {
  long start = view->offset;
  UNROLL for (int d = 0; d < MAX_RANK; ++d) {
    if (d >= lines->rank) break;
    start += line->indices[d] * view->line_strides[d];
  }
  return start;
}

INLINE Place find_place(long index, int count, Rows rows) {
  Place place = {index, 0, index, count};
  if (SCOPE != DENSE && index >= rows.length.value) place.row = divide(index, rows.length, &place.column);
  return place;
}

// Moves on to the next vector that starts before `end`, if there is one.
INLINE bool advance(Place* place, long end, Rows rows) {
  place->index += place->count;
  if (SCOPE != DENSE) {
    // Not a division of `column`: that would chain a multiplication from each vector to the next.
    const int whole_rows = rows.length.value > VEC ? 0 : (place->count * (int)rows.lane_inverse) >> 16;
    place->column += place->count - whole_rows * rows.length.value;
    const bool carry = place->column >= rows.length.value;
    place->column -= carry ? rows.length.value : 0;
    place->row += whole_rows + carry;
  }
  place->count = (int)min(end - place->index, (long)VEC);
  return place->count > 0;
}

INLINE long element_offset(const View* view, Place place) {
  return SCOPE == DENSE ? place.index : place.index * view->step + place.row * view->jump;
}

// Whether the lanes are evenly spaced: the vector crosses no gap between rows.
INLINE bool is_even(const View* view, Place place, Rows rows) {
  return SCOPE == DENSE || view->jump == 0 || place.column + place.count <= rows.length.value;
}

INLINE bool is_contiguous(const View* view, Place place, Rows rows) {
  return place.count == VEC && (SCOPE == DENSE || (view->step == 1 && is_even(view, place, rows)));
}

// For each lane, how many rows it lies beyond the first lane.
INLINE vint rows_crossed(vint lanes, Place place, Rows rows) {
  const int before_end = (int)min(rows.length.value - place.column, (long)VEC);
  const int period = (int)min(rows.length.value, (long)VEC);
  return ((lanes + (period - before_end)) * (int)rows.lane_inverse) >> 16;
}

#if SCOPE == GENERIC
#define LANE_OFFSET long
#define LANE_OFFSETS(lanes) CONVERT(long, lanes)
#else
#define LANE_OFFSET int
#define LANE_OFFSETS(lanes) (lanes)
#endif

// Each lane's distance from the first. Lanes that do not exist repeat the last that does.
INLINE void find_lanes(LANE_OFFSET* offsets, const View* view, Place place, Rows rows) {
  const vint lanes = min(lane_numbers(), (vint)(place.count - 1));
#if SCOPE == DENSE
  STORE_LANES(lanes, offsets);
#else
  STORE_LANES(LANE_OFFSETS(lanes) * (LANE_OFFSET)view->step +
                  LANE_OFFSETS(rows_crossed(lanes, place, rows)) * (LANE_OFFSET)view->jump,
              offsets);
#endif
}

INLINE vint load_view(global const uchar* line, int type, const View* view, Place place, Rows rows,
                      bool stream) {
  global const uchar* first = line + element_offset(view, place) * BYTES(type);
  if (VEC == 1 || is_contiguous(view, place, rows)) return load_vector(first, type, stream);
  if (SCOPE != DENSE && view->step == 0 && is_even(view, place, rows)) return load_element(first, type);
  LANE_OFFSET offsets[VEC];
  int lanes[VEC];
  find_lanes(offsets, view, place, rows);
  UNROLL for (int i = 0; i < VEC; ++i) lanes[i] = load_element(first + offsets[i] * BYTES(type), type);
  return LOAD_LANES(lanes);
}

INLINE void store_view(global uchar* line, int type, const View* view, Place place, Rows rows, vint value,
                       bool stream) {
  global uchar* first = line + element_offset(view, place) * BYTES(type);
  if (VEC == 1 || is_contiguous(view, place, rows)) {
    store_vector(first, type, value, stream);
    return;
  }
  LANE_OFFSET offsets[VEC];
  int lanes[VEC];
  find_lanes(offsets, view, place, rows);
  STORE_LANES(value, lanes);
#if TARGET_CPU
  _Pragma("nounroll") for (int i = 0; i < place.count; ++i) {
#else
  UNROLL for (int i = 0; i < VEC; ++i) {
#endif
    if (i < place.count) store_element(first + offsets[i] * BYTES(type), type, lanes[i]);
  }
}
