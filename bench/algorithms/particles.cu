// The particle example's twin in CUDA and CUB: the same start, steps, cells and arithmetic.
// Usage: kiln_bench_particles_cuda COUNT STEPS

#include <cub/device/device_radix_sort.cuh>
#include <thrust/device_vector.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace {

constexpr float spacing = 1.2f, cutoff = 2.f, time_step = 0.002f;
constexpr int block = 128;

struct geometry {
  __device__ int layer(float coordinate) const {
    const float turns = coordinate * inverse_side;
    return min(static_cast<int>((turns - floorf(turns)) * layers), layers - 1);
  }
  __device__ float nearest(float distance) const {
    return distance - side * rintf(distance * inverse_side);
  }

  float side, inverse_side;
  int layers;
};

__device__ float3 moved(float3 from, float factor, float3 by) {
  return {from.x + factor * by.x, from.y + factor * by.y, from.z + factor * by.z};
}

__global__ void drift(float3* position, const float3* velocity, int n) {
  if (const int i = blockIdx.x * block + threadIdx.x; i < n)
    position[i] = moved(position[i], time_step / 2, velocity[i]);
}

__global__ void find_cells(unsigned* cell, int* order, const float3* position, geometry box,
                           int n) {
  if (const int i = blockIdx.x * block + threadIdx.x; i < n) {
    const float3 at = position[i];
    cell[i] = (box.layer(at.z) * box.layers + box.layer(at.y)) * box.layers + box.layer(at.x);
    order[i] = i;
  }
}

/// Moves the particles into the order of their cells, and notes where each cell starts.
__global__ void arrange(float3* __restrict__ position, float3* __restrict__ velocity,
                        int* __restrict__ starts, const float3* __restrict__ old_position,
                        const float3* __restrict__ old_velocity, const unsigned* __restrict__ cell,
                        const int* __restrict__ order, int cells, int n) {
  const int i = blockIdx.x * block + threadIdx.x;
  if (i > n)
    return;
  for (int each = i > 0 ? cell[i - 1] + 1 : 0; each <= (i < n ? static_cast<int>(cell[i]) : cells);
       ++each)
    starts[each] = i;
  if (i < n) {
    position[i] = old_position[order[i]];
    velocity[i] = old_velocity[order[i]];
  }
}

__global__ void kick(float3* __restrict__ velocity, const float3* __restrict__ position,
                     const int* __restrict__ starts, geometry box, int n) {
  const int i = blockIdx.x * block + threadIdx.x;
  if (i >= n)
    return;
  const float3 here = position[i];
  const int x = box.layer(here.x), y = box.layer(here.y), z = box.layer(here.z);
  const auto wrapped = [&](int layer) {
    return layer < 0 ? box.layers - 1 : layer < box.layers ? layer : 0;
  };
  float3 total = {};
  for (int k = z - 1; k <= z + 1; ++k)
    for (int j = y - 1; j <= y + 1; ++j)
      for (int l = x - 1; l <= x + 1; ++l) {
        const int cell = (wrapped(k) * box.layers + wrapped(j)) * box.layers + wrapped(l);
        for (int other = starts[cell], end = starts[cell + 1]; other < end; ++other) {
          const float3 there = position[other];
          const float3 apart = {box.nearest(here.x - there.x), box.nearest(here.y - there.y),
                                box.nearest(here.z - there.z)};
          const float squared = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
          if (squared > 0 && squared < cutoff * cutoff) {
            const float inverse = 1 / squared, sixth = inverse * inverse * inverse;
            total = moved(total, 24 * inverse * sixth * (2 * sixth - 1), apart);
          }
        }
      }
  velocity[i] = moved(velocity[i], time_step, total);
}

template <class T>
T* data(thrust::device_vector<T>& array) {
  return array.data().get();
}

} // namespace

int main(int argc, char** argv) {
  const int n = argc == 3 ? std::atoi(argv[1]) : 0, steps = argc == 3 ? std::atoi(argv[2]) : 0;
  if (n < 512 || steps < 1) {
    std::fputs("Usage: kiln_bench_particles_cuda COUNT STEPS, with at least 512 particles\n",
               stderr);
    return 2;
  }
  const int row = static_cast<int>(std::ceil(std::cbrt(n) - 1e-9));
  const float side = spacing * row;
  const geometry box = {side, 1 / side, static_cast<int>(side / cutoff)};
  const int cells = box.layers * box.layers * box.layers,
            bits = static_cast<int>(std::ceil(std::log2(cells)));

  std::mt19937 generator(1);
  std::normal_distribution<float> normal;
  std::vector<float3> lattice, speeds;
  for (int i = 0; i < n; ++i) {
    lattice.push_back({spacing * (i % row), spacing * (i / row % row), spacing * (i / row / row)});
    speeds.push_back({normal(generator), normal(generator), normal(generator)});
  }
  thrust::device_vector<float3> position = lattice, velocity = speeds, next_position(n),
                                next_velocity(n);
  thrust::device_vector<unsigned> cell(n), sorted_cell(n);
  thrust::device_vector<int> order(n), sorted_order(n), starts(cells + 1);
  std::size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    cub::DeviceRadixSort::SortPairs(scratch, bytes, data(cell), data(sorted_cell), data(order),
                                    data(sorted_order), n, 0, bits);
  };
  sort(nullptr);
  thrust::device_vector<char> scratch(bytes);

  const int grid = n / block + 1;
  const auto step = [&] {
    drift<<<grid, block>>>(data(position), data(velocity), n);
    find_cells<<<grid, block>>>(data(cell), data(order), data(position), box, n);
    sort(data(scratch));
    arrange<<<grid, block>>>(data(next_position), data(next_velocity), data(starts), data(position),
                             data(velocity), data(sorted_cell), data(sorted_order), cells, n);
    position.swap(next_position);
    velocity.swap(next_velocity);
    kick<<<grid, block>>>(data(velocity), data(position), data(starts), box, n);
    drift<<<grid, block>>>(data(position), data(velocity), n);
  };
  step();
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0; done < steps; ++done)
    step();
  const cudaError_t status = cudaDeviceSynchronize();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;

  double kinetic = 0;
  thrust::copy(velocity.begin(), velocity.end(), speeds.begin());
  for (const float3& v : speeds)
    kinetic += (v.x * v.x + v.y * v.y + v.z * v.z) / 2;
  std::printf("%d atoms: %.4f ms a step; the kinetic energy of each is %.3f\n", n,
              taken.count() / steps, kinetic / n);
  return status == cudaSuccess ? 0 : 1;
}
