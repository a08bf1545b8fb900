/* Writes out the embedded cache. */
#include <stdio.h>

#include "model.h"

int main(void) { return fwrite(model_bytes, 1, model_size, stdout) == model_size ? 0 : 1; }
