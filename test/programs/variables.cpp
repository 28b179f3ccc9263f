// RUN: %kiln -O1 -Wall -Wextra -Werror %s %S/Inputs/variables.cpp %link -o %t && %run %t
#include "Inputs/variables.hpp"

#include "check.hpp"

#include <array>

struct settings {
  char mode;
  double scale;
  kiln::view<float> out;
};

[[kiln::constant]] float weights[2][2] = {{1, 2}, {3, 4}};
[[kiln::constant]] constexpr short primes[] = {2, 3, 5, 7};
[[kiln::constant]] settings current;
[[kiln::device]] kiln::float4 last[3];
[[kiln::device]] int from_startup = static_cast<int>(std::strtol("7", nullptr, 10));
[[kiln::device]] bool unused[2] = {true, false};

[[kiln::kernel]] void add_once() { total += step<int>; }

[[kiln::kernel]] void weigh() {
  [[kiln::device]] static int calls = 10;
  const kiln::index_t i = kiln::grid();
  current.out(i) = current.scale * weights[i / 2][i % 2] * kiln::ldcs(primes, i);
  if (i == 0)
    last[1] = {static_cast<float>(++calls), static_cast<float>(from_startup), 0, 0};
}

int main() {
  // Two files share one instance, whichever of them is loaded first.
  kiln::write_variable(step<int>, 5);
  kiln::launch(add_once, {1, 1});
  kiln::launch(add_twice, {1, 1});
  CHECK_EQ(kiln::read_variable(total), 115);
  kiln::write_variable(step<int>, 7);
  kiln::write_variable(total, 0);
  kiln::launch(add_twice, {1, 1});
  kiln::launch(add_once, {1, 1});
  CHECK_EQ(kiln::read_variable(total), 21);

  auto out = kiln::zeros<float>(4);
  kiln::write_variable(current, {'a', 2, out.view()});
  kiln::launch(weigh, {1, 4});
  CHECK_EQ(kiln::to_host(out), std::vector<float>{4, 12, 30, 56});
  kiln::write_variable(current.scale, 1);
  kiln::write_variable(weights, std::array{0.F, 10.F, 20.F});
  kiln::launch(weigh, {1, 4});
  CHECK_EQ(kiln::to_host(out), std::vector<float>{0, 30, 100, 28});
  CHECK_EQ(kiln::read_variable(last[1]), kiln::float4{12, 7, 0, 0});
  CHECK_EQ(kiln::read_variable(weights), std::vector<float>{0, 10, 20, 4});
  CHECK_EQ(kiln::read_variable(primes[2]), 5);

  kiln::write_variable(unused, {false, true});
  CHECK_EQ(kiln::read_variable(unused), std::vector{false, true});
  CHECK_THROWS(kiln::write_variable(weights, std::vector<float>(5)), "20 bytes", "16");
}
