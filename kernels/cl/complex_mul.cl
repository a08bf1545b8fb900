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
  vfloat product;
  product.even = a.even * b.even - a.odd * b.odd;
  product.odd = a.even * b.odd + a.odd * b.even;
  *y = from_float(activate(product, activation), TYPE);
}

#define LANES_ARE_PAIRS 1
#define INPUTS(X) X(a, TYPE) X(b, TYPE)
#define OUTPUTS(X) X(y, TYPE)
#include "elementwise.h"
