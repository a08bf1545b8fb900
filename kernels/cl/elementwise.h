// The kernel of every element-wise operator. The file that includes it first defines
//   INPUTS(X), OUTPUTS(X)  X(name, type) for each tensor; the first output is called y
//   Parameters             a structure of the operator's scalars
//   compute()              which takes the inputs' lanes, pointers to the outputs' lanes, and the parameters
//
// STRATEGY  GRID: an item takes one vector, as GPUs like it. LOOP: it walks a long run, as CPUs do.
// VEC       lanes in a vector
// SCOPE     which views it takes; see view.h
// IN_PLACE  whether an output may be an input
//
// Vectors are aligned to the first output, so a line can begin and end with a partial one. Every element
// is read and written by one item, once. An output with a negative offset is absent.
#include "view.h"

#define GRID 1
#define LOOP 2

typedef struct {
  long line_length;
  long line_count;
  Divisor items_per_line;
  long vectors_per_item;
  long lines_per_item;
  long alignment_mask;  // VEC - 1 to align vectors, else 0
  long stream;
  Rows rows;
  Lines lines;
} Walk;

#if STRATEGY == LOOP && SCOPE != DENSE
// A CPU gathers slowly, so the two usual broadcasts over short rows get by without.
#define SEAM_LENGTH (2 * VEC)

INLINE bool repeats_its_row(const View* view, Rows rows) {
  return view->step != 0 && view->jump == -view->step * rows.length.value;
}

// The elements on both sides of the point where a repeated row starts again.
INLINE void load_seam(int* seam, global const uchar* line, int type, const View* view, Rows rows) {
  if (!repeats_its_row(view, rows)) return;
  long column;
  divide(VEC * rows.length.value - VEC, rows.length, &column);
  _Pragma("nounroll") for (int i = 0; i < SEAM_LENGTH; ++i) {
    seam[i] = load_element(line + column * view->step * BYTES(type), type);
    column = column + 1 == rows.length.value ? 0 : column + 1;
  }
}

INLINE vint permute(vint value, vint order) {
#if TARGET_CPU
  vint result;
  UNROLL for (int i = 0; i < VEC; ++i) result[i] = value[order[i]];
  return result;
#else
  return shuffle(value, AS(uint, order));
#endif
}

INLINE vint load_input(global const uchar* line, int type, const View* view, Place place, const Walk* walk,
                       const int* seam) {
  const Rows rows = walk->rows;
  if (!is_even(view, place, rows)) {
    if (repeats_its_row(view, rows)) return LOAD_LANES(seam + VEC - (rows.length.value - place.column));
    const bool one_per_row = view->step == 0 && view->jump == 1;
    if (one_per_row && (place.row + VEC) * rows.length.value <= walk->line_length) {
      return permute(load_vector(line + place.row * BYTES(type), type, false),
                     rows_crossed(lane_numbers(), place, rows));
    }
  }
  return load_view(line, type, view, place, rows, false);
}
#else
#define SEAM_LENGTH 1

INLINE void load_seam(int* seam, global const uchar* line, int type, const View* view, Rows rows) {}

INLINE vint load_input(global const uchar* line, int type, const View* view, Place place, const Walk* walk,
                       const int* seam) {
  return load_view(line, type, view, place, walk->rows, false);
}
#endif

#define INPUT_ARGUMENT(name, type) global const uchar *UNALIASED name##_buffer, const View name##_view,
#define OUTPUT_ARGUMENT(name, type) global uchar *UNALIASED name##_buffer, const View name##_view,
#define START(name) (SCOPE == DENSE ? name##_view.offset : line_start(&name##_view, &line, &walk.lines))
#define OPEN_INPUT(name, type)                                                 \
  global const uchar* name##_line = name##_buffer + START(name) * BYTES(type); \
  int name##_seam[SEAM_LENGTH];                                                \
  load_seam(name##_seam, name##_line, type, &name##_view, walk.rows);
#define OPEN_OUTPUT(name, type) global uchar* name##_line = name##_buffer + START(name) * BYTES(type);
#define LOAD_INPUT(name, type) load_input(name##_line, type, &name##_view, place, &walk, name##_seam),
#define DECLARE_OUTPUT(name, type) vint name##_lanes;
#define PASS_OUTPUT(name, type) &name##_lanes,
#define STORE_OUTPUT(name, type) \
  if (name##_view.offset >= 0)   \
    store_view(name##_line, type, &name##_view, place, walk.rows, name##_lanes, walk.stream);

kernel void elementwise(INPUTS(INPUT_ARGUMENT) OUTPUTS(OUTPUT_ARGUMENT) const Walk walk,
                        const Parameters parameters) {
  long part = (long)get_group_id(0) * get_local_size(0) + get_local_id(0);
  long number = 0;
  if (SCOPE != DENSE && part >= walk.items_per_line.value) number = divide(part, walk.items_per_line, &part);
  const long lines = STRATEGY == LOOP && SCOPE != DENSE ? walk.lines_per_item : 1;
  const long run = STRATEGY == LOOP ? walk.vectors_per_item * VEC : VEC;
  number *= lines;

  for (long done = 0; done < lines && number + done < walk.line_count; ++done) {
    const Line line = find_line(number + done, &walk.lines);
    INPUTS(OPEN_INPUT)
    OUTPUTS(OPEN_OUTPUT)
    const long begin = part * run - (START(y) & walk.alignment_mask);
    const long end = min(begin + run, walk.line_length);
    Place place = find_place(max(begin, 0L), 0, walk.rows);
    place.count = (int)(min(begin + VEC, end) - place.index);
    if (place.index >= end) continue;
    do {
      OUTPUTS(DECLARE_OUTPUT)
      compute(INPUTS(LOAD_INPUT) OUTPUTS(PASS_OUTPUT) parameters);
      OUTPUTS(STORE_OUTPUT)
    } while (STRATEGY == LOOP && advance(&place, end, walk.rows));
  }
}
