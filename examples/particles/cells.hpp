#pragma once

#include "vec3.hpp"

/// Divides a box into cubes that are at least `reach` wide, so that a particle acts only on those
/// in its own cube and in the 26 around it.
class cells {
public:
  /// The box must be three times as wide as `reach`.
  cells(float side, float reach);

  unsigned count() const;
  unsigned cell_of(vec3 position) const;

  /// Calls `visit(cell)` for each of the 27.
  template <class Visit>
  void for_each_around(vec3 position, Visit visit) const {
    const int x = layer(position.x), y = layer(position.y), z = layer(position.z);
    for (int k = z - 1; k <= z + 1; ++k)
      for (int j = y - 1; j <= y + 1; ++j)
        for (int i = x - 1; i <= x + 1; ++i)
          visit(number(wrapped(i), wrapped(j), wrapped(k)));
  }

private:
  int layer(float coordinate) const;
  int wrapped(int layer) const;
  unsigned number(int x, int y, int z) const;

  float inverse_side;
  int layers;
};
