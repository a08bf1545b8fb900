// The GRID strategy of elementwise.h: neighbouring items take neighbouring vectors.
//
// An item may go on to further vectors, a whole number of rows apart. They all start in the same column, so
// an input that repeats its row is gathered only once. Only plain inputs are fetched ahead: many such
// requests for one address are very slow. If vectors are aligned, the last item of a line
// takes the elements before the first.

// How an item reaches all of its whole vectors in one tensor.
#define ANYHOW 0
#define DIRECTLY 1
#define BY_ONE_ELEMENT 2

INLINE int find_access(global const uchar* first, long leap, int type, const View* view, Place place,
                       Divisor row_length) {
  const bool stays_aligned = is_aligned(first, type) && (SCOPE == DENSE || is_aligned(first + leap, type));
  if (is_contiguous(view, place, row_length) && stays_aligned) return DIRECTLY;
  // Only if that holds for all items, since a GPU would otherwise take both ways one after the other.
  const bool fills_vectors = (Index)view->jump == 0 || (Index)row_length.value % VEC == 0;
  return SCOPE != DENSE && (Index)view->step == 0 && fills_vectors && is_even(view, place, row_length)
             ? BY_ONE_ELEMENT
             : ANYHOW;
}

// In bytes, from one vector of an item to its next.
#define LEAP(name, type)                                                                                  \
  ((long)((Index)walk.span * (Index)name##_view.step + (Index)walk.span_rows * (Index)name##_view.jump) * \
   BYTES(type))

#define AIM(name, type)                                     \
  name##_line = AT(name##_line, type, &name##_view, place); \
  const int name##_access =                                 \
      find_access(name##_line, LEAP(name, type), type, &name##_view, place, walk.row_length);
#define DECLARE_INPUT(name, type) Raw name##_raw;
#define LOAD_INPUT(name, type)                                                                             \
  if (first || !repeats_its_row(&name##_view, walk.row_length)) {                                          \
    if (name##_access == DIRECTLY && whole) {                                                              \
      name##_raw = load_aligned(name##_line, type, false);                                                 \
    } else if (name##_access == BY_ONE_ELEMENT) {                                                          \
      name##_raw = pack(load_spread(name##_line, type), type);                                             \
    } else {                                                                                               \
      name##_raw = load_from(name##_line, type, &name##_view, place, walk.row_length, false);              \
    }                                                                                                      \
    name##_line += LEAP(name, type);                                                                       \
    if (goes_on && (Index)name##_view.step == 1 && (Index)name##_view.jump == 0) fetch_ahead(name##_line); \
  }
#define PASS_INPUT(name, type) unpack(name##_raw, type),
#define STORE_OUTPUT(name, type)                                                     \
  if (&name##_lanes == &y_lanes || name##_view.offset >= 0) {                        \
    const Raw raw = pack(name##_lanes, type);                                        \
    if (name##_access == DIRECTLY && whole) {                                        \
      store_aligned(name##_line, type, raw, (int)walk.stream);                       \
    } else {                                                                         \
      store_to(name##_line, type, &name##_view, place, walk.row_length, raw, false); \
    }                                                                                \
    name##_line += LEAP(name, type);                                                 \
  }

kernel void elementwise(ARGUMENTS) {
  Index part = item_number();
  const Index number = SCOPE == DENSE ? 0 : divide(part, walk.items_per_line, &part);
  if (number >= (Index)walk.line_count || part >= (Index)walk.items_per_line.value) return;
  const Line line = find_line(number, &walk.lines);
  INPUTS(OPEN_INPUT)
  OUTPUTS(OPEN_OUTPUT)
  const bool takes_head = (int)walk.alignment_mask != 0 && part == (Index)walk.items_per_line.value - 1;
  const Index end = takes_head ? HEAD : (Index)walk.line_length;
  Place place = find_place(takes_head ? 0 : HEAD + part * VEC, VEC, walk.row_length);
  INPUTS(AIM)
  OUTPUTS(AIM)

  INPUTS(DECLARE_INPUT)
  bool first = true;
  ROLLED for (Index left = end - place.index; left > 0; left -= (Index)walk.span, first = false) {
    const bool whole = left >= VEC;
    const bool goes_on = SCOPE != DENSE && left > (Index)walk.span;
    place.count = min(left, (Index)VEC);
    INPUTS(LOAD_INPUT)
    OUTPUTS(DECLARE_OUTPUT)
    compute(INPUTS(PASS_INPUT) OUTPUTS(PASS_OUTPUT) parameters);
    OUTPUTS(STORE_OUTPUT)
    if (!goes_on) return;
  }
}
