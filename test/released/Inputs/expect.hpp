// Gives the released files today's checks. For one file of a program.
#pragma once

#include "0.1.0/released.hpp"
#include "check.hpp"

// NOLINTNEXTLINE(misc-definitions-in-headers): the released files need a symbol to link against.
void released::expect(bool passed, const char* file, int line, const char* text) {
  if (!passed)
    check::fail(file, line, text);
}

/// The objects that every release has.
inline void check_objects() {
  released::check_kernels();
  released::check_memory();
  released::check_variables();
  released::check_failures();
  released::check_names();
  released::check_ufuncs();
  released::check_reductions();
}
