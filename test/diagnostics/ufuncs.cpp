// RUN: %kiln -fsyntax-only -ferror-limit=0 -Xclang -verify %s
#include <kiln/device.hpp>

using kiln::view;

// clang-format off
[[kiln::vectorize]] int variable;                                    // expected-error {{applies only to functions}}
[[kiln::vectorize(3)]] int stray(int x) { return x; }                // expected-error {{'kiln::vectorize' takes}}
[[kiln::vectorize]] void no_output(int) {}                           // expected-error {{it has no output}}
[[kiln::vectorize]] int no_input() { return 0; }                     // expected-error {{it has no input}}
[[kiln::vectorize]] int both(int x, int&) { return x; }              // expected-error {{not both}}
[[kiln::vectorize]] void mixed(int&, int) {}                         // expected-error {{an input follows an output}}
[[kiln::vectorize]] int array(view<int> x) { return x(0); }          // expected-error {{needs 'kiln::guvectorize'}}
[[kiln::vectorize]] int pointer(int* x) { return *x; }               // expected-error {{an element is a number}}
[[kiln::vectorize]] int wide(long double) { return 0; }              // expected-error {{use double}}
[[kiln::vectorize(kiln::types<int>)]] int plain(int x) { return x; } // expected-error {{it is not one}}
[[kiln::vectorize(kiln::identity(0))]] int one(int x) { return x; }  // expected-error {{T(T, T)}}
[[kiln::vectorize(kiln::identity(0.5))]] int half(int x, int) { return x; } // expected-error {{its identity does not fit}}
struct object {
  [[kiln::vectorize]] int member(int x) { return x; }                // expected-error {{non-static member}}
};

template <class T>
[[kiln::vectorize(kiln::types<unsigned char>, kiln::identity(T(~T())))]] auto all(T a, T b) { return T(a & b); }

[[kiln::guvectorize]] void no_layout(int, int&) {}                              // expected-error {{takes at least 1 argument}}
[[kiln::guvectorize(3)]] void number(int, int&) {}                              // expected-error {{takes a layout}}
[[kiln::guvectorize("(n)-()")]] void broken(view<int>, int&) {}                 // expected-error {{needs '->' at character 4}}
[[kiln::guvectorize("(n),(n)->()")]] void few(view<int>, int&) {}               // expected-error {{has 3 operands, but it has 2 parameters}}
[[kiln::guvectorize("(m,n)->()")]] void flat(view<int>, int&) {}                // expected-error {{has rank 1, but the layout gives it rank 2}}
[[kiln::guvectorize("(n)->()")]] void by_value(view<int>, int) {}               // expected-error {{take it as 'T&'}}
[[kiln::guvectorize("(n)->(n)")]] void read_only(view<int>, view<const int>) {} // expected-error {{cannot be const}}
[[kiln::guvectorize("(n)->()")]] int returns(view<int>, int&) { return 0; }     // expected-error {{returns void}}
[[kiln::guvectorize("(n)->()")]] void first(view<const int> x, int& y) { y = x(0); }
