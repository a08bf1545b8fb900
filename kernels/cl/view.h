// Addressing of strided and broadcast tensors. runtime/planning/view.hpp fills these structures.
//
// A tensor is a set of lines, told apart by up to six outer indices. A line is a run of rows of equal
// length, so that vectors stay full when the innermost extent is small.
//
// SCOPE   DENSE: every line is contiguous. STRIDED: any view. With either, the lines, their elements and
//         the distances within one are counted in 32 bits. GENERIC: any view, in 64 bits.
#include "memory.h"

#define DENSE 1
#define STRIDED 2
#define GENERIC 3

#define MAX_RANK 6

// A GPU takes several instructions for each 64-bit one.
#if SCOPE == GENERIC || !LOCKSTEP
typedef long Index;
#else
typedef int Index;
#endif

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
  Index indices[MAX_RANK];
} Line;

// Where in a line a vector starts, and how many of its lanes exist.
typedef struct {
  Index index;
  Index row;
  Index column;
  int count;
} Place;

INLINE Index divide(Index number, Divisor by, Index* remainder) {
  const Index quotient = sizeof(Index) == 4 ? (Index)mul_hi((uint)number, (uint)(by.inverse >> 32))
                                            : (Index)mul_hi((ulong)number, by.inverse);
  const Index rest = number - quotient * (Index)by.value;
  const bool one_short = rest >= (Index)by.value;
  *remainder = one_short ? rest - (Index)by.value : rest;
  return quotient + one_short;
}

INLINE Index item_number(void) {
  return (Index)get_group_id(0) * (Index)get_local_size(0) + (Index)get_local_id(0);
}

// Few calls have more than two outer indices, so one test skips the work for all others.
#define USUAL_RANK 2

INLINE Line find_line(Index number, const Lines* lines) {
  Line line = {{number}};
  if ((int)lines->rank > 1) line.indices[1] = divide(number, lines->extents[0], &line.indices[0]);
  if ((int)lines->rank > USUAL_RANK) {
    UNROLL for (int d = USUAL_RANK; d < MAX_RANK; ++d) {
      if (d < (int)lines->rank)
        line.indices[d] = divide(line.indices[d - 1], lines->extents[d - 1], &line.indices[d - 1]);
    }
  }
  return line;
}

// In elements from the start of the buffer.
INLINE long line_start(const View* view, const Line* line, const Lines* lines) {
  if ((int)lines->rank == 0) return view->offset;
  long start = view->offset + line->indices[0] * view->line_strides[0];
  if ((int)lines->rank > 1) start += line->indices[1] * view->line_strides[1];
  if ((int)lines->rank > USUAL_RANK) {
    UNROLL for (int d = USUAL_RANK; d < MAX_RANK; ++d) start += line->indices[d] * view->line_strides[d];
  }
  return start;
}

INLINE Place find_place(Index index, int count, Divisor row_length) {
  Place place = {index, 0, index, count};
  if (SCOPE != DENSE) place.row = divide(index, row_length, &place.column);
  return place;
}

INLINE Index element_offset(const View* view, Place place) {
  return SCOPE == DENSE ? place.index : place.index * (Index)view->step + place.row * (Index)view->jump;
}

// Whether the lanes are evenly spaced: they cross no gap between rows.
INLINE bool is_even(const View* view, Place place, Divisor row_length) {
  return SCOPE == DENSE || (Index)view->jump == 0 || place.column + place.count <= (Index)row_length.value;
}

INLINE bool is_contiguous(const View* view, Place place, Divisor row_length) {
  return SCOPE == DENSE || ((Index)view->step == 1 && is_even(view, place, row_length));
}

// Whether every row of a line is the same one, as for a factor per channel.
INLINE bool repeats_its_row(const View* view, Divisor row_length) {
  return SCOPE != DENSE && (Index)view->jump == -(Index)view->step * (Index)row_length.value;
}

