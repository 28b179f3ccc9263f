// Heat flows across a plate from a hot ring and a hot bar to its cold edges.
// Usage: heat_plate [PICTURE.png [STEPS]]

#include <kiln/kiln.hpp>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

using kiln::index_t;
using plate = kiln::view<const float, 2>;

constexpr index_t rows = 256;
constexpr index_t columns = 384;

// These two are ordinary functions. The kernel calls them, and so does the host.

bool is_heater(index_t row, index_t column) {
  const index_t squared = (row - 110) * (row - 110) + (column - 130) * (column - 130);
  const bool on_ring = squared > 56 * 56 && squared < 62 * 62;
  const bool on_bar = row > 70 && row < 210 && column > 280 && column < 288;
  return on_ring || on_bar;
}

float next_temperature(plate now, index_t row, index_t column) {
  if (row == 0 || column == 0 || row == rows - 1 || column == columns - 1)
    return 0;
  if (is_heater(row, column))
    return 1;
  const float neighbours =
      now(row - 1, column) + now(row + 1, column) + now(row, column - 1) + now(row, column + 1);
  return now(row, column) + 0.24f * (neighbours - 4 * now(row, column));
}

[[kiln::kernel]] void step(plate now, kiln::view<float, 2> next) {
  const auto [column, row] = kiln::grid<2>();
  if (row < rows && column < columns)
    next(row, column) = next_temperature(now, row, column);
}

std::vector<float> simulate_on_device(int steps) {
  auto now = kiln::zeros<float>(rows, columns);
  auto next = kiln::empty<float>(rows, columns);
  for (int i = 0; i < steps; ++i) {
    kiln::launch(step, kiln::over(columns, rows), now, next);
    std::swap(now, next);
  }
  return kiln::to_host(now);
}

std::vector<float> simulate_on_host(int steps) {
  std::vector<float> now(rows * columns);
  std::vector<float> next(rows * columns);
  for (int i = 0; i < steps; ++i) {
    for (index_t row = 0; row < rows; ++row)
      for (index_t column = 0; column < columns; ++column)
        next[row * columns + column] = next_temperature({now.data(), rows, columns}, row, column);
    std::swap(now, next);
  }
  return now;
}

/// Black through red and yellow to white.
bool write_picture(const char* path, const std::vector<float>& temperatures) {
  std::vector<unsigned char> pixels;
  for (const float temperature : temperatures)
    for (int channel = 0; channel < 3; ++channel)
      pixels.push_back(255 * std::clamp(3 * temperature - channel, 0.f, 1.f));
  return stbi_write_png(path, columns, rows, 3, pixels.data(), 3 * columns) != 0;
}

int main(int argc, char** argv) try {
  const char* const path = argc > 1 ? argv[1] : "heat_plate.png";
  char* rest = nullptr;
  const long steps = argc > 2 ? std::strtol(argv[2], &rest, 10) : 2000;
  if (argc > 3 || steps < 1 || steps > 1'000'000 || (rest && *rest)) {
    std::fputs("Usage: heat_plate [PICTURE.png [STEPS]], with 1 to 1000000 steps\n", stderr);
    return 2;
  }

  const std::vector<float> result = simulate_on_device(steps);
  // A GPU fuses a multiplication and an addition, so the last bits may differ.
  const auto is_close = [](float a, float b) { return std::abs(a - b) < 1e-4f; };
  if (!std::ranges::equal(result, simulate_on_host(steps), is_close)) {
    std::fputs("The device's result differs from the host's.\n", stderr);
    return 1;
  }
  if (!write_picture(path, result)) {
    std::perror(path);
    return 1;
  }
  std::printf("%ld steps on %s agree with the host. Wrote %s\n", steps, kiln::properties().name,
              path);
} catch (const kiln::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
