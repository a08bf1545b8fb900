// c = a x b for row-major matrices: a is m x k, and b is k x n. The tiles must divide the matrices.
//
//   GROUP_X, GROUP_Y   items in a group
//   LANES              floats in a vector
//   VECTORS, ROWS      each item computes this many vectors in each of this many rows
//   DEPTH              a step along k
//   STAGE_A, STAGE_B   whether a step's tile of that matrix passes through local memory
#include "lanes.h"

#define TILE_ROWS (GROUP_Y * ROWS)
#define TILE_VECTORS (GROUP_X * VECTORS)

kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void gemm(int n, int k,
                                                                            global const float* a,
                                                                            global const floats* b,
                                                                            global floats* c) {
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int pitch = n / LANES;
  a += get_group_id(1) * TILE_ROWS * k;
  b += get_group_id(0) * TILE_VECTORS;
  c += get_group_id(1) * TILE_ROWS * pitch + get_group_id(0) * TILE_VECTORS;

#if STAGE_A
  local float a_tile[DEPTH][TILE_ROWS];
#define A(row, step) a_tile[step][row]
#else
#define A(row, step) a[(row)*k + (step)]
#endif
#if STAGE_B
  local floats b_tile[DEPTH][TILE_VECTORS];
#define B(step, vector) b_tile[step][vector]
#else
#define B(step, vector) b[(step)*pitch + (vector)]
#endif

  floats sums[ROWS][VECTORS];
#pragma unroll
  for (int i = 0; i < ROWS * VECTORS; ++i) sums[i / VECTORS][i % VECTORS] = 0;

  for (int done = 0; done < k; done += DEPTH, a += DEPTH, b += DEPTH * pitch) {
#if STAGE_A
    for (int i = y * GROUP_X + x; i < TILE_ROWS * DEPTH; i += GROUP_X * GROUP_Y) {
      a_tile[i % DEPTH][i / DEPTH] = a[i / DEPTH * k + i % DEPTH];
    }
#endif
#if STAGE_B
    for (int i = y * GROUP_X + x; i < DEPTH * TILE_VECTORS; i += GROUP_X * GROUP_Y) {
      b_tile[i / TILE_VECTORS][i % TILE_VECTORS] = b[i / TILE_VECTORS * pitch + i % TILE_VECTORS];
    }
#endif
#if STAGE_A || STAGE_B
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    for (int step = 0; step < DEPTH; ++step) {
#pragma unroll
      for (int i = 0; i < ROWS * VECTORS; ++i) {
        const int row = i / VECTORS;
        const int vector = i % VECTORS;
        sums[row][vector] += A(y * ROWS + row, step) * B(step, vector * GROUP_X + x);
      }
    }
#if STAGE_A || STAGE_B
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }

#pragma unroll
  for (int i = 0; i < ROWS * VECTORS; ++i) {
    c[(y * ROWS + i / VECTORS) * pitch + i % VECTORS * GROUP_X + x] = sums[i / VECTORS][i % VECTORS];
  }
}
