#include "materials.hpp"

static vec any_direction(generator& random) {
  const auto draw = [&] { return kiln::normal<float>(random); };
  return unit(vec{draw(), draw(), draw()});
}

static vec mirrored(vec direction, vec normal) {
  return direction - 2 * dot(direction, normal) * normal;
}

matte::matte(vec colour) : colour(colour) {}

vec matte::scatter(vec /*incoming*/, const hit& where, generator& random) const {
  return unit(where.normal + 0.999f * any_direction(random));
}

vec matte::tint(const hit& /*where*/) const { return colour; }

vec tiles::tint(const hit& where) const {
  const bool is_dark =
      static_cast<int>(std::floor(where.point.x) + std::floor(where.point.z)) % 2 != 0;
  return (is_dark ? 0.35f : 1) * matte::tint(where);
}

metal::metal(vec colour, float roughness) : matte(colour), roughness(roughness) {}

vec metal::scatter(vec incoming, const hit& where, generator& random) const {
  return unit(mirrored(incoming, where.normal) + roughness * any_direction(random));
}

glass::glass(float refractive_index) : refractive_index(refractive_index) {}

vec glass::scatter(vec incoming, const hit& where, generator& random) const {
  const bool enters = dot(incoming, where.normal) < 0;
  const vec facing = (enters ? 1.f : -1.f) * where.normal;
  const float ratio = enters ? 1 / refractive_index : refractive_index;
  const float cosine = -dot(incoming, facing);
  const float squared_cosine_after = 1 - ratio * ratio * (1 - cosine * cosine);

  // Schlick's approximation of the share that is reflected.
  const float head_on = std::pow((1 - ratio) / (1 + ratio), 2.f);
  const float reflected = head_on + (1 - head_on) * std::pow(1 - cosine, 5.f);
  if (squared_cosine_after < 0 || kiln::uniform<float>(random) < reflected)
    return mirrored(incoming, facing);
  return unit(ratio * incoming + (ratio * cosine - std::sqrt(squared_cosine_after)) * facing);
}

vec glass::tint(const hit& /*where*/) const { return {1, 1, 1}; }
