// A program to stop in. The tests break at the lines that are marked.
#include <kiln/kiln.hpp>

#include <array>

struct settings {
  float gain;
  bool invert;
  short offset;
};

template <int (*Function)(int)>
struct apply {
  int operator()(int value) const { return Function(value); }
};
int twice(int value) { return 2 * value; }

float adjust(float value, settings with) {
  const float scaled = value * with.gain + with.offset;
  return with.invert ? -scaled : scaled; // in helper
}

[[kiln::kernel]] void amplify(kiln::view<const float> in, kiln::view<float> out, settings with,
                              bool enabled, int limit) {
  [[kiln::shared]] static float tile[4];
  const kiln::index_t i = kiln::grid();
  const bool is_last = i == limit - 1;
  const std::array<int, 2> pair = {limit, apply<twice>{}(limit)};
  tile[i % 4] = in(i);
  kiln::syncthreads();
  const float result = enabled ? adjust(tile[i % 4], with) : 0;
  out(i) = result + static_cast<float>(pair.at(is_last)); // in kernel
}

int main(int count, char** /*arguments*/) {
  const auto in = kiln::to_device({1.5F, 2.5F, 3.5F, 4.5F});
  auto out = kiln::zeros<float>(4);
  // With an argument, the kernel writes far out of bounds.
  const kiln::view<float> target =
      count > 1 ? kiln::view<float>(out.view().data() + 4 + (count > 2 ? 1 << 30 : 0), 4)
                : out.view();
  kiln::launch(amplify, {.grid = 1, .block = 4}, in, target, settings{2, true, 10}, true, 4);
  return kiln::to_host(out) == std::vector<float>{-9, -11, -13, -11} ? 0 : 1;
}
