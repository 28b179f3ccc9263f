// glm, Random123, xxHash and Boost.Math, unmodified.
// RUN: %kiln -O1 %s %link -o %t && %run %t
#include "Inputs/same.hpp"

#define XXH_INLINE_ALL
#include <Random123/philox.h>
#include <Random123/threefry.h>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <xxhash.h>

namespace policies = boost::math::policies;
using quiet = policies::policy<policies::domain_error<policies::ignore_error>,
                               policies::pole_error<policies::ignore_error>,
                               policies::overflow_error<policies::ignore_error>,
                               policies::rounding_error<policies::ignore_error>,
                               policies::evaluation_error<policies::ignore_error>>;

const glm::mat4 projection = glm::perspective(1.f, 1.5f, 0.1f, 100.f);

int main() {
  same(
      "glm",
      [](int n) {
        const glm::mat4 model = glm::rotate(glm::translate(glm::mat4(1), glm::vec3(n, 2, 3)),
                                            0.1f * n, glm::normalize(glm::vec3(1, n, 2)));
        const glm::quat half = glm::slerp(glm::quat(1, 0, 0, 0), glm::quat_cast(model), 0.5f);
        return glm::length(projection * glm::inverse(model) * glm::vec4(1)) + half.w;
      },
      1e-4);
  same("Random123", [](int n) {
    const unsigned seed = n;
    return digest(r123::Philox4x32()({{seed, 1, 2, 3}}, {{4, 5}})[2],
                  r123::Philox2x64()({{seed, 1}}, {{7}})[1],
                  r123::Threefry4x64()({{seed, 1, 2, 3}}, {{4, 5, 6, 7}})[0]);
  });
  same("xxHash", [](int n) {
    unsigned char bytes[600];
    for (int i = 0; i < 600; ++i)
      bytes[i] = i * i + n;
    return digest(XXH64(bytes + n % 8, 9 * n, n), XXH32(bytes + 1, n, 0),
                  XXH3_64bits(bytes, 9 * n));
  });
  same(
      "Boost.Math",
      [](int n) {
        const double x = 0.3 * n + 0.2;
        return boost::math::gamma_p(2.5, x, quiet()) + boost::math::lgamma(x, quiet()) +
               quantile(boost::math::normal_distribution<double, quiet>(), x / 20);
      },
      1e-12);
}
