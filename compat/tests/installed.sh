#!/bin/bash
# installed.sh BUILD LIBDIR NETLIB_BLAS: installs anyblas, and uses the drop-ins in each way that the docs give.
set -euo pipefail
client=$(dirname "$0")/client
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/prefix
netlib=$3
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

# Linking one drop-in brings in no other.
ldd "$work/opencl" | grep -F "$drop_ins"
for program in "$work/opencl" "$work/client/opencl_client"; do
  while read -r folder; do
    expect 2 -- ls "$folder/libblas.so.3"
  done < <(readelf --dynamic "$program" | grep -oP 'PATH.*\[\K[^]]*' | tr : '\n')
done

complaints=('^8$' 'Parameter 7 to routine SGER +was' 'Parameter 2 to routine cblas_sger +was')
read -ra flags < <(pkg-config --cflags --libs blas)
cc "$client/blas_client.c" "${flags[@]}" -o "$work/linked"
expect 255 "${complaints[@]}" -- env ANYBLAS_HOST_BLAS=none "$work/linked"

# Programs that were built for Netlib's BLAS: through a shell, and with its folder fixed.
cc "$client/blas_client.c" "$netlib" -Wl,--disable-new-dtags,-rpath,"${netlib%/*}" -o "$work/pinned"
expect 255 "${complaints[@]}" 'sscal_ +6 +host' 'cblas_sger +2 +host' -- \
  "$anyblas" run --report sh -c "$work/pinned; $work/pinned"
expect 255 'sscal_ +3 +device' -- env ANYBLAS_OFFLOAD=always "$anyblas" run --report "$work/pinned"

# One that takes whichever libblas.so.3 is on the search path.
cc "$client/blas_client.c" "$netlib" -o "$work/system"
for folder in "$drop_ins" "$drop_ins/blas"; do
  for host in none "$netlib"; do
    expect 255 "${complaints[@]}" -- env LD_LIBRARY_PATH="$folder" ANYBLAS_HOST_BLAS="$host" "$work/system"
  done
done
expect 255 'sscal_ +3 +device' 'cblas_sger +1 +refused' -- \
  env ANYBLAS_HOST_BLAS=none "$anyblas" run --report "$work/system"

expect 0 '^--report -h$' -- "$anyblas" run echo --report -h
expect 127 'cannot start no-such-program' -- "$anyblas" run --report no-such-program
expect 2 'needs a program' -- "$anyblas" run
expect 143 'no call' -- "$anyblas" run --report sh -c 'kill -TERM $$'

# The dynamic linker splits LD_PRELOAD at spaces.
mv "$prefix" "$work/moved here"
expect 255 'sscal_ +3 +device' -- \
  env ANYBLAS_OFFLOAD=always "$work/moved here/bin/anyblas" run --report --preload "$work/pinned"
