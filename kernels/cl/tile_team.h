// The arithmetic of norm_tiles.cl on a GPU: a team for each statistic, and results in place of the values.

#define EACH_VALUE(i) \
  _Pragma("unroll 4") for (int i = team.member * columns; i < end; i += team.size * columns)

INLINE void process_statistics(local float* values, local float* scratch, Tile tile, Affine affine) {
  const int shift = tile.tiling->team_shift;
  const int columns = tile.tiling->columns.value;
  const int cell_size = (int)tile.tiling->values * columns;
  const int statistics = tile.cells * columns;
  const float count = (int)tile.tiling->values;
  const float inverse_count = 1.0f / count;
  const Team team = {1 << shift, ITEM_NUMBER & ((1 << shift) - 1), 1};

  ROLLED for (int first = 0; first < statistics; first += GROUP_SIZE >> shift) {
    // A spare team has no work, but still has to reach the barriers.
    const int number = first + (ITEM_NUMBER >> shift);
    const int end = number < statistics ? cell_size : 0;
    Index column;
    const Index cell = divide(min(number, statistics - 1), tile.tiling->columns, &column);
    local float* own = values + cell * cell_size + column;

    // Distances from one of the values make the mean of equal values exact.
    const float pivot = own[0];
    float sum = 0.0f;
    EACH_VALUE(i) sum += own[i] - pivot;
    const float mean = pivot + team_sum(sum, team, scratch, 0) * inverse_count;
    float squares = 0.0f;
    EACH_VALUE(i) squares += (own[i] - mean) * (own[i] - mean);
    const float variance = team_sum(squares, team, scratch, 1) * inverse_count;

    if ((int)tile.tiling->sink == NORMALIZE) {
      const float inverse_deviation = rsqrt(variance + affine.epsilon);
      EACH_VALUE(i) own[i] = NORMALIZED(own[i], mean, inverse_deviation, affine);
    } else if (end > 0 && team.member == 0) {
      write_statistic(number, mean, variance, tile);
    }
  }
}

// An item holds a whole row of a constant `length` in registers.
INLINE void process_tiny_rows(local float* values, Tile tile, Affine affine, int length) {
  // Items that would meet in a bank of local memory start at different places in their rows.
  const int turn = length % 2 == 0 && length != 6 ? ITEM_NUMBER * length / 32 : 0;
  ROLLED for (int row = ITEM_NUMBER; row < tile.cells; row += GROUP_SIZE) {
#define OWN(k) values[row * length + ((k) ^ (turn & (length - 1)))]
    float own[8], sum = 0.0f, squares = 0.0f;
    UNROLL for (int k = 0; k < length; ++k) {
      own[k] = OWN(k);
      if (k > 0) sum += own[k] - own[0];
    }
    const float mean = own[0] + sum * (1.0f / length);
    UNROLL for (int k = 0; k < length; ++k) squares += (own[k] - mean) * (own[k] - mean);
    const float inverse_deviation = rsqrt(squares * (1.0f / length) + affine.epsilon);
    UNROLL for (int k = 0; k < length; ++k) OWN(k) = NORMALIZED(own[k], mean, inverse_deviation, affine);
  }
}

#define TINY_ROWS(length) \
  if (tiny == length) process_tiny_rows(values, tile, affine, length);

INLINE void process_tile(local float* values, local float* scratch, Tile tile, Affine affine) {
  const bool writes_rows = (int)tile.tiling->sink == NORMALIZE && (int)tile.tiling->columns.value == 1;
  const int tiny = writes_rows ? tile.tiling->values : 0;
  if (tiny >= 2 && tiny <= 8) {
    EACH_TINY_LENGTH(TINY_ROWS)
    TINY_ROWS(8)
    tile.cells = 0;
  }
  process_statistics(values, scratch, tile, affine);
}
