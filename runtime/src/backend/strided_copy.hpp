// A copy between two layouts of one shape, in the form that both back ends take.
#pragma once

#include <kiln/dims.hpp>

#include <cstring>
#include <vector>

namespace kiln::runtime {

struct strided_copy {
  struct axis {
    index_t extent;
    index_t from; ///< its strides, in bytes
    index_t to;
  };

  const char* from;
  char* to;
  index_t width;          ///< of a run of bytes that has no gap on either side
  std::vector<axis> axes; ///< at least one; the innermost is first

  void run_on_host() const { run_inward(axes.size() - 1, from, to); }

private:
  void run_inward(std::size_t d, const char* source, char* target) const {
    const axis along = axes[d];
    const auto each = [&](auto step) {
      for (index_t i = 0; i < along.extent; ++i)
        step(source + i * along.from, target + i * along.to);
    };
    if (d > 0)
      each([&](const char* part, char* place) { run_inward(d - 1, part, place); });
    else if (width == 4) // a constant size needs no call
      each([](const char* run, char* place) { std::memcpy(place, run, 4); });
    else if (width == 8)
      each([](const char* run, char* place) { std::memcpy(place, run, 8); });
    else
      each([&](const char* run, char* place) { std::memcpy(place, run, width); });
  }
};

} // namespace kiln::runtime
