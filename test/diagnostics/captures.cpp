// What a kernel must not do with the host's objects, and the host with the device's.
// RUN: %kiln -O1 -c -o /dev/null -Xclang -verify -Xclang -verify-ignore-unexpected=note %s
// clang-format off
#include <kiln/kiln.hpp>

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

using kiln::index_t;

struct model {
  int count = 0;
  std::vector<float> weights;
  std::unique_ptr<float> bias;
  long double wide = 1;
  kiln::device_array<float> out;
  kiln::device_array<const int*> places;

  void run() {
    kiln::parallel_for(1, [this](index_t) {
      ++count; // expected-error {{'count' belongs to the host, and a kernel has only a copy that it cannot change}}
    });
    kiln::parallel_for(1, [this](index_t i) {
      out(i) = weights[i]; // expected-error {{what 'weights' holds is in the host's memory, which a kernel cannot use; keep it in a kiln::device_array}}
    });
    kiln::parallel_for(1, [this](index_t i) {
      out(i) = *bias; // expected-error {{what 'bias' holds is in the host's memory}}
    });
    kiln::parallel_for(1, [this](index_t i) {
      places(i) = &count; // expected-error {{the address of 'count' escapes here}}
    });
    kiln::parallel_for(1, [this](index_t i) {
      out(i) = wide; // expected-error {{'wide' cannot be passed to a kernel}}
    });
  }
};

float sum(model& all, const kiln::device_array<float>& x) {
  all.run();
  float total = 0;
  kiln::parallel_for(x.size(), [&](index_t i) {
    total += x(i); // expected-error {{'total' belongs to the host, and a kernel has only a copy that it cannot change; write to an element of an array, or use kiln::reduce}}
  });
  return total + x(0); // expected-error {{this is device memory, which only a kernel can use; on the host, use kiln::to_host or kiln::read_element}}
}

struct base {
  int first[2] = {};
};
struct other_base {
  int second = 0;
};
struct derived : base, other_base {
  int last = 0;
};
struct with_tail {
  long count;
  char flag;
  char tail[];
};

void outside(model& all, long double model::*member, const base& one, const other_base& two,
             const with_tail& open, const int (&unbounded)[], int count, kiln::view<double> out) {
  kiln::parallel_for(1, [&](index_t) {
    out(0) = all.*member; // expected-error {{'all.wide' cannot be passed to a kernel}}
  });
  kiln::parallel_for(1, [&](index_t) {
    out(0) = static_cast<const derived&>(one).last; // expected-error {{this reads outside 'one', but a kernel has only a copy of that object as its declared type; cast it before the lambda}}
  });
  kiln::parallel_for(1, [&](index_t i) {
    out(0) = static_cast<const derived&>(two).first[i]; // expected-error {{this reads outside 'two'}}
  });
  kiln::parallel_for(1, [&](index_t i) {
    out(0) = (&two)[i].second; // expected-error {{this reads outside 'two'}}
  });
  kiln::parallel_for(1, [&](index_t) {
    for (const int* each = &two.second; each != &two.second + count; ++each)
      out(0) += *each; // expected-error {{this reads outside 'two'}}
  });
  kiln::parallel_for(1, [&](index_t i) {
    out(0) = unbounded[i]; // expected-error {{this reads outside 'unbounded'}}
  });
  kiln::parallel_for(1, [&](index_t i) {
    out(0) = open.tail[i]; // expected-error {{'open.tail' cannot be passed to a kernel: its length is unknown}}
  });
}

void addresses(const base& whole, const int& part, const int* pointer, kiln::view<long> out) {
  kiln::parallel_for(1, [&](index_t i) {
    out(0) = &whole.first[i] == &part; // expected-error {{the address of 'whole' is compared with one outside it, but a kernel has a copy of each captured object}}
  });
  kiln::parallel_for(1, [&](index_t) {
    out(0) = &part - whole.first; // expected-error {{the address of 'part' is compared with one outside it}}
  });
  kiln::parallel_for(1, [&](index_t) {
    out(0) = pointer < &part; // expected-error {{the address of 'part' is compared with one outside it}}
  });
  kiln::parallel_for(1, [&](index_t i) {
    const int local = 0;
    out(0) = (&whole.first[i] == whole.first) + (&part == &local) + (&whole.first[i] - whole.first);
  });
}

void libraries(const std::function<int()>& f, const std::array<int, 9000>& big, kiln::view<int> out) {
  kiln::parallel_for(1, [&](index_t) {
    out(0) = f(); // expected-error {{'f' cannot be passed to a kernel: a std::function calls code of the host}}
  });
  kiln::parallel_for(1, [&](index_t i) {
    out(0) = big[i]; // expected-error {{bytes, but the limit is 32764; keep large data in a kiln::device_array}}
  });
}
