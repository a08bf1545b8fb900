// The LOOP strategy of elementwise.h: an item walks a long part of a line, or several short lines.
//
// It goes in runs. For each run, a tensor either lies contiguously in memory or passes through a private
// tile, so the inner loop knows nothing of strides, rows and partial vectors. Short lines are joined: several
// count as one, and inputs that do not run on from line to line are gathered into their tiles beforehand.

// The longest run through a tile, and the longest row that a tile repeats.
#define TILE 1024
#define TILE_SIZE (2 * TILE + 2 * VEC)

// An input's tile, as far as it holds a repeated row.
typedef struct {
  global const uchar* row;
  long filled;
} Repetition;

INLINE void put_vector(uchar* at, int type, vint lanes) {
  if (BYTES(type) == 1) WRITE(private, uchar, VEC, at, CONVERT(uchar, lanes));
  if (BYTES(type) == 2) WRITE(private, ushort, VEC, at, CONVERT(ushort, lanes));
  if (BYTES(type) == 4) WRITE(private, int, VEC, at, lanes);
}

#define COPY_ELEMENT(to_space, to, from_space, from, type)                           \
  if (BYTES(type) == 1) *(to) = *(from);                                             \
  if (BYTES(type) == 2) *(to_space ushort*)(to) = *(from_space const ushort*)(from); \
  if (BYTES(type) == 4) *(to_space uint*)(to) = *(from_space const uint*)(from)

// Up to VEC - 1 elements after the `count` that it fills are overwritten too. With `reads_on`, as many
// after each row may be read.
INLINE void fill_tile(uchar* to, global const uchar* from, int type, long step, long jump, long row_length,
                      long column, long count, bool reads_on) {
  const uchar* end = to + count * BYTES(type);
  long left = row_length - column;
  if (step == 0 && row_length <= VEC) {
    // A factor for each pixel of a colour image.
    if (SPREAD == 1 && row_length == 3 && jump == 1) {
      put_vector(to, type, load_spread(from, type));
      to += left * BYTES(type), from += BYTES(type), left = 3;
      ROLLED for (; to + 3 * VEC * BYTES(type) <= end;
                  to += 3 * VEC * BYTES(type), from += VEC * BYTES(type)) {
        const vint factors = load_vector(from, type, false);
        put_vector(to, type, factors.s0001112223334445);
        put_vector(to + VEC * BYTES(type), type, factors.s55666777888999aa);
        put_vector(to + 2 * VEC * BYTES(type), type, factors.sabbbcccdddeeefff);
      }
    }
    ROLLED for (; to < end; to += left * BYTES(type), left = row_length, from += jump * BYTES(type)) {
      put_vector(to, type, load_spread(from, type));
    }
    return;
  }
  ROLLED for (; count > 0; count -= left, left = row_length) {
    left = min(left, count);
    long i = 0;
    if (step == 0) {
      const vint value = load_spread(from, type);
      ROLLED for (; i < left; i += VEC) put_vector(to + i * BYTES(type), type, value);
    } else if (step == 1) {
      ROLLED for (; i + (reads_on ? 1 : VEC) <= left; i += VEC)
          put_vector(to + i * BYTES(type), type, load_vector(from + i * BYTES(type), type, false));
    }
    ROLLED for (; i < left; ++i) {
      COPY_ELEMENT(private, to + i * BYTES(type), global, from + i * step * BYTES(type), type);
    }
    to += left * BYTES(type);
    from += (left * step + jump) * BYTES(type);
  }
}

INLINE void drain_tile(const uchar* from, global uchar* to, int type, long step, long jump, long row_length,
                       long column, long count) {
  ROLLED for (long left = row_length - column; count > 0; count -= left, left = row_length) {
    left = min(left, count);
    long i = 0;
    if (step == 1) {
      ROLLED for (; i + VEC <= left; i += VEC)
          store_vector(to + i * BYTES(type), type, WIDENED(private, from + i * BYTES(type), type), false);
    }
    ROLLED for (; i < left; ++i) {
      COPY_ELEMENT(global, to + i * step * BYTES(type), private, from + i * BYTES(type), type);
    }
    from += left * BYTES(type);
    to += (left * step + jump) * BYTES(type);
  }
}

