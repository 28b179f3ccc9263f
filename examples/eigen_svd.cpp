// The singular value decompositions of a batch of 3x3 matrices, by Eigen as it comes: one matrix a
// thread, and no annotation anywhere in the library.

#include <kiln/kiln.hpp>

#include <Eigen/SVD>

#include <cstdio>
#include <random>
#include <vector>

using Eigen::Matrix3f, Eigen::Vector3f;

struct decomposition {
  Matrix3f u, v;
  Vector3f singular_values;
};

decomposition decompose(const Matrix3f& matrix) {
  const Eigen::JacobiSVD<Matrix3f> svd(matrix, Eigen::ComputeFullU | Eigen::ComputeFullV);
  return {svd.matrixU(), svd.matrixV(), svd.singularValues()};
}

[[kiln::kernel]] void decompose_all(kiln::view<const Matrix3f> matrices,
                                    kiln::view<decomposition> results) {
  const kiln::index_t i = kiln::grid();
  if (i < matrices.size())
    results(i) = decompose(matrices(i));
}

int main() {
  std::mt19937 engine(1);
  std::uniform_real_distribution<float> element(-1, 1);
  std::vector<Matrix3f> matrices(4096);
  for (Matrix3f& matrix : matrices)
    for (float& value : matrix.reshaped())
      value = element(engine);

  std::vector<decomposition> results(matrices.size());
  kiln::launch(decompose_all, kiln::over(matrices.size()), kiln::in(matrices), kiln::out(results));

  // Singular vectors are unique only up to sign, so those are checked by multiplying back.
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const auto& [u, v, values] = results[i];
    wrong += !values.isApprox(decompose(matrices[i]).singular_values, 1e-5f) ||
             !matrices[i].isApprox(u * values.asDiagonal() * v.transpose(), 1e-5f);
  }
  std::printf("%zu of %zu decompositions agree with the host\n", matrices.size() - wrong,
              matrices.size());
  return wrong == 0 ? 0 : 1;
}
