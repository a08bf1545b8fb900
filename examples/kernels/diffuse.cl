// One step of heat diffusion: a five-point stencil. Both grids have a border of one cell around their
// width x height cells, which is read and never written. Any size will do, and any local size.
//
//   LANES   neighbouring cells that an item computes as one vector
//   ROWS    rows that it walks down
//   REUSE   whether it keeps two rows in registers as it goes
#include "lanes.h"

#define STEP(centre, around) ((centre) + rate * ((around)-4 * (centre)))

kernel void diffuse(int width, int height, float rate, global const float* from, global float* to) {
  const int x = get_global_id(0) * LANES;
  const int y = get_global_id(1) * ROWS;
  if (x >= width || y >= height) return;
  const int pitch = width + 2;
  const int rows = min(ROWS, height - y);
  from += (y + 1) * pitch + x + 1;
  to += (y + 1) * pitch + x + 1;

  if (x + LANES > width) {
    for (int row = 0; row < rows; ++row, from += pitch, to += pitch) {
      for (int i = 0; i < width - x; ++i) {
        to[i] = STEP(from[i], from[i - pitch] + from[i + pitch] + from[i - 1] + from[i + 1]);
      }
    }
    return;
  }
  floats above = LOAD(from - pitch);
  floats centre = LOAD(from);
  for (int row = 0; row < rows; ++row, from += pitch, to += pitch) {
    const floats below = LOAD(from + pitch);
    STORE(STEP(centre, above + below + LOAD(from - 1) + LOAD(from + 1)), to);
    above = REUSE ? centre : LOAD(from);
    centre = REUSE ? below : LOAD(from + pitch);
  }
}
