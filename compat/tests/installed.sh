#!/bin/bash
# installed.sh BUILD LIBDIR: installs anyblas, and uses the drop-ins in each way that the docs give.
set -euo pipefail
client=$(dirname "$0")/client
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/prefix
drop_ins=$prefix/$2/anyblas
anyblas=$prefix/bin/anyblas
unset ANYBLAS_HOST_BLAS ANYBLAS_OFFLOAD

# expect STATUS PATTERN... -- COMMAND...
expect() {
  local wanted=$1 patterns=() status=0
  while shift && [[ $1 != -- ]]; do patterns+=("$1"); done
  shift
  "$@" >"$work/output" 2>&1 || status=$?
  cat "$work/output"
  [[ $status == "$wanted" ]] || { echo "$*: exit status $status, not $wanted" && exit 1; }
  for pattern in "${patterns[@]}"; do
    grep -qE -- "$pattern" "$work/output" || { echo "$*: no line matches $pattern" && exit 1; }
  done
}

cmake --install "$1" --prefix "$prefix" >/dev/null
ls "$drop_ins"/lib{clblast,clBLAS,blas}.so
expect 2 -- ls "$prefix/$2/libblas.so.3" "$prefix/include/cblas.h"

cmake -S "$client" -B "$work/client" -DCMAKE_PREFIX_PATH="$drop_ins/cmake" >/dev/null
cmake --build "$work/client"
expect 0 '^\(-7,1\) 9 64 8$' -- "$work/client/opencl_client"
expect 0 'CLBlastCscal +1 ' 'clblasCscal +1 ' -- "$anyblas" run --report "$work/client/opencl_client"

export PKG_CONFIG_PATH=$drop_ins/pkgconfig
read -ra flags < <(pkg-config --cflags --libs clblast clBLAS)
c++ -DCL_TARGET_OPENCL_VERSION=120 "$client/opencl_client.cpp" "${flags[@]}" -lOpenCL -o "$work/opencl"
expect 0 '^\(-7,1\) 9 64 8$' -- "$work/opencl"

complaints=('^8$' 'Parameter 7 to routine SGER was' 'Parameter 2 to routine cblas_sger was')
read -ra flags < <(pkg-config --cflags --libs blas)
cc "$client/blas_client.c" "${flags[@]}" -o "$work/linked"
expect 255 "${complaints[@]}" -- env ANYBLAS_HOST_BLAS=none "$work/linked"

# A program that was built for the system's BLAS, started through a shell.
cc "$client/blas_client.c" -lblas -o "$work/system"
expect 255 "${complaints[@]}" 'sscal_ +6 +host' 'cblas_sger +2 +refused' -- \
  "$anyblas" run --report sh -c "$work/system; $work/system"
expect 255 'sscal_ +3 +device' -- env ANYBLAS_OFFLOAD=always "$anyblas" run --report "$work/system"

# One that names the folder of its BLAS.
system_folder=$(dirname "$(cc -print-file-name=libblas.so.3)")
cc "$client/blas_client.c" -lblas -Wl,--disable-new-dtags,-rpath,"$system_folder" -o "$work/pinned"
expect 0 'no call' -- "$anyblas" run --report sh -c "$work/pinned; true"
expect 255 'sscal_ +3 ' -- "$anyblas" run --report --preload "$work/pinned"

expect 0 '^--report -h$' -- "$anyblas" run echo --report -h
expect 127 'cannot start no-such-program' -- "$anyblas" run --report no-such-program
expect 2 'needs a program' -- "$anyblas" run
expect 143 'no call' -- "$anyblas" run --report sh -c 'kill -TERM $$'
