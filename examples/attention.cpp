// Flash attention on tensor cores: softmax(scale * q * transpose(k)) * v for each head, without
// ever storing the scores. Build it for sm_90a to use all that Hopper has.
// Usage: attention [HEADS [LENGTH]]

#include <kiln/kiln.hpp>
#include <kiln/tile.hpp>

#include <cstdio>
#include <cstdlib>
#include <vector>

using kiln::bfloat16, kiln::index_t, kiln::tile, kiln::view;

constexpr int width = 128; // of a head
constexpr int span = 128;  // the queries of a block, and the keys of a step
constexpr float hidden = -std::numeric_limits<float>::infinity();

// The arrays are heads × length × width. `scale` is positive. If `causal`, a query sees no later
// key.
[[kiln::kernel, kiln::launch_bounds(256), kiln::fastmath]]
void attend(view<const bfloat16, 3> q, view<const bfloat16, 3> k, view<const bfloat16, 3> v,
            view<bfloat16, 3> out, float scale, bool causal) {
  using kiln::all;
  scale *= 1.442695F; // log2(e), since `exp2` is cheaper than `exp`
  const index_t head = kiln::block_idx().y;
  const index_t block = kiln::grid_dim().x - 1 - kiln::block_idx().x; // the longest first
  const index_t first_query = block * span + kiln::warpgroup() * index_t{64};

  const auto keys = kiln::tiles<span, width>(k)[head].column(0);
  const auto values = kiln::tiles<span, width>(v)[head].column(0);
  auto steps = kiln::pipeline<3>(causal ? keys.take(block + 1) : keys, values);
  const auto queries = kiln::load_shared<span, width>(q.slice(head, all, all), {block * span, 0});

  // Each row's weights are relative to its best score so far.
  tile<float, 64, 1> best(hidden), total;
  tile<float, 64, width> sums;
  index_t first_key = 0;
  for (auto [key, value] : steps) {
    auto scores = matmul(queries.rows(kiln::warpgroup()), transposed(key));

    const bool on_diagonal = causal && first_key == block * span;
    if (on_diagonal || first_key + span > k.shape(1)) {
      const auto last_seen = map(kiln::row_indices<64>(first_query), [&](index_t query) {
        return static_cast<int>((causal && query < k.shape(1) ? query : k.shape(1) - 1) -
                                first_key);
      });
      scores =
          map(scores, kiln::column_indices<span>(), last_seen,
              [](float score, int column, int last) { return column <= last ? score : hidden; });
    }

    const auto better = map(best, row_max(scores) * scale, kiln::fmax<float>);
    const auto weights = map(scores * scale - better, kiln::exp2<float>);
    const auto fading = map(best - better, kiln::exp2<float>);
    total = total * fading + row_sum(weights);
    sums *= fading;
    mma(sums, cast<bfloat16>(weights), value);
    best = better;
    first_key += span;
  }
  store(out.slice(head, all, all), {first_query, 0}, cast<bfloat16>(sums * (1 / total)));
}

using host_array = view<const bfloat16, 3>;

// How far one row of `out` is from the definition.
double error_of_row(host_array q, host_array k, host_array v, host_array out, index_t head,
                    index_t query, bool causal) {
  double sums[width] = {}, total = 0;
  for (index_t key = 0; key < (causal ? query + 1 : k.shape(1)); ++key) {
    double score = 0;
    for (int d = 0; d < width; ++d)
      score += double{q(head, query, d)} * k(head, key, d);
    const double weight = kiln::exp(score / kiln::sqrt(double{width}));
    total += weight;
    for (int d = 0; d < width; ++d)
      sums[d] += weight * v(head, key, d);
  }
  double error = 0;
  for (int d = 0; d < width; ++d)
    error += kiln::fabs(sums[d] / total - out(head, query, d)) / width;
  return error;
}

int main(int argc, char** argv) try {
  const index_t heads = argc > 1 ? std::strtoll(argv[1], nullptr, 10) : 64;
  const index_t length = argc > 2 ? std::strtoll(argv[2], nullptr, 10) : 4096;
  auto out = kiln::empty<bfloat16>(heads, length, width);
  std::vector<bfloat16> numbers(3 * out.size());
  std::uint32_t state = 1;
  for (bfloat16& number : numbers) {
    state = state * 1664525 + 1013904223;
    number = static_cast<float>(state >> 16) / 16384 - 2;
  }
  const auto part = [&](int n) {
    return host_array(numbers.data() + n * out.size(), heads, length, width);
  };
  const auto q = kiln::to_device(part(0)), k = kiln::to_device(part(1));
  const auto v = kiln::to_device(part(2));

  const kiln::launch_config shape{.grid = {(length + span - 1) / span, heads}, .block = 256};
  int wrong = 0;
  for (const bool causal : {false, true}) {
    kiln::event start, stop;
    start.record();
    kiln::launch(attend, shape, q, k, v, out, kiln::rsqrt(float{width}), causal);
    stop.record();

    // The host checks all of a small result, and a sample of a large one.
    const std::vector<bfloat16> result = kiln::to_host(out);
    for (index_t row = 0; row < heads * length; row += heads * length / 500 | 1)
      wrong += !(error_of_row(part(0), part(1), part(2), {result.data(), heads, length, width},
                              row / length, row % length, causal) < 0.004);
    std::printf("%s: %.3f ms\n", causal ? "causal" : "plain", kiln::elapsed_ms(start, stop));
  }
  std::printf("%d rows wrong\n", wrong);
  return wrong == 0 ? 0 : 1;
} catch (const kiln::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
