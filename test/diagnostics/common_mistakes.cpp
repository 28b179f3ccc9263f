// RUN: %kiln -fsyntax-only -Xclang -verify -Xclang -verify-ignore-unexpected=note %s
// RUN: not %clangxx -DWITHOUT_PLUGIN -c -o /dev/null %s 2>&1 | FileCheck %s
// RUN: not %gxx -DWITHOUT_PLUGIN -O2 -c -o /dev/null %s 2>&1 | FileCheck %s
#include <kiln/kiln.hpp>

#include <vector>

#ifdef WITHOUT_PLUGIN

// CHECK: this code needs Kiln: compile it with
void fill(kiln::view<float> y) {
  auto kept = kiln::zeros<float>(1);
  kiln::parallel_for(4, [=](int i) { y(i) = 1; });
}

#else

[[kiln::kernel]] void scale(kiln::view<float> values, kiln::view<float, 1, kiln::c_order> dense) {}
template <class T>
[[kiln::kernel]] void generic(kiln::view<T> values) {}
[[kiln::kernel]] void twice(int) {}
[[kiln::kernel]] void twice(float) {}

// clang-format off
void launches(kiln::device_array<double>& doubles, kiln::device_array<float, 2>& matrix,
              kiln::device_array<float>& floats, kiln::view<const float> fixed,
              kiln::view<float> strided) {
  kiln::launch(scale, {}, doubles, floats); // expected-error {{does not fit the kernel's parameter 'values', of type 'kiln::view<float>': the element types differ}}
  kiln::launch(scale, {}, matrix, floats); // expected-error {{the ranks differ; use 'reshaped' or 'slice'}}
  kiln::launch(scale, {}, fixed, floats); // expected-error {{the kernel may write these const elements}}
  kiln::launch(scale, {}, floats, strided); // expected-error-re {{parameter 'dense', {{.*}} the layout may differ}}
  // expected-error@+1 {{no matching function}}
  kiln::launch(generic, {}, floats); // expected-error {{'generic' is a template, but kiln::launch needs one kernel; name its arguments, as in 'generic<float>'}}
  // expected-error@+1 {{no matching function}}
  kiln::launch(twice, {}, 1); // expected-error {{'twice' is overloaded, but kiln::launch needs one kernel}}
}

struct material {
  virtual float albedo() const { return 1; }
};

void temporaries() {
  auto dangling = kiln::zeros<float>(4).view(); // expected-warning {{will be destroyed at the end of the full-expression}}
  auto copied = kiln::to_device(std::vector<material>(4)); // expected-warning {{make them with kiln::make_on_device}}
}

#endif
