// Kiln's atomics and the standard's, under contention, and threads that spin on them.
// RUN: %kiln -O2 -fplugin-arg-kiln-arch=sm_75,sm_90 %s %link -o %t && %run %t

#include <kiln/kiln.hpp>

#include "check.hpp"

#include <atomic>
#include <cmath>
#include <vector>

namespace atomic = kiln::atomic;
using kiln::view;
using std::vector;

constexpr int threads = 120;

template <class T>
struct counters {
  T sum, difference, least, most, exchanged, exchanged_out, swapped;
};

template <class T>
void count(counters<T>& at, int rank) {
  atomic::add(at.sum, 1);
  atomic::sub(at.difference, 1);
  atomic::min(at.least, rank + 3);
  atomic::max(at.most, rank + 3);
  atomic::add(at.exchanged_out, atomic::exch(at.exchanged, 1));
  for (T old = atomic::load(at.swapped);;) {
    const T seen = atomic::cas(at.swapped, old, old + 1);
    if (seen == old)
      break;
    old = seen;
  }
}

/// The first counters are in global memory; the second are copied from shared memory.
template <class T>
[[kiln::kernel]] void contend(view<counters<T>> results) {
  [[kiln::shared]] static counters<T> in_block;
  const int rank = kiln::grid();
  if (rank == 0)
    in_block = results(1);
  kiln::syncthreads();
  count(results(0), rank);
  count(in_block, rank);
  kiln::syncthreads();
  if (rank == 0)
    results(1) = in_block;
}

template <class T>
void check_contention() {
  vector<counters<T>> results(2, {0, 125, 50, 50, 0, 0, 0});
  kiln::launch(contend<T>, {1, threads}, kiln::inout(results));
  for (const counters<T>& at : results)
    CHECK_EQ(vector<double>{double(at.sum), double(at.difference), double(at.least),
                            double(at.most), double(at.exchanged_out), double(at.swapped)},
             vector<double>{threads, 5, 3, threads + 2, threads - 1, threads});
}

template <class T>
[[kiln::kernel]] void bits_and_bounds(view<T> at) {
  const int rank = kiln::grid();
  atomic::or_(at(0), T(1) << rank % 7);
  atomic::and_(at(1), ~(T(1) << rank % 7));
  atomic::xor_(at(2), rank + 1);
  atomic::inc(at(3), 6);
  atomic::dec(at(4), 6);
  atomic::store(at(5), 42);
}

template <class T>
void check_bits_and_bounds() {
  vector<T> at = {0, 255, 0, 0, 0, 0};
  kiln::launch(bits_and_bounds<T>, {4, 30}, kiln::inout(at));
  CHECK_EQ(at, vector<T>{127, 128, 120, 1, 6, 42});
}

[[kiln::kernel]] void with_nans(view<float> at, float nan) {
  atomic::min(at(0), 1), atomic::max(at(1), 1), atomic::nanmin(at(2), 1), atomic::nanmax(at(3), 1);
  atomic::min(at(4), nan), atomic::max(at(4), nan);
  atomic::nanmin(at(4), nan), atomic::nanmax(at(4), nan);
  atomic::nanmin(at(5), -2), atomic::nanmax(at(6), 9);
}

/// Three kinds of lock, each of which protects a plain counter.
[[kiln::kernel]] void locks(view<int> words, view<int> counts) {
  const std::atomic_ref first(words(0));
  while (first.exchange(1, std::memory_order_acquire))
    kiln::nanosleep(20);
  ++counts(0);
  first.store(0, std::memory_order_release);

  const int ticket = __atomic_fetch_add(&words(1), 1, __ATOMIC_RELAXED);
  while (__atomic_load_n(&words(2), __ATOMIC_SEQ_CST) != ticket) {
  }
  ++counts(1);
  __atomic_fetch_sub(&words(2), -1, __ATOMIC_SEQ_CST);

  while (atomic::cas(words(3), 0, 1) != 0) {
  }
  kiln::threadfence();
  ++counts(2);
  kiln::threadfence();
  atomic::exch(words(3), 0);
}

