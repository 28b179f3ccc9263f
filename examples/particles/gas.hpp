#pragma once

#include "box.hpp"
#include "cells.hpp"
#include "potential.hpp"

#include <kiln/kiln.hpp>

#include <string>

/// Particles in a box, which act on those nearby. They are kept in the order of their cells.
class gas {
public:
  gas(std::string name, kiln::index_t count);

  const std::string& name() const { return name_; }
  void step();
  double energy();

private:
  static constexpr float cutoff = 2;

  void sort_into_cells();
  /// Calls `visit(separation)` for each particle that may be in range of number `i`.
  void for_each_neighbour(kiln::index_t i, auto visit) const;

  std::string name_; // no kernel reads it, so it stays on the host
  float time_step = 0.002f;
  int row_length;
  box walls;
  cells grid;
  potential pair{cutoff};
  kiln::device_array<vec3> position, velocity, next_position, next_velocity;
  kiln::device_array<unsigned> cell;
  kiln::device_array<int> order;
  /// For each cell, its first particle; and at the end, their number.
  kiln::device_array<int> starts;
};
