// The kernel of norm_images.cl for a CPU. Groups have one item, which takes one piece after another.
//
// It sums strips of VEC columns over BLOCK rows at a time. A row holds at least one vector, and a piece at
// least one row. Where vectors do not fit evenly, the last overlaps the one before.

#define FLOATS(space, at) READ(space, float, VEC, at)

// Counts, means and squares lie in three tables, `size` apart.
#define MOMENTS_AT(space, at, size) \
  (Moments) { FLOATS(space, at), FLOATS(space, (at) + (size)), FLOATS(space, (at) + 2 * (size)) }
#define PUT_MOMENTS(space, at, size, moments)              \
  WRITE(space, float, VEC, at, (moments).count);           \
  WRITE(space, float, VEC, (at) + (size), (moments).mean); \
  WRITE(space, float, VEC, (at) + 2 * (size), (moments).squares)

INLINE vfloat floats_at(global const uchar* x, long index) {
  return to_float(load_vector(x + index * BYTES(TYPE), TYPE, false), TYPE);
}

INLINE Moments sum_strip(global const uchar* x, long width, int rows, vfloat centre,
                         global const uchar* ahead) {
  vfloat sum = 0.0f, squares = 0.0f;
  ROLLED for (long row = 0; row < rows; ++row) {
    fetch_ahead(ahead + row * (VEC * BYTES(TYPE)));
    const vfloat distance = floats_at(x, row * width) - centre;
    sum += distance;
    squares += distance * distance;
  }
  return moments_around(centre, rows, sum, squares);
}

// Leaves the moments of each column of the folded rows in the tables.
INLINE void sum_columns(global const uchar* x, long pixels, const Images* images, local Accumulator* strips,
                        local float* tables) {
  const long width = images->fold * images->channels;
  const long rows = images->fold == 1 ? pixels : pixels / images->fold;
  const long spare = (pixels - rows * images->fold) * images->channels;
  ROLLED for (long first = 0; first < rows; first += BLOCK) {
    const int count = min(rows - first, (long)BLOCK);
    ROLLED for (long strip = 0; strip * VEC < width; ++strip) {
      const long column = min(strip * VEC, width - VEC);
      global const uchar* top = x + (first * width + column) * BYTES(TYPE);
      global const uchar* ahead =
          x + (first * width + max(count * width, 1024L) + column * count) * BYTES(TYPE);
      Accumulator accumulator = start_accumulator();
      if (first == 0) {
        const vfloat pivot = floats_at(top, 0);
        vfloat sum = 0.0f;
        ROLLED for (long row = 1; row < count; ++row) sum += floats_at(top, row * width) - pivot;
        accumulator.moments = sum_strip(top, width, count, pivot + sum * (1.0f / count), ahead);
      } else {
        accumulator = strips[strip];
        accumulate(&accumulator, sum_strip(top, width, count, accumulator.moments.mean, ahead));
      }
      if (first + count < rows) {
        strips[strip] = accumulator;
        continue;
      }
      // The pixels that are left over end a row which overlaps the last whole one.
      if (column + VEC > width - spare) {
        const vfloat is_new = lane_numbers() >= (int)(width - spare - column) ? (vfloat)1.0f : (vfloat)0.0f;
        accumulate(&accumulator,
                   (Moments){is_new, floats_at(x, (rows - 1) * width + spare + column), (vfloat)0.0f});
      }
      PUT_MOMENTS(local, tables + column, images->table_size, accumulator.moments);
    }
  }
}

// Joins the folded pixels, for the channels from `channel` on. Lanes beyond the last hold anything.
INLINE Moments unfold(local const float* tables, long channel, float pixels, const Images* images) {
  const Moments first = MOMENTS_AT(local, tables + channel, images->table_size);
  if (images->fold == 1) return first;
  const long width = images->fold * images->channels;
  vfloat sum = 0.0f, squares = 0.0f;
  ROLLED for (long column = channel; column < width; column += images->channels) {
    const Moments part = MOMENTS_AT(local, tables + column, images->table_size);
    sum += part.count * (part.mean - first.mean);
  }
  const vfloat mean = first.mean + sum * (1.0f / pixels);
  ROLLED for (long column = channel; column < width; column += images->channels) {
    const Moments part = MOMENTS_AT(local, tables + column, images->table_size);
    squares += part.squares + part.count * (part.mean - mean) * (part.mean - mean);
  }
  return (Moments){(vfloat)pixels, mean, squares};
}

