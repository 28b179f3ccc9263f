// An argument of the wrong type gives one error, which says what is wanted.
// RUN: %kiln -fsyntax-only -ferror-limit=0 -Xclang -verify -Xclang -verify-ignore-unexpected=note %s
// clang-format off
#include <kiln/algorithm.hpp>

#include <ranges>
#include <string>
#include <vector>

struct point {
  float x, y;
};
struct huge {
  char bytes[513];
};

void mistakes(kiln::device_array<float>& x, const kiln::device_array<float>& fixed, kiln::device_array<point>& points,
              kiln::device_array<huge>& large, kiln::device_array<int>& counts, std::vector<float>& host, kiln::stream_ref stream) {
  kiln::sort(host); // expected-error@*:* {{a kernel cannot use a range that refers to an object of the host; copy a container with kiln::to_device}}
  kiln::argmin(x | std::views::reverse); // expected-error@*:* {{pipe an array as x.view() | ...}}
  kiln::argmin(x.view().reshaped(2, 2).transposed() | std::views::take(3)); // expected-error@*:* {{a piped view in Fortran order}}
  kiln::count_if(points, &point::x); // expected-error@*:* {{must take one element and return a bool}}
  kiln::sort(x.data()); // expected-error@*:* {{takes an array, a typed view, or a random-access range}}
  kiln::argmin(std::views::iota(0)); // expected-error@*:* {{a range must have a size}}
  kiln::sort(fixed); // expected-error@*:* {{writes to an argument whose elements are const, or are computed}}
  kiln::sort(large); // expected-error@*:* {{have at most 512 bytes}}
  kiln::sort(points); // expected-error@*:* {{the elements need an operator<, or a comparison that takes two of them and returns a bool}}
  kiln::sort(x, stream); // expected-error@*:* {{a stream or a workspace comes last; before it, pass the operation, or {} for the default}}
  kiln::inclusive_scan(x, x, [](float a) { return a; }); // expected-error@*:* {{this operation must take two values of the result's type, and return one}}
  kiln::inclusive_scan(x, points); // expected-error@*:* {{to map elements first, use std::views::transform}}
  kiln::reduce(x.view() | std::views::reverse, 0.f, [](point a, point) { return a; }); // expected-error@*:* {{this operation must take two values}}
  kiln::transform(x, points, [](float a) { return a; }); // expected-error@*:* {{must take one element, and return what the output holds}}
  kiln::copy_if(x, x, [](float, float) { return true; }); // expected-error@*:* {{must take one element and return a bool}}
  kiln::unique_copy(points, points); // expected-error@*:* {{need an operator==}}
  kiln::fill(x, point{}); // expected-error@*:* {{do not convert to the elements of its output}}
  kiln::histogram(x, counts); // expected-error@*:* {{takes the bin of each element as an integer}}
  kiln::segmented_reduce(x, x, x, 0); // expected-error@*:* {{counts, indices and offsets are integers}}
  kiln::argmax_into(counts, x); // expected-error@*:* {{is left in an array or a view of kiln::index_t}}
  kiln::zip(kiln::zeros<int>(3)); // expected-error@*:* {{kiln::zip does not keep a temporary array alive}}
}
