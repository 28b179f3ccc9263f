// What a GPU cannot run is an error at its line, with the calls that lead there from a kernel.
// RUN: %kiln -O0 -c -ferror-limit=0 -Xclang -verify %s -o %t.o
// RUN: %kiln -O2 -c -ferror-limit=0 -Xclang -verify %s -o %t.o
// RUN: %kiln -O2 -g -c -ferror-limit=0 -Xclang -verify %s -o %t.o
#include <kiln/device.hpp>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

// clang-format off
int roll() { return std::rand(); } // expected-error {{'rand' has no device definition}}
[[gnu::noinline]] int roll_twice() { return 2 * roll(); } // expected-note {{called from 'roll_twice'}}
int elsewhere(int);
extern "C" float max(float, float);
extern "C" int y1(int);
extern "C" float cabsf(int);
extern "C" void* pick() { return reinterpret_cast<void*>(roll); }
int picked() __attribute__((ifunc("pick")));
int sum(int count, ...) {
  va_list values;
  va_start(values, count);
  return va_arg(values, int);
}
constexpr int fallback(...) { return 0; }

[[kiln::kernel]] void calls(int* out) { // expected-note 8 {{in kernel 'calls'}}
  out[0] = roll_twice();                // expected-note {{reached from kernel 'calls'}}
  out[1] = !std::fopen("f", "r");       // expected-error {{'fopen' has no device definition}}
  out[2] = elsewhere(1);                // expected-error {{'elsewhere(int)' has no device definition}}
  out[3] = int(max(1, 2));              // expected-error {{'max' has no device definition}}
  out[4] = y1(1);                       // expected-error {{'y1' has no device definition}}
  out[5] = int(cabsf(1));               // expected-error {{'cabsf' has no device definition}}
  out[6] = picked();                    // expected-error {{'picked()' has no device definition}}
  out[7] = sum(1, 2) + fallback(3);     // expected-error {{'sum(int, ...)' is variadic}}
  out[8] = errno;                       // expected-error {{a kernel has no 'errno'}}
}

int counter = 5;
static float scale = 2; void rescale() { scale = 3; }
thread_local int mine;
extern thread_local int theirs;
extern const int limit;
const int seed = std::rand();
const int snapshot = counter;
int spin() { int n = 0; for (unsigned i = 1; i; ++i) n ^= i; return n; }
const int slow = spin();
struct link { const link* next; int value; };
constexpr link ring[2] = {{&ring[1], 1}, {&ring[0], 2}};

[[kiln::kernel]] void variables(int* out, int n) { // expected-note 12 {{in kernel 'variables'}}
  out[0] = counter;                     // expected-error {{'counter' is a variable of the host}}
  out[1] = int(scale);                  // expected-error {{'scale' is a variable of the host}}
  static int calls;
  out[2] = ++calls;                     // expected-error {{::calls' is a variable of the host}}
  out[3] = mine;                        // expected-error {{'mine' is thread_local}}
  out[4] = theirs;                      // expected-error {{theirs' is thread_local}}
  out[5] = limit;                       // expected-error {{'limit' has no definition in this file}}
  out[6] = seed;                        // expected-error {{'seed' is initialised at run time, since its initialiser calls 'rand'}}
  out[7] = snapshot;                    // expected-error {{since its initialiser reads 'counter'}}
  out[8] = slow;                        // expected-error {{since its initialiser takes more than}}
  static const int first = n;           // expected-error {{::first' is a static variable that is initialised at run time}}
  static int once = ++out[9];           // expected-error {{::once' is a static variable that is initialised at run time}}
  out[10] = ring[n].next->value + first; // expected-error {{'ring' leads back to its own address}}
}

struct base { virtual int kind() const { return 0; } };
struct derived : base {};

[[kiln::kernel]] void machinery(int* out, void* memory) { // expected-note 8 {{in kernel 'machinery'}}
  out[0] = !dynamic_cast<derived*>((base*)memory);        // expected-error {{a kernel cannot use 'dynamic_cast'}}
  asm("bswap %0" : "+r"(out[1]));                  // expected-error {{the inline assembly 'bswap $0' is for the host}}
  out[2] = int(__builtin_ia32_rdtsc());            // expected-error {{the intrinsic 'llvm.x86.rdtsc' is for the host}}
  out[3] = __builtin_return_address(0) == out;     // expected-error {{the intrinsic 'llvm.returnaddress' is for the host}}
  out[4] = int(*(long double*)memory);                             // expected-error {{memory that the host shares cannot hold one}}
  out[5] = int(*(__float128*)memory);                            // expected-error {{a GPU has no '__float128'}}
  out[6] = *(int __seg_gs*)(long)out[7];           // expected-error {{another address space}}
  volatile char huge[1 << 20]; huge[out[8]] = 1;   // expected-error {{local variables take 1048576 bytes}}
}

int risky(int n) { if (n < 0) throw n; return n; }
[[kiln::kernel]] void handler(int* out) { // expected-note {{in kernel 'handler'}}
  try { *out = risky(*out); } catch (int) { *out = 0; } // expected-warning {{this 'catch' never runs in a kernel}}
}

// Code that no kernel reaches, or that it can be shown never to run, draws nothing.
int host_only() { try { return risky(counter) + std::rand() + errno; } catch (...) { return mine; } }
int maybe_log(bool verbose) { return verbose ? std::rand() + counter : 1; }
[[kiln::kernel]] void quiet(int* out) { *out = maybe_log(false); }

[[kiln::kernel]] void formats(int* out) { // expected-note 3 {{in kernel 'formats'}}
  std::printf("%d %.*s", 1, 2, "text");   // expected-error {{'printf' has no conversion '%.*s' on a GPU}}
  std::printf("100%% %n", out);           // expected-error {{no conversion '%n'}}
  std::printf("%2$d %1$d", 1, 2);         // expected-error {{no conversion '%2$d'}}
  std::printf("%%.*s %*d %-8.3s %#llx %zu %+.2e %hhu %p", 3, 1, "text", 1ULL, sizeof(int), 1.0, 1, out);
}
