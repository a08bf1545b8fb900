// Loads and stores of one element or one vector. `type` is a constant, so each call keeps one branch.
// No address has to be aligned beyond its element's size.
#include "vector.h"

#if IN_PLACE
#define UNALIASED
#else
#define UNALIASED restrict
#endif

// A vector of 8-bit or 16-bit elements as whole words: GPU compilers move narrower types piece by piece.
#if VEC == 1
#define WORDS_8 uchar
#define WORDS_16 ushort
#elif VEC == 2
#define WORDS_8 ushort
#define WORDS_16 uint
#elif VEC == 4
#define WORDS_8 uint
#define WORDS_16 uint2
#define SIXTEEN_BYTES_OF uint
#elif VEC == 8
#define WORDS_8 uint2
#define WORDS_16 uint4
#define SIXTEEN_BYTES_OF ushort
#else
#define WORDS_8 uint4
#define WORDS_16 uint8
#endif
#define WORDS_32 VECTOR(uint)

#define IS_ALIGNED(pointer, words) (((size_t)(pointer) & (sizeof(words) - 1)) == 0)

#if TARGET_CPU
#define UNALIGNED(words)                      \
  struct __attribute__((packed, may_alias)) { \
    words value;                              \
  }
#define READ(element, words, pointer) VECTOR(as_##element)(((global const UNALIGNED(words)*)(pointer))->value)
// The empty statement keeps the compiler from merging the two stores into an ordinary one.
#define WRITE(element, words, pointer, lanes, stream)                               \
  if (stream && IS_ALIGNED(pointer, words)) {                                       \
    __builtin_nontemporal_store(JOIN(as_, words)(lanes), (global words*)(pointer)); \
  } else {                                                                          \
    ((global UNALIGNED(words)*)(pointer))->value = JOIN(as_, words)(lanes);         \
  }
#else
#define READ(element, words, pointer)                                                 \
  (IS_ALIGNED(pointer, words) ? VECTOR(as_##element)(*(global const words*)(pointer)) \
                              : LOAD_LANES((global const element*)(pointer)))
#define WRITE(element, words, pointer, lanes, stream)    \
  if (IS_ALIGNED(pointer, words)) {                      \
    *(global words*)(pointer) = JOIN(as_, words)(lanes); \
  } else {                                               \
    STORE_LANES(lanes, (global element*)(pointer));      \
  }
#endif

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

// `stream` says that the data will not be needed again soon, so that it need not take room in a cache.
INLINE vint load_vector(global const uchar* at, int type, bool stream) {
#if TARGET_PTX && defined(SIXTEEN_BYTES_OF)
  if (stream && (type == F16 || type == F32) && BYTES(type) * VEC == 16 && IS_ALIGNED(at, uint4)) {
    uint x, y, z, w;
    __asm__ volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "l"(at));
    return CONVERT(int, JOIN(as_, VECTOR(SIXTEEN_BYTES_OF))((uint4)(x, y, z, w)));
  }
#endif
  if (type == U8) return CONVERT(int, READ(uchar, WORDS_8, at));
  if (type == S8) return CONVERT(int, READ(char, WORDS_8, at));
  if (type == F16) return CONVERT(int, READ(ushort, WORDS_16, at));
  if (type == S16) return CONVERT(int, READ(short, WORDS_16, at));
  return READ(int, WORDS_32, at);
}

// Keeps the low bits of each lane.
INLINE void store_vector(global uchar* at, int type, vint lanes, bool stream) {
  const vuint bits = AS(uint, lanes);
#if TARGET_PTX && defined(SIXTEEN_BYTES_OF)
  if (stream && BYTES(type) * VEC == 16 && IS_ALIGNED(at, uint4)) {
    const uint4 words = as_uint4(JOIN(convert_, VECTOR(SIXTEEN_BYTES_OF))(bits));
    __asm__ volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(at), "r"(words.x), "r"(words.y),
                     "r"(words.z), "r"(words.w));
    return;
  }
#endif
  if (BYTES(type) == 1) {
    WRITE(uchar, WORDS_8, at, CONVERT(uchar, bits), stream)
  } else if (BYTES(type) == 2) {
    WRITE(ushort, WORDS_16, at, CONVERT(ushort, bits), stream)
  } else {
    WRITE(uint, WORDS_32, at, bits, stream)
  }
}
