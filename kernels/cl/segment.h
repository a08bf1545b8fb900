// How the normalisation kernels divide their work. runtime/operators/normalization.cpp fills Walk.
//
// The values behind one statistic are cut into segments, one for each team. With a single segment, one
// launch does everything. With several, one launch writes each segment's moments to the workspace, and
// later ones join those.
#include "moments.h"
#include "view.h"

// What a launch does with the statistics that it has gathered.
#define NORMALIZE 0
#define WRITE_PARTIALS 1
#define WRITE_F32_STATISTICS 2
#define WRITE_F16_STATISTICS 3

// Partial results lie in three planes of the workspace: counts, means and squares.
typedef struct {
  long offset;
  long plane;
} Partials;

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
  Partials partials_in;
  Partials partials_out;
  Rows rows;
  Lines lines;
} Walk;

typedef struct {
  long line;
  long part;
  long x_start;
  long y_start;
  long first_vector;
  long end_vector;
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
INLINE Segment find_segment(long number, Tensors t) {
  Segment segment = {number, 0};
  if (t.walk->segments.value > 1) segment.line = divide(number, t.walk->segments, &segment.part);
  const Line line = find_line(segment.line, &t.walk->lines);
  segment.x_start = line_start(t.x_view, &line, &t.walk->lines);
  segment.y_start = line_start(t.y_view, &line, &t.walk->lines);
  return segment;
}

INLINE void take_vectors(Segment* segment, long vectors, const Walk* walk) {
  segment->first_vector = min(segment->part * walk->segment_vectors, vectors);
  segment->end_vector = min(segment->first_vector + walk->segment_vectors, vectors);
}
