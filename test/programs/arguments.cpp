// Arguments arrive intact however the host's calling convention would pass them, and a number that
// does not fit its parameter is refused.
// RUN: %kiln -O2 %s %link -o %t && %run %t
#include <kiln/kiln.hpp>

#include "check.hpp"

#include <array>
#include <limits>
#include <tuple>

struct vector3 {
  float x, y, z;
  bool operator==(const vector3&) const = default;
};
struct nothing {};
struct three_bytes {
  unsigned char r, g, b;
  bool operator==(const three_bytes&) const = default;
};
struct flags {
  unsigned low : 3;
  int high : 20;
  bool operator==(const flags&) const = default;
};
struct [[gnu::packed]] unaligned {
  char tag;
  double value;
  bool operator==(const unaligned& other) const { return tag == other.tag && value == other.value; }
};
struct alignas(64) overaligned {
  std::array<int, 100> values;
  bool operator==(const overaligned&) const = default;
};
union either {
  float real;
  int whole;
  bool operator==(const either& other) const { return whole == other.whole; }
};
enum class colour : char { red = 3 };

/// The small neighbours show a parameter that is misplaced.
template <class T>
[[kiln::kernel]] void echo(char before, nothing /*unused*/, T value, short after, T* out) {
  if (before == 'b' && after == 300)
    *out = value;
}

template <class T, class Argument>
static T echoed(const Argument& value) {
  auto out = kiln::zeros<T>(1);
  kiln::launch(echo<T>, {}, 'b', nothing{}, value, 300, out.data());
  return kiln::to_host(out)[0];
}

template <class T>
static bool arrives(const T& value) {
  return echoed<T>(value) == value;
}

static void layouts() {
  CHECK(arrives(vector3{1, 2, 3}));
  CHECK(arrives(three_bytes{4, 5, 6}));
  CHECK(arrives(std::tuple<char, double, int>{'a', 2.5, -7}));
  CHECK(arrives(std::pair{true, vector3{7, 8, 9}}));
  CHECK(arrives(flags{5, -1000}));
  CHECK(arrives(unaligned{'t', 0.1}));
  CHECK(arrives(either{.whole = 42}));
  CHECK(arrives(colour::red));
  CHECK(arrives((__int128_t{3} << 100) + 1));
  overaligned large{};
  large.values.front() = 1;
  large.values.back() = 2;
  CHECK(arrives(large));
}

static void numbers() {
  CHECK_EQ(echoed<int>(std::size_t{7}), 7);
  CHECK_EQ(echoed<int>(-3.0), -3);
  CHECK_EQ(echoed<float>(0.1), 0.1F);
  CHECK_EQ(echoed<float>(3), 3.F);
  CHECK_EQ(echoed<bool>(1), true);
  CHECK_THROWS(echoed<int>(std::int64_t{1} << 31), "echo", "argument 3 ('value')", "2147483648");
  CHECK_THROWS(echoed<int>(2.5), "2.5");
  CHECK_THROWS(echoed<int>(std::numeric_limits<double>::quiet_NaN()), "argument 3");
  CHECK_THROWS(echoed<unsigned>(-1), "-1");
  CHECK_THROWS(echoed<bool>(2), "argument 3");
}

[[kiln::kernel]] void no_parameters() {}
static void untagged() {}

int main() {
  layouts();
  numbers();
  kiln::launch(no_parameters, {});
  kiln::synchronize();
  CHECK_THROWS(kiln::launch(untagged, {}), "not a kernel");
}
