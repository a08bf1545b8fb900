// The plainest form of each example, against which every configuration is checked.

kernel void plain_gemm(int n, int k, global const float* a, global const float* b, global float* c) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}

// One item adds everything, and carries the rounding error of each addition on to the next.
kernel void plain_sum(int count, global const float* values, global float* total) {
  float sum = *total;
  float lost = 0;
  for (int i = 0; i < count; ++i) {
    const float term = values[i] - lost;
    const float next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  *total = sum;
}
