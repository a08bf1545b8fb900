// The kernel of every element-wise operator. The file that includes it first defines
//   INPUTS(X), OUTPUTS(X)  X(name, type) for each tensor; the first output is called y
//   Parameters             a structure of the operator's scalars
//   compute()              which takes the inputs' lanes, pointers to the outputs' lanes, and the parameters
//
// STRATEGY  GRID, for GPUs, or LOOP, for CPUs; see elementwise_grid.h and elementwise_loop.h
// VEC       lanes in a vector
// SCOPE     which views it takes; see view.h
// IN_PLACE  whether an output may be an input
//
// Vectors are aligned to the first output, so a line can begin and end with a partial one. Every element
// is read and written by one item, once. An output with a negative offset is absent.
#include "view.h"

// runtime/planning/nest.cpp fills it.
typedef struct {
  long line_length;
  long line_count;
  Divisor items_per_line;
  long alignment_mask;  // VEC - 1 to align vectors, else 0.
  long stream;
  long span;            // GRID: elements from one vector of an item to its next. LOOP: those of an item.
  long span_rows;       // GRID: the same in rows.
  long lines_per_item;  // LOOP only.
  long lines_at_once;   // LOOP only. Above 1, there is one outer index, and outputs have no gaps.
  Divisor row_length;
  Lines lines;
} Walk;

#define INPUT_ARGUMENT(name, type) global const uchar *UNALIASED name##_buffer, const View name##_view,
#define OUTPUT_ARGUMENT(name, type) global uchar *UNALIASED name##_buffer, const View name##_view,
#define ARGUMENTS INPUTS(INPUT_ARGUMENT) OUTPUTS(OUTPUT_ARGUMENT) const Walk walk, const Parameters parameters
#define START(name) (SCOPE == DENSE ? name##_view.offset : line_start(&name##_view, &line, &walk.lines))
#define OPEN_INPUT(name, type) global const uchar* name##_line = name##_buffer + START(name) * BYTES(type);
#define OPEN_OUTPUT(name, type) global uchar* name##_line = name##_buffer + START(name) * BYTES(type);
#define DECLARE_OUTPUT(name, type) vint name##_lanes;
#define PASS_OUTPUT(name, type) &name##_lanes,

// Elements before the first aligned vector.
#define HEAD min((Index)(-START(y) & walk.alignment_mask), (Index)walk.line_length)

#if STRATEGY == GRID
#include "elementwise_grid.h"
#else
#include "elementwise_loop.h"
#endif
