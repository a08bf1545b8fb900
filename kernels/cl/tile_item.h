// The arithmetic of norm_tiles.cl on a CPU: eight rows or four images at a time, and results in a second
// tile.
//
// Vectors run past the end of a short row, into the next row or the tile's padding. Sums mask those lanes
// out, and results are written in an order in which later vectors overwrite them.

#define VALUES_AT(pointer) READ(local, float, 8, pointer)

#define EIGHT(lane) (float8)(lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7))

INLINE float lane_of(float8 vector, int lane) {
#if TARGET_CPU
  return vector[lane];
#else
  return ((const float*)&vector)[lane];
#endif
}

// Lane i of the result is the sum of the lanes of v[i].
INLINE float8 sum_each(const float8* v) {
  float8 pairs[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    const float8 a = v[2 * i], b = v[2 * i + 1];
    pairs[i] = (float8)(a.s02, b.s02, a.s46, b.s46) + (float8)(a.s13, b.s13, a.s57, b.s57);
  }
  float8 quads[2];
  UNROLL for (int i = 0; i < 2; ++i) {
    const float8 a = pairs[2 * i], b = pairs[2 * i + 1];
    quads[i] = (float8)(a.s02, b.s02, a.s46, b.s46) + (float8)(a.s13, b.s13, a.s57, b.s57);
  }
  return (float8)(quads[0].lo, quads[1].lo) + (float8)(quads[0].hi, quads[1].hi);
}

// For each of eight rows, the sum of distances from its centre, or of their squares.
INLINE float8 sum_rows(local const float* first, int length, const float* centres, bool squared) {
  float8 sums[8];
  const int last = (length - 1) & -8;
  UNROLL for (int row = 0; row < 8; ++row) {
    const float8 distance = VALUES_AT(first + row * length + last) - centres[row];
    sums[row] =
        AS(float, AS(int, squared ? distance* distance : distance) & (lane_numbers() < length - last));
  }
  ROLLED for (int i = 0; i < last; i += 8) {
    UNROLL for (int row = 0; row < 8; ++row) {
      const float8 distance = VALUES_AT(first + row * length + i) - centres[row];
      sums[row] = squared ? distance * distance + sums[row] : distance + sums[row];
    }
  }
  return sum_each(sums);
}

INLINE void write_statistics(int first, int count, float8 mean, float8 variance, Tile tile) {
  float means[8], variances[8];
  WRITE(private, float, 8, means, mean);
  WRITE(private, float, 8, variances, variance);
  ROLLED for (int i = 0; i < min(count, 8); ++i) write_statistic(first + i, means[i], variances[i], tile);
}

// Each step of eight rows is a long chain of dependent operations. So one loop takes one step for all rows.
#define MOST_ROWS 256

INLINE void process_rows(local float* values, local float* results, Tile tile, Affine affine,
                         global const uchar* next) {
  const int length = tile.tiling->values;
  const float inverse_count = 1.0f / length;
  float means[MOST_ROWS], spreads[MOST_ROWS];
  ROLLED for (int row = 0; row < tile.cells; row += 8) {
    float pivots[8];
    UNROLL for (int i = 0; i < 8; ++i) pivots[i] = values[(row + i) * length];
    const float8 sums = sum_rows(values + row * length, length, pivots, false);
    WRITE(private, float, 8, means + row, READ(private, float, 8, pivots) + sums * inverse_count);
  }
  ROLLED for (int row = 0; row < tile.cells; row += 8) {
    const float8 variance = sum_rows(values + row * length, length, means + row, true) * inverse_count;
    if (tile.tiling->sink == NORMALIZE) {
      WRITE(private, float, 8, spreads + row, rsqrt(variance + affine.epsilon));
    } else {
      write_statistics(row, tile.cells - row, READ(private, float, 8, means + row), variance, tile);
    }
  }
  if (tile.tiling->sink != NORMALIZE) return;
  ROLLED for (int row = 0, start = 0; row < tile.cells; ++row, start += length) {
    const float mean = means[row], inverse_deviation = spreads[row];
    int i = start;
    ROLLED do {
      fetch_ahead(next + i * BYTES(TYPE));
      WRITE(local, float, 8, results + i, NORMALIZED(VALUES_AT(values + i), mean, inverse_deviation, affine));
    }
    while ((i += 8) < start + length)
      ;
  }
}

// With a bound that is known before inlining, the loop is sure to be unrolled.
#define EACH_COLUMN(k, length) UNROLL for (int k = 0; k < 7; ++k) if (k < length)

