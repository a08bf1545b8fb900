// Normalisation of short rows and tiny images through local memory, so that global memory sees only whole,
// aligned vectors whatever the extents. runtime/planning/tiling.cpp fills Tiling.
//
// x and y are dense runs of cells. A cell is a matrix with a column for each statistic: a row or an NCHW
// plane has one column, and an NHWC image one for each channel. A group takes a tile of whole cells.
//
// BLOCK  vectors that an item loads at once
// See moments.h and team.h for TYPE, STRATEGY and VEC. ITEM needs groups of one item, and VEC=8.
#define SCALAR_STATISTICS (STRATEGY == TEAM)
#include "moments.h"
#include "view.h"

typedef struct {
  long x_offset;
  long values;  // Behind each statistic.
  Divisor columns;
  long cell_count;
  long cells_per_tile;
  long tiles_per_group;  // ITEM only.
  long team_shift;
  long sink;
  long stream;
  long variance_offset;
  Lines statistics;  // With y's view, where each mean goes.
} Tiling;

typedef struct {
  long first_cell;
  int cells;
  int head;     // Elements before the first whole vector.
  int vectors;  // Whole ones.
  int edges;    // Elements outside them.
  global const uchar* x;
  global uchar* y;
  const View* y_view;
  const Tiling* tiling;
} Tile;

INLINE Tile open_tile(long number, global const uchar* x, global uchar* y, const View* y_view,
                      const Tiling* tiling) {
  Tile tile = {number * tiling->cells_per_tile};
  const int cell = (int)tiling->values * (int)tiling->columns.value;
  const bool normalizes = (int)tiling->sink == NORMALIZE;
  tile.cells = min(tiling->cells_per_tile, tiling->cell_count - tile.first_cell);
  tile.x = x + (tiling->x_offset + tile.first_cell * cell) * BYTES(TYPE);
  tile.y = y + (normalizes ? (y_view->offset + tile.first_cell * cell) * BYTES(TYPE) : 0);
  tile.head = min(elements_to_alignment(normalizes ? tile.y : tile.x, TYPE), tile.cells * cell);
  tile.vectors = (tile.cells * cell - tile.head) / VEC;
  tile.edges = tile.cells * cell - tile.vectors * VEC;
  tile.y_view = y_view;
  tile.tiling = tiling;
  return tile;
}

#define ITEM_NUMBER (STRATEGY == TEAM ? (int)get_local_id(0) : 0)
#define GROUP_SIZE (STRATEGY == TEAM ? (int)get_local_size(0) : 1)

// The whole vectors start at the second of local memory, and the head comes just before.
INLINE local float* first_value(local vfloat* memory, Tile tile) {
  return (local float*)(memory + 1) - tile.head;
}
INLINE int edge_element(int edge, Tile tile) { return edge < tile.head ? edge : edge + tile.vectors * VEC; }

INLINE int load_edge(int edge, Tile tile) {
  return edge < tile.edges ? load_element(tile.x + edge_element(edge, tile) * BYTES(TYPE), TYPE) : 0;
}

#if STRATEGY == TEAM
#define STAGING_LOOP ROLLED
#else
#define STAGING_LOOP _Pragma("unroll 4")
#endif

INLINE void load_tile(local vfloat* memory, Tile tile) {
  // Asked for early, so that it is not waited for after all the rest.
  int edge_bits = load_edge(ITEM_NUMBER, tile);
  global const uchar* from = tile.x + tile.head * BYTES(TYPE);
  STAGING_LOOP for (Index first = ITEM_NUMBER; first < tile.vectors; first += BLOCK * GROUP_SIZE) {
    Raw loaded[BLOCK];
    UNROLL for (int k = 0; k < BLOCK; ++k) {
      const Index vector = first + k * GROUP_SIZE;
      if (k == 0 || vector < tile.vectors)
        loaded[k] = load_vector(from + vector * (VEC * BYTES(TYPE)), TYPE, false);
    }
    UNROLL for (int k = 0; k < BLOCK; ++k) {
      const Index vector = first + k * GROUP_SIZE;
      if (k == 0 || vector < tile.vectors) memory[1 + vector] = floats_of(loaded[k]);
    }
  }
  ROLLED for (int edge = ITEM_NUMBER; edge < tile.edges; edge += GROUP_SIZE) {
    first_value(memory, tile)[edge_element(edge, tile)] = FIRST_LANE(to_float(edge_bits, TYPE));
    edge_bits = load_edge(edge + GROUP_SIZE, tile);
  }
}

INLINE void store_vectors(global uchar* to, local const vfloat* from, Index count, bool stream) {
  _Pragma("unroll 4") for (Index vector = ITEM_NUMBER; vector < count; vector += GROUP_SIZE) {
    store_aligned(to + vector * (VEC * BYTES(TYPE)), TYPE, pack(from_float(from[vector], TYPE), TYPE),
                  stream);
  }
}

INLINE void store_tile(local vfloat* memory, Tile tile) {
  global uchar* to = tile.y + tile.head * BYTES(TYPE);
  if ((int)tile.tiling->stream) {
    store_vectors(to, memory + 1, tile.vectors, true);
  } else {
    store_vectors(to, memory + 1, tile.vectors, false);
  }
  ROLLED for (int edge = ITEM_NUMBER; edge < tile.edges; edge += GROUP_SIZE) {
    const int element = edge_element(edge, tile);
    store_element(tile.y + element * BYTES(TYPE), TYPE,
                  FIRST_LANE(from_float(first_value(memory, tile)[element], TYPE)));
  }
}

// `number` counts from the tile's first statistic.
INLINE void write_statistic(int number, float mean, float variance, Tile tile) {
  const Tiling* tiling = tile.tiling;
  const Line line = find_line(tile.first_cell * tiling->columns.value + number, &tiling->statistics);
  store_statistics(tile.y, line_start(tile.y_view, &line, &tiling->statistics), tiling->variance_offset,
                   (int)tiling->sink, mean, variance);
}

// Rows of these lengths have code of their own.
#define EACH_TINY_LENGTH(X) X(2) X(3) X(4) X(5) X(6) X(7)

#if STRATEGY == TEAM
#include "tile_team.h"
#else
#include "tile_item.h"
#endif

kernel void normalize_tiles(global const uchar* x, global uchar* y, const View y_view, local vfloat* memory,
                            local vfloat* scratch, const Tiling tiling, const Affine affine) {
#if STRATEGY == TEAM
  const Tile tile = open_tile(get_group_id(0), x, y, &y_view, &tiling);
  load_tile(memory, tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  process_tile(first_value(memory, tile), (local float*)scratch, tile, affine);
  barrier(CLK_LOCAL_MEM_FENCE);
  if ((int)tiling.sink == NORMALIZE) store_tile(memory, tile);
#else
  const long first = get_group_id(0) * tiling.tiles_per_group;
  for (long number = first;
       number < first + tiling.tiles_per_group && number * tiling.cells_per_tile < tiling.cell_count;
       ++number) {
    const Tile tile = open_tile(number, x, y, &y_view, &tiling);
    load_tile(memory, tile);
    process_tile(first_value(memory, tile), first_value(scratch, tile), tile, affine);
    if (tiling.sink == NORMALIZE) store_tile(scratch, tile);
  }
#endif
}
