// A const object with a dynamic initialiser has its value in a kernel.
// RUN: %kiln -O0 %s %link -o %t.O0 && %run %t.O0
// RUN: %kiln -O2 -g %s %link -o %t.O2 && %run %t.O2
#include "Inputs/same.hpp"

#include <array>
#include <cmath>

struct point {
  point(float x, float y) : x(x), y(y) {}
  ~point() {}
  float x, y;
};
const point gravity(0, -9.8f);
const point shifted(gravity.y * 2, std::sqrt(2.f));
inline const point corners[] = {{1, 2}, {3, 4}, {5, 6}};
const point* const favourite = &corners[int(shifted.y)];

template <int Size>
struct tables {
  static std::array<unsigned, Size> make() {
    std::array<unsigned, Size> crc{};
    for (unsigned i = 0; i < Size; ++i) {
      crc[i] = i;
      for (int bit = 0; bit < 8; ++bit)
        crc[i] = crc[i] & 1 ? 0xedb88320 ^ (crc[i] >> 1) : crc[i] >> 1;
    }
    return crc;
  }
  static inline const auto crc = make();
};

struct rule {
  virtual int apply(int x) const { return x; }
};
struct scaling : rule {
  explicit scaling(int factor) : factor(factor) {}
  int apply(int x) const override { return x * factor; }
  int factor;
};
const scaling triple(3), tenfold(10);

/// The host's own initialisers still run, and only once.
int constructions = 0;
struct tag {
  tag() { ++constructions; }
  int twice(int x) const { return 2 * x; }
};
const tag stateless;

float from_static_local(int n) {
  static const point origin(std::log(8.f), shifted.x);
  return n % 2 ? origin.x : origin.y;
}

/// Runs before the host has initialised anything here.
struct early_launch {
  float seen = on_device([](int) { return gravity.y; }, 1)[0];
};
[[gnu::init_priority(60000)]] early_launch early;

int main() {
  same("constructors", [](int n) { return gravity.y * float(n % 2) + (n % 3 ? shifted.x : 0); });
  same("arrays and pointers", [](int n) { return corners[n % 3].y + favourite->x; });
  same("a table made by a loop", [](int n) { return tables<256>::crc[n * 4]; });
  same("virtual functions", [](int n) {
    const rule& chosen = n % 2 ? triple : tenfold;
    return chosen.apply(n);
  });
  same("an object that is never read", [](int n) { return stateless.twice(n); });
  same("a static local", [](int n) { return from_static_local(n); }, 1e-7);
  CHECK_EQ(constructions, 1);
  CHECK_EQ(early.seen, -9.8f);
}
