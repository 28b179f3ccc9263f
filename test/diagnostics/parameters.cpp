// What cannot cross into a kernel, and launches by name that no kernel fits.
// RUN: %kiln -fsyntax-only -ferror-limit=0 -Xclang -verify -Xclang -verify-ignore-unexpected=note %s
#include <kiln/kiln.hpp>

#include <functional>

struct shape {
  virtual int sides() const;
};
struct holder {
  std::vector<int> cells; // expected-error {{'h.cells' cannot be passed to a kernel}}
};
struct huge {
  char bytes[32765];
};
template <int Depth>
struct nest {
  nest<Depth - 1> inner; // expected-error {{nests more than 64 levels deep}}
};
template <>
struct nest<0> {
  int value;
};

[[kiln::kernel]] void reference(const int& n) {}         // expected-error {{it is a reference}}
[[kiln::kernel]] void owner(std::vector<int> v) {}       // expected-error {{pass a kiln::view}}
[[kiln::kernel]] void member(holder h) {}                // expected-note {{in this parameter}}
[[kiln::kernel]] void polymorphic(shape s) {}            // expected-error {{is polymorphic}}
[[kiln::kernel]] void pointer(void (*f)()) {}            // expected-error {{function of the host}}
[[kiln::kernel]] void erased(std::function<int()> f) {}  // expected-error {{a std::function}}
[[kiln::kernel]] void extended(long double x) {}         // expected-error {{'long double'}}
[[kiln::kernel]] void shared(kiln::view<long double>) {} // expected-error {{'long double'}}
[[kiln::kernel]] void too_large(huge h) {} // expected-error {{32765 bytes, but the limit is 32764}}
[[kiln::kernel]] void too_deep(nest<70> n) {}
[[kiln::kernel]] void fine(nest<60> n, shape* built_by_a_kernel) {}

struct widget {
  int size;
  void captures(int n, std::vector<int> cells) {
    kiln::parallel_for(1, [&](auto) { return n; });
    kiln::parallel_for(1, [cells](auto) { return cells[0]; }); // expected-error {{'cells' cannot}}
    kiln::parallel_for(1, [this](auto) { return size; });
    kiln::parallel_for(1, [n, *this](auto) { return n + size; });
  }
};

template <> // expected-error@+1 {{rules are for numbers, enums and times}}
inline constexpr auto kiln::conversion_rule<widget, int> = kiln::conversion::safe;

[[kiln::kernel]] void tie(float a, double b);
[[kiln::kernel]] void tie(double a, float b);
template <class T>
[[kiln::kernel(kiln::types<int>)]] void listed(kiln::view<T> x);

void by_name(kiln::view<int> whole, kiln::view<float> real, std::vector<int> cells) {
  kiln::launch<"tie">({}, 1.f, 1.0);
  // expected-error@+1 {{the call of 'tie' with (float64, float64) is ambiguous; candidates:\n  tie(float32, float64): 1 unsafe, 0 safe, 0 promoting (tied)\n  tie(float64, float32): 1 unsafe, 0 safe, 0 promoting (tied)}}
  kiln::launch<"tie">({}, 1.0, 1.0);
  // expected-error@+1 {{only exact matches are allowed}}
  kiln::launch<"tie", kiln::overload_mode::exact_only>({}, 1.f, 1);

  kiln::launch<"listed">({}, whole);
  // expected-error@+1 {{listed(int32[:]): argument 1: float32[:] does not convert to int32[:]}}
  kiln::launch<"listed">({}, real);
  // expected-error@+1 {{no candidates}} expected-note@+1 {{declares no kernel}}
  kiln::launch<"absent">({});
  kiln::launch("listed", {}, cells); // expected-error {{pass a kiln::view}}
}

void captures_too_much(const huge& h) {
  kiln::parallel_for(1, [h](kiln::index_t) {}); // expected-error {{but the limit is 32764}}
}
