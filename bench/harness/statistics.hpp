// The way every benchmark is repeated and summarised.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <vector>

namespace bench {

/// The interquartile range over the median.
inline double spread(const std::vector<double>& samples) {
  std::vector<double> sorted = samples;
  std::ranges::sort(sorted);
  const std::size_t n = sorted.size();
  return sorted[n / 2] == 0 ? 0 : (sorted[3 * n / 4] - sorted[n / 4]) / sorted[n / 2];
}

inline void repeat(benchmark::internal::Benchmark* entry, int repetitions) {
  entry->UseManualTime()->Iterations(1)->Repetitions(repetitions)->ReportAggregatesOnly();
  entry->ComputeStatistics("spread", spread, benchmark::kPercentage);
}

} // namespace bench
