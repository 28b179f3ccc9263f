// The program reads its own output, so that a GPU's is checked too.
// RUN: %kiln -O2 -D_FORTIFY_SOURCE=2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include <kiln/kiln.hpp>

#include "check.hpp"

#include <array>
#include <complex>
#include <string_view>
#include <tuple>

#include <unistd.h>

enum class colour : char { red = 65 };

[[kiln::kernel]] void speak(int one, __int128_t wide) {
  kiln::print("100%d", -one, 255U * one, std::uint8_t{7}, 'x', one == 1, ~0ULL, colour::red);
  kiln::print(1.5F * one, kiln::float16(0.25), kiln::bfloat16(-3), std::complex(1.0, -2.0));
  kiln::print(std::tuple(1, "two", std::pair(false, 3)), std::array{9}, kiln::block_dim(),
              kiln::grid<2>(), kiln::int2{4, 5});
  kiln::print(wide, -wide, wide * (one - 1), std::string_view("abcdef", 6).substr(one, 3), nullptr);
  kiln::print();
  std::printf("%d %5.2f %zu %c%c %hhd %%z %s\n", one, 2.5F, sizeof wide, 'a', 'b', 3, "end");
  std::puts("50%");
  std::putchar('!');
}

int main() {
  std::FILE* const captured = std::tmpfile();
  dup2(fileno(captured), STDOUT_FILENO);
  kiln::launch(speak, {1, 1}, 1, __int128_t{1} << 100);
  kiln::synchronize();
  std::fflush(stdout);

  char text[1024] = {};
  CHECK(pread(STDOUT_FILENO, text, sizeof text - 1, 0) > 0);
  CHECK_EQ(+text, "100%d -1 255 7 x True 18446744073709551615 65\n"
                  "1.500000 0.250000 -3.000000 (1.000000-2.000000j)\n"
                  "(1, two, (False, 3)) (9,) (1, 1, 1) (0, 0) (4, 5)\n"
                  "1267650600228229401496703205376 -1267650600228229401496703205376 0 bcd None\n"
                  "\n"
                  "1  2.50 16 ab 3 %z end\n"
                  "50%\n"
                  "!");
}