// From one element of a line to the next. `left` counts those that remain in the row.
INLINE Index next_element(const View* view, Index* left, Divisor row_length) {
  if (SCOPE == DENSE) return 1;
  const bool ends_row = --*left == 0;
  if (ends_row) *left = row_length.value;
  return (Index)view->step + (ends_row ? (Index)view->jump : 0);
}

// What a step of 0 repeats: one element, or for complex numbers two, except with SCOPE=GENERIC.
#if LANES_ARE_PAIRS && SCOPE != GENERIC
#define SPREAD 2
#else
#define SPREAD 1
#endif

INLINE vint load_spread(global const uchar* at, int type) {
  vint lanes = load_element(at, type);
#if SPREAD == 2
  lanes.odd = load_element(at + BYTES(type), type);
#endif
  return lanes;
}

// Keeps a compiler from moving what depends on the value out of a loop, where it would cost registers.
INLINE Index unforeseeable(Index value) {
#if TARGET_PTX && SCOPE != GENERIC
  int hidden = value;
  __asm__ volatile("mov.b32 %0, %0;" : "+r"(hidden));
  value = hidden;
#endif
  return value;
}

// `first` is the first lane's element. Lanes that do not exist hold anything.
INLINE Raw load_from(global const uchar* first, int type, const View* view, Place place, Divisor row_length,
                     bool stream) {
  if (VEC == 1 || (place.count == VEC && is_contiguous(view, place, row_length)))
    return load_vector(first, type, stream);
  const Index length = row_length.value;
  Index left = SCOPE == DENSE ? 0 : length - unforeseeable(place.column);
  const bool one_per_row = STRATEGY == GRID && SCOPE == STRIDED && (Index)view->step == 0;
  if (one_per_row && length >= VEC) {
    global const uchar* next = first + (left < place.count ? (Index)view->jump : 0) * (long)BYTES(type);
    return blend(pack(load_spread(first, type), type), pack(load_spread(next, type), type),
                 min(left, (Index)VEC), type);
  }
  int lanes[VEC] = {0};
  if (one_per_row && (Index)view->jump == SPREAD && place.count == VEC) {
    const uint inverse = (uint)(row_length.inverse >> 48) + 1;
    const uint start = (uint)(length - left) * inverse;
    EACH_LANE(i, VEC)
    lanes[i] =
        load_element(first + (((start + i * inverse) >> 16) * SPREAD + i % SPREAD) * BYTES(type), type);
  } else {
    Index offset = 0;
    EACH_LANE(i, place.count) {
      lanes[i] =
          load_element(first + (long)(offset + (view->step == 0 ? i % SPREAD : 0)) * BYTES(type), type);
      offset += next_element(view, &left, row_length);
    }
  }
  return pack(LOAD_LANES(lanes), type);
}

INLINE void store_to(global uchar* first, int type, const View* view, Place place, Divisor row_length,
                     Raw raw, bool stream) {
  if (VEC == 1 || (place.count == VEC && is_contiguous(view, place, row_length))) {
    store_vector(first, type, raw, stream);
    return;
  }
  int lanes[VEC];
  STORE_LANES(unpack(raw, type), lanes);
  Index left = SCOPE == DENSE ? 0 : (Index)row_length.value - unforeseeable(place.column);
  Index offset = 0;
  EACH_LANE(i, place.count) {
    store_element(first + (long)offset * BYTES(type), type, lanes[i]);
    offset += next_element(view, &left, row_length);
  }
}

#define AT(line, type, view, place) ((line) + (long)element_offset(view, place) * BYTES(type))

INLINE Raw load_view(global const uchar* line, int type, const View* view, Place place, Divisor row_length,
                     bool stream) {
  return load_from(AT(line, type, view, place), type, view, place, row_length, stream);
}

INLINE void store_view(global uchar* line, int type, const View* view, Place place, Divisor row_length,
                       Raw raw, bool stream) {
  store_to(AT(line, type, view, place), type, view, place, row_length, raw, stream);
}