INLINE Moments join_segments(global const float* partials, const Images* images) {
  Accumulator accumulator = start_accumulator();
  ROLLED for (long i = 0; i < images->partial_count; ++i) {
    accumulate(&accumulator, MOMENTS_AT(global, partials + 3 * i * images->table_size, images->table_size));
  }
  return accumulator.moments;
}

INLINE void write_statistics(global uchar* y, long image, long channel, Moments moments,
                             const Images* images) {
  float means[VEC], variances[VEC];
  WRITE(private, float, VEC, means, moments.mean);
  WRITE(private, float, VEC, variances, variance_of(moments));
  ROLLED for (long i = 0; i < min(images->channels - channel, (long)VEC); ++i) {
    const long at = images->y_offset + image * images->y_image_step + (channel + i) * images->y_channel_step;
    store_statistics(y, at, images->variance_offset, images->sink, means[i], variances[i]);
  }
}

// `means` and the inverse deviations a table later hold the channels, and are first repeated to their end.
INLINE void write_normalized(global const uchar* x, global uchar* y, long count, local float* means,
                             const Images* images, Affine affine) {
  local float* inverses = means + images->table_size;
  const long width = images->fold * images->channels;
  ROLLED for (long i = images->channels; i < width + VEC; ++i) {
    means[i] = means[i - images->channels];
    inverses[i] = inverses[i - images->channels];
  }
#define RESULT(index, phase)                                                 \
  from_float(NORMALIZED(floats_at(x, index), FLOATS(local, means + (phase)), \
                        FLOATS(local, inverses + (phase)), affine),          \
             TYPE)
  // Both ends are read before anything is overwritten.
  const vint first = RESULT(0, 0);
  const vint last = RESULT(count - VEC, width - VEC);
  const long head = elements_to_alignment(y, TYPE);
  const long ahead = images->partial_count > 0 ? 1024 : count + max(BLOCK * width, 1024L);
  const bool stream = images->stream;
  long index = head;
  ROLLED for (long phase = head; index + VEC <= count;
              index += VEC, phase += phase + VEC >= width ? VEC - width : VEC) {
    fetch_ahead(x + (index + ahead) * BYTES(TYPE));
    store_aligned(y + index * BYTES(TYPE), TYPE, RESULT(index, phase), stream);
  }
  if (head > 0) store_vector(y, TYPE, first, false);
  if (index < count) store_vector(y + (count - VEC) * BYTES(TYPE), TYPE, last, false);
}

// `tables` has room for five: three of moments, then the means and inverse deviations of the channels.
kernel void normalize_images(global const uchar* x, global uchar* y, global float* workspace,
                             local Accumulator* strips, local float* tables, const Images images,
                             const Affine affine) {
  local float* means = tables + 3 * images.table_size;
  const long first = get_group_id(0) * images.units_per_item;
  ROLLED for (long unit = first; unit < min(first + images.units_per_item, images.unit_count); ++unit) {
    const Piece piece = find_piece(unit, &images);
    const long image = piece.image, pixels = piece.pixels, start = piece.start;
    global const uchar* from = x + (images.x_offset + start) * BYTES(TYPE);

    if (images.partial_count == 0) sum_columns(from, pixels, &images, strips, tables);
    ROLLED for (long channel = 0; channel < images.channels; channel += VEC) {
      const Moments moments =
          images.partial_count == 0
              ? unfold(tables, channel, pixels, &images)
              : join_segments(workspace + 3 * image * images.partial_count * images.table_size + channel,
                              &images);
      if (images.sink == NORMALIZE) {
        WRITE(local, float, VEC, means + channel, moments.mean);
        WRITE(local, float, VEC, means + images.table_size + channel,
              make_normalizer(moments, affine).inverse_deviation);
      } else if (images.sink == WRITE_PARTIALS) {
        PUT_MOMENTS(global, workspace + 3 * unit * images.table_size + channel, images.table_size, moments);
      } else {
        write_statistics(y, image, channel, moments, &images);
      }
    }
    if (images.sink == NORMALIZE) {
      write_normalized(from, y + (images.y_offset + start) * BYTES(TYPE), pixels * images.channels, means,
                       &images, affine);
    }
  }
}
