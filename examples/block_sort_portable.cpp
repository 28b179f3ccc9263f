// What the CPU back end calls in place of CUB. Without this file, a launch there is an error.
#include <kiln/device.hpp>

#include "block_sort.hpp"

void block_sort(float (&keys)[keys_per_thread]) {
  [[kiln::shared]] static float given[keys_per_block];
  [[kiln::shared]] static float sorted[keys_per_block];
  const int first = kiln::thread_idx().x * keys_per_thread;
  for (int i = 0; i < keys_per_thread; ++i)
    given[first + i] = keys[i];
  kiln::syncthreads();
  for (int i = 0; i < keys_per_thread; ++i) {
    int rank = 0;
    for (int other = 0; other < keys_per_block; ++other)
      rank += given[other] < keys[i] || (given[other] == keys[i] && other < first + i) ? 1 : 0;
    sorted[rank] = keys[i];
  }
  kiln::syncthreads();
  for (int i = 0; i < keys_per_thread; ++i)
    keys[i] = sorted[first + i];
}
