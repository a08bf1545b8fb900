// The Raw of memory.h for GPUs. Narrow elements stay packed in words, as they lie in memory: that saves
// registers, and GPU compilers would move narrower types piece by piece.

// Only the first WORDS(type) are used.
typedef struct {
  uint words[VEC];
} Raw;

#define WORDS(type) (VEC * BYTES(type) / 4)
#define BITS(type) (8 * BYTES(type))
#define PER_WORD(type) (4 / BYTES(type))

// The low `bits` of `low`, with the rest of the result from `high`.
INLINE uint join_bits(uint low, uint high, int bits) {
#if TARGET_PTX
  uint word;
  if (bits == 16) {
    __asm__("mov.b32 %0, {%1, %2};" : "=r"(word) : "h"((ushort)low), "h"((ushort)high));
  } else {
    __asm__("prmt.b32 %0, %1, %2, 0x40;" : "=r"(word) : "r"(low), "r"(high));
  }
  return word;
#else
  return (low & ((1u << bits) - 1)) | high << bits;
#endif
}

INLINE Raw pack(vint lanes, int type) {
  Raw raw;
  STORE_LANES(AS(uint, lanes), raw.words);
  UNROLL for (int i = 0; i < VEC / 2; ++i) {
    if (BYTES(type) < 4) raw.words[i] = join_bits(raw.words[2 * i], raw.words[2 * i + 1], BITS(type));
  }
  UNROLL for (int i = 0; i < VEC / 4; ++i) {
    if (BYTES(type) == 1) raw.words[i] = join_bits(raw.words[2 * i], raw.words[2 * i + 1], 16);
  }
  return raw;
}

INLINE vint unpack(Raw raw, int type) {
  uint out[VEC];
  UNROLL for (int i = 0; i < VEC; ++i) out[i] = raw.words[i / PER_WORD(type)]
                                                << (32 - (i % PER_WORD(type) + 1) * BITS(type));
  const vuint high = LOAD_LANES(out);
  return type == S8 || type == S16 ? AS(int, high) >> (32 - BITS(type)) : AS(int, high >> (32 - BITS(type)));
}

INLINE Raw blend(Raw first, Raw rest, int count, int type) {
  UNROLL for (int w = 0; w < VEC; ++w) {
    const int bits = max(count * BITS(type) - 32 * w, 0);
    uint mask = bits < 32 ? ~0u << bits : 0;
#if TARGET_PTX
    __asm__("shl.b32 %0, 0xffffffff, %1;" : "=r"(mask) : "r"(bits));  // Long shifts give 0 here.
#endif
    first.words[w] = (first.words[w] & ~mask) | (rest.words[w] & mask);
  }
  return first;
}

INLINE uint4 load_four_words(global const uchar* at, bool stream) {
#if TARGET_PTX
  if (stream) {
    uint x, y, z, w;
    __asm__ volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "l"(at));
    return (uint4)(x, y, z, w);
  }
#endif
  return *(global const uint4*)at;
}

INLINE void store_four_words(global uchar* at, uint4 words, bool stream) {
#if TARGET_PTX
  if (stream) {
    __asm__ volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(at), "r"(words.x), "r"(words.y),
                     "r"(words.z), "r"(words.w));
    return;
  }
#endif
  *(global uint4*)at = words;
}

INLINE Raw load_unaligned(global const uchar* at, int type) {
#if TARGET_PTX
  // Whole words around the vector. This driver's buffers begin and end on words, so none lies outside.
  const uint skipped = BYTES(type) == 4 ? 0 : (uint)(size_t)at & 3;
  global const uint* from = (global const uint*)(at - skipped);
  Raw raw = {{0}};
  uint low = from[0];
  UNROLL for (int w = 0; w < VEC; ++w) {
    if (w < WORDS(type)) {
      const uint high = w + 1 < WORDS(type) || skipped > 0 ? from[w + 1] : 0;
      __asm__("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(raw.words[w]) : "r"(low), "r"(high), "r"(8 * skipped));
      low = high;
    }
  }
  return raw;
#else
  int lanes[VEC];
  EACH_LANE(i, VEC) lanes[i] = load_element(at + i * BYTES(type), type);
  return pack(LOAD_LANES(lanes), type);
#endif
}

INLINE bool is_aligned(global const uchar* at, int type) { return IS_ALIGNED(at, 4 * min(WORDS(type), 4)); }

INLINE Raw load_aligned(global const uchar* at, int type, bool stream) {
  Raw raw = {{0}};
  if (WORDS(type) == 1) raw.words[0] = *(global const uint*)at;
  if (WORDS(type) == 2) vstore2(*(global const uint2*)at, 0, raw.words);
  UNROLL for (int i = 0; i < VEC / 4; ++i) {
    if (i < WORDS(type) / 4) vstore4(load_four_words(at + 16 * i, stream), i, raw.words);
  }
  return raw;
}

INLINE void store_aligned(global uchar* at, int type, Raw raw, bool stream) {
  if (WORDS(type) == 1) *(global uint*)at = raw.words[0];
  if (WORDS(type) == 2) *(global uint2*)at = vload2(0, raw.words);
  UNROLL for (int i = 0; i < VEC / 4; ++i) {
    if (i < WORDS(type) / 4) store_four_words(at + 16 * i, vload4(i, raw.words), stream);
  }
}

INLINE Raw load_vector(global const uchar* at, int type, bool stream) {
  return is_aligned(at, type) ? load_aligned(at, type, stream) : load_unaligned(at, type);
}

INLINE void store_vector(global uchar* at, int type, Raw raw, bool stream) {
  if (is_aligned(at, type)) {
    store_aligned(at, type, raw, stream);
    return;
  }
  int lanes[VEC];
  STORE_LANES(unpack(raw, type), lanes);
  EACH_LANE(i, VEC) store_element(at + i * BYTES(type), type, lanes[i]);
}
