// Clusters mean the same on every back end.
// RUN: %kiln -O2 -fplugin-arg-kiln-arch=sm_90 %s %link -o %t && %run %t
// RUN: %if emulator %{ not --crash env LD_LIBRARY_PATH=%emulator KILN_DEVICE=cuda %t unguarded \
// RUN:   2>&1 | FileCheck %s %}
// CHECK: kernel '{{.*}}read_unguarded{{.*}} is in a block that has {{not started|ended}}
#include "check.hpp"

#include <kiln/cluster.hpp>
#include <kiln/cuda.hpp>
#include <kiln/detail/variant_probe.hpp>
#include <kiln/graph.hpp>

#include <numeric>
#include <random>
#include <string_view>
#include <vector>

using kiln::dims;
using kiln::index_t;
using kiln::view;

namespace {

bool is_on_cpu() { return kiln::properties().compute_capability == 0; }

index_t position(dims at, dims extent) { return (at.z * extent.y + at.y) * extent.x + at.x; }

/// Counts the threads that agree with what follows from their block's index.
[[kiln::kernel]] void count_right_places(dims asked, view<int> right) {
  const auto cluster = kiln::this_cluster();
  const dims block = kiln::block_idx();
  const dims inside = {block.x % asked.x, block.y % asked.y, block.z % asked.z};
  const index_t threads = kiln::block_dim().x * kiln::block_dim().y;
  if (cluster.dim() == asked && cluster.block_index() == inside &&
      cluster.index() == dims(block.x / asked.x, block.y / asked.y, block.z / asked.z) &&
      cluster.block_count() == asked.x * asked.y * asked.z &&
      cluster.block_rank() == position(inside, asked) &&
      cluster.size() == cluster.block_count() * threads &&
      cluster.thread_rank() ==
          cluster.block_rank() * threads + position(kiln::thread_idx(), kiln::block_dim()))
    kiln::atomic::add(right(0), 1);
}

/// Each block passes its numbers to the next of its cluster, which never writes its own inbox.
[[kiln::kernel]] void pass_round(view<index_t> out, int turns) {
  [[kiln::shared]] static index_t inbox[40];
  const auto cluster = kiln::this_cluster();
  const index_t thread = kiln::thread_idx().x;
  index_t* const next = cluster.map(inbox, (cluster.block_rank() + 1) % cluster.block_count());
  const index_t block = position(kiln::block_idx(), kiln::grid_dim());
  index_t held = block * 100 + thread;
  cluster.arrive();
  for (int turn = 0; turn < turns; ++turn) {
    cluster.wait();
    next[thread] = held;
    cluster.sync();
    held = inbox[thread];
    cluster.arrive();
  }
  out(block * 40 + thread) = held;
  cluster.wait();
}

void check_shapes() {
  for (const dims cluster :
       {dims(1), dims(2), dims(3), dims(8), dims(1, 5), dims(2, 2, 2), dims(1, 2, 3)}) {
    const dims grid = {cluster.x * 3, cluster.y * 2, cluster.z * 2};
    const index_t blocks = grid.x * grid.y * grid.z;
    auto right = kiln::zeros<int>(1);
    kiln::launch(count_right_places, kiln::in_clusters(cluster, {grid, {5, 7}}), cluster, right);
    CHECK_EQ(kiln::to_host(right)[0], blocks * 35);

    constexpr int turns = 7;
    std::vector<index_t> held(blocks * 40);
    kiln::launch(pass_round, kiln::in_clusters(cluster, {grid, 40}), kiln::out(held), turns);
    const index_t count = cluster.x * cluster.y * cluster.z;
    for (index_t block = 0; block < blocks; ++block) {
      const dims at = {block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y};
      const dims inside = {at.x % cluster.x, at.y % cluster.y, at.z % cluster.z};
      const index_t from = (position(inside, cluster) + turns * (count - 1)) % count;
      const dims source = {at.x - inside.x + from % cluster.x,
                           at.y - inside.y + from / cluster.x % cluster.y,
                           at.z - inside.z + from / cluster.x / cluster.y};
      for (index_t thread = 0; thread < 40; ++thread)
        CHECK_EQ(held[block * 40 + thread], position(source, grid) * 100 + thread);
    }
  }
}

void check_without_clusters() {
  auto right = kiln::zeros<int>(1);
  kiln::launch(count_right_places, {3, 64}, dims(1), right);
  CHECK_EQ(kiln::to_host(right)[0], 3 * 64);
  std::vector<index_t> held(80);
  kiln::launch(pass_round, {2, 40}, kiln::out(held), 3);
  CHECK_EQ(held[79], 139);
}

/// The bins are spread over the dynamic shared memory of a cluster's blocks.
[[kiln::kernel, kiln::cluster_dims(4)]] void histogram(view<const int> values, view<float> counts) {
  const auto cluster = kiln::this_cluster();
  const auto own = kiln::dynamic_shared<float>();
  for (index_t i = kiln::thread_idx().x; i < own.size(); i += kiln::block_dim().x)
    own(i) = 0;
  cluster.sync();
  for (index_t i = kiln::grid(); i < values.size(); i += kiln::gridsize())
    kiln::atomic::add(cluster.map(own, values(i) / own.size())(values(i) % own.size()), 1.F);
  cluster.sync();
  for (index_t i = kiln::thread_idx().x; i < own.size(); i += kiln::block_dim().x)
    if (own(i) != 0)
      kiln::atomic::add(counts(cluster.block_rank() * own.size() + i), own(i));
}

void check_histogram() {
  constexpr int bins = 4 * 13'000; // More than 48 KiB for each block.
  std::mt19937 engine(1);
  std::vector<int> values(5000);
  std::vector<float> expected(bins);
  for (int& value : values)
    expected[value = engine() % 300 * 173] += 5;
  const auto input = kiln::to_device(values);
  auto counts = kiln::zeros<float>(bins);
  const kiln::launch_config config = {8, 256, bins};
  kiln::launch(histogram, kiln::over(1100).with_shared_bytes(bins), input, counts);
  kiln::launch(histogram, {kiln::resident, 256, bins}, input, counts);
  kiln::launch("histogram", config, input, counts);
  kiln::synchronize();
  const kiln::stream stream;
  const kiln::graph again = kiln::capture(stream, [&] {
    kiln::launch(histogram, kiln::in_clusters(4, config.on(stream)), input, counts);
  });
  again.launch(stream);
  again.launch(stream);
  stream.synchronize();
  CHECK(kiln::to_host(counts) == expected);

  const index_t most = kiln::max_resident_blocks(histogram, 256, bins);
  CHECK(most > 0 && most % 4 == 0);
}

/// Threads that have left do not hold up the barrier, and a thread may spin on another block.
[[kiln::kernel]] void relay(view<int> out) {
  [[kiln::shared]] static int baton;
  const auto cluster = kiln::this_cluster();
  if (kiln::thread_idx().x != 0)
    return;
  const int rank = cluster.block_rank();
  baton = rank == cluster.block_count() - 1;
  cluster.sync();
  int got = 0;
  while ((got = kiln::atomic::load(baton)) == 0) {
  }
  if (rank > 0) // An address may be mapped again.
    kiln::atomic::store(*cluster.map(cluster.map(&baton, 0), rank - 1), got + 1);
  out(kiln::block_idx().x) = got;
  cluster.sync();
}

__global__ void __cluster_dims__(2, 1, 1) swap_blocks(int* data) {
  namespace cg = cooperative_groups;
  __shared__ int tile[32];
  const cg::cluster_group cluster = cg::this_cluster();
  tile[threadIdx.x] = data[blockIdx.x * 32 + threadIdx.x];
  cg::sync(cluster);
  const int other = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1)[threadIdx.x];
  cg::cluster_group::arrival_token token = cluster.barrier_arrive();
  if (cluster.num_blocks() == 2 && cluster.num_threads() == 64 && cluster.dim_threads().x == 64 &&
      cluster.thread_index().x == cluster.thread_rank())
    data[blockIdx.x / 2 * 64 + cluster.thread_rank()] = other;
  cluster.barrier_wait(std::move(token));
}

