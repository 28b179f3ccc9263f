// CUB's side of the ufunc benchmarks, for compare.py to call.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda_bf16.h>

template <class T>
int add(T* a, T* b, T* out, int count) {
  return cub::DeviceTransform::Transform(cuda::std::make_tuple(a, b), out, count,
                                         cuda::std::plus<T>());
}

extern "C" int cub_add(void* a, void* b, void* out, int count, int item_size) {
  const auto as = [&](auto* tag) {
    using pointer = decltype(tag);
    return add(static_cast<pointer>(a), static_cast<pointer>(b), static_cast<pointer>(out), count);
  };
  if (item_size == 4)
    return as(static_cast<float*>(nullptr));
  return item_size == 2 ? as(static_cast<__nv_bfloat16*>(nullptr))
                        : as(static_cast<unsigned char*>(nullptr));
}

extern "C" int cub_sum(const float* a, float* out, int count, void* scratch, size_t scratch_bytes) {
  return cub::DeviceReduce::Sum(scratch, scratch_bytes, a, out, count);
}
