// How a team of normalize.h reads and writes its whole vectors.
//
// A member loads BLOCK vectors at once. Its last block stays in registers, so a unit that fits one block of
// each member is read only once. The rest is read again backwards, while it is still cached.

// Up to BLOCK vectors, a team apart.
typedef struct {
  vfloat values[BLOCK];
  Index vector;
  int count;
} Block;

INLINE void load_block(Block* block, Unit unit, Team team, Tensors t, bool last_use) {
  const int ahead = (int)min(unit.segment.end_vector - block->vector, (Index)BLOCK * team.size);
  block->count = (ahead + team.size - 1) >> (int)t.walk->team_shift;
  // Converting only afterwards keeps all the loads in flight together.
  Raw loaded[BLOCK];
  UNROLL for (int k = 0; k < BLOCK; ++k) {
    loaded[k] = pack(0, TYPE);
    if (k < block->count) {
      loaded[k] = load_values(unit, vector_place(unit, block->vector + k * team.size, t.walk), t,
                              last_use && (int)t.walk->stream);
    }
  }
  UNROLL for (int k = 0; k < BLOCK; ++k) block->values[k] = floats_of(loaded[k]);
}

INLINE Moments block_moments(const Block* block) {
  const stat pivot = ANY_OF_LANES(block->values[0]);
  vfloat sum = block->values[0] - pivot;
  UNROLL for (int k = 1; k < BLOCK; ++k) {
    if (k < block->count) sum += block->values[k] - pivot;
  }
  const float count = block->count * LANES_PER_STATISTIC;
  const stat mean = pivot + SUM_LANES(sum) * (1.0f / count);
  vfloat squares = 0.0f;
  UNROLL for (int k = 0; k < BLOCK; ++k) {
    if (k < block->count) squares += (block->values[k] - mean) * (block->values[k] - mean);
  }
  return (Moments){(stat)count, mean, SUM_LANES(squares)};
}

// Leaves the member's last block in `block`.
INLINE Accumulator gather_vectors(Block* block, Unit unit, Team team, Tensors t) {
  const Index step = BLOCK * team.size;
  const Index first = unit.segment.first_vector + team.member;
  Accumulator accumulator = start_accumulator();
  ROLLED for (Index vector = first; vector < unit.segment.end_vector; vector += step) {
    block->vector = vector;
    load_block(block, unit, team, t,
               vector + step >= unit.segment.end_vector && (int)t.walk->sink == NORMALIZE);
    const Moments moments = block_moments(block);
    if (vector == first) {
      accumulator.moments = moments;
    } else {
      accumulate(&accumulator, moments);
    }
  }
  return accumulator;
}

// Loads the member's last block, for a launch that has the statistics from an earlier one.
INLINE void load_last_block(Block* block, Unit unit, Team team, Tensors t) {
  const Index first = unit.segment.first_vector + team.member;
  if (first >= unit.segment.end_vector) return;
  block->vector = first + ((unit.segment.end_vector - 1 - first) & -(BLOCK * team.size));
  load_block(block, unit, team, t, true);
}

INLINE void write_vectors(Block* block, Normalizer normalizer, Affine affine, Unit unit, Team team,
                          Tensors t) {
  ROLLED while (block->count > 0) {
    UNROLL for (int k = 0; k < BLOCK; ++k) {
      if (k < block->count) {
        store_values(unit, vector_place(unit, block->vector + k * team.size, t.walk), t,
                     normalized(block->values[k], normalizer, affine));
      }
    }
    block->vector -= BLOCK * team.size;
    block->count = 0;
    if (block->vector >= unit.segment.first_vector) load_block(block, unit, team, t, true);
  }
}
