// Vectors of VEC lanes (1, 2, 4, 8 or 16), and the element types that options can name.
// Kernels hold every element in a 32-bit lane: integers widened, floats as their bits.

#if NO_INLINING
#define INLINE static __attribute__((noinline))
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define UNROLL _Pragma("unroll")
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

// Compilers that offer more than OpenCL C. Each use has a portable twin.
#if defined(__NV_CL_C_VERSION)
#define TARGET_PTX 1
#elif defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define TARGET_CPU 1
#endif

// A loop that the compiler should leave as it is written.
#if TARGET_CPU
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")
#else
#define ROLLED _Pragma("nounroll")
#endif

// Only an unrolled loop leaves a GPU's lanes in registers. On a CPU it would just take long to compile.
#if TARGET_CPU
#define EACH_LANE(i, count) ROLLED for (int i = 0; i < count; ++i)
#else
#define EACH_LANE(i, count) UNROLL for (int i = 0; i < VEC; ++i) if (i < count)
#endif

// The values of STRATEGY. The first two are for devices whose items run side by side, as a GPU's do.
#define GRID 1
#define TEAM 2
#define LOOP 3
#define ITEM 4
#define LOCKSTEP (STRATEGY <= TEAM)

#define F32 1
#define S32 2
#define F16 3
#define S16 4
#define U8 5
#define S8 6
#define BYTES(type) ((type) <= S32 ? 4 : (type) <= S16 ? 2 : 1)

#if VEC == 1
#define VECTOR(name) name
#define LOAD_LANES(pointer) (*(pointer))
#define STORE_LANES(value, pointer) (*(pointer) = (value))
#define FIRST_LANE(value) (value)
#define LAST_LANE(value) (value)
#else
#define VECTOR(name) JOIN(name, VEC)
#define LOAD_LANES(pointer) VECTOR(vload)(0, pointer)
#define STORE_LANES(value, pointer) VECTOR(vstore)(value, 0, pointer)
#define FIRST_LANE(value) (value).s0
#define LAST_LANE(value) JOIN(LAST_OF_, VEC)(value)
#define LAST_OF_4(value) (value).s3
#define LAST_OF_8(value) (value).s7
#define LAST_OF_16(value) (value).sf
#endif

typedef VECTOR(float) vfloat;
typedef VECTOR(int) vint;
typedef VECTOR(uint) vuint;
typedef VECTOR(long) vlong;

#define AS(type, value) VECTOR(as_##type)(value)
#if TARGET_CPU && VEC > 1
// PoCL's own conversions split a vector into halves, all the way down.
#define CONVERT(type, value) __builtin_convertvector(value, VECTOR(type))
#else
#define CONVERT(type, value) VECTOR(convert_##type)(value)
#endif

// PoCL's vloadn and vstoren are slow, so a CPU reaches a vector at any address through a structure.
#define UNALIGNED(type)                       \
  struct __attribute__((packed, may_alias)) { \
    type value;                               \
  }
#if TARGET_CPU
#define READ(space, type, lanes, pointer) (((space const UNALIGNED(JOIN(type, lanes))*)(pointer))->value)
#define WRITE(space, type, lanes, pointer, vector) \
  (((space UNALIGNED(JOIN(type, lanes))*)(pointer))->value = (vector))
#else
#define READ(space, type, lanes, pointer) JOIN(vload, lanes)(0, (space const type*)(pointer))
#define WRITE(space, type, lanes, pointer, vector) JOIN(vstore, lanes)(vector, 0, (space type*)(pointer))
#endif

// Folds a vector's lanes pairwise with a binary operator.
#define FOLD_1(v, op) (v)
#define FOLD_2(v, op) ((v).lo op(v).hi)
#define FOLD_4(v, op) FOLD_2(FOLD_2(v, op), op)
#define FOLD_8(v, op) FOLD_4(FOLD_2(v, op), op)
#define FOLD_16(v, op) FOLD_8(FOLD_2(v, op), op)

INLINE float sum_lanes(vfloat value) { return JOIN(FOLD_, VEC)(value, +); }
INLINE bool any_lane(vint condition) { return JOIN(FOLD_, VEC)(condition, |) != 0; }

// 0, 1, 2 and so on.
INLINE vint lane_numbers(void) {
  const int numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return LOAD_LANES(numbers);
}
