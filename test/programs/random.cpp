// The generators against their references, and draws on the device against those on the host.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
// RUN: echo '#include <kiln/random.hpp>' | %gxx -Wall -Wextra -Werror -fsyntax-only -x c++ -
#include <kiln/kiln.hpp>
#include <kiln/random.hpp>

#include "check.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

using kiln::index_t;
using kiln::philox4x32;
using kiln::xoroshiro128p;

static_assert(std::uniform_random_bit_generator<xoroshiro128p>);
static_assert(std::uniform_random_bit_generator<philox4x32>);
static_assert(xoroshiro128p(1)() == 0x22145bd91204b982);

/// `body(i)` for each `i` below `count`, computed on the device.
template <class Body>
static auto tabulate(index_t count, Body body) {
  auto results = kiln::empty<decltype(body(0))>(count);
  kiln::parallel_for(count, [body, out = results.view()](index_t i) { out(i) = body(i); });
  return kiln::to_host(results);
}

static void streams_of_numba() {
  const auto states = kiln::to_host(kiln::create_xoroshiro128p_states(2, 1));
  CHECK_EQ(states[0].s0, 0x910a2dec89025cc1);
  CHECK_EQ(states[0].s1, 0x910a2dec89025cc1);
  CHECK_EQ(states[1].s0, 0x73c19a5348fc9098);
  CHECK_EQ(states[1].s1, 0x6c96c932f21d71ee);
  xoroshiro128p first = states[0];
  CHECK_EQ(first(), 0x22145bd91204b982);
  CHECK_EQ(first(), 0x60c88516f644812e);

  xoroshiro128p mixes_to_zero(0x61c8864680b583eb);
  CHECK(mixes_to_zero() != mixes_to_zero());
}

static void arrays_of_states() {
  const kiln::stream stream;
  for (const index_t count : {0, 1, 3, 1024, 5001}) {
    std::vector<xoroshiro128p> expected;
    for (xoroshiro128p state(7, 1000); std::ssize(expected) < count; state.jump())
      expected.push_back(state);
    CHECK_EQ(kiln::to_host(kiln::create_xoroshiro128p_states(count, 7, 1000, stream), stream),
             expected);
    CHECK_EQ(tabulate(count, [](index_t i) { return xoroshiro128p(7, 1000 + i); }), expected);
  }
  CHECK_THROWS(kiln::create_xoroshiro128p_states(-1, 7), "negative");

  auto spaced = kiln::create_xoroshiro128p_states(4, 1);
  kiln::init_xoroshiro128p_states(spaced.view().slice(kiln::range{3, -1, -2}), 2);
  CHECK_EQ(kiln::to_host(spaced), std::vector{xoroshiro128p(1), xoroshiro128p(2, 1),
                                              xoroshiro128p(1, 2), xoroshiro128p(2)});

  xoroshiro128p long_way(3);
  long_way.discard(UINT64_MAX);
  long_way();
  CHECK_EQ(long_way, xoroshiro128p(3, 1));
}

template <class Generator>
static void discarding() {
  for (int drawn = 0; drawn < 5; ++drawn) {
    Generator start(11, 2);
    for (int i = 0; i < drawn; ++i)
      start();
    Generator stepped = start;
    for (int count = 0; count < 300; ++count, stepped()) {
      Generator skipped = start;
      skipped.discard(count);
      CHECK_EQ(skipped, stepped);
    }
  }
}

static void philox_of_random123() {
  struct position {
    std::uint64_t seed, subsequence, offset;
  };
  std::mt19937_64 random(1);
  std::vector<position> cases{{0, 0, 0}, {UINT64_MAX, UINT64_MAX, UINT64_MAX}};
  while (cases.size() < 2000)
    cases.push_back({random(), random(), random() >> random() % 64});
  const auto on_device = kiln::to_device(cases);
  const auto outputs = tabulate(on_device.size() * 6, [cases = on_device.view()](index_t i) {
    const auto [seed, subsequence, offset] = cases(i / 6);
    philox4x32 generator(seed, subsequence, offset);
    for (int earlier = 0; earlier < i % 6; ++earlier)
      generator();
    return generator();
  });

  const auto word = [](std::uint64_t x, int half) { return std::uint32_t(x >> 32 * half); };
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto [seed, subsequence, offset] = cases[i / 6];
    const std::uint64_t within = offset % 4 + i % 6;
    const std::uint64_t block = offset / 4 + within / 4;
    const auto expected = r123::Philox4x32()(
        {{word(block, 0), word(block, 1), word(subsequence, 0), word(subsequence, 1)}},
        {{word(seed, 0), word(seed, 1)}});
    CHECK_EQ(outputs[i], expected[within % 4]);
  }
}

