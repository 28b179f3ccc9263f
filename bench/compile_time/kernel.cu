// One kernel and no header.

__global__ void axpy(float a, const float* x, float* y, long n) {
  const long i = long(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] += a * x[i];
}
