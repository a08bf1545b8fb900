// y = scale * (x - zero_point) in F32; see elementwise.h for layout and edges.
//
// TYPE  U8, S8 or S16
#include "convert.h"

typedef struct {
  float scale;
  float zero_point;
} Parameters;

INLINE void compute(vint x, vint* y, Parameters from) {
  *y = AS(int, remove_zero_point(x, from.zero_point) * from.scale);
}

#define INPUTS(X) X(x, TYPE)
#define OUTPUTS(X) X(y, F32)
#include "elementwise.h"
