#!/bin/bash
# Usage: build_example.sh deb|tarball|git CHECKOUT BUILD CLANG
# Builds and runs an example in a new folder, with a Kiln that got there in the given form.
set -euo pipefail
form=$1 checkout=$2 build=$3 clang=$4
inputs=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp -r "$inputs/example" .
cp "$checkout/examples/minimal.cpp" example

case $form in
deb)
  cpack --config "$build/CPackConfig.cmake" -G DEB -B . >&2
  dpkg-deb --field kiln_*.deb Package Depends
  dpkg-deb --extract kiln_*.deb unpacked
  unpacked/usr/bin/kiln-inspect unpacked/usr/lib/libkiln.so
  options=("-DCMAKE_PREFIX_PATH=$folder/unpacked/usr")
  ;;
tarball)
  cpack --config "$build/CPackConfig.cmake" -G TGZ -B . >&2
  mkdir unpacked
  tar -xf kiln-*.tar.gz -C unpacked --strip-components 1
  unpacked/bin/kiln-inspect unpacked/lib/libkiln.so
  options=("-DCMAKE_PREFIX_PATH=$folder/unpacked")
  ;;
git)
  # The files as they are now, committed or not.
  git init -q --bare -b main kiln.git
  commit=(git --git-dir "$folder/kiln.git" --work-tree . -c user.name=test -c user.email=)
  (cd "$checkout" && "${commit[@]}" add CMakeLists.txt cmake passes plugin runtime &&
    "${commit[@]}" commit -q -m Snapshot)
  options=("-DKILN_URL=file://$folder/kiln.git"
    "-DCMAKE_CXX_COMPILER_LAUNCHER=python3;-IS;$inputs/reuse_object.py;$checkout;$build")
  ;;
esac

cmake -G Ninja -S example -B build "-DCMAKE_CXX_COMPILER=$clang" "${options[@]}" >&2
cmake --build build >&2
build/minimal
ldd build/minimal | grep -o "libkiln.* => $folder/" | sed 's/ =>.*/ is the new one/'
