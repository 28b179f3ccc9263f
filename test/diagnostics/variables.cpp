// RUN: %kiln -fsyntax-only -Xclang -verify=parse %s -DPARSE
// RUN: %kiln -c -o /dev/null -Xclang -verify -Xclang -verify-ignore-unexpected=note %s
#include <kiln/device.hpp>

#ifdef PARSE
struct owner {
  ~owner();
};
[[kiln::device]] owner owning;            // parse-error {{has a destructor}}
[[kiln::device, kiln::constant]] int two; // parse-error {{can be only one of}}
[[kiln::constant]] void function();       // parse-error {{applies only to static variables}}
[[kiln::device]] thread_local int mine;   // parse-error {{applies only to}}
[[kiln::fastmath]] int number;            // parse-error {{applies only to functions}}
[[kiln::max_registers(256)]] void many(); // parse-error {{from 16 to 255}}
[[kiln::max_registers(1.5)]] void odd();  // parse-error {{from 16 to 255}}
#else
[[kiln::constant]] int limit;
[[kiln::device]] int count;
[[kiln::device]] int* cursor = &count;  // expected-error@* {{'cursor' starts with an address}}
[[kiln::constant]] char table[1 << 16]; // expected-error@* {{65540 bytes of constant variables}}

[[kiln::kernel]] void kernel() {
  count = limit + *cursor;
  limit = table[count]; // expected-error {{'limit' is in constant memory}}
}

int host() {
  limit = 1;            // expected-warning {{use kiln::write_variable}}
  return limit + count; // expected-warning {{'count' this way; use kiln::read_variable}}
}
#endif
