// The ufuncs that the Python tests call.
#include <kiln/device.hpp>
#include <kiln/vectorize.hpp>

[[kiln::vectorize(kiln::identity(0))]] float plus(float a, float b) { return a + b; }
[[kiln::vectorize(kiln::identity(0))]] double plus(double a, double b) { return a + b; }

[[kiln::vectorize]] long minus(long a, long b) { return a - b; }

struct tally {
  double sum;
  long count;
};
[[kiln::vectorize(kiln::reorderable)]] tally merged(tally a, tally b) {
  return {a.sum + b.sum, a.count + b.count};
}

namespace rows {
[[kiln::guvectorize("(n)->(),()")]] void ends(kiln::view<const int> row, int& first, int& last) {
  first = row(0);
  last = row(row.size() - 1);
}
} // namespace rows
