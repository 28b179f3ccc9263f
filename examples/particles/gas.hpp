#pragma once

#include "box.hpp"
#include "potential.hpp"

#include <kiln/kiln.hpp>

#include <string>

/// Particles in a box, which all act on each other.
class gas {
public:
  gas(std::string name, kiln::index_t count);

  const std::string& name() const { return name_; }
  void step();
  double energy() const;

private:
  vec3 force_on(kiln::index_t i) const;

  std::string name_; // no kernel reads it, so it stays on the host
  float time_step = 0.002f;
  int row_length;
  box walls;
  potential pair{2.f};
  kiln::device_array<vec3> position, velocity;
};