// The same for rows so short that eight of them are best shuffled into one vector for each column.
// `length` is a constant, and so is every shuffle.
INLINE void process_tiny_rows(local float* values, local float* results, Tile tile, Affine affine,
                              global const uchar* next, int length) {
  ROLLED for (int row = 0; row < tile.cells; row += 8) {
    float8 vectors[7], columns[7];
    EACH_COLUMN(k, length) {
      if (k % 2 == 0) fetch_ahead(next + (row * length + 8 * k) * BYTES(TYPE));
      vectors[k] = VALUES_AT(values + row * length + 8 * k);
    }
    float8 sum = 0.0f, squares = 0.0f;
    EACH_COLUMN(k, length) {
#define ELEMENT(i) lane_of(vectors[((i)*length + k) / 8], ((i)*length + k) % 8)
      columns[k] = EIGHT(ELEMENT);
      if (k > 0) sum += columns[k] - columns[0];
    }
    const float8 mean = columns[0] + sum * (1.0f / length);
    EACH_COLUMN(k, length) squares += (columns[k] - mean) * (columns[k] - mean);
    const float8 inverse_deviation = rsqrt(squares * (1.0f / length) + affine.epsilon);
    EACH_COLUMN(k, length) {
#define MEAN(i) lane_of(mean, (8 * k + (i)) / length)
#define INVERSE(i) lane_of(inverse_deviation, (8 * k + (i)) / length)
      WRITE(local, float, 8, results + row * length + 8 * k,
            NORMALIZED(vectors[k], EIGHT(MEAN), EIGHT(INVERSE), affine));
    }
  }
}

// Tiny NHWC images: a vector holds up to eight channels of one pixel. Four images at a time hide the latency
// of the sums.
INLINE void process_images(local float* values, local float* results, Tile tile, Affine affine,
                           global const uchar* next) {
  const long channels = tile.tiling->columns.value;
  const long size = tile.tiling->values * channels;
  const float inverse_count = 1.0f / (int)tile.tiling->values;
  ROLLED for (long image = 0; image < tile.cells; image += 4) {
    ROLLED for (long i = 0; i < 4 * size; i += 64 / BYTES(TYPE))
        fetch_ahead(next + (image * size + i) * BYTES(TYPE));
    ROLLED for (long strip = 0; strip < channels; strip += 8) {
      const long channel = max(min(strip, channels - 8), 0L);
      local const float* first = values + image * size + channel;
      float8 means[4], sums[4];
      UNROLL for (int k = 0; k < 4; ++k) means[k] = VALUES_AT(first + k * size), sums[k] = 0.0f;
      ROLLED for (long i = channels; i < size; i += channels) {
        UNROLL for (int k = 0; k < 4; ++k) sums[k] += VALUES_AT(first + k * size + i) - means[k];
      }
      UNROLL for (int k = 0; k < 4; ++k) means[k] += sums[k] * inverse_count, sums[k] = 0.0f;
      ROLLED for (long i = 0; i < size; i += channels) {
        UNROLL for (int k = 0; k < 4; ++k) {
          const float8 distance = VALUES_AT(first + k * size + i) - means[k];
          sums[k] += distance * distance;
        }
      }
      UNROLL for (int k = 0; k < 4; ++k) {
        const float8 variance = sums[k] * inverse_count;
        if (tile.tiling->sink != NORMALIZE) {
          if (image + k < tile.cells)
            write_statistics((image + k) * channels + channel, channels, means[k], variance, tile);
          continue;
        }
        const float8 inverse_deviation = rsqrt(variance + affine.epsilon);
        const long start = (image + k) * size + channel;
        ROLLED for (long i = start; i < start + size; i += channels) {
          WRITE(local, float, 8, results + i,
                NORMALIZED(VALUES_AT(values + i), means[k], inverse_deviation, affine));
        }
      }
    }
  }
}

#define TINY_ROWS(length)                                           \
  case length:                                                      \
    process_tiny_rows(values, results, tile, affine, next, length); \
    break;

INLINE void process_tile(local float* values, local float* results, Tile tile, Affine affine) {
  global const uchar* next = tile.x + (tile.vectors * VEC + tile.edges) * BYTES(TYPE);
  if (tile.tiling->columns.value > 1) {
    process_images(values, results, tile, affine, next);
    return;
  }
  switch (tile.tiling->sink == NORMALIZE ? tile.tiling->values : 0) {
    EACH_TINY_LENGTH(TINY_ROWS)
    default:
      process_rows(values, results, tile, affine, next);
  }
}
