// The acceleration of each body by all the others.

#include "harness/problem.hpp"

#include <cmath>

namespace nbody {

using namespace bench;

struct body {
  float x, y, z, mass;
};
struct vector3 {
  float x, y, z;
};

[[kiln::kernel]] void kernel(kiln::view<vector3> acceleration, kiln::view<const body> bodies,
                             float softening) {
  const index_t i = kiln::grid();
  if (i >= bodies.size())
    return;
  const body self = bodies(i);
  vector3 sum = {};
  for (index_t j = 0; j < bodies.size(); ++j) {
    const body other = bodies(j);
    const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
    const float squared = dx * dx + dy * dy + dz * dz + softening;
    const float pull = other.mass / (squared * std::sqrt(squared));
    sum.x += pull * dx;
    sum.y += pull * dy;
    sum.z += pull * dz;
  }
  acceleration(i) = sum;
}

void plain(float* acceleration, const float* bodies, float softening, index_t n);
void tuned(float* acceleration, const float* bodies, float softening, int n);
void reference(double* acceleration, const float* bodies, float softening, index_t n);

const registration registered("nbody", [](problem& p) {
  constexpr index_t n = 65536;
  constexpr float softening = 100;
  const auto a = p.output<float>(3 * n);
  // Spread out, so that the accelerations are modest and rounding in their sums is too.
  const float* bodies = p.input<float>(4 * n, 0, 10000);
  p.tolerance = 1e-3;

  p.reference = [=] { launch_cuda(reference, cover(n, 128), a.expected, bodies, softening, n); };
  p.plain = [=](dims block) { launch_cuda(plain, cover(n, block), a.data, bodies, softening, n); };
  p.tuned = [=](dims block) { launch_cuda(tuned, cover(n, block), a.data, bodies, softening, n); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, cover(n, block), kiln::device_view(reinterpret_cast<vector3*>(a.data), n),
                 kiln::device_view(reinterpret_cast<const body*>(bodies), n), softening);
  };
});

} // namespace nbody
