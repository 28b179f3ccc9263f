#pragma once

#include <kiln/kiln.hpp>

#include <vector>

// Compiled by Clang.
void multiply(kiln::view<int> values, int factor);

// Compiled by nvcc.
void add_with_nvcc(kiln::view<int> values, int amount, kiln::stream_ref on);
std::vector<int> count_up_in_cuda_program(int count);
