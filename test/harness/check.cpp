// Each check can fail, says why, and decides the exit status.
// RUN: %clangxx -Wall -Wextra -Werror %s -o %t
// RUN: %t
// RUN: not %t wrong 2>&1 | FileCheck %s

#include "check.hpp"

struct refusal : std::exception {
  const char* what() const noexcept override { return "too large"; }
};

int main(int argc, char**) {
  const bool wrong = argc > 1;

  CHECK(!wrong);
  // CHECK: check.cpp:[[@LINE-1]]: failed: !wrong
  CHECK_EQ(wrong ? -1 : 1, wrong ? ~0U : 1U);
  // CHECK: actual:   -1
  // CHECK-NEXT: expected: 4294967295
  CHECK_NEAR(wrong ? __builtin_nan("") : 1.25, 1, 0.5);
  // CHECK: actual:   nan
  CHECK_THROWS(throw refusal(), "too", wrong ? "small" : "large");
  // CHECK: actual:   "too large"
  // CHECK-NEXT: expected: "small"
  CHECK_THROWS(wrong ? void() : throw refusal(), "large");
  // CHECK: nothing was thrown
  // CHECK: failed checks: 5
}
