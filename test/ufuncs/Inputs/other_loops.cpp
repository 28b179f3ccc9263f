#include <kiln/kiln.hpp>

[[kiln::vectorize]] static int private_loop(int x) { return x + 100; }

// calls.cpp has a public loop of this name, and is loaded first.
[[kiln::vectorize]] static int shadowed(int x, int y) { return x + y; }

int other_shadowed(int x) { return kiln::to_host(kiln::ufunc("shadowed")(x, x).as<int, 0>())[0]; }

int other_private_loop(int x) {
  return kiln::to_host(kiln::ufunc("private_loop")(x).as<int, 0>())[0];
}

[[kiln::guvectorize("(n),(n)->()")]] void dot(kiln::view<const float> a, kiln::view<const float> b,
                                              float& sum) {
  sum = 0;
  for (kiln::index_t i = 0; i < a.size(); ++i)
    sum += a(i) * b(i);
}
