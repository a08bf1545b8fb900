// Vectors of LANES floats, where 1 is a plain float.
#pragma once

#define PASTE(a, b) a##b
#define WITH_LANES(word, lanes) PASTE(word, lanes)

#if LANES == 1
typedef float floats;
#define LOAD(address) (*(address))
#define STORE(value, address) (*(address) = (value))
#else
typedef WITH_LANES(float, LANES) floats;
#define LOAD(address) WITH_LANES(vload, LANES)(0, address)
#define STORE(value, address) WITH_LANES(vstore, LANES)(value, 0, address)
#endif