void check_exchanges() {
  std::vector<int> got(6);
  kiln::launch(relay, kiln::in_clusters(3, {6, 64}), kiln::out(got));
  CHECK(got == std::vector{3, 2, 1, 3, 2, 1});

  std::vector<int> numbers(128);
  std::iota(numbers.begin(), numbers.end(), 0);
  auto data = kiln::to_device(numbers);
  kiln::launch(swap_blocks, {4, 32}, data.data());
  numbers = kiln::to_host(data);
  for (int i = 0; i < 128; ++i)
    CHECK_EQ(numbers[i], i ^ 32);
}

[[kiln::kernel]] void add_one(view<float> x) {
  if (const index_t i = kiln::grid(); i < x.size())
    x(i) += 1;
}

[[kiln::kernel]] void add_rank(view<float> x) {
  if (const index_t i = kiln::grid(); i < x.size())
    x(i) += static_cast<float>(kiln::this_cluster().block_rank());
}

/// No variant or measurement may change the blocks of a cluster.
void check_shape_is_kept() {
  constexpr index_t count = 6 * 256;
  auto x = kiln::zeros<float>(count);
  const auto takes = [&](const char* variant, auto kernel, auto config) {
    kiln::detail::force_variant(variant);
    kiln::launch(kernel, config, x);
    const bool is_taken = std::string_view(kiln::detail::last_variant()) == variant;
    kiln::detail::force_variant(nullptr);
    return is_taken;
  };
  const kiln::launch_config plain = {6, 256};
  CHECK_EQ(takes("merged", add_one, plain), !is_on_cpu());
  CHECK(!takes("merged", add_one, kiln::in_clusters(3, plain)));
  CHECK_EQ(takes("contiguous", add_one, kiln::in_clusters(3, plain)), !is_on_cpu());
  CHECK(!takes("merged", add_rank, plain));
  for (int i = 0; i < 50; ++i)
    kiln::launch(add_rank, kiln::in_clusters(3, plain), x);
  const std::vector<float> sums = kiln::to_host(x);
  for (index_t i = 0; i < count; ++i)
    CHECK_EQ(sums[i], 3 + 50 * (i / 256 % 3));
}

