#include <kiln/kiln.hpp>

#include <cstdio>

int twice(int x);

[[kiln::kernel]] void answer(kiln::view<int> out) { out(0) = twice(21); }

int main() {
  int result[1];
  kiln::launch(answer, {}, kiln::out(result));
  std::printf("%d\n", result[0]);
}
