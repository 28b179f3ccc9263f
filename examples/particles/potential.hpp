#pragma once

#include "vec3.hpp"

/// The Lennard-Jones potential, in units of its own length and depth.
class potential {
public:
  explicit potential(float cutoff);

  /// On the particle that `separation` points to. A particle exerts none on itself.
  vec3 force(vec3 separation) const;
  float energy(vec3 separation) const;

private:
  bool is_in_range(float squared_distance) const;

  float squared_cutoff;
};
