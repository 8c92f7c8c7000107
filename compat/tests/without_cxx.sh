#!/bin/bash
# without_cxx.sh SOURCE CC: where there is no C++ compiler, libclblast still has its C functions.
set -euo pipefail
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
CXX=no-such-compiler cmake -S "$1" -B "$build" -DCMAKE_C_COMPILER="$2" -DCMAKE_BUILD_TYPE=None \
  -DBUILD_TESTING=OFF -DANYBLAS_PROGRAM=OFF
cmake --build "$build" --target compat_clblast
./exports.sh "$build/drop-ins/libclblast.so.1" libclblast.so.1 exports/libclblast.txt
