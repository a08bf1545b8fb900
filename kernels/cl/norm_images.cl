// Normalisation of dense NHWC images in the order of memory, with whole vectors for any number of channels.
// runtime/planning/images.cpp fills Images.
//
// A piece is an image, or one segment of it; then a first launch writes each segment's moments to the
// workspace. Several pixels are folded into a row, so that a lane always meets the same channel.
//
// BLOCK  rows that are summed at once
// See moments.h and team.h for TYPE, STRATEGY and GROUP.
#define SCALAR_STATISTICS (STRATEGY == TEAM)
#include "moments.h"
#include "view.h"

typedef struct {
  long x_offset;
  long pixels;
  long channels;
  long fold;        // Pixels in a row.
  long table_size;  // Floats in a table of local memory, or of partial results.
  long unit_count;
  long units_per_item;
  Divisor segments;
  long segment_pixels;  // The last segment also takes the rest.
  long partial_count;   // Above 0: join this many partial results, and do not sum x.
  long sink;
  long stream;
  long variance_offset;
  long y_channel_step;
  long y_offset;
  long y_image_step;
} Images;

typedef struct {
  Index image;
  Index pixels;
  long start;  // In elements, from the first image.
} Piece;

INLINE Piece find_piece(Index unit, const Images* images) {
  Index segment = 0;
  const Index image = (Index)images->segments.value > 1 ? divide(unit, images->segments, &segment) : unit;
  const Index skipped = segment * (Index)images->segment_pixels;
  const bool is_last = segment + 1 == (Index)images->segments.value;
  return (Piece){image, is_last ? (Index)images->pixels - skipped : (Index)images->segment_pixels,
                 (image * images->pixels + skipped) * images->channels};
}

#if STRATEGY == TEAM
#include "images_team.h"
#else
#include "images_item.h"
#endif
