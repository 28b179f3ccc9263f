// `copy_if`, `unique_copy` and `partition_copy` agree with the standard library's.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

template <class T, class Make, class Predicate>
static void compare(index_t tiles, Make make, Predicate predicate) {
  for (const index_t n : lengths(gpu_policy::select(sizeof(T)), tiles)) {
    const std::vector<T> values = generate(n, make);
    const auto x = kiln::to_device(values);
    auto kept = kiln::zeros<T>(n), others = kiln::zeros<T>(n);
    std::vector<T> expected, rejected, firsts;
    std::ranges::partition_copy(values, std::back_inserter(expected), std::back_inserter(rejected),
                                predicate);
    std::ranges::unique_copy(values, std::back_inserter(firsts));

    const index_t count = kiln::partition_copy(x, kept, others, predicate);
    CHECK_EQ(count, expected.size());
    CHECK_EQ(first_of(kept, count), expected);
    CHECK_EQ(first_of(others, n - count), rejected);
    CHECK_EQ(first_of(kept, kiln::unique_copy(x, kept)), firsts);

    // Nothing is written past the last element that is kept.
    auto out = kiln::zeros<T>(n);
    auto on_device = kiln::zeros<index_t>();
    kiln::copy_if_into(on_device, x, out, predicate);
    CHECK_EQ(kiln::read_element(on_device), count);
    expected.resize(n);
    CHECK_EQ(kiln::to_host(out), expected);
  }
}

static bool is_odd(int value) { return value % 2 != 0; }

static void outputs_that_just_fit() {
  const auto numbers = std::views::iota(0, 20'001);
  auto odd = kiln::zeros<int>(10'000), even = kiln::zeros<int>(10'001);
  CHECK_THROWS(kiln::partition_copy(numbers, even, odd, is_odd),
               "'out_false' has 10000 elements, but needs at least 10001");
  CHECK_THROWS(kiln::unique_copy(numbers, odd),
               "kiln::unique_copy: 'out' has 10000 elements, but needs at least 20001");
  CHECK_EQ(kiln::to_host(odd), std::vector<int>(10'000));
  CHECK_EQ(kiln::to_host(even), std::vector<int>(10'001));
  CHECK_EQ(kiln::partition_copy(numbers, odd, even, is_odd), 10'000);
  CHECK_EQ(kiln::read_element(odd, 9'999), 19'999);
  CHECK_EQ(kiln::read_element(even, 10'000), 20'000);
}

int main() {
  const auto is_small = [](int value) { return value < 2; };
  for (const unsigned bound : {1, 4, 1000})
    compare<int>(
        bound == 4 ? 70 : 3, [=] { return static_cast<int>(generator() % bound); }, is_small);
  compare<char>(3, [] { return static_cast<char>(generator() % 3); }, is_small);
  compare<record<5>>(
      33,
      [last = record<5>()]() mutable {
        return generator() % 3 ? last : last = record<5>::random(4);
      },
      [](const record<5>& each) { return each.key < 2; });
  outputs_that_just_fit();
}
