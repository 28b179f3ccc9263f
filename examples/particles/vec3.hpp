#pragma once

struct vec3 {
  float x = 0, y = 0, z = 0;

  vec3& operator+=(vec3 other);
  float squared_length() const;
};

vec3 operator+(vec3 a, vec3 b);
vec3 operator-(vec3 a, vec3 b);
vec3 operator*(float factor, vec3 v);
