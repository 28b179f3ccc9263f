// What release 0.2.0 added to built objects works on today's runtime, and through today's link
// step.
// DEFINE: %{released} = %S/Inputs/0.2.0
// RUN: %clangxx %link_step %s %{released}/optimised.o %{released}/tiles.o %{released}/clusters.o \
// RUN:   %{released}/language.o %{released}/algorithms.o %{released}/whole.o \
// RUN:   %{released}/libparts.a %link -o %t
// RUN: %run %t
#include "Inputs/0.2.0/added.hpp"
#include "Inputs/expect.hpp"

#include <kiln/detail/variant_probe.hpp>

#include <set>
#include <string>

int main() {
  released::check_tiles();
  released::check_clusters();
  released::check_language();
  released::check_graphs();
  released::check_algorithms();

  static std::set<std::string> ran;
  for (const char* variant : {"tiled", "packed", "merged", "cached", "held", "regrouped", "wide",
                              "deep", "contiguous", "disjoint", "general"}) {
    kiln::detail::force_variant(variant);
    released::check_optimised([] { ran.insert(kiln::detail::last_variant()); });
    if (kiln::current_backend() == kiln::backend_kind::cuda && !ran.contains(variant))
      check::fail(__FILE__, __LINE__, variant);
  }
  kiln::detail::force_variant(nullptr);

  released::check_whole_program();
}
