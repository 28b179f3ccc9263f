__device__ int factor = 3;

extern "C" __device__ int scale(int value) { return factor * value; }
