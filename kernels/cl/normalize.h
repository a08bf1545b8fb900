// The kernel of norm_rows.cl and norm_columns.cl, which include it after defining how a unit is addressed.
// It gathers the statistics of a unit, then normalises it or writes them.
//
// BLOCK     vectors that an item takes at once; see normalize_team.h and normalize_item.h
// IN_PLACE  whether y may be x
// See moments.h, team.h and view.h for TYPE, MIXED_PRECISION, STRATEGY, GROUP, VEC and SCOPE.
#if STRATEGY == TEAM
#include "normalize_team.h"
#else
#include "normalize_item.h"
#endif

INLINE Moments gather_values(Block* block, Unit unit, Team team, Tensors t) {
  Accumulator accumulator = gather_vectors(block, unit, team, t);
  ROLLED for (int edge = team.member; edge < unit.segment.edges; edge += team.size) {
    const Place place = edge_place(unit, edge, t.walk);
    if (place.count > 0)
      accumulate(&accumulator,
                 edge_moments(unit, edge, floats_of(load_values(unit, place, t, false)), t.walk));
  }
  return accumulator.moments;
}

INLINE Moments gather_partials(Unit unit, Team team, Tensors t) {
  const Partials in = t.walk->partials_in;
  global const float* counts = t.workspace + in.offset;
  Accumulator accumulator = start_accumulator();
  ROLLED for (Index i = team.member; i < (Index)t.walk->partial_count; i += team.size) {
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
  ROLLED for (int plane = 0; plane < 3; ++plane) {
    store_partial(t.workspace + out.offset + plane * out.plane, unit, index, team,
                  plane == 0   ? moments.count
                  : plane == 1 ? moments.mean
                               : moments.squares);
  }
}

INLINE void write_statistics(Moments moments, Unit unit, Team team, Tensors t) {
  ROLLED for (int which = team.member; which < 2; which += team.size) {
    const long at = unit.segment.y_start + which * t.walk->variance_offset;
    const stat value = which == 0 ? moments.mean : variance_of(moments);
    if (STATISTIC_TYPE((int)t.walk->sink) == F16) {
      store_statistic(t.y + at * BYTES(F16), F16, unit, value);
    } else {
      store_statistic(t.y + at * BYTES(F32), F32, unit, value);
    }
  }
}

INLINE void write_normalized(Block* block, Moments moments, Affine affine, Unit unit, Team team, Tensors t) {
  const Normalizer normalizer = make_normalizer(moments, affine);
  // A lone item's edges may overlap its other vectors, so it reads them before it overwrites those.
  Raw early[2];
  UNROLL for (int edge = 0; edge < 2; ++edge) {
    const Place place = edge_place(unit, edge, t.walk);
    if (STRATEGY == ITEM && edge < unit.segment.edges && place.count > 0)
      early[edge] = load_values(unit, place, t, false);
  }
  write_vectors(block, normalizer, affine, unit, team, t);
  ROLLED for (int edge = team.member; edge < unit.segment.edges; edge += team.size) {
    const Place place = edge_place(unit, edge, t.walk);
    if (place.count == 0) continue;
    const Raw raw = STRATEGY == ITEM ? early[edge] : load_values(unit, place, t, false);
    store_values(unit, place, t, normalized(floats_of(raw), normalizer, affine));
  }
}

INLINE void process_unit(Index number, Team team, Tensors t, const Geometry* geometry, Affine affine,
                         local stat* scratch) {
  const Index units = t.walk->unit_count;
  const int sink = t.walk->sink;
  // A spare team has no work, but still has to reach the barriers.
  const bool spare = number >= units;
  const bool from_partials = (Index)t.walk->partial_count > 0;
  // What the launch before read last is the most likely to be cached. A CPU prefers to go forwards.
  const Unit unit = open_unit(spare                       ? 0
                              : from_partials && LOCKSTEP ? units - 1 - number
                                                          : number,
                              t, geometry);

  Block block;
  block.count = 0;
  Moments own = start_accumulator().moments;
  stat count = (float)(Index)t.walk->values;
  stat pivot = 0.0f;
  if (from_partials) {
    const Partials in = t.walk->partials_in;
    pivot = load_partial(t.workspace + in.offset + in.plane, unit, unit.segment.line * t.walk->partial_count);
    if (!spare && sink == NORMALIZE) load_last_block(&block, unit, team, t);
    own = gather_partials(unit, team, t);
  } else if (!spare) {
    pivot = any_value(unit, t);
    own = gather_values(&block, unit, team, t);
    count = count_values(unit, t.walk);
  }
  const Moments moments = join_team(own, count, pivot, team, scratch);
  if (spare) return;

  if (sink == NORMALIZE) {
    write_normalized(&block, moments, affine, unit, team, t);
  } else if (sink == WRITE_PARTIALS) {
    write_partials(moments, unit, team, t);
  } else {
    write_statistics(moments, unit, team, t);
  }
}

GROUP_ATTRIBUTE
kernel void normalize_units(global const uchar* UNALIASED x, const View x_view, global uchar* UNALIASED y,
                            const View y_view, global float* workspace, local stat* scratch, const Walk walk,
                            const Geometry geometry, const Affine affine) {
  const Tensors tensors = {x, y, workspace, &x_view, &y_view, &walk};
  Index number;
  const Team team = find_team(&walk, &number);
#if STRATEGY == TEAM
  process_unit(number, team, tensors, &geometry, affine, scratch);
#else
  const Index end = min((number + 1) * walk.units_per_item, walk.unit_count);
  for (number *= walk.units_per_item; number < end; ++number) {
    process_unit(number, team, tensors, &geometry, affine, scratch);
  }
#endif
}
