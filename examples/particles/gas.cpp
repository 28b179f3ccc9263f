// Nothing here has a tag. The lambdas use the object through `this`, and call the other files.
#include "gas.hpp"

#include <kiln/algorithm.hpp>
#include <kiln/random.hpp>

#include <cmath>
#include <functional>
#include <ranges>

using kiln::index_t;

constexpr float spacing = 1.2f;

gas::gas(std::string name, index_t count)
    : name_(std::move(name)), row_length(static_cast<int>(std::ceil(std::cbrt(count) - 1e-9))),
      walls(spacing * static_cast<float>(row_length)),
      grid(spacing * static_cast<float>(row_length), cutoff), position(count), velocity(count),
      next_position(count), next_velocity(count), cell(count), order(count),
      starts(grid.count() + 1) {
  kiln::parallel_for(count, [this](index_t i) {
    const auto along = [&](index_t step) { return static_cast<float>(i / step % row_length); };
    position(i) =
        spacing * vec3{along(1), along(row_length), along(index_t{row_length} * row_length)};
    kiln::philox4x32 generator(1, i);
    const auto draw = [&] { return kiln::normal<float>(generator); };
    velocity(i) = {draw(), draw(), draw()};
  });
}

void gas::sort_into_cells() {
  kiln::parallel_for(cell.size(), [this](index_t i) {
    cell(i) = grid.cell_of(position(i));
    order(i) = static_cast<int>(i);
  });
  kiln::sort_by_key(cell, order);
  kiln::transform(order, kiln::zip(next_position, next_velocity),
                  [this](int i) { return std::tuple(position(i), velocity(i)); });
  std::swap(position, next_position);
  std::swap(velocity, next_velocity);
  kiln::lower_bound(cell, std::views::iota(0U, grid.count() + 1), starts);
}

void gas::for_each_neighbour(index_t i, auto visit) const {
  const vec3 here = position(i);
  grid.for_each_around(here, [&](unsigned near) {
    for (int other = starts(near), end = starts(near + 1); other < end; ++other)
      visit(walls.separation(here, position(other)));
  });
}

void gas::step() {
  const auto drift = [this](index_t i) { position(i) += time_step / 2 * velocity(i); };
  kiln::parallel_for(position.size(), drift);
  sort_into_cells();
  kiln::parallel_for(position.size(), [this](index_t i) {
    vec3 force;
    for_each_neighbour(i, [&](vec3 separation) { force += pair.force(separation); });
    velocity(i) += time_step * force;
  });
  kiln::parallel_for(position.size(), drift);
}

double gas::energy() {
  sort_into_cells();
  const auto share = [this](index_t i) {
    double twice = velocity(i).squared_length();
    for_each_neighbour(i, [&](vec3 separation) { twice += pair.energy(separation); });
    return twice / 2;
  };
  return kiln::reduce(std::views::iota(index_t{0}, position.size()) | std::views::transform(share),
                      0, std::plus());
}
