// RUN: %kiln -fsyntax-only -Xclang -verify %s

#include <kiln/device.hpp>

struct pair {
  int first, second;
  // expected-error@+1 {{cannot have a calling convention, because it is a member function}}
  [[kiln::device("c")]] int sum();
  [[kiln::device]] pair swapped() const;
};

[[kiln::device("numba")]] int first(pair both);
[[kiln::device("numba")]] pair make();  // expected-error {{because it returns an object}}
[[kiln::device("pascal")]] int other(); // expected-error {{unknown calling convention}}
[[kiln::device("c")]] int variable;     // expected-error {{unknown calling convention}}

[[kiln::device]] int
many(int, ...); // expected-error {{cannot be exported or imported, because it takes '...'}}
[[kiln::device]] long double wide(); // expected-error {{because it passes a 'long double'}}
[[kiln::device, gnu::weak]] int hook() { return 0; } // expected-error {{because it is weak}}
[[kiln::device]] inline long double stays_here() { return 1; }
[[kiln::device, kiln::kernel]] void both(); // expected-error {{because it is a kernel}}
