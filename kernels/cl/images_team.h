// The kernel of norm_images.cl for a GPU. A group takes a piece, and a row has one vector for each of its
// first items. The second read goes backwards, to find what is still cached.
//
// Vectors are aligned to the tensor, so column 0 of a row holds the channel of the first aligned element.
// The few elements before and after the vectors are taken one by one.

typedef struct {
  global const uchar* x;
  global uchar* y;
  int count;    // Elements.
  int head;     // Those before the first vector.
  int vectors;  // Whole ones.
  int channels;
  int width;  // Vectors in a row.
} Span;

// Local memory holds a count, a mean and the squares for each column.
INLINE Moments read_column(local const float* tables, int column) {
  return (Moments){tables[3 * column], tables[3 * column + 1], tables[3 * column + 2]};
}

INLINE void write_column(local float* tables, int column, Moments moments) {
  tables[3 * column] = moments.count;
  tables[3 * column + 1] = moments.mean;
  tables[3 * column + 2] = moments.squares;
}

INLINE Moments join_two(Moments a, Moments b) {
  const float count = a.count + b.count;
  const float share = b.count / max(count, 1.0f);
  const float distance = b.mean - a.mean;
  return (Moments){count, a.count == 0.0f ? b.mean : a.mean + distance * share,
                   a.squares + b.squares + (distance * share) * (distance * a.count)};
}

INLINE global const uchar* vector_of(Span span, int vector) {
  return span.x + (span.head + (long)vector * VEC) * BYTES(TYPE);
}

INLINE float value_at(Span span, int index) {
  return FIRST_LANE(to_float(load_element(span.x + (long)index * BYTES(TYPE), TYPE), TYPE));
}

// Sums each block around the mean of those before, and the first around its first vector.
INLINE void sum_vectors(Span span, local float* tables) {
  const int item = get_local_id(0);
  if (item >= span.width) return;
  vfloat mean = 0.0f, squares = 0.0f;
  float count = 0.0f;
  ROLLED for (int first = item; first < span.vectors; first += BLOCK * span.width) {
    Raw loaded[BLOCK];
    UNROLL for (int k = 0; k < BLOCK; ++k) {
      if (k == 0 || first + k * span.width < span.vectors)
        loaded[k] = load_vector(vector_of(span, first + k * span.width), TYPE, false);
    }
    if (first == item) mean = floats_of(loaded[0]);
    vfloat sum = 0.0f, gain = 0.0f;
    UNROLL for (int k = 0; k < BLOCK; ++k) {
      if (k == 0 || first + k * span.width < span.vectors) {
        const vfloat distance = floats_of(loaded[k]) - mean;
        sum += distance;
        gain += distance * distance;
        count += 1.0f;
      }
    }
    const vfloat shift = sum * (1.0f / count);
    mean += shift;
    squares += gain - sum * shift;
  }
  float means[VEC], all_squares[VEC];
  STORE_LANES(mean, means);
  STORE_LANES(squares, all_squares);
  EACH_LANE(i, VEC) write_column(tables, item * VEC + i, (Moments){count, means[i], all_squares[i]});
}

// Puts partial results into `rows` rows, several into each if there are more.
INLINE void read_partials(Span span, global const float* partials, int count, int rows, local float* tables) {
  ROLLED for (int column = get_local_id(0); column < rows * span.channels; column += get_local_size(0)) {
    const int channel = (uint)(column + span.head) % span.channels;
    Moments moments = {0.0f, 0.0f, 0.0f};
    _Pragma("unroll 4") for (int i = (uint)column / span.channels; i < count; i += rows) {
      global const float* part = partials + 3 * (i * span.channels + channel);
      moments = join_two(moments, (Moments){part[0], part[1], part[2]});
    }
    write_column(tables, column, moments);
  }
}

