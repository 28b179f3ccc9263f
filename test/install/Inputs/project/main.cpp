#include <kiln/kiln.hpp>

#include <cstdio>

// A launch by name gives the linker no reason to keep either library.
int main() {
  auto value = kiln::zeros<int>(1);
  kiln::launch("add", {}, value, 6);
  kiln::launch("multiply", {}, value, 7);
  std::printf("%d\n", kiln::to_host(value)[0]);
}