[[kiln::kernel]] void sync_grid() { kiln::this_grid().sync(); }

void check_refusals() {
  auto x = kiln::zeros<float>(8);
  const auto in = [&](dims cluster, dims grid) {
    kiln::launch(add_one, kiln::in_clusters(cluster, {grid, 32}), x);
  };
  CHECK_THROWS(in(4, 6), "add_one",
               "the grid (6, 1, 1) is not a multiple of the cluster (4, 1, 1)");
  CHECK_THROWS(in({1, 2}, 4), "is not a multiple");
  CHECK_THROWS(in({3, 3}, {3, 3}), "the cluster (3, 3, 1) is over the limit of 8 blocks");
  CHECK_THROWS(in({index_t{1} << 32, index_t{1} << 32}, 4), "over the limit of 8 blocks");
  CHECK_THROWS(in(0, 4), "needs at least one block along each axis");
  CHECK_THROWS(in({-1, -2}, 0), "needs at least one block along each axis");
  in(4, 0);
  CHECK_EQ(kiln::to_host(x)[0], 0);
  CHECK_THROWS(kiln::launch(swap_blocks, {3, 32}, nullptr), "is not a multiple");
  CHECK_THROWS(kiln::launch(swap_blocks, kiln::in_clusters(4, {4, 32}), nullptr),
               "differs from its cluster_dims of (2, 1, 1)");
  CHECK_THROWS(kiln::launch(sync_grid, kiln::in_clusters(2, {2, 32})), "it is cooperative");
}

enum class mistake : char {
  throws,
  waits_first,
  arrives_twice,
  bad_rank,
  not_shared,
  other_barrier
};

[[kiln::kernel]] void make_mistake(mistake which, int* global) {
  [[kiln::shared]] static int own;
  const auto cluster = kiln::this_cluster();
  if (cluster.thread_rank() == 5) {
    switch (which) {
    case mistake::throws:
      throw "on purpose";
    case mistake::waits_first:
      return cluster.wait();
    case mistake::arrives_twice:
      cluster.arrive();
      break;
    case mistake::bad_rank:
      *cluster.map(&own, 2) = 1;
      break;
    case mistake::not_shared:
      *cluster.map(global, 1) = 1;
      break;
    case mistake::other_barrier:
      kiln::syncthreads();
    }
  }
  cluster.sync();
}

void check_mistakes() {
  auto global = kiln::zeros<int>(1);
  const auto make = [&](mistake which) {
    kiln::launch(make_mistake, kiln::in_clusters(2, {4, 4}), which, global.data());
    kiln::synchronize();
  };
  CHECK_THROWS(make(mistake::throws), "on purpose");
  if (!is_on_cpu())
    return;
  CHECK_THROWS(make(mistake::waits_first), "clusters.cpp:", "before it has arrived");
  CHECK_THROWS(make(mistake::arrives_twice), "again before it has waited");
  CHECK_THROWS(make(mistake::bad_rank), "no block of rank 2 in a cluster of 2");
  CHECK_THROWS(make(mistake::not_shared), "not in the cluster's shared memory");
  CHECK_THROWS(make(mistake::other_barrier), "4 threads wait at the cluster's barrier",
               "1 thread waits at syncthreads");
}

[[kiln::kernel]] void read_unguarded(view<int> out) {
  [[kiln::shared]] static int own;
  own = 1;
  out(0) = *kiln::this_cluster().map(&own, 0);
}

} // namespace

int main(int count, char** /*arguments*/) {
  if (!is_on_cpu() && kiln::properties().compute_capability < 90) {
    std::puts("skipped: this GPU has no clusters");
    return 0;
  }
  if (count > 1) {
    auto out = kiln::zeros<int>(1);
    kiln::launch(read_unguarded, kiln::in_clusters(2, {2, 1}), out);
    kiln::synchronize();
    return 0;
  }
  check_mistakes();
  check_shapes();
  check_without_clusters();
  check_histogram();
  check_exchanges();
  check_shape_is_kept();
  check_refusals();
}
