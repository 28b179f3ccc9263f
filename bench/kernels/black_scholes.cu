// Black-Scholes under nvcc. The tuned side prices four options a thread.

#include "harness/device.cuh"

namespace black_scholes {

template <class T>
__device__ T normal_cdf(T x) {
  return T(0.5) * erfc(T(-0.7071067811865476) * x);
}

template <class T>
__device__ void price(T& call, T& put, T s, T k, T t, T rate, T volatility) {
  const T deviation = volatility * sqrt(t);
  const T d1 = (log(s / k) + (rate + T(0.5) * volatility * volatility) * t) / deviation;
  const T discounted = k * exp(-rate * t);
  const T price = s * normal_cdf(d1) - discounted * normal_cdf(d1 - deviation);
  call = price;
  put = price - s + discounted;
}

__global__ void plain(float* call, float* put, const float* spot, const float* strike,
                      const float* years, float rate, float volatility, int64_t n) {
  const int64_t i = grid_x();
  if (i < n)
    price(call[i], put[i], spot[i], strike[i], years[i], rate, volatility);
}

__global__ void tuned(float* __restrict__ call, float* __restrict__ put,
                      const float* __restrict__ spot, const float* __restrict__ strike,
                      const float* __restrict__ years, float rate, float volatility, int n) {
  const int i = grid_x<int>();
  if (i < n / 4) {
    const float4 s = as_float4(spot)[i], k = as_float4(strike)[i], t = as_float4(years)[i];
    float4 calls, puts;
    price(calls.x, puts.x, s.x, k.x, t.x, rate, volatility);
    price(calls.y, puts.y, s.y, k.y, t.y, rate, volatility);
    price(calls.z, puts.z, s.z, k.z, t.z, rate, volatility);
    price(calls.w, puts.w, s.w, k.w, t.w, rate, volatility);
    as_float4(call)[i] = calls;
    as_float4(put)[i] = puts;
  }
}

__global__ void reference(double* call, double* put, const float* spot, const float* strike,
                          const float* years, float rate, float volatility, int64_t n) {
  const int64_t i = grid_x();
  if (i < n)
    price<double>(call[i], put[i], spot[i], strike[i], years[i], rate, volatility);
}

} // namespace black_scholes
