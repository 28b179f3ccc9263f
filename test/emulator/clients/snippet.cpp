// Runs its argument as the body of a kernel, in 4 blocks of 64 threads, and prints the 16 words
// that %words points to. The snippet is on line 10 of the PTX. A second argument gives another
// number of threads.
#include "driver.hpp"

int main(int count, char** arguments) {
  driver device;
  device.load(std::string(R"(.version 8.3
    .target sm_90a
    .address_size 64
    .const .align 4 .b8 table[8]; .shared .align 4 .b8 tile[8]; .extern .shared .b8 dynamic[]; .shared .align 128 .b8 box[1024];
    .extern .func (.param .b64 memory) malloc(.param .b64 bytes); .extern .func free(.param .b64 memory);
    .func forever() { call forever; } .extern .func missing();
    .entry snippet(.param .u64 words) {
    .reg .b32 %r<4>; .reg .b64 %words, %rd; .reg .pred %last; .local .align 4 .b8 depot[16];
    ld.param.u64 %words, [words]; mov.u32 %r3, %tid.x; setp.eq.u32 %last, %r3, 63;
    )") + arguments[1] +
              "\n}");
  std::vector<unsigned> words(16);
  device.run("snippet", 4, count > 2 ? std::stoi(arguments[2]) : 64, words, 12);
  for (const unsigned word : words)
    std::printf("%x ", word);
  std::puts("");
}
