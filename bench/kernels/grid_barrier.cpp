// The cost of the grid's barrier, with a block on each multiprocessor. Between barriers the blocks
// take turns to add one to a plain counter, which comes out right only if the barrier works.

#include "harness/resident.hpp"

namespace grid_barrier {

using namespace bench;

constexpr int barriers = 2000;

[[kiln::kernel]] void kernel(kiln::view<float> counter, int count) {
  const unsigned blocks = kiln::grid_dim().x;
  for (int step = 0; step < count; ++step) {
    if (kiln::thread_idx().x == 0 && kiln::block_idx().x == step % blocks)
      counter(0) += 1;
    kiln::this_grid().sync();
  }
}

void plain(float* counter, int count);
void tuned(float* counter, int count, unsigned* arrivals);

const registration registered("grid_barrier", [](problem& p) {
  const auto counter = p.accumulator<float>(1, 0, 0);
  auto* const arrivals = p.scratch<unsigned>(1);
  const int blocks = kiln::properties().multiprocessors;

  p.reference = [=] {
    const double expected = barriers;
    check_cuda(cudaMemcpy(counter.expected, &expected, sizeof(expected), cudaMemcpyHostToDevice));
  };
  p.plain = [=](dims block) {
    launch_cuda_cooperative(plain, {blocks, block}, counter.data, barriers);
  };
  p.tuned = [=](dims block) {
    check_cuda(cudaMemsetAsync(arrivals, 0, sizeof(*arrivals)));
    launch_cuda_cooperative(tuned, {blocks, block}, counter.data, barriers, arrivals);
  };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, {blocks, block}, kiln::device_view(counter.data, 1), barriers);
  };
});

} // namespace grid_barrier
