// Clang's host code calls this to make a `__bf16`. libgcc has it only from version 13.
#pragma once

#include <kiln/half.hpp>

#include <bit>

/// The result is the low half of a `float`'s register.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::used]] inline float __truncsfbf2(float value) {
  return std::bit_cast<float>(unsigned{std::bit_cast<unsigned short>(kiln::bfloat16(value))});
}
