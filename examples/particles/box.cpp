#include "box.hpp"

#include <cmath>

box::box(float side) : side(side), inverse_side(1 / side) {}

float box::nearest(float distance) const {
  return distance - side * std::rint(distance * inverse_side);
}

vec3 box::separation(vec3 a, vec3 b) const {
  const vec3 direct = a - b;
  return {nearest(direct.x), nearest(direct.y), nearest(direct.z)};
}
