// The Raw of memory.h for CPUs, which widen and narrow elements as they move them, and for tiny vectors.

typedef vint Raw;

INLINE Raw pack(vint lanes, int type) { return lanes; }
INLINE vint unpack(Raw raw, int type) { return raw; }
INLINE Raw blend(Raw first, Raw rest, int count, int type) { return lane_numbers() < count ? first : rest; }

INLINE bool is_aligned(global const uchar* at, int type) { return IS_ALIGNED(at, VEC * BYTES(type)); }

#if VEC == 1
INLINE Raw load_vector(global const uchar* at, int type, bool stream) { return load_element(at, type); }
INLINE void store_aligned(global uchar* at, int type, Raw raw, bool stream) { store_element(at, type, raw); }
#else
#define WIDENED(space, at, type)                                \
  ((type) == U8    ? CONVERT(int, READ(space, uchar, VEC, at))  \
   : (type) == S8  ? CONVERT(int, READ(space, char, VEC, at))   \
   : (type) == F16 ? CONVERT(int, READ(space, ushort, VEC, at)) \
   : (type) == S16 ? CONVERT(int, READ(space, short, VEC, at))  \
                   : READ(space, int, VEC, at))

INLINE Raw load_vector(global const uchar* at, int type, bool stream) { return WIDENED(global, at, type); }

#if TARGET_CPU
// Volatile keeps the compiler from merging the two stores into an ordinary one.
#define STORE_AS(element)                                                            \
  if (stream) {                                                                      \
    __builtin_nontemporal_store(CONVERT(element, raw), (global VECTOR(element)*)at); \
  } else {                                                                           \
    WRITE(global volatile, element, VEC, at, CONVERT(element, raw));                 \
  }
#else
#define STORE_AS(element) WRITE(global, element, VEC, at, CONVERT(element, raw));
#endif

// Only streaming needs the alignment.
INLINE void store_aligned(global uchar* at, int type, Raw raw, bool stream) {
  if (BYTES(type) == 1) {
    STORE_AS(uchar)
  } else if (BYTES(type) == 2) {
    STORE_AS(ushort)
  } else {
    STORE_AS(int)
  }
}
#endif

#define load_aligned load_vector

INLINE void store_vector(global uchar* at, int type, Raw raw, bool stream) {
  store_aligned(at, type, raw, stream && is_aligned(at, type));
}
