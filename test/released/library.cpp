// Today's code loads a released library, and uses its kernel, its ufunc and its variable.
// RUN: %kiln -O1 %s %link -rdynamic -o %t
// RUN: %run %t %S/Inputs/0.1.0/libreleased.so
#include "Inputs/0.1.0/released.hpp"
#include "check.hpp"

#include <kiln/detail/ufunc_keywords.hpp>

#include <dlfcn.h>

[[kiln::kernel]] void read_count(kiln::view<int> out) { out(0) = released::threads_counted; }

int main(int /*argc*/, char** argv) {
  auto values = kiln::zeros<int>(3);
  CHECK_THROWS(kiln::launch("released::count_up", kiln::over(3), values, 5), "count_up");
  CHECK(dlopen(argv[1], RTLD_NOW));

  kiln::launch("released::count_up", kiln::over(3), values, 5);
  kiln::ufunc("released::subtract")(values, 1, values);
  CHECK_EQ(kiln::to_host(values), std::vector{4, 5, 6});

  // Its kernels would ignore a mask.
  const kiln::any_view all = values;
  const kiln::any_argument operands[] = {all, all, all};
  const auto mask = kiln::zeros<bool>(3);
  CHECK_THROWS(kiln::ufunc("released::subtract").call_any(operands, 3, nullptr, 0, {.where = mask}),
               "had no where; compile it again");

  kiln::launch(read_count, {}, values);
  CHECK_EQ(kiln::to_host(values)[0], 3);
}
