#pragma once

#include "materials.hpp"

#include <kiln/kiln.hpp>

#include <vector>

struct sphere {
  vec centre;
  float radius;
  const material* surface;
};

class scene {
public:
  scene();

  /// The light that arrives along one random path.
  vec trace(ray path, generator& random) const;

private:
  std::vector<kiln::device_owner<material>> materials;
  kiln::device_array<sphere> spheres;
};
