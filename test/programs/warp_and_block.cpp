// Shuffles, votes, reductions and dynamic shared memory.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t

#include <kiln/kiln.hpp>

#include "check.hpp"

#include <utility>
#include <vector>

using kiln::full_mask;
using kiln::index_t;
using kiln::view;
using std::uint32_t;

/// Keeps the first line at which a thread saw something wrong.
#define EXPECT(...) ((__VA_ARGS__) ? 0 : kiln::atomic::cas(wrong(0), 0, __LINE__))

template <class... Parameters>
int wrong_line(void (*kernel)(Parameters...), kiln::launch_config config, auto&&... arguments) {
  auto wrong = kiln::zeros<int>(1);
  kiln::launch(kernel, config, wrong, arguments...);
  return kiln::to_host(wrong)[0];
}

int thread_rank() {
  const kiln::dims at = kiln::thread_idx(), size = kiln::block_dim();
  return (at.z * size.y + at.y) * size.x + at.x;
}

struct three_bytes {
  char a, b, c;
};

[[kiln::kernel]] void shuffles(view<int> wrong) {
  const int lane = kiln::laneid();
  EXPECT(lane == thread_rank() % 32);
  EXPECT(kiln::shfl_sync(full_mask, lane, 37) == 5);
  EXPECT(kiln::shfl_up_sync(full_mask, lane, 3) == (lane < 3 ? lane : lane - 3));
  EXPECT(kiln::shfl_down_sync(full_mask, lane, 3) == (lane > 28 ? lane : lane + 3));
  EXPECT(kiln::shfl_xor_sync(full_mask, lane, 9) == (lane ^ 9));

  EXPECT(kiln::shfl_sync(full_mask, lane, 10, 8) == lane / 8 * 8 + 2);
  EXPECT(kiln::shfl_up_sync(full_mask, lane, 3, 8) == (lane % 8 < 3 ? lane : lane - 3));
  EXPECT(kiln::shfl_down_sync(full_mask, lane, 3, 8) == (lane % 8 > 4 ? lane : lane + 3));
  EXPECT(kiln::shfl_xor_sync(full_mask, lane, 8, 8) == (lane & 8 ? lane - 8 : lane));

  const int other = lane ^ 1;
  EXPECT(kiln::shfl_xor_sync(full_mask, lane / 3.0, 1) == other / 3.0);
  EXPECT(kiln::shfl_xor_sync(full_mask, lane % 2 == 0, 1) == (lane % 2 == 1));
  EXPECT(kiln::shfl_xor_sync(full_mask, kiln::float16(lane), 1) == other);
  EXPECT(kiln::shfl_xor_sync(full_mask, __int128_t{lane} << 99, 1) == __int128_t{other} << 99);
  EXPECT(kiln::shfl_xor_sync(full_mask, three_bytes{1, 2, char(lane)}, 1).c == other);
  EXPECT(kiln::shfl_xor_sync(full_mask, std::pair(1.0, lane), 1) == std::pair(1.0, other));

  if (lane % 2)
    EXPECT(kiln::shfl_sync(0xaaaaaaaa, lane, 7) == 7);
  else
    EXPECT(kiln::shfl_sync(0x55555555, lane, 4) == 4);
}

[[kiln::kernel]] void votes(view<int> wrong) {
  const int lane = kiln::laneid();
  EXPECT(kiln::all_sync(full_mask, lane < 32) && !kiln::all_sync(full_mask, lane < 31));
  EXPECT(kiln::any_sync(full_mask, lane == 9) && !kiln::any_sync(full_mask, lane == 32));
  EXPECT(kiln::eq_sync(full_mask, lane > 40) && !kiln::eq_sync(full_mask, lane > 4));
  EXPECT(kiln::ballot_sync(full_mask, lane % 4 == 3) == 0x88888888);
  EXPECT(kiln::lanemask_lt() == (1U << lane) - 1);
  EXPECT(kiln::match_any_sync(full_mask, lane / 8) == 0xffU << lane / 8 * 8);
  EXPECT(kiln::match_any_sync(full_mask, index_t{lane % 2} << 40) == 0x55555555U << lane % 2);
  const auto [lanes, all_equal] = kiln::match_all_sync(full_mask, 2.5);
  EXPECT(lanes == full_mask && all_equal);
  EXPECT(!kiln::match_all_sync(full_mask, lane == 3).all_equal);
  if (lane < 12)
    EXPECT(kiln::activemask() == 0xfff);

  [[kiln::shared]] static int written[96];
  const int rank = thread_rank();
  written[rank] = rank;
  kiln::syncwarp();
  EXPECT(written[rank ^ 31] == (rank ^ 31));

  EXPECT(kiln::syncthreads_count(rank % 3 == 0) == 32);
  EXPECT(kiln::syncthreads_and(rank < 96) && !kiln::syncthreads_and(rank < 95));
  EXPECT(kiln::syncthreads_or(rank == 70) && !kiln::syncthreads_or(rank == 96));

  if (lane >= 20)
    return;
  EXPECT(kiln::ballot_sync(full_mask, true) == 0xfffff);
}

