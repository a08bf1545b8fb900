// y = activation(a * b * scale) for float and quantised types; see elementwise.h for layout and edges.
//
// TYPE        F32 or F16; U8, S8 or S16, meaning quantised
// ACTIVATION  see activation.h; floats only
#include "activation.h"
#include "convert.h"

typedef struct {
  float scale;
  Activation activation;
  float a_zero_point;
  float b_zero_point;
  Quantizer output;  // Its factor holds all four scales.
} Parameters;

INLINE void compute(vint a, vint b, vint* y, Parameters parameters) {
#if TYPE == F32 || TYPE == F16
  const vfloat product = to_float(a, TYPE) * to_float(b, TYPE);
  *y = from_float(activate(product * parameters.scale, parameters.activation), TYPE);
#else
  *y = quantize(remove_zero_point(a, parameters.a_zero_point) * remove_zero_point(b, parameters.b_zero_point),
                parameters.output);
#endif
}

#define INPUTS(X) X(a, TYPE) X(b, TYPE)
#define OUTPUTS(X) X(y, TYPE)
#include "elementwise.h"
