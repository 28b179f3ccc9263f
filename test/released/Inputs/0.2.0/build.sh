#!/bin/bash
# Usage: build.sh PREFIX
# How the binaries of this folder were made, with Kiln 0.2.0 installed in PREFIX.
set -euo pipefail
prefix=$(realpath "$1")
cd "$(dirname "$0")"

flags=(-std=c++20 -Wall -Wextra "-I$prefix/include" "-ffile-prefix-map=$prefix=kiln"
  "-ffile-prefix-map=$PWD=." -ffile-prefix-map=/usr=system)
kiln=(clang++-22 "${flags[@]}" "-fplugin=$prefix/lib/libkiln_plugin.so")
earlier=../0.1.0

"${kiln[@]}" -c -O2 $earlier/kernels.cpp
"${kiln[@]}" -c -O0 $earlier/variables.cpp
"${kiln[@]}" -c -O1 -gline-tables-only -fplugin-arg-kiln-checked $earlier/failures.cpp
"${kiln[@]}" -c -Os $earlier/names.cpp
"${kiln[@]}" -c -Os $earlier/ufuncs.cpp
"${kiln[@]}" -c -O2 $earlier/imports.cpp
g++ "${flags[@]}" -c -Os $earlier/memory.cpp
"${kiln[@]}" -Os -fPIC -shared -s $earlier/library.cpp "-L$prefix/lib" -lkiln \
  -Wl,-soname,libreleased.so -o libreleased.so

"${kiln[@]}" -c -Os optimised.cpp language.cpp algorithms.cpp
"${kiln[@]}" -c -Os -fplugin-arg-kiln-arch=sm_80,sm_90a tiles.cpp
"${kiln[@]}" -c -Os -fplugin-arg-kiln-arch=sm_90 clusters.cpp
"${kiln[@]}" -c -Os -fplugin-arg-kiln-whole-program whole.cpp parts.cpp
ar rcsD libparts.a parts.o
rm parts.o
nm --dynamic --defined-only "$prefix/lib/libkiln.so" | awk '$2 !~ /[VWu]/ { print $3 }' >symbols.txt
