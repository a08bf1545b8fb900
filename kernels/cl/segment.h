// How norm_rows.cl and norm_columns.cl divide their work. runtime/planning/reduction.cpp fills Walk.
//
// The values behind one statistic are cut into segments, one for each team. With a single segment, one
// launch does everything. With several, one launch writes each segment's moments to the workspace, and
// later ones join those.
#include "moments.h"
#include "view.h"

// Partial results lie in three planes of the workspace: counts, means and squares.
typedef struct {
  long offset;
  long plane;
} Partials;

// Which bytes a CPU asks for in advance, counted from the start of its unit.
typedef struct {
  long while_gathering;
  long while_writing;
  long per_vector;
} Lookahead;

typedef struct {
  long values;      // Behind each statistic.
  long unit_count;  // A unit is the work of one team.
  long units_per_item;
  Divisor segments;
  long segment_vectors;
  long team_shift;     // log2 of a team's size.
  long partial_count;  // Above 0: gather from this many partial results, not from x.
  long sink;
  long stream;
  long variance_offset;  // From a mean, in the statistics tensor.
  Lookahead lookahead;
  Partials partials_in;
  Partials partials_out;
  Divisor row_length;
  Lines lines;
} Walk;

typedef struct {
  Index line;
  Index part;
  long x_start;
  long y_start;
  Index first_vector;
  Index end_vector;
  int edges;  // Partial vectors that belong to this segment.
} Segment;

// A kernel's arguments, as its functions see them.
typedef struct {
  global const uchar* x;
  global uchar* y;
  global float* workspace;
  const View* x_view;
  const View* y_view;
  const Walk* walk;
} Tensors;

// Fills in all but the vectors and edges.
INLINE Segment find_segment(Index number, Tensors t) {
  Segment segment = {number, 0};
  if ((Index)t.walk->segments.value > 1) segment.line = divide(number, t.walk->segments, &segment.part);
  const Line line = find_line(segment.line, &t.walk->lines);
  segment.x_start = line_start(t.x_view, &line, &t.walk->lines);
  segment.y_start = line_start(t.y_view, &line, &t.walk->lines);
  return segment;
}

INLINE void take_vectors(Segment* segment, Index vectors, const Walk* walk) {
  segment->first_vector = min(segment->part * (Index)walk->segment_vectors, vectors);
  segment->end_vector = min(segment->first_vector + (Index)walk->segment_vectors, vectors);
}
