#pragma once

#include <cmath>

struct vec {
  float x = 0, y = 0, z = 0;

  friend vec operator+(vec a, vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend vec operator-(vec a, vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend vec operator*(vec a, vec b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend vec operator*(float a, vec b) { return vec{a, a, a} * b; }
  friend float dot(vec a, vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend vec unit(vec a) { return 1 / std::sqrt(dot(a, a)) * a; }
};

struct ray {
  vec origin;
  vec direction; ///< of length 1
};

struct hit {
  vec point;
  vec normal; ///< outwards
};
