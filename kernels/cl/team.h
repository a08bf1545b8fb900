// Sums across the items of a work-group.
//
// STRATEGY           ITEM: an item works alone. TEAM: items of a group work together.
// GROUP              0, or the one group size that it is compiled for: large groups leave an item few
// registers SCALAR_STATISTICS  1: a statistic is a float. 0: there is one in each lane of a vector.
#include "vector.h"

#if GROUP > 0
#define GROUP_ATTRIBUTE __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#else
#define GROUP_ATTRIBUTE
#endif

// In place, a member goes on to overwrite values that others have read.
#define BEFORE_WRITING (CLK_LOCAL_MEM_FENCE | (IN_PLACE ? CLK_GLOBAL_MEM_FENCE : 0))

#if SCALAR_STATISTICS
typedef float stat;
#else
typedef vfloat stat;
#endif

// The items that share one statistic: `size` of them, a power of two, `stride` apart in their group.
typedef struct {
  int size;
  int member;
  int stride;
} Team;

#if TARGET_PTX
// The sum over each `size` neighbours, for each of them. `warp` has a bit for each item that calls it.
INLINE float warp_sum(float value, int size, uint warp) {
  UNROLL for (int distance = 1; distance < 32; distance *= 2) {
    if (distance < size) {
      float other;
      __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, %3;"
                       : "=f"(other)
                       : "f"(value), "r"(distance), "r"(warp));
      value += other;
    }
  }
  return value;
}
#endif

// The sum over the team, for each of its members. `scratch` has two entries for each item of the group.
// Every item of the group must call it, with `turn` 0 and then 1.
INLINE stat team_sum(stat value, Team team, local stat* scratch, int turn) {
#if STRATEGY == ITEM
  return value;
#else
  const int item = get_local_id(0);
  const int group_size = get_local_size(0);
#if TARGET_PTX && SCALAR_STATISTICS
  const uint warp = group_size < 32 ? (1u << group_size) - 1 : ~0u;
  value = warp_sum(value, team.size, warp);
  if (team.size <= 32) return value;
  local float* warps = scratch + turn * group_size;
  if (item % 32 == 0) warps[item / 32] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  return warp_sum(warps[(item - team.member) / 32 + (item & (team.size / 32 - 1))], team.size / 32, warp);
#else
  const int first = item - team.member * team.stride;
  const int leaders = min(team.size, team.size > 64 ? 16 : 8);
  scratch[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (team.member < leaders) {
    for (int i = team.member + leaders; i < team.size; i += leaders)
      value += scratch[first + i * team.stride];
    scratch[group_size + item] = value;
  }
  barrier(BEFORE_WRITING);
  value = 0.0f;
  for (int i = 0; i < leaders; ++i) value += scratch[group_size + first + i * team.stride];
  return value;
#endif
#endif
}
