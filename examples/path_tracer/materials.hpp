#pragma once

#include "geometry.hpp"

#include <kiln/random.hpp>

using generator = kiln::philox4x32;

class material {
public:
  virtual ~material() = default;
  /// The direction in which a path goes on.
  virtual vec scatter(vec incoming, const hit& where, generator& random) const = 0;
  /// The share of each colour that it passes on.
  virtual vec tint(const hit& where) const = 0;
};

class matte : public material {
public:
  explicit matte(vec colour);
  vec scatter(vec incoming, const hit& where, generator& random) const override;
  vec tint(const hit& where) const override;

private:
  vec colour;
};

class tiles : public matte {
public:
  using matte::matte;
  vec tint(const hit& where) const override;
};

class metal : public matte {
public:
  metal(vec colour, float roughness);
  vec scatter(vec incoming, const hit& where, generator& random) const override;

private:
  float roughness;
};

class glass : public material {
public:
  explicit glass(float refractive_index);
  vec scatter(vec incoming, const hit& where, generator& random) const override;
  vec tint(const hit& where) const override;

private:
  float refractive_index;
};
