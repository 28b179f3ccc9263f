#include "vec3.hpp"

vec3& vec3::operator+=(vec3 other) { return *this = *this + other; }
float vec3::squared_length() const { return x * x + y * y + z * z; }

vec3 operator+(vec3 a, vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
vec3 operator-(vec3 a, vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
vec3 operator*(float factor, vec3 v) { return {factor * v.x, factor * v.y, factor * v.z}; }