// Repeats the first `filled` elements, which are whole rows and at least a vector, up to `count`.
INLINE void extend_tile(uchar* tile, int type, long filled, long count) {
  ROLLED for (; filled < count; filled *= 2) {
    ROLLED for (long i = 0; i < min(filled, count - filled); i += VEC) {
      put_vector(tile + (filled + i) * BYTES(type), type, WIDENED(private, tile + i * BYTES(type), type));
    }
  }
}

// Where the run's elements lie in the tile, or -1 if they can be read directly.
INLINE long open_run(uchar* tile, Repetition* held, global const uchar* line, int type, const View* view,
                     Place run, Divisor row_length) {
  if (run.count >= VEC && is_contiguous(view, run, row_length)) return -1;
  const long step = SCOPE == DENSE ? 1 : view->step;
  const long jump = SCOPE == DENSE ? 0 : view->jump;
  const long length = jump == 0 ? LONG_MAX : row_length.value;
  const long period = step == 0 ? SPREAD : length;
  const bool repeats = repeats_its_row(view, row_length) && period <= TILE;
  const long phase = repeats && step != 0 ? run.column : 0;
  if (repeats && held->row == line && held->filled >= phase + run.count) return phase;

  const long seed = !repeats        ? run.count
                    : period >= VEC ? period
                                    : (VEC + (int)period - 1) / (int)period * period;
  fill_tile(tile, line + (repeats ? 0 : element_offset(view, run) * BYTES(type)), type, step, jump, length,
            repeats ? 0 : run.column, seed, false);
  if (repeats) {
    *held = (Repetition){line, period + run.count};
    extend_tile(tile, type, seed, held->filled);
  }
  return phase;
}

INLINE bool runs_on(const View* view, const Walk* walk) {
  return view->step == 1 && view->jump == 0 && view->line_strides[0] == walk->line_length;
}

// How many lines to join, from line `number` on. A vector's worth of lines must follow, so that reading on
// after a row stays within the tensor.
INLINE long joined_lines(long number, long end, const Walk* walk) {
  if (SCOPE != STRIDED) return 1;
  return max(min(min(walk->lines_at_once, end - number), walk->line_count - VEC - number), 1L);
}

INLINE void gather_lines(uchar* tile, global const uchar* first, int type, const View* view, long lines,
                         const Walk* walk) {
  ROLLED for (long i = 0; i < lines; ++i) {
    fill_tile(tile + i * walk->line_length * BYTES(type), first + i * view->line_strides[0] * BYTES(type),
              type, view->step, view->jump, view->jump == 0 ? LONG_MAX : walk->row_length.value, 0,
              walk->line_length, view->line_strides[0] > 0);
  }
}

// A run is one partial vector, or whole ones. It ends with a long row, so that the row can be read directly.
INLINE int run_length(Place run, long end, bool has_long_rows, Divisor row_length) {
  const long most = end - run.index;
  if (most < VEC) return most;
  if (SCOPE == DENSE) return most & -VEC;
  return min(most, has_long_rows ? clamp(row_length.value - run.column, (long)VEC, (long)TILE) : TILE) & -VEC;
}

// A CPU has one address space, so a pointer to either place leaves the inner loop without a branch.
#if TARGET_CPU
#define EITHER(direct, memory, tile) ((direct) ? (global uchar*)(memory) : (global uchar*)(size_t)(tile))
#define IN_TILE(name) false
#else
#define EITHER(direct, memory, tile) (memory)
#define IN_TILE(name) (name##_phase >= 0)
#endif