// Joins the rows pairwise into the first.
INLINE void join_rows(Span span, int rows, local float* tables) {
  barrier(CLK_LOCAL_MEM_FENCE);
  ROLLED while (rows > 1) {
    const int kept = (rows + 1) / 2;
    ROLLED for (int column = get_local_id(0); column < (rows - kept) * span.channels;
                column += get_local_size(0)) {
      write_column(tables, column,
                   join_two(read_column(tables, column), read_column(tables, column + kept * span.channels)));
    }
    rows = kept;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

INLINE Moments join_edges(Moments moments, Span span, int channel) {
  const int tail = span.head + span.vectors * VEC;
  ROLLED for (int index = channel; index < span.head; index += span.channels) {
    moments = join_two(moments, (Moments){1.0f, value_at(span, index), 0.0f});
  }
  ROLLED for (int index = span.count - span.channels + channel; index >= tail; index -= span.channels) {
    moments = join_two(moments, (Moments){1.0f, value_at(span, index), 0.0f});
  }
  return moments;
}

// The first row of the tables holds means, and inverse deviations in place of the squares.
INLINE void write_normalized(Span span, local const float* tables, Affine affine, bool stream) {
  const int item = get_local_id(0);
  float means[VEC], inverses[VEC];
  int column = (uint)(item * VEC) % span.channels;
  EACH_LANE(i, VEC) {
    means[i] = read_column(tables, column).mean;
    inverses[i] = read_column(tables, column).squares;
    column = column + 1 == span.channels ? 0 : column + 1;
  }
  const vfloat mean = LOAD_LANES(means), inverse_deviation = LOAD_LANES(inverses);
  const bool has_vectors = item < min(span.width, span.vectors);
  const int last = has_vectors ? item + (uint)(span.vectors - 1 - item) / span.width * span.width : -1;
  ROLLED for (int first = last; first >= 0; first -= BLOCK * span.width) {
    Raw loaded[BLOCK];
    UNROLL for (int k = 0; k < BLOCK; ++k) {
      if (k == 0 || first >= k * span.width)
        loaded[k] = load_vector(vector_of(span, first - k * span.width), TYPE, stream);
    }
    UNROLL for (int k = 0; k < BLOCK; ++k) {
      if (k == 0 || first >= k * span.width) {
        const vint result =
            from_float(NORMALIZED(floats_of(loaded[k]), mean, inverse_deviation, affine), TYPE);
        store_aligned(span.y + (span.head + (long)(first - k * span.width) * VEC) * BYTES(TYPE), TYPE,
                      pack(result, TYPE), stream);
      }
    }
  }
  ROLLED for (int edge = item; edge < span.count - span.vectors * VEC; edge += get_local_size(0)) {
    const int index = edge < span.head ? edge : edge + span.vectors * VEC;
    const Moments own = read_column(tables, ((uint)index + VEC * span.channels - span.head) % span.channels);
    const float result = NORMALIZED(value_at(span, index), own.mean, own.squares, affine);
    store_element(span.y + (long)index * BYTES(TYPE), TYPE, FIRST_LANE(from_float(result, TYPE)));
  }
}

GROUP_ATTRIBUTE
kernel void normalize_images(global const uchar* x, global uchar* y, global float* workspace,
                             local float* tables, const Images images, const Affine affine) {
  const int sink = images.sink;
  const int partial_count = images.partial_count;
  // What the launch before read last is the most likely to be cached.
  const int unit =
      partial_count > 0 ? (int)images.unit_count - 1 - (int)get_group_id(0) : (int)get_group_id(0);
  const Piece piece = find_piece(unit, &images);
  Span span = {x + (images.x_offset + piece.start) * BYTES(TYPE), y, piece.pixels * (int)images.channels};
  if (sink == NORMALIZE) span.y += (images.y_offset + piece.start) * BYTES(TYPE);
  span.head = min(elements_to_alignment(sink == NORMALIZE ? span.y : span.x, TYPE), span.count);
  span.vectors = (span.count - span.head) / VEC;
  span.channels = images.channels;
  span.width = (int)images.fold * span.channels / VEC;

  const int rows = partial_count > 0 ? min(min(partial_count, (int)images.fold),
                                           max((int)get_local_size(0) / span.channels, 1))
                                     : (int)images.fold;
  if (partial_count > 0) {
    read_partials(span, workspace + 3L * piece.image * partial_count * span.channels, partial_count, rows,
                  tables);
  } else {
    sum_vectors(span, tables);
  }
  join_rows(span, rows, tables);

  ROLLED for (int column = get_local_id(0); column < span.channels; column += get_local_size(0)) {
    const int channel = (uint)(column + span.head) % span.channels;
    Moments moments = read_column(tables, column);
    if (partial_count == 0) moments = join_edges(moments, span, channel);
    if (sink == NORMALIZE) {
      moments.squares = make_normalizer(moments, affine).inverse_deviation;
      write_column(tables, column, moments);
    } else if (sink == WRITE_PARTIALS) {
      vstore3((float3)(moments.count, moments.mean, moments.squares), (long)unit * span.channels + channel,
              workspace);
    } else {
      const long at = images.y_offset + piece.image * images.y_image_step + channel * images.y_channel_step;
      store_statistics(y, at, images.variance_offset, sink, moments.mean, variance_of(moments));
    }
  }
  barrier(BEFORE_WRITING);
  if (sink == NORMALIZE) write_normalized(span, tables, affine, (int)images.stream);
}
