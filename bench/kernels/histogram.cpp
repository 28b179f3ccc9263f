// A histogram of bytes. Each block counts in shared memory, and adds its counts to the total.

#include "harness/resident.hpp"

namespace histogram {

using namespace bench;

constexpr int bins = 256;

[[kiln::kernel]] void kernel(kiln::view<unsigned> total, kiln::view<const std::uint8_t> data) {
  [[kiln::shared]] static unsigned counts[bins];
  for (int bin = kiln::thread_idx().x; bin < bins; bin += kiln::block_dim().x)
    counts[bin] = 0;
  kiln::syncthreads();
  for (index_t i = kiln::grid(); i < data.size(); i += kiln::gridsize())
    kiln::atomic::add(counts[data(i)], 1);
  kiln::syncthreads();
  for (int bin = kiln::thread_idx().x; bin < bins; bin += kiln::block_dim().x)
    kiln::atomic::add(total(bin), counts[bin]);
}

void plain(unsigned* total, const std::uint8_t* data, index_t n);
void tuned(unsigned* total, const std::uint8_t* data, int n);
void reference(double* total, const std::uint8_t* data, index_t n);

const registration registered("histogram", [](problem& p) {
  constexpr index_t n = index_t{1} << 30;
  const auto total = p.accumulator<unsigned>(bins, 0, 0);
  const std::uint8_t* data = p.input<std::uint8_t>(n, 0, bins);
  p.tolerance = 0;

  p.reference = [=] {
    check_cuda(cudaMemset(total.expected, 0, bins * sizeof(double)));
    launch_cuda(reference, {1024, 64}, total.expected, data, n);
  };
  p.plain = [=](dims block) { launch_cuda(plain, fill_card(block), total.data, data, n); };
  p.tuned = [=](dims block) { launch_cuda(tuned, fill_card(block), total.data, data, n); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, fill_card(block), kiln::device_view(total.data, bins),
                 kiln::device_view(data, n));
  };
});

} // namespace histogram