/// Each thread waits for the one after it, in a kernel that has no barrier.
[[kiln::kernel]] void countdown(view<int> turn, view<volatile int> second_turn) {
  const int place = kiln::block_dim().x - 1 - kiln::grid();
  while (atomic::add(turn(0), 0) != place) {
  }
  atomic::add(turn(0), 1);
  while (second_turn(0) != place) {
  }
  second_turn(0) = place + 1;
}

/// Every GPU runs so few blocks at once, though nothing promises it.
[[kiln::kernel]] void last_block_first(view<int> turn) {
  const int place = kiln::grid_dim().x - 1 - kiln::block_idx().x;
  if (kiln::thread_idx().x != 0)
    return;
  while (atomic::load(turn(0)) != place) {
  }
  atomic::store(turn(0), place + 1);
}

template <class T>
void every_ordering(T& target) {
  const std::atomic_ref<T> shared(target);
  shared.fetch_add(5, std::memory_order_relaxed);
  shared.fetch_sub(1, std::memory_order_acquire);
  shared.fetch_sub(1, std::memory_order_release);
  shared.fetch_sub(1, std::memory_order_acq_rel);
  shared.fetch_sub(1);
}

struct all_sizes {
  std::uint8_t byte, neighbour;
  std::int16_t half;
  float real;
  std::int64_t wide;
  int own;
};

[[kiln::kernel]] void orderings(view<all_sizes> results) {
  all_sizes& at = results(0);
  every_ordering(at.byte), every_ordering(at.half), every_ordering(at.wide);
  every_ordering(at.real);
  std::atomic_ref(at.neighbour).fetch_xor(kiln::grid() < 3 ? 6 : 0, std::memory_order_acq_rel);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  std::atomic_thread_fence(std::memory_order_acq_rel);
  kiln::threadfence_block();
  kiln::threadfence_system();

  std::atomic<int> own[2] = {1, 1};
  std::atomic<int>& chosen = own[kiln::grid() % 2];
  int expected = 3;
  chosen += 2;
  chosen.compare_exchange_strong(expected, 7);
  atomic::add(at.own, chosen.load());
}

int main() {
  check_contention<std::int8_t>(), check_contention<std::uint16_t>();
  check_contention<int>(), check_contention<unsigned>();
  check_contention<std::int64_t>(), check_contention<std::uint64_t>();
  check_contention<float>(), check_contention<double>();
  check_contention<kiln::float16>(), check_contention<kiln::bfloat16>();
  check_bits_and_bounds<unsigned>(), check_bits_and_bounds<std::uint64_t>();

  vector<float> reals = {NAN, NAN, NAN, NAN, 5, 5, 5};
  kiln::launch(with_nans, {1, 8}, kiln::inout(reals), NAN);
  CHECK(std::isnan(reals[0]) && std::isnan(reals[1]));
  CHECK_EQ(vector(reals.begin() + 2, reals.end()), vector<float>{1, 1, 5, -2, 9});

  vector<int> words(4), counts(3);
  kiln::launch(locks, {12, 40}, kiln::inout(words), kiln::inout(counts));
  CHECK_EQ(counts, vector{480, 480, 480});

  auto turn = kiln::zeros<int>(1), second_turn = kiln::zeros<int>(1);
  kiln::launch(countdown, {1, 70}, turn, second_turn);
  CHECK_EQ(kiln::to_host(turn)[0] + kiln::to_host(second_turn)[0], 140);

  vector<int> block_turn(1);
  kiln::launch(last_block_first, {24, 2}, kiln::inout(block_turn));
  CHECK_EQ(block_turn[0], 24);

  vector<all_sizes> sizes = {{.neighbour = 9}};
  kiln::launch(orderings, {5, 50}, kiln::inout(sizes));
  const all_sizes& at = sizes[0];
  CHECK_EQ(vector<double>{double(at.byte), double(at.neighbour), double(at.half), at.real,
                          double(at.wide), double(at.own)},
           vector<double>{250, 9 ^ 6, 250, 250, 250, 1750});
}
