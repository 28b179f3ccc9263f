#include "cells.hpp"

#include <algorithm>
#include <cmath>

cells::cells(float side, float reach)
    : inverse_side(1 / side), layers(static_cast<int>(side / reach)) {}

unsigned cells::count() const { return layers * layers * layers; }

unsigned cells::cell_of(vec3 position) const {
  return number(layer(position.x), layer(position.y), layer(position.z));
}

int cells::layer(float coordinate) const {
  const float turns = coordinate * inverse_side;
  return std::min(static_cast<int>((turns - std::floor(turns)) * static_cast<float>(layers)),
                  layers - 1);
}

int cells::wrapped(int layer) const { return layer < 0 ? layers - 1 : layer < layers ? layer : 0; }

unsigned cells::number(int x, int y, int z) const { return (z * layers + y) * layers + x; }
