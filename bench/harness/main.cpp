// Runs the benchmarks, and names the card in their results.

#include <benchmark/benchmark.h>
#include <kiln/kiln.hpp>

#include <cstdio>

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
    return 2;
  if (kiln::current_backend() != kiln::backend_kind::cuda) {
    std::fputs("The benchmarks need a GPU.\n", stderr);
    return 1;
  }
  benchmark::AddCustomContext("card", kiln::properties().name);
  benchmark::AddCustomContext("kiln_build_type", BUILD_TYPE);
  const bool any_matched = benchmark::RunSpecifiedBenchmarks() > 0;
  benchmark::Shutdown();
  return any_matched ? 0 : 1;
} catch (const kiln::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
