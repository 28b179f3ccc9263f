// RUN: %kiln -fsyntax-only -ferror-limit=0 -Xclang -verify %s
#include <kiln/device.hpp>

// kiln::kernel

[[kiln::kernel]] void plain() {}
[[kiln::kernel]] auto deduced() {}
[[kiln::kernel]] int variable;   // expected-error {{'kiln::kernel' applies only to functions}}
struct [[kiln::kernel]] type {}; // expected-error {{'kiln::kernel' applies only to functions}}
[[kernel]] void unscoped() {}    // expected-warning {{unknown attribute 'kernel'}}

// expected-error@+1 {{a kernel must return void, but 'answer' returns 'int'}}
[[kiln::kernel]] int answer() { return 42; }
// expected-error@+1 {{a kernel must return void}}
[[kiln::kernel]] auto deduced_answer() { return 42; }
// expected-error@+1 {{a kernel cannot take '...'}}
[[kiln::kernel]] void variadic(int, ...) {}
// expected-error@+1 {{a kernel cannot be consteval}}
[[kiln::kernel]] consteval void immediate() {}

struct holder {
  [[kiln::kernel]] static void fine() {}
  [[kiln::kernel]] void member() {} // expected-error {{cannot be a non-static member function}}
};
// expected-error@+1 {{a kernel cannot be a lambda}}
const auto lambda = [] [[kiln::kernel]] () {}; // expected-warning {{C++23 extension}}

template <class T>
[[kiln::kernel(kiln::types<float, double>)]] void listed(T) {}
template <class T>
[[kiln::kernel(3)]] void not_a_list(T) {} // expected-error {{a non-empty 'kiln::types<...>'}}
template <class T>
[[kiln::kernel(kiln::types<>)]] void empty_list(T) {} // expected-error {{non-empty}}
// expected-error@+1 {{'not_a_template' is not one}}
[[kiln::kernel(kiln::types<int>)]] void not_a_template() {}
// expected-error@+2 {{'too_few_lists' cannot be instantiated for <int>}}
template <class T, class U>
[[kiln::kernel(kiln::types<int>)]] void too_few_lists(T, U) {}

struct large {
  char bytes[40'000];
};
[[kiln::kernel]] void too_large(large) {} // expected-error {{take 40000 bytes}}

// kiln::launch_bounds

[[kiln::kernel, kiln::launch_bounds(1024, 1)]] void bounded() {}
[[kiln::kernel, kiln::launch_bounds(1025)]] void too_many() {} // expected-error {{from 1 to 1024}}
[[kiln::kernel, kiln::launch_bounds(32, 0)]] void too_few() {} // expected-error {{from 1 to 32}}
[[kiln::kernel, kiln::launch_bounds(1.5)]] void fraction() {}  // expected-error {{an integer}}
[[kiln::kernel, kiln::launch_bounds]] void no_bounds() {}      // expected-error {{at least 1}}
[[kiln::kernel, kiln::launch_bounds(1, 2, 3)]] void three() {} // expected-error {{no more than 2}}
[[kiln::launch_bounds(32)]] int bounded_variable;              // expected-error {{applies only to}}

// kiln::shared

struct counter {
  int count = 1;
};
struct resource {
  ~resource();
};

[[kiln::kernel]] void shared_variables() {
  [[kiln::shared]] static float fine[4];
  [[kiln::shared]] float automatic;             // expected-error {{only to static variables}}
  [[kiln::shared]] static const int fixed = 1;  // expected-error {{not const}}
  [[kiln::shared]] thread_local int per_thread; // expected-error {{thread_local}}
  [[kiln::shared]] static int initialised = 0;  // expected-error {{cannot have an initialiser}}
  [[kiln::shared]] static counter constructed;  // expected-error {{has a constructor}}
  [[kiln::shared]] static resource destroyed;   // expected-error {{has a destructor}}
}
[[kiln::shared]] void shared_function(); // expected-error {{only to static variables}}