/// x -> scale x + shift, whose composition is associative and does not commute.
struct affine {
  explicit affine(uint32_t seed) : scale(2 * seed + 3), shift(seed * seed + 1) {}
  affine then(affine next) const {
    next.shift += next.scale * shift;
    next.scale *= scale;
    return next;
  }
  bool operator==(const affine&) const = default;
  uint32_t scale, shift;
};

/// Which threads stay: all; an irregular few; none of the first two warps; only one.
bool stays(int pattern, int rank) {
  return pattern == 0 || (pattern == 1 && rank * 7 % 11 < 4) || (pattern == 2 && rank >= 64) ||
         (pattern == 3 && rank == 5);
}

affine in_order(int pattern, int first, int stop, int salt) {
  while (!stays(pattern, first))
    ++first;
  affine result(first + salt);
  for (int rank = first + 1; rank < stop; ++rank)
    if (stays(pattern, rank))
      result = result.then(affine(rank + salt));
  return result;
}

[[kiln::kernel]] void reductions(view<int> wrong, int pattern) {
  const int rank = thread_rank();
  const int threads = kiln::block_dim().x * kiln::block_dim().y * kiln::block_dim().z;
  if (!stays(pattern, rank))
    return;
  const auto compose = [](affine a, affine b) { return a.then(b); };
  const int first = rank / 32 * 32;
  EXPECT(kiln::warp_reduce(affine(rank), compose) ==
         in_order(pattern, first, first + 32 < threads ? first + 32 : threads, 0));
  const affine once = kiln::block_reduce(affine(rank), compose);
  const affine twice = kiln::block_reduce(affine(rank + 9), compose);
  EXPECT(once == in_order(pattern, 0, threads, 0));
  EXPECT(twice == in_order(pattern, 0, threads, 9));
}

[[kiln::kernel]] void masked_reduction(view<int> wrong) {
  const int lane = kiln::laneid();
  const int sum =
      kiln::warp_reduce(lane, [](int a, int b) { return a + b; }, 0xffU << lane / 8 * 8);
  EXPECT(sum == 28 + lane / 8 * 64);
}

[[kiln::kernel]] void dynamic_memory(view<int> wrong, int bytes) {
  [[kiln::shared]] static int fixed;
  const auto all = kiln::dynamic_shared<int>();
  const auto tail = kiln::dynamic_shared<int>(2, bytes - 8);
  EXPECT(kiln::dynamic_shared_bytes() == bytes && all.size() == bytes / 4 && tail.size() == 2);
  EXPECT(reinterpret_cast<std::uintptr_t>(all.data()) % 16 == 0);
  const int block = kiln::block_idx().x;
  if (thread_rank() == 0)
    fixed = -block;
  for (int i = thread_rank(); i < all.size(); i += 64)
    all(i) = i + block;
  kiln::syncthreads();
  EXPECT(fixed == -block && all(0) == block && tail(1) == bytes / 4 - 1 + block);
}

int main() {
  CHECK_EQ(wrong_line(shuffles, {3, {4, 4, 4}}), 0);
  CHECK_EQ(wrong_line(votes, {3, {48, 2}}), 0);
  CHECK_EQ(wrong_line(masked_reduction, {1, 32}), 0);
  for (const kiln::dims block :
       {kiln::dims(1), {7}, {32}, {33}, {5, 7, 3}, {96}, {16, 16}, {1000}, {1024}})
    for (int pattern = 0; pattern < 4; ++pattern)
      CHECK_EQ(wrong_line(reductions, {3, block}, pattern), 0);

  const int most = kiln::properties().max_shared_bytes;
  for (const int bytes : {8, 49152, most - 16})
    CHECK_EQ(wrong_line(dynamic_memory, {5, 64, bytes}, bytes), 0);
  CHECK_THROWS(wrong_line(dynamic_memory, {5, 64, most - 3}, 8), "shared memory", "over the limit");
}
