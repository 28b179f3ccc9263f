// A path tracer whose materials are classes with virtual functions. One file's kernels construct
// them, a second file defines them, and this file's kernel calls them.
// Usage: path_tracer [PICTURE.png [WIDTH [SAMPLES]]]

#include "scene.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

using kiln::index_t;
using pixel = std::array<unsigned char, 3>;

static pixel develop(vec light) {
  const auto channel = [](float value) {
    return static_cast<unsigned char>(255 * std::sqrt(std::min(value, 1.f)));
  };
  return {channel(light.x), channel(light.y), channel(light.z)};
}

static std::vector<pixel> render(const scene& world, int width, int height, int samples) {
  auto picture = kiln::empty<pixel>(height, width);
  kiln::parallel_for(height, width, [&](index_t row, index_t column) {
    generator random(1, row * width + column);
    const auto across = [&](index_t place, int extent) {
      return (static_cast<float>(place) + kiln::uniform<float>(random) -
              static_cast<float>(extent) / 2) /
             static_cast<float>(width);
    };
    vec total;
    for (int sample = 0; sample < samples; ++sample) {
      const vec direction{across(column, width), -across(row, height) - 0.14f, 1.05f};
      total = total + world.trace({{0, 1.9f, -8}, unit(direction)}, random);
    }
    picture(row, column) = develop(1 / static_cast<float>(samples) * total);
  });
  return kiln::to_host(picture);
}

int main(int argc, char** argv) try {
  const char* const path = argc > 1 ? argv[1] : "path_tracer.png";
  const long width = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 768;
  const long samples = argc > 3 ? std::strtol(argv[3], nullptr, 10) : 256;
  if (argc > 4 || width < 32 || width > 8192 || samples < 1 || samples > 65536) {
    std::fputs(
        "Usage: path_tracer [PICTURE.png [WIDTH [SAMPLES]]], with a width of 32 to 8192 and 1 "
        "to 65536 samples\n",
        stderr);
    return 2;
  }

  const int columns = static_cast<int>(width), rows = columns / 2;
  const std::vector<pixel> picture = render(scene(), columns, rows, static_cast<int>(samples));
  const pixel red_ball = picture[rows / 2 * columns + columns * 7 / 32];
  if (red_ball[0] <= red_ball[1] || red_ball[1] <= red_ball[2]) {
    std::fputs("The red ball is not red.\n", stderr);
    return 1;
  }
  if (!stbi_write_png(path, columns, rows, 3, picture.data(), 3 * columns)) {
    std::perror(path);
    return 1;
  }
  std::printf("Traced %ld paths on %s. Wrote %s\n", samples * columns * rows,
              kiln::properties().name, path);
} catch (const kiln::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
