// Nothing here has a tag. The lambdas use the object through `this`, and call the other files.
#include "gas.hpp"

#include <kiln/random.hpp>

#include <cmath>
#include <functional>

using kiln::index_t;

constexpr float spacing = 1.2f;

gas::gas(std::string name, index_t count)
    : name_(std::move(name)), row_length(static_cast<int>(std::ceil(std::cbrt(count) - 1e-9))),
      walls(spacing * static_cast<float>(row_length)), position(kiln::empty<vec3>(count)),
      velocity(kiln::empty<vec3>(count)) {
  kiln::parallel_for(count, [this](index_t i) {
    const auto along = [&](index_t step) { return static_cast<float>(i / step % row_length); };
    position(i) =
        spacing * vec3{along(1), along(row_length), along(index_t{row_length} * row_length)};
    kiln::philox4x32 generator(1, i);
    const auto draw = [&] { return kiln::normal<float>(generator); };
    velocity(i) = {draw(), draw(), draw()};
  });
}

vec3 gas::force_on(index_t i) const {
  const vec3 here = position(i);
  vec3 total;
  for (const vec3& there : position)
    total += pair.force(walls.separation(here, there));
  return total;
}

void gas::step() {
  const auto drift = [this](index_t i) { position(i) += time_step / 2 * velocity(i); };
  kiln::parallel_for(position.size(), drift);
  kiln::parallel_for(position.size(),
                     [this](index_t i) { velocity(i) += time_step * force_on(i); });
  kiln::parallel_for(position.size(), drift);
}

double gas::energy() const {
  auto shares = kiln::empty<double>(position.size());
  kiln::parallel_for(shares.size(), [&](index_t i) {
    double twice = velocity(i).squared_length();
    for (const vec3& there : position)
      twice += pair.energy(walls.separation(position(i), there));
    shares(i) = twice / 2;
  });
  return kiln::reduce(shares, 0, std::plus());
}
