#include "potential.hpp"

static float cube(float x) { return x * x * x; }

static float unshifted_energy(float squared_distance) {
  const float sixth = cube(1 / squared_distance);
  return 4 * sixth * (sixth - 1);
}

potential::potential(float cutoff) : squared_cutoff(cutoff * cutoff) {}

bool potential::is_in_range(float squared_distance) const {
  return squared_distance > 0 && squared_distance < squared_cutoff;
}

vec3 potential::force(vec3 separation) const {
  const float squared = separation.squared_length();
  if (!is_in_range(squared))
    return {};
  const float inverse = 1 / squared;
  const float sixth = cube(inverse);
  return 24 * inverse * sixth * (2 * sixth - 1) * separation;
}

float potential::energy(vec3 separation) const {
  const float squared = separation.squared_length();
  return is_in_range(squared) ? unshifted_energy(squared) - unshifted_energy(squared_cutoff) : 0;
}