#define DECLARE_TILE(name, type) uchar name##_tile[TILE_SIZE * BYTES(type)] __attribute__((aligned(64)));
#define DECLARE_REPETITION(name, type) Repetition name##_held = {0};
#define HAS_ROWS(name, type) || (name##_view.step != 0 && name##_view.jump != 0)
#define RUN_START(name, type) AT(name##_line, type, &name##_view, run)
// Lines that are all alike are gathered once.
#define GATHER_INPUT(name, type)                                                     \
  const bool name##_gathered = lines > 1 && !runs_on(&name##_view, &walk);           \
  if (name##_gathered && (number == first_line || name##_view.line_strides[0] != 0)) \
    gather_lines(name##_tile, name##_line, type, &name##_view, lines, &walk);
#define OPEN_INPUT_RUN(name, type)                                                                   \
  const long name##_phase = name##_gathered ? run.index                                              \
                                            : open_run(name##_tile, &name##_held, name##_line, type, \
                                                       &name##_view, run, walk.row_length);          \
  global const uchar* name##_run =                                                                   \
      EITHER(name##_phase < 0, RUN_START(name, type), name##_tile + name##_phase * BYTES(type));
#define OPEN_OUTPUT_RUN(name, type)                                                                         \
  const long name##_phase =                                                                                 \
      name##_view.offset >= 0 && run.count >= VEC && is_contiguous(&name##_view, run, walk.row_length) ? -1 \
                                                                                                       : 0; \
  global uchar* name##_run = EITHER(name##_phase < 0, RUN_START(name, type), name##_tile);
#define PASS_INPUT(name, type)                                                              \
  IN_TILE(name) ? WIDENED(private, name##_tile + (name##_phase + done) * BYTES(type), type) \
                : load_vector(name##_run + done * BYTES(type), type, false),
// Two streams of parts of cache lines would take each other's write buffers, so only y streams.
#define STORE_OUTPUT(name, type)                                       \
  if (&name##_lanes != &y_lanes && name##_view.offset < 0) {           \
  } else if (IN_TILE(name)) {                                          \
    put_vector(name##_tile + done * BYTES(type), type, name##_lanes);  \
  } else {                                                             \
    store_aligned(name##_run + done * BYTES(type), type, name##_lanes, \
                  &name##_lanes == &y_lanes && streams);               \
  }
#define IS_STREAMABLE(name, type) &&(&name##_phase != &y_phase || is_aligned(name##_run, type))
#define CLOSE_OUTPUT_RUN(name, type)                                                         \
  if (name##_phase >= 0 && name##_view.offset >= 0)                                          \
    drain_tile(name##_tile, RUN_START(name, type), type, name##_view.step, name##_view.jump, \
               walk.row_length.value, run.column, run.count);

kernel void elementwise(ARGUMENTS) {
  INPUTS(DECLARE_TILE)
  OUTPUTS(DECLARE_TILE)
  INPUTS(DECLARE_REPETITION)
  const bool has_long_rows = walk.row_length.value > TILE && (false INPUTS(HAS_ROWS) OUTPUTS(HAS_ROWS));
  long part;
  const long first_line = divide(item_number(), walk.items_per_line, &part) * walk.lines_per_item;
  const long end_line = min(first_line + walk.lines_per_item, walk.line_count);

  for (long number = first_line, lines; number < end_line; number += lines) {
    lines = joined_lines(number, end_line, &walk);
    const Line line = find_line(number, &walk.lines);
    INPUTS(OPEN_INPUT)
    OUTPUTS(OPEN_OUTPUT)
    INPUTS(GATHER_INPUT)
    const long head = HEAD;
    const long end = min(head + (part + 1) * walk.span, lines * walk.line_length);
    for (long index = part == 0 ? 0 : head + part * walk.span; index < end;) {
      Place run = find_place(index, 0, walk.row_length);
      run.count = run_length(run, index < head ? head : end, has_long_rows, walk.row_length);
      INPUTS(OPEN_INPUT_RUN)
      OUTPUTS(OPEN_OUTPUT_RUN)
      const bool streams = walk.stream && y_phase < 0 OUTPUTS(IS_STREAMABLE);
      ROLLED for (long done = 0; done < run.count; done += VEC) {
        OUTPUTS(DECLARE_OUTPUT)
        compute(INPUTS(PASS_INPUT) OUTPUTS(PASS_OUTPUT) parameters);
        OUTPUTS(STORE_OUTPUT)
      }
      OUTPUTS(CLOSE_OUTPUT_RUN)
      index += run.count;
    }
  }
}
