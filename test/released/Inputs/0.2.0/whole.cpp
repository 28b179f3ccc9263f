// A kernel that only the link step compiles.
#include "added.hpp"

namespace released {
namespace {

[[kiln::kernel]] void weigh_all(kiln::view<const int> x, kiln::view<int> y) {
  if (const kiln::index_t i = kiln::grid(); i < y.size())
    y(i) = weigh(x, i) + weights[i];
}

} // namespace

void check_whole_program() {
  auto y = kiln::zeros<int>(2);
  kiln::launch(weigh_all, kiln::over(2), kiln::to_device({1, 2, 3, 4}), y);
  EXPECT(kiln::to_host(y) == std::vector{322, 442});
  kiln::launch(weigh_all, kiln::over(2), kiln::to_device({1, -2, 3, 4}), y);
  EXPECT_THROWS(kiln::synchronize(), kernel_failed, "x(first) >= 0");
}

} // namespace released
