// RUN: %kiln -fsyntax-only -ferror-limit=0 -Xclang -verify -Xclang -verify-ignore-unexpected=note %s
#include <kiln/device.hpp>

#include <utility>

using kiln::view;

struct large {
  double cells[5];
};
struct owner {
  ~owner();
};

void calls(view<float> line, view<float, 2> table, view<const int> fixed, int* p, view<large> big,
           owner* owners, long double* wide, volatile int* port) {
  line(0) = kiln::ldca(table, 1, 2) + kiln::ldca(table, std::pair(1, 2L)) + kiln::ldca(fixed, 0);
  line(0) = kiln::ldca(line, 1, 2);     // expected-error {{wrong number of indices}}
  kiln::ldcg(table, 1);                 // expected-error {{wrong number of indices}}
  kiln::ldcg(line, std::pair(1, 2));    // expected-error {{wrong number of indices}}
  kiln::stcs(p, 1);                     // expected-error {{wrong number of indices}}
  kiln::stcs(line);                     // expected-error {{wrong number of indices}}
  kiln::ldcs(line, 1.5);                // expected-error {{must be an integer}}
  kiln::ldcs(table, std::pair(1, 2.F)); // expected-error {{must be an integer}}
  kiln::ldlu(p, std::pair(1, 2));       // expected-error {{not a tuple}}
  kiln::ldcv(3, 0);                     // expected-error {{a kiln::view or a pointer}}
  kiln::ldcv(big, 0);                   // expected-error {{unsupported element type}}
  kiln::ldcv(owners, 0);                // expected-error {{unsupported element type}}
  kiln::ldcv(wide, 0);                  // expected-error {{unsupported element type}}
  kiln::ldcv(port, 0);                  // expected-error {{unsupported element type}}
  kiln::ldcv((void*)p, 0);              // expected-error {{unsupported element type}}
  kiln::stwb(fixed, 0, 1);              // expected-error {{cannot store to a const element}}
  kiln::stwt(line, 0, "one");           // expected-error {{does not convert}}
}

// expected-error@+1 {{'kiln::load' takes one of "ca", "cg", "cs", "lu", "cv"}}
[[kiln::kernel]] void unknown([[kiln::load("wb")]] int* p);
// expected-error@+1 {{unknown cache operator}}
[[kiln::kernel]] void number([[kiln::store(1)]] int* p);
// expected-error@+1 {{applies only to a view or a pointer}}
[[kiln::kernel]] void scalar([[kiln::load("cs")]] int n);
// expected-error@+1 {{a kernel's parameter}}
void helper([[kiln::load("cs")]] int* p) {}
// expected-error@+1 {{needs elements that can be written}}
[[kiln::kernel]] void constant([[kiln::store("cs")]] view<const int> x) {}
// expected-error@+1 {{cannot both apply}}
[[kiln::kernel]] void twice([[kiln::load("cs"), kiln::load("cg")]] int* p) {}

template <class T>
// expected-error@+1 {{applies only to a view or a pointer}}
[[kiln::kernel(kiln::types<int*, int>)]] void late([[kiln::load("cs")]] T x) {}

union either {
  [[kiln::load("cs")]] int* p; // expected-error {{passed as plain bytes}}
  long n;
};
[[kiln::kernel]] void bytes(either e) {}
