// Cache operators on two streams that pass by a hot table: out = in + table[...]. An operator helps
// if it keeps the streams from pushing the table out of L2. plot_cache_sweep.py draws the results.

#include "harness/problem.hpp"
#include "harness/statistics.hpp"

#include <optional>
#include <string>

namespace cache_sweep {

using namespace bench;
using kiln::float4;

/// Two streams of 512 MiB. A thread moves 16 bytes of each, so that memory is what limits it.
constexpr index_t count = floats_in_gibibyte / 8;
constexpr int block = 256;
constexpr int repetitions = 9;

struct pattern {
  unsigned table_size;
  bool is_random;
  bool operator==(const pattern&) const = default;
};

constexpr auto plain_load = [](const float4* data, unsigned i) { return data[i]; };
constexpr auto plain_store = [](float4* data, unsigned i, float4 value) { data[i] = value; };

template <auto Load, auto Store>
[[kiln::kernel]] void kernel(float4* out, const float4* in, const float4* table, pattern reads) {
  const auto i = static_cast<unsigned>(kiln::grid());
  unsigned key = i;
  if (reads.is_random) {
    key *= 0x9e3779b9;
    key = (key ^ key >> 15) * 0x85ebca6b;
  }
  Store(out, i, Load(in, i) + table[key % reads.table_size]);
}

void reference(double* out, const float* in, const float* table, unsigned table_size,
               bool is_random);

using kernel_type = void (*)(float4*, const float4*, const float4*, pattern);

/// The arrays of one pattern, which all operators share.
struct workload {
  explicit workload(pattern reads) : reads(reads) {
    arrays.reference = [this] {
      launch_cuda(reference, cover(4 * count, block), out.expected, in, table,
                  this->reads.table_size, this->reads.is_random);
    };
    arrays.compute_reference();
  }

  problem::side side(kernel_type variant) const {
    return [=, this](dims threads) {
      kiln::launch(variant, cover(count, threads), reinterpret_cast<float4*>(out.data),
                   reinterpret_cast<const float4*>(in), reinterpret_cast<const float4*>(table),
                   reads);
    };
  }

  pattern reads;
  problem arrays;
  output_array<float> out = arrays.output<float>(4 * count);
  const float* in = arrays.input<float>(4 * count);
  const float* table = arrays.input<float>(4 * index_t{reads.table_size});
};

void add(const std::string& name, pattern reads, kernel_type variant) {
  const auto measure = [=, is_checked = false](benchmark::State& state) mutable {
    static std::optional<workload> current;
    try {
      if (!current || current->reads != reads)
        current.emplace(reads);
      if (!std::exchange(is_checked, true))
        current->arrays.check(current->side(variant), block);
      for (auto _ : state)
        state.SetIterationTime(seconds_on_device(current->side(variant), block));
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  };
  repeat(benchmark::RegisterBenchmark(name.c_str(), measure)->Unit(benchmark::kMillisecond),
         repetitions);
}

const bool registered = [] {
  using namespace kiln;
  const std::pair<const char*, kernel_type> variants[] = {
      {"none", kernel<plain_load, plain_store>}, {"ldca", kernel<ldca, plain_store>},
      {"ldcg", kernel<ldcg, plain_store>},       {"ldcs", kernel<ldcs, plain_store>},
      {"ldlu", kernel<ldlu, plain_store>},       {"ldcv", kernel<ldcv, plain_store>},
      {"stwb", kernel<plain_load, stwb>},        {"stcg", kernel<plain_load, stcg>},
      {"stcs", kernel<plain_load, stcs>},        {"stwt", kernel<plain_load, stwt>},
      {"ldcs+stcs", kernel<ldcs, stcs>},
  };
  for (const bool is_random : {false, true})
    for (const unsigned mebibytes : {1, 4, 8, 12, 16, 20, 24, 32, 48, 64})
      for (const auto& [name, variant] : variants)
        add(std::string("cache_sweep/") + (is_random ? "random/" : "in_order/") +
                std::to_string(mebibytes) + "/" + name,
            {(mebibytes << 20) / unsigned{sizeof(float4)}, is_random}, variant);
  return true;
}();

} // namespace cache_sweep
