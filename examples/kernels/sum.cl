// Adds `count` values to *total. Any count will do.
//
//   GROUP       items in a group, a power of two
//   LANES       floats in a vector
//   LOADS       vectors that each item adds
//   CHAINS      sums that it keeps, so that additions can overlap
//   ADJACENT    whether its vectors lie side by side, or interleaved with those of its group
#include "lanes.h"

static void add_atomically(volatile global float* total, float term) {
  for (int seen = as_int(*total), expected = ~seen; seen != expected;) {
    expected = seen;
    seen = atomic_cmpxchg((volatile global int*)total, expected, as_int(as_float(expected) + term));
  }
}

kernel void sum(int count, global const float* values, global float* total) {
  local float partial[GROUP];
  const int item = get_local_id(0);
  const int start = get_group_id(0) * (GROUP * LOADS * LANES);
  float own = 0;
  if (count - start >= GROUP * LOADS * LANES) {
    values += start + item * LANES * (ADJACENT ? LOADS : 1);
    floats chains[CHAINS] = {0};
    for (int load = 0; load < LOADS; load += CHAINS) {
#pragma unroll
      for (int i = 0; i < CHAINS; ++i)
        chains[i] += LOAD(values + (load + i) * LANES * (ADJACENT ? 1 : GROUP));
    }
#pragma unroll
    for (int i = 1; i < CHAINS; ++i) chains[0] += chains[i];
    float lanes[LANES];
    STORE(chains[0], lanes);
    for (int i = 0; i < LANES; ++i) own += lanes[i];
  } else {
    for (int i = start + item; i < count; i += GROUP) own += values[i];
  }

  partial[item] = own;
  for (int apart = GROUP / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < apart) partial[item] += partial[item + apart];
  }
  if (item == 0) add_atomically(total, partial[0]);
}
