#include "scene.hpp"

#include <limits>

namespace {

constexpr int most_bounces = 16;
constexpr float never = std::numeric_limits<float>::infinity();

float distance_to(const sphere& ball, const ray& path) {
  constexpr float least = 0.002f; // so that a path does not hit the surface that it leaves
  const vec offset = ball.centre - path.origin;
  const float closest = dot(offset, path.direction);
  const float squared_half = closest * closest - dot(offset, offset) + ball.radius * ball.radius;
  if (squared_half < 0)
    return never;
  const float half = std::sqrt(squared_half);
  if (closest - half > least)
    return closest - half;
  return closest + half > least ? closest + half : never;
}

vec sky(vec direction) {
  const float height = std::fmax(direction.y, 0.f);
  const bool is_sun = dot(direction, unit(vec{-3, 4, -1})) > 0.96f;
  return is_sun ? vec{12, 10.5f, 8}
                : (1 - height) * vec{0.8f, 0.8f, 0.85f} + height * vec{0.15f, 0.3f, 0.7f};
}

} // namespace

scene::scene() {
  std::vector<sphere> all;
  const auto add = [&](vec centre, float radius, kiln::device_owner<material> surface) {
    all.push_back({centre, radius, surface.get()});
    materials.push_back(std::move(surface));
  };
  add({0, -400, 0}, 400, kiln::make_on_device<tiles>(vec{0.7f, 0.7f, 0.7f}));
  add({-2.2f, 1, 0.4f}, 1, kiln::make_on_device<matte>(vec{0.75f, 0.2f, 0.08f}));
  add({0, 1, 0}, 1, kiln::make_on_device<glass>(1.5f));
  add({2.2f, 1, 0.4f}, 1, kiln::make_on_device<metal>(vec{0.85f, 0.85f, 0.9f}, 0.02f));
  add({-1.2f, 0.35f, -1.6f}, 0.35f, kiln::make_on_device<metal>(vec{0.9f, 0.65f, 0.2f}, 0.25f));
  add({1.1f, 0.3f, -1.8f}, 0.3f, kiln::make_on_device<matte>(vec{0.1f, 0.3f, 0.7f}));
  spheres = kiln::to_device(all);
}

vec scene::trace(ray path, generator& random) const {
  vec share{1, 1, 1};
  for (int bounce = 0; bounce < most_bounces; ++bounce) {
    const sphere* nearest = nullptr;
    float distance = never;
    for (const sphere& ball : spheres) {
      if (const float own = distance_to(ball, path); own < distance) {
        distance = own;
        nearest = &ball;
      }
    }
    if (!nearest)
      return share * sky(path.direction);
    const vec point = path.origin + distance * path.direction;
    const hit where{point, unit(point - nearest->centre)};
    share = share * nearest->surface->tint(where);
    path = {point, nearest->surface->scatter(path.direction, where, random)};
  }
  return {};
}
