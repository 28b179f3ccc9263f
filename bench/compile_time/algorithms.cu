#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

struct is_positive {
  __host__ __device__ bool operator()(int total) const { return total > 0; }
};

long positive_totals(thrust::device_vector<int>& x, thrust::device_vector<int>& out) {
  thrust::sort(x.begin(), x.end());
  thrust::inclusive_scan(x.begin(), x.end(), x.begin());
  return thrust::copy_if(x.begin(), x.end(), out.begin(), is_positive()) - out.begin();
}
