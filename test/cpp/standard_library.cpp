// The standard library gives in a kernel what it gives on the host.
// RUN: %kiln -O0 %s %link -o %t && %run %t
#include "Inputs/same.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cstring>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>

using namespace std::literals;

std::array<int, 24> scrambled(int n) {
  std::array<int, 24> values;
  std::ranges::generate(values, [state = unsigned(n)]() mutable {
    return int((state = state * 1664525 + 1013904223) >> 24);
  });
  return values;
}

void vocabulary() {
  same("optional, variant, tuple and span", [](int n) {
    const auto values = scrambled(n);
    const std::span<const int> part = std::span(values).subspan(n % 8, 5);
    const std::optional<int> maybe = n % 3 ? std::optional(n) : std::nullopt;
    std::variant<int, float, std::pair<char, long>> any = n;
    if (n % 2)
      any = std::pair<char, long>('a', n * 3);
    const auto [low, high] = std::minmax({part[0], part[1], part[2]});
    int first = 0;
    std::tie(first, std::ignore) = std::tuple(low, high);
    return digest(part.back(), maybe.value_or(-1), first, std::tuple(n, 2) < std::tuple(30, n),
                  std::visit([](auto held) { return sizeof held; }, any), values.at(n % 24),
                  values == scrambled(n & ~1));
  });
  same("bitset and <bit>", [](int n) {
    std::bitset<200> bits(n * 0x9e3779b97f4a7c15);
    bits = (bits << n) ^ (bits >> 3).flip(n);
    const unsigned word = n * 2654435761u;
    return digest(bits.count(), bits.test(70), std::popcount(word), std::countl_zero(word),
                  std::rotl(word, n), std::bit_ceil(word >> 4), std::bit_cast<int>(float(n)));
  });
  same("chrono", [](int n) {
    using namespace std::chrono;
    const year_month_day date = sys_days(2024y / February / 1) + days(n * 17);
    return digest(int(date.year()), unsigned(date.day()), weekday(sys_days(date)).c_encoding(),
                  round<seconds>(n * 1234ms).count());
  });
}

void text() {
  same("string_view and hashes", [](int n) {
    const std::string_view words = "the quick brown fox jumps over the lazy dog"sv.substr(n % 40);
    const char* const terminated = words.data();
    return digest(words.find('o'), words.find("the"), words.rfind(' '), words.compare("lazy") < 0,
                  words.find_first_of("xyz"), std::string_view(terminated).size(),
                  std::hash<std::string_view>{}(words), std::hash<double>{}(n * 0.1),
                  std::wstring_view(&L"wide text"[n % 4]).find(L't'));
  });
  same("<cstring> and <cctype>", [](int n) {
    const char* from = &"alpha, beta; \xe9gamma 42"[n % 12];
    char to[64];
    std::strncpy(to, from, sizeof to);
    std::strncat(std::strcat(to, "!"), "abcdef", n % 5);
    std::memmove(to + 1, to, n % 7);
    const int c = 2 * n;
    return digest(std::strlen(to), std::strcmp(to, from) > 0, std::strncmp(from, "\xe9", 1) < 0,
                  std::strchr(to, '4') - to, std::strrchr(to, 'a') - to, std::strstr(to, "42") - to,
                  std::strspn(from, "alph"), std::strcspn(from, "; "), std::toupper(c),
                  std::tolower(c), !std::isalnum(c), !std::ispunct(c), !std::isspace(c),
                  !std::isxdigit(c), !std::iscntrl(c), std::div(n - 30, 7).rem,
                  std::ldiv(n * -1000L, 7).quot, std::abs(n - 30));
  });
  same("integers to and from text", [](int n) {
    char digits[16];
    const char* end = std::to_chars(digits, digits + 16, n * -7919).ptr;
    int back = 0;
    std::from_chars(digits + 1, end, back, 16);
    return digest(end - digits, back);
  });
}

void algorithms() {
  same("<algorithm> and <numeric>", [](int n) {
    auto values = scrambled(n);
    std::sort(values.begin(), values.end());
    const auto place = std::lower_bound(values.begin(), values.end(), 128) - values.begin();
    std::rotate(values.begin(), values.begin() + n % 24, values.end());
    std::next_permutation(values.begin(), values.end());
    std::partial_sum(values.begin(), values.end(), values.begin());
    return digest(place, values[7], std::gcd(values[3], values[9]), std::midpoint(n, 100),
                  std::inner_product(values.begin(), values.end(), values.rbegin(), 0L));
  });
  same("ranges", [](int n) {
    long sum = 0;
    for (const int x : std::views::iota(0, n) | std::views::filter([](int i) { return i % 3; }) |
                           std::views::transform([](int i) { return i * i; }) |
                           std::views::reverse | std::views::take(7))
      sum = sum * 3 + x;
    return sum;
  });
  same("containers that a thread makes for itself", [](int n) {
    std::vector<int> squares;
    for (int i = 0; i <= n; ++i)
      squares.push_back(i * i);
    std::string name(n, 'x');
    name += "tail";
    const auto owner = std::make_unique<int[]>(n + 1);
    const std::function<int(int)> add = [&](int x) { return x + squares.back(); };
    return digest(add(n), name.find('t'), owner[n]);
  });
}

void random_numbers() {
  same("engines", [](int n) {
    std::mt19937 twister(n);
    std::minstd_rand linear(n + 1);
    std::ranlux24_base lagged(n + 1);
    return digest(twister(), linear(), lagged(), std::uniform_int_distribution(-5, n)(twister),
                  std::uniform_real_distribution<float>(0, 1024)(lagged),
                  std::bernoulli_distribution(0.3)(linear));
  });
  same(
      "distributions",
      [](int n) {
        std::minstd_rand engine(n * 7919 + 1);
        double sum = std::normal_distribution(1.0, 2.0)(engine);
        sum += std::exponential_distribution(0.5f)(engine);
        sum += std::gamma_distribution(2.5)(engine);
        sum += std::poisson_distribution(n + 1.0)(engine);
        return sum + std::binomial_distribution(40, 0.3)(engine);
      },
      1e-6);
}

int main() {
  vocabulary();
  text();
  algorithms();
  random_numbers();
}
