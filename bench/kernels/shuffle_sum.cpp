// A sum: each thread adds up its share, a warp combines those by shuffles, and one lane adds that
// to the total.

#include "harness/resident.hpp"

namespace shuffle_sum {

using namespace bench;

[[kiln::kernel]] void kernel(kiln::view<float> total, kiln::view<const float> x) {
  float sum = 0;
  for (index_t i = kiln::grid(); i < x.size(); i += kiln::gridsize())
    sum += x(i);
  for (int delta = 16; delta > 0; delta /= 2)
    sum += kiln::shfl_down_sync(kiln::full_mask, sum, delta);
  if (kiln::laneid() == 0)
    kiln::atomic::add(total(0), sum);
}

void plain(float* total, const float* x, index_t n);
void tuned(float* total, const float* x, int n);
void reference(double* total, const float* x, index_t n);

const registration registered("shuffle_sum", [](problem& p) {
  constexpr index_t n = floats_in_gibibyte;
  const auto total = p.accumulator<float>(1, 0, 0);
  const float* x = p.input<float>(n, 0, 1);
  p.tolerance = 2e-5;

  p.reference = [=] {
    check_cuda(cudaMemset(total.expected, 0, sizeof(double)));
    launch_cuda(reference, {1024, 256}, total.expected, x, n);
  };
  p.plain = [=](dims block) { launch_cuda(plain, fill_card(block), total.data, x, n); };
  p.tuned = [=](dims block) { launch_cuda(tuned, fill_card(block), total.data, x, n); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, fill_card(block), kiln::device_view(total.data, 1),
                 kiln::device_view(x, n));
  };
});

} // namespace shuffle_sum
