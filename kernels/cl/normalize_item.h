// How a lone item of normalize.h reads and writes its whole vectors.
//
// It sums each BLOCK vectors around the mean of those before; only the first takes two passes. Meanwhile it
// asks for what comes next, so that memory is busy while it computes.

// Nothing stays in registers.
typedef struct {
  int count;
} Block;

INLINE vfloat vector_at(Unit unit, Index vector, Tensors t) {
  return floats_of(load_values(unit, vector_place(unit, vector, t.walk), t, false));
}

INLINE void look_ahead(Unit unit, Index vector, long distance, Tensors t) {
  fetch_ahead(t.x + packed_start(unit, t) * BYTES(TYPE) + distance +
              (vector - unit.segment.first_vector) * t.walk->lookahead.per_vector);
}

INLINE Accumulator gather_vectors(Block* block, Unit unit, Team team, Tensors t) {
  Accumulator accumulator = start_accumulator();
  for (Index first = unit.segment.first_vector; first < unit.segment.end_vector; first += BLOCK) {
    const Index end = min(first + BLOCK, unit.segment.end_vector);
    const float count = (end - first) * LANES_PER_STATISTIC;
    stat centre = accumulator.moments.mean;
    vfloat sum = 0.0f, squares = 0.0f;
    if (first == unit.segment.first_vector) {
      centre = ANY_OF_LANES(vector_at(unit, first, t));
      ROLLED for (Index vector = first; vector < end; ++vector) sum += vector_at(unit, vector, t) - centre;
      centre += SUM_LANES(sum) * (1.0f / count);
      sum = 0.0f;
    }
    ROLLED for (Index vector = first; vector < end; ++vector) {
      look_ahead(unit, vector, t.walk->lookahead.while_gathering, t);
      const vfloat distance = vector_at(unit, vector, t) - centre;
      sum += distance;
      squares += distance * distance;
    }
    const Moments moments = moments_around(centre, count, SUM_LANES(sum), SUM_LANES(squares));
    if (first == unit.segment.first_vector) {
      accumulator.moments = moments;
    } else {
      accumulate(&accumulator, moments);
    }
  }
  return accumulator;
}

INLINE void load_last_block(Block* block, Unit unit, Team team, Tensors t) {}

INLINE void write_vectors(Block* block, Normalizer normalizer, Affine affine, Unit unit, Team team,
                          Tensors t) {
  ROLLED for (Index vector = unit.segment.first_vector; vector < unit.segment.end_vector; ++vector) {
    look_ahead(unit, vector, t.walk->lookahead.while_writing, t);
    store_values(unit, vector_place(unit, vector, t.walk), t,
                 normalized(vector_at(unit, vector, t), normalizer, affine));
  }
}