/// Yields one value for ever.
template <class Word>
struct stuck {
  Word value;
  static constexpr Word min() { return 0; }
  static constexpr Word max() { return ~Word{0}; }
  Word operator()() const { return value; }
};

template <class T, class Word>
static void extreme_bits() {
  const auto results = tabulate(4, [](index_t i) {
    stuck<Word> generator{i % 2 ? ~Word{0} : 0};
    return i < 2 ? kiln::uniform<T>(generator) : kiln::normal<T>(generator);
  });
  CHECK_EQ(results[0], 0);
  CHECK_EQ(results[1], std::nextafter(T{1}, T{0}));
  CHECK(results[2] > 6 && results[2] < 9);
  CHECK_NEAR(results[3], 0, 1e-3);
}

/// By Kolmogorov and Smirnov's test, which a true sample fails once in 100,000 seeds.
template <class T, class Distribution>
static bool follows(std::vector<T> sample, Distribution share_below) {
  std::ranges::sort(sample);
  const double count = sample.size();
  for (std::size_t i = 0; i < sample.size(); ++i)
    if (!(std::abs(share_below(sample[i]) - (i + 0.5) / count) < 2.5 / std::sqrt(count)))
      return false;
  return true;
}

static double normal_share_below(double x) { return std::erfc(-x / std::sqrt(2)) / 2; }

template <class T, class Generator>
static void draws() {
  struct sample {
    T uniform, normal, standard_normal;
    int die;
  };
  const auto draw = [](index_t i) {
    Generator generator(5, i % 16);
    generator.discard(i / 16 * 64);
    return sample{kiln::uniform<T>(generator), kiln::normal<T>(generator),
                  std::normal_distribution<T>()(generator),
                  std::uniform_int_distribution(1, 6)(generator)};
  };
  std::vector<T> uniforms, normals, standard_normals;
  for (const sample& drawn : tabulate(20'000, draw)) {
    if (uniforms.size() < 500) {
      const sample expected = draw(std::ssize(uniforms));
      CHECK_EQ(drawn.uniform, expected.uniform);
      CHECK_NEAR(drawn.normal, expected.normal, 32 * std::numeric_limits<T>::epsilon());
      CHECK_EQ(drawn.die, expected.die);
    }
    uniforms.push_back(drawn.uniform);
    normals.push_back(drawn.normal);
    standard_normals.push_back(drawn.standard_normal);
  }
  CHECK(follows(uniforms, [](double x) { return x; }));
  CHECK(follows(normals, normal_share_below));
  CHECK(follows(standard_normals, normal_share_below));
}

static void uniforms_of_numba() {
  xoroshiro128p bits(1), narrow(1), wide(1);
  for (int i = 0; i < 10'000; ++i) {
    const double expected = std::ldexp(bits() >> 11, -53);
    CHECK_EQ(kiln::uniform<double>(wide), expected);
    CHECK_EQ(kiln::uniform<float>(narrow), static_cast<float>(expected));
  }
}

template <class T>
static void box_muller() {
  xoroshiro128p uniforms(1), normals(1);
  for (int i = 0; i < 10'000; ++i) {
    const long double radius = std::sqrt(-2 * std::log(1.L * kiln::uniform<T>(uniforms)));
    const long double angle = 2 * std::numbers::pi_v<long double> * kiln::uniform<T>(uniforms);
    CHECK_NEAR(kiln::normal<T>(normals), radius * std::cos(angle),
               4 * radius * std::numeric_limits<T>::epsilon());
  }
}

int main() {
  streams_of_numba();
  uniforms_of_numba();
  box_muller<float>();
  box_muller<double>();
  arrays_of_states();
  discarding<xoroshiro128p>();
  discarding<philox4x32>();
  philox_of_random123();
  extreme_bits<float, std::uint32_t>();
  extreme_bits<float, std::uint64_t>();
  extreme_bits<double, std::uint32_t>();
  extreme_bits<double, std::uint64_t>();
  draws<float, xoroshiro128p>();
  draws<double, philox4x32>();
}
