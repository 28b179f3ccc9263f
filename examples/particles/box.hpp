#pragma once

#include "vec3.hpp"

/// A cube whose opposite faces are joined.
class box {
public:
  explicit box(float side);

  /// The shortest way from `b` to `a`.
  vec3 separation(vec3 a, vec3 b) const;

private:
  float nearest(float distance) const;

  float side;
  float inverse_side;
};
