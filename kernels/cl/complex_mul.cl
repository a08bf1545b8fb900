// y = activation(a * b) for complex numbers, whose parts take turns in the lanes; see elementwise.h for
// layout and edges. VEC is at least 2, and every vector starts at a real part.
//
// TYPE        F32 or F16
// ACTIVATION  see activation.h
#include "activation.h"
#include "convert.h"

typedef Activation Parameters;

INLINE void compute(vint a_bits, vint b_bits, vint* y, Parameters activation) {
  const vfloat a = to_float(a_bits, TYPE);
  const vfloat b = to_float(b_bits, TYPE);
  // Parts only move within their pair, which is the cheapest kind of shuffle.
  vfloat real = a, imaginary = a, swapped, sign = 1.0f;
  real.odd = a.even;
  imaginary.even = a.odd;
  swapped.even = b.odd;
  swapped.odd = b.even;
  sign.even = -1.0f;
  const vfloat product = real * b + imaginary * sign * swapped;
  *y = from_float(activate(product, activation), TYPE);
}

#define LANES_ARE_PAIRS 1
#define INPUTS(X) X(a, TYPE) X(b, TYPE)
#define OUTPUTS(X) X(y, TYPE)
#include "elementwise.h"
