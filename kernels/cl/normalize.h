// The kernel of every normalisation: it gathers the statistics of a unit, then normalises it or writes them.
// norm_rows.cl and norm_columns.cl include it after defining how a unit is addressed.
//
// BLOCK     vectors that an item loads at once. Its last block stays in registers, so a row that fits one
//           block of each member is read only once. The rest is read again backwards, while still cached.
// IN_PLACE  whether y may be x
// See moments.h, team.h and view.h for TYPE, MIXED_PRECISION, STRATEGY, VEC and SCOPE.

// Up to BLOCK vectors, a team apart.
typedef struct {
  vfloat values[BLOCK];
  long vector;
  int count;
} Block;

INLINE void load_block(Block* block, Unit unit, Team team, Tensors t, bool last_use) {
  const int ahead = (int)min(unit.segment.end_vector - block->vector, (long)BLOCK * team.size);
  block->count = STRATEGY == ITEM ? ahead : (ahead + team.size - 1) >> t.walk->team_shift;
  // Converting only afterwards keeps all the loads in flight together.
  vint loaded[BLOCK];
  UNROLL for (int k = 0; k < BLOCK; ++k) {
    const Place place = vector_place(unit, block->vector + k * team.size, t.walk);
    loaded[k] = k < block->count ? load_values(unit, place, t, last_use && t.walk->stream) : (vint)0;
  }
  UNROLL for (int k = 0; k < BLOCK; ++k) block->values[k] = to_float(loaded[k], TYPE);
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

// Leaves the item's last block in `block`.
INLINE Moments gather_values(Block* block, Unit unit, Team team, Tensors t) {
  const long step = BLOCK * team.size;
  const long first = unit.segment.first_vector + team.member;
  Accumulator accumulator = start_accumulator();
  for (long vector = first; vector < unit.segment.end_vector; vector += step) {
    block->vector = vector;
    load_block(block, unit, team, t, vector + step >= unit.segment.end_vector && t.walk->sink == NORMALIZE);
    const Moments moments = block_moments(block);
    if (vector == first) {
      accumulator.moments = moments;
    } else {
      accumulate(&accumulator, moments);
    }
  }
  for (int edge = team.member; edge < unit.segment.edges; edge += team.size) {
    const Place place = edge_place(unit, edge, t.walk);
    if (place.count == 0) continue;
    accumulate(&accumulator, edge_moments(to_float(load_values(unit, place, t, false), TYPE), place.count));
  }
  return accumulator.moments;
}

INLINE Moments gather_partials(Unit unit, Team team, Tensors t) {
  const Partials in = t.walk->partials_in;
  global const float* counts = t.workspace + in.offset;
  Accumulator accumulator = start_accumulator();
  for (long i = team.member; i < t.walk->partial_count; i += team.size) {
    const long index = unit.segment.line * t.walk->partial_count + i;
    accumulate(&accumulator,
               (Moments){load_partial(counts, unit, index), load_partial(counts + in.plane, unit, index),
                         load_partial(counts + 2 * in.plane, unit, index)});
  }
  return accumulator.moments;
}

INLINE void write_partials(Moments moments, Unit unit, Team team, Tensors t) {
  const Partials out = t.walk->partials_out;
  const long index = unit.segment.line * t.walk->segments.value + unit.segment.part;
  _Pragma("nounroll") for (int plane = 0; plane < 3; ++plane) {
    store_partial(t.workspace + out.offset + plane * out.plane, unit, index, team,
                  plane == 0   ? moments.count
                  : plane == 1 ? moments.mean
                               : moments.squares);
  }
}

INLINE void write_statistics(Moments moments, Unit unit, Team team, Tensors t) {
  const int type = TYPE == F16 && t.walk->sink == WRITE_F16_STATISTICS ? F16 : F32;
  _Pragma("nounroll") for (int which = team.member; which < 2; which += team.size) {
    store_statistic(t.y + (unit.segment.y_start + which * t.walk->variance_offset) * BYTES(type), type, unit,
                    which == 0 ? moments.mean : variance_of(moments));
  }
}

// Starts with `block` if it holds anything, and else with the item's last block.
INLINE void write_normalized(Block* block, Moments moments, Affine affine, Unit unit, Team team, Tensors t) {
  const Normalizer normalizer = make_normalizer(moments, affine);
  const long step = BLOCK * team.size;
  const long first = unit.segment.first_vector + team.member;
  if (block->count == 0) {
    block->vector =
        first < unit.segment.end_vector ? first + ((unit.segment.end_vector - 1 - first) & -step) : -1;
  }
  for (; block->vector >= first; block->vector -= step) {
    if (block->count == 0) load_block(block, unit, team, t, true);
    UNROLL for (int k = 0; k < BLOCK; ++k) {
      if (k >= block->count) break;
      store_values(unit, vector_place(unit, block->vector + k * team.size, t.walk), t,
                   normalized(block->values[k], normalizer, affine));
    }
    block->count = 0;
  }
  for (int edge = team.member; edge < unit.segment.edges; edge += team.size) {
    const Place place = edge_place(unit, edge, t.walk);
    if (place.count == 0) continue;
    store_values(unit, place, t,
                 normalized(to_float(load_values(unit, place, t, false), TYPE), normalizer, affine));
  }
}

INLINE void process_unit(long number, Team team, Tensors t, const Geometry* geometry, Affine affine,
                         local stat* scratch) {
  // A spare team has no work, but still has to reach the barriers.
  const bool spare = number >= t.walk->unit_count;
  const bool from_partials = t.walk->partial_count > 0;
  // What the launch before read last is the most likely to be cached.
  const Unit unit = open_unit(spare           ? 0
                              : from_partials ? t.walk->unit_count - 1 - number
                                              : number,
                              t, geometry);

  Block block;
  block.count = 0;
  Moments own = start_accumulator().moments;
  stat count = (float)t.walk->values;
  stat pivot = 0.0f;
  if (from_partials) {
    const Partials in = t.walk->partials_in;
    pivot = load_partial(t.workspace + in.offset + in.plane, unit, unit.segment.line * t.walk->partial_count);
    own = gather_partials(unit, team, t);
  } else if (!spare) {
    pivot = any_value(unit, t);
    own = gather_values(&block, unit, team, t);
    count = count_values(unit, t.walk);
  }
  const Moments moments = join_team(own, count, pivot, team, scratch);
  if (spare) return;

  if (t.walk->sink == NORMALIZE) {
    write_normalized(&block, moments, affine, unit, team, t);
  } else if (t.walk->sink == WRITE_PARTIALS) {
    write_partials(moments, unit, team, t);
  } else {
    write_statistics(moments, unit, team, t);
  }
}

kernel void normalize_units(global const uchar* UNALIASED x, const View x_view, global uchar* UNALIASED y,
                            const View y_view, global float* workspace, local stat* scratch, const Walk walk,
                            const Geometry geometry, const Affine affine) {
  const Tensors tensors = {x, y, workspace, &x_view, &y_view, &walk};
  long number;
  const Team team = find_team(&walk, &number);
#if STRATEGY == TEAM
  process_unit(number, team, tensors, &geometry, affine, scratch);
#else
  const long end = min((number + 1) * walk.units_per_item, walk.unit_count);
  for (number *= walk.units_per_item; number < end; ++number) {
    process_unit(number, team, tensors, &geometry, affine, scratch);
  }
#endif
}
