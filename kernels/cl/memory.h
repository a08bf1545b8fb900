// Loads and stores of one element or one vector. `type` is a constant, so each call keeps one branch.
// No address has to be aligned beyond its element's size.
//
// A vector on its way from or to memory is a Raw, which memory_lanes.h and memory_words.h define with:
//   pack, unpack   to and from one element in each lane; pack keeps the low bits
//   load_vector, store_vector
//                  `stream` says that the data will not be needed again soon, so it need not stay in a cache
//   load_aligned, store_aligned
//                  the same where is_aligned() is known to hold
//   blend          the first `count` lanes of one vector and the rest of another
#include "vector.h"

#if IN_PLACE
#define UNALIASED
#else
#define UNALIASED restrict
#endif

#define IS_ALIGNED(pointer, bytes) (((uint)(size_t)(pointer) & ((bytes)-1)) == 0)

INLINE int elements_to_alignment(global const uchar* at, int type) {
  return -((uint)(size_t)at / BYTES(type)) & (VEC - 1);
}

INLINE int load_element(global const uchar* at, int type) {
  if (type == U8) return *at;
  if (type == S8) return *(global const char*)at;
  if (type == F16) return *(global const ushort*)at;
  if (type == S16) return *(global const short*)at;
  return *(global const int*)at;
}

INLINE void store_element(global uchar* at, int type, int value) {
  if (BYTES(type) == 1) *at = (uchar)value;
  if (BYTES(type) == 2) *(global ushort*)at = (ushort)value;
  if (BYTES(type) == 4) *(global int*)at = value;
}

// A hint that a line of the cache will soon be read. On a CPU the address need not be valid.
INLINE void fetch_ahead(global const uchar* at) {
#if TARGET_CPU
  __builtin_prefetch((const void*)(size_t)at, 0, 2);
#elif TARGET_PTX
  __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(at));
#endif
}

#if LOCKSTEP && VEC >= 4
#include "memory_words.h"
#else
#include "memory_lanes.h"
#endif
