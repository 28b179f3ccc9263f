// Numbers sort as `std::stable_sort` sorts them, to the bit.
// RUN: %kiln -O2 -Wall -Wextra -Werror -Wno-deprecated-declarations %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

#include <array>

/// Stated apart from `kiln::ascending`.
template <class T>
static bool is_before(T a, T b) {
  const bool a_is_nan = !(a <= a), b_is_nan = !(b <= b); // NOLINT(misc-redundant-expression)
  return a_is_nan || b_is_nan ? !a_is_nan : a < b;
}

template <class T>
static bool have_same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

/// Only the bits of `mask` vary. Many keys are zeros, infinities or NaNs, of either sign.
template <class T>
static std::vector<T> random_keys(index_t n, __uint128_t mask) {
  return generate(n, [=] {
    const __uint128_t bits = (__uint128_t{generator()} << 64 | generator()) & mask;
    T key;
    std::memcpy(static_cast<void*>(&key), &bits, sizeof key);
    if constexpr (std::numeric_limits<T>::has_infinity) {
      const T special[] = {T(0.f), std::numeric_limits<T>::infinity(),
                           std::numeric_limits<T>::quiet_NaN(), key};
      key = special[generator() % 4];
      key = generator() % 2 ? T(-key) : key;
    }
    return key;
  });
}

template <class T, bool IsDescending = false>
static void sort_keys(index_t n, __uint128_t mask = ~__uint128_t{0}) {
  std::vector<T> keys = random_keys<T>(n, mask);
  auto x = kiln::to_device(keys);
  if constexpr (IsDescending)
    kiln::sort(x, kiln::descending);
  else
    kiln::sort(x);
  std::ranges::stable_sort(
      keys, [](T a, T b) { return IsDescending ? is_before(b, a) : is_before(a, b); });
  CHECK(have_same_bits(kiln::to_host(x), keys));
}

template <class T>
static void sort_pairs(index_t n, __uint128_t mask) {
  const std::vector<T> keys = random_keys<T>(n, mask);
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  auto x = kiln::to_device(keys);
  auto values = kiln::to_device(order);
  kiln::sort_by_key(x, values);
  std::ranges::stable_sort(order, [&](int a, int b) { return is_before(keys[a], keys[b]); });
  CHECK_EQ(kiln::to_host(values), order);
  CHECK(have_same_bits(kiln::to_host(x),
                       generate(n, [&, i = 0]() mutable { return keys[order[i++]]; })));
}

static void strided_keys_and_zipped_values() {
  constexpr index_t n = 10'000;
  const std::vector<short> cells = random_below<short>(3 * n, 500);
  std::vector<std::array<short, 3>> rows(n);
  std::memcpy(rows.data(), cells.data(), sizeof(short) * cells.size());
  auto table = kiln::to_device(cells).reshaped(n, 3);
  kiln::sort_by_key(table.slice(kiln::all, 1),
                    kiln::zip(table.slice(kiln::all, 0), table.slice(kiln::all, 2)));
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return row[1]; });
  CHECK_EQ(std::memcmp(kiln::to_host(table).data(), rows.data(), sizeof(short) * cells.size()), 0);
}

int main() {
  for (const index_t n : lengths(gpu_policy::radix(4), 7))
    sort_keys<unsigned>(n);
  for (const index_t n : lengths(gpu_policy::radix_pairs(4), 7))
    sort_pairs<float>(n, 0xff0000ff);
  for (const index_t n : lengths(gpu_policy::radix(8), 3))
    sort_keys<long>(n, 0x8000'0000'0100'000f);
  // A pass is skipped if all keys have the same digit there.
  for (const unsigned mask : {0U, 0x3U, 0x300U, 0x3000000U, 0x30003U, 0x3030300U})
    sort_pairs<int>(20'000, mask);
  sort_keys<signed char>(20'000);
  sort_keys<short, true>(20'000);
  sort_keys<float, true>(20'000);
  sort_keys<double>(9'000);
  sort_keys<kiln::float16>(20'000);
  sort_keys<kiln::bfloat16>(20'000);
  sort_keys<__int128_t>(5'000);
  strided_keys_and_zipped_values();

  auto flags = kiln::to_device({true, false, true, false, false});
  kiln::sort(flags);
  CHECK_EQ(kiln::to_host(flags), std::vector{false, false, false, true, true});
}
