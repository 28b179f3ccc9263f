// Each mistake in inline PTX is an error at the user's line. One stage reports at a time.
// RUN: %kiln -fsyntax-only -DPARSE -Xclang -verify=parse %s
// RUN: %kiln -O2 -c -DIMPORT -ferror-limit=0 -Xclang -verify=import %s -o %t.o
// RUN: %kiln -O0 -c -DCPU -Xclang -verify=cpu %s -o %t.o
// RUN: %kiln -O2 -c -DASSEMBLE -Xclang -verify=assemble %s -o %t.o
// RUN: %kiln -O0 -g -c -DASSEMBLE -Xclang -verify=assemble %s -o %t.o
// RUN: %kiln -O2 -c -DSYNTAX -Xclang -verify=syntax %s -o %t.o
#include <kiln/device.hpp>
#include <kiln/ptx.hpp>

// clang-format off
#ifdef PARSE
int lane() asm("llvm.nvvm.read.ptx.sreg.laneid"); // parse-error {{write its instruction with 'kiln::ptx'}}
// parse-note@kiln/ptx.hpp:* 3 {{from 'diagnose_if'}}
void types(char byte) {
  kiln::ptx<"mov.b16 %0, %1;", short>(byte); // parse-error {{an operand of kiln::ptx must fit a register}}
  kiln::ptx<"membar.gl;", void>();           // parse-error {{leave out void}}
  kiln::ptx<"mov.b64 %0, 1;", int[2]>();     // parse-error {{a result of kiln::ptx cannot be an array}}
}
#endif

#ifdef IMPORT
asm(".global .u32 counter;"); // import-error@* {{PTX must stand in a function}}
void texts(int x, short narrow, const int* address) {
  kiln::ptx<"add.s32 %0, %1, %2;", int>(x);             // import-error {{the PTX names %2, but its operands are %0 to %1}}
  kiln::ptx<"pmevent %1;", int>(x);                     // import-error {{the PTX never names its output %0}}
  kiln::ptx<"mov.b32 %0, 1", int>();                    // import-error {{the PTX lacks a ';' at its end}}
  kiln::ptx<"{ trap;">();                               // import-error {{the braces of the PTX do not match}}
  kiln::ptx<"">(kiln::effects::any, kiln::effects::none); // import-error {{takes only one of kiln::effects}}
  asm("mov.b32 %0, %1;" : "=r"(x) : "r"(narrow));       // import-error {{operand %1 of the PTX has 2 bytes, but its constraint 'r' is for 4}}
  asm("ld.u32 %0, [%1];" : "=r"(x) : "r"(address));     // import-error {{has 8 bytes, but its constraint 'r' is for 4}}
  asm("mov.b32 %0, %1;" : "=r"(x) : "n"(x));            // import-error {{must be an integral constant expression}}
  asm("mov.b32 %0, %1;" : "=r"(x) : "n"(short{-1}));    // import-error {{is narrower than an int}}
  asm("ld.u32 %0, %1;" : "=r"(x) : "m"(*address));      // import-error {{must be a number or a pointer, in a register}}
  asm("mov.b32 %0, 1;" : "=a"(x));                      // import-error {{operand %0 of the PTX needs one of the constraints}}
  asm goto("bra.uni %0;" :::: end);                     // import-error {{PTX cannot jump out of its statement}}
end:;
}
#endif

#ifdef CPU
bool has_gpu() { return kiln::target::sm() != 0; }
int negated(int x) { return kiln::ptx<"neg.s32 %0, %1;", int>(x); } // cpu-error {{the CPU back end can reach this PTX}}
int never_called(int x) { return kiln::ptx<"abs.s32 %0, %1;", int>(x); }
[[kiln::kernel]] void unguarded(int* x) {
  if (has_gpu())
    x[0] = kiln::ptx<"not.b32 %0, %1;", int>(x[0]);
  if (kiln::target::sm() < 80)
    x[1] = negated(x[1]); // cpu-note {{reached from kernel 'unguarded'}}
}
#endif

#ifdef ASSEMBLE
void commit() { asm volatile("cp.async.commit_group;"); } // assemble-error {{requires .target sm_80 or higher; put it under 'if (kiln::target::sm() >= 80)'}}
[[kiln::kernel]] void rejected(int* x, long wide) { // assemble-note 4 {{in kernel 'rejected'}}
  if (!kiln::target::sm())
    return;
  commit(); // assemble-note {{reached from kernel 'rejected'}}
  if (kiln::target::sm() >= 80)
    kiln::ptx<"cp.async.wait_all;">();
  kiln::ptx<"wgmma.fence.sync.aligned;">();                 // assemble-error {{for sm_75: Instruction 'wgmma.fence' not supported on .target 'sm_75'; test}}
  x[0] = kiln::ptx<"frob.b32 %0;", int>();                  // assemble-error {{Not a name of any known instruction: 'frob'}}
  x[1] = kiln::ptx<"mov.b32 %0, %lane;", int>();            // assemble-error {{Unknown symbol '%lane'}}
  for (int i = 2; i < x[0]; ++i)
    x[i] = kiln::ptx<"add.s32 %0, %1, 1;", int>(wide);      // assemble-error {{Arguments mismatch for instruction 'add'}}
}
#endif

#ifdef SYNTAX
[[kiln::kernel]] void left_open(int* x) { // syntax-note {{in kernel 'left_open'}}
  asm volatile("{ .reg .b32 t;"); // syntax-error {{Parsing error}}
  x[0] = 1;
}
#endif
