// Eigen, unmodified, with the vector instructions that it picks for the host.
// RUN: %kiln -O1 -isystem /usr/include/eigen3 %s %link -o %t && %run %t
// RUN: %kiln -O1 -isystem /usr/include/eigen3 -march=x86-64-v3 %s %link -o %t.avx2 && %run %t.avx2
#include "Inputs/same.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>

const Eigen::Vector3f gravity(0, 0, -9.8f);
const Eigen::Matrix4f lift = Eigen::Matrix4f::Identity() * 8;

Eigen::Matrix4f sample(int n) {
  Eigen::Matrix4f m;
  for (int i = 0; i < 16; ++i)
    m(i) = float((n + 1) * (i + 3) * 37 % 41) / 20 - 1;
  return m;
}

int main() {
  same(
      "matrices",
      [](int n) {
        const Eigen::Matrix4f m = sample(n) + lift;
        const Eigen::Vector4d column = m.col(1).cast<double>();
        return (m.inverse() * m.transpose()).sum() + m.maxCoeff() + column.normalized().minCoeff();
      },
      1e-5);
  same(
      "arrays",
      [](int n) {
        const Eigen::Array44f a = sample(n);
        const Eigen::Array44f b =
            a.exp() + (a + 2).log() + a.sin() + a.abs().sqrt() + (a * 3).rint();
        return b.sum() + float((a * 9).floor().cast<int>().abs().sum());
      },
      1e-5);
  same(
      "geometry",
      [](int n) {
        const Eigen::Quaternionf turn(Eigen::AngleAxisf(0.1f * n, Eigen::Vector3f::UnitX()));
        return ((turn * turn) * gravity).cross(gravity).x();
      },
      1e-4);
}
