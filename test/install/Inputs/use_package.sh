#!/bin/sh
# Usage: use_package.sh BUILD PROJECT CLANG
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp -r "$2" project
cmake --install "$1" --prefix installed >&2
prefix="$folder/moved prefix"
mv installed "$prefix"

configure() {
  cmake -G Ninja -S project -B "$1" -DCMAKE_CXX_COMPILER="$2" -DCMAKE_PREFIX_PATH="$prefix"
}
configure build "$3" >&2
cmake --build build >&2
echo "find_package: $(build/app)"

flags=$(PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name kiln.pc)") pkg-config --cflags --libs kiln)
# pkg-config escapes the space for a shell.
eval "\"\$3\" -std=c++20 project/*.cpp $flags -o app"
echo "pkg-config: $(./app)"

! configure with_gcc g++ 2>&1
