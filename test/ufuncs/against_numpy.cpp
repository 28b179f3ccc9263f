// Random shapes, strides, types and overlaps give NumPy's results, and change no other byte.
//
// REQUIRES: numpy
// RUN: %numpy_python -W ignore %S/Inputs/numpy_cases.py 1 1000 %t.cases
// RUN: %kiln -O1 %s %link -o %t
// RUN: %run %t %t.cases
// RUN: %run KILN_PLAN_FOR_GPU=1 %t %t.cases
#include "check.hpp"

#include <kiln/kiln.hpp>

#include <complex>
#include <fstream>
#include <string>

template <class T>
[[kiln::vectorize(kiln::types<std::uint8_t, std::int32_t, float, std::complex<double>>,
                  kiln::identity(0))]] T
add(T a, T b) {
  return static_cast<T>(a + b);
}

template <class T>
[[kiln::vectorize(kiln::types<std::int16_t, double>)]] T subtract(T a, T b) {
  return static_cast<T>(a - b);
}

[[kiln::guvectorize("(m,n),(n)->(m)")]] void matvec(kiln::view<const float, 2> matrix,
                                                    kiln::view<const float, 1, kiln::c_order> x,
                                                    kiln::view<float> y) {
  for (kiln::index_t i = 0; i < y.size(); ++i) {
    y(i) = 0;
    for (kiln::index_t j = 0; j < x.size(); ++j)
      y(i) += matrix(i, j) * x(j);
  }
}

namespace {

using numbers = std::vector<kiln::index_t>;
using bytes = std::vector<char>;

std::ifstream file;

template <class T = kiln::index_t>
T next() {
  T value{};
  file >> value;
  return value;
}

numbers next_numbers(kiln::index_t count) {
  numbers values(count);
  for (kiln::index_t& value : values)
    value = next();
  return values;
}

bytes next_bytes(std::size_t count) {
  bytes values(count);
  file.read(values.data(), static_cast<std::streamsize>(count));
  return values;
}

struct described {
  std::string dtype;
  kiln::index_t offset = 0;
  numbers shape = {};
  numbers strides = {};

  void read_geometry() {
    shape = next_numbers(next());
    strides = next_numbers(std::ssize(shape));
  }
};

bool is_right(const kiln::any_array& result, const described& wanted, bool has_numpy_layout) {
  if (wanted.dtype == "none")
    return result.type() == kiln::type();
  const kiln::any_view made = result.view();
  if (made.dtype() != kiln::type::parse(wanted.dtype) ||
      numbers(made.shape(), made.shape() + made.rank()) != wanted.shape)
    return false;
  bytes values(made.size_bytes());
  kiln::copy_to_host(made, values.data());
  bool same = values == next_bytes(values.size());
  for (int d = 0; d < made.rank() && has_numpy_layout && !made.empty(); ++d)
    same &= made.shape(d) == 1 || made.byte_stride(d) == wanted.strides[d];
  return same;
}

bool passes(const std::string& kind) {
  const kiln::ufunc function(next<std::string>());
  kiln::reduce_options options;
  if (kind == "reduce") {
    options.keepdims = next() != 0;
    options.initial = next() ? kiln::any_scalar(3) : kiln::any_scalar();
    options.axes = next_numbers(next());
  }
  std::vector<described> arrays(next());
  for (described& array : arrays) {
    array = {next<std::string>(), next()};
    array.read_geometry();
  }
  described wanted = {next<std::string>()};
  if (wanted.dtype != "none")
    wanted.read_geometry();
  const auto size = next<std::size_t>();
  file.ignore();
  kiln::device_array<char> memory = kiln::to_device(next_bytes(size));
  const bytes after = next_bytes(size);

  std::vector<kiln::any_view> views;
  for (const described& array : arrays)
    views.emplace_back(kiln::type::parse(array.dtype), memory.data() + array.offset, array.shape,
                       array.strides);
  kiln::any_array result;
  if (kind == "reduce") {
    options.out = views.size() > 1 ? views[1] : kiln::any_view();
    result = function.reduce(views[0], options);
  } else {
    const std::vector<kiln::any_argument> arguments(views.begin(), views.end());
    function.call_any(arguments.data(), arguments.size(), &result, 1);
  }
  return is_right(result, wanted, *function.layout() == 0) && kiln::to_host(memory) == after;
}

} // namespace

int main(int /*count*/, char** arguments) {
  file.open(arguments[1], std::ios::binary);
  int passed = 0;
  for (std::string kind; file >> kind; ++passed) {
    const auto start = file.tellg();
    if (!passes(kind)) {
      std::string line;
      std::getline(file.seekg(start), line);
      CHECK_EQ(kind + line, "");
      break;
    }
  }
  CHECK_EQ(passed, 1000);
}
