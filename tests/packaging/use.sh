#!/bin/bash
# use.sh BUILD JOBS: gets anyblas in each way that docs/installing.md gives, and runs an example
# outside the checkout. BUILD holds a shared build and its .deb.
set -euo pipefail
source_dir=$(realpath "$(dirname "$0")/../..")
build=$(realpath "$1")
export CMAKE_BUILD_PARALLEL_LEVEL=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export ANYBLAS_CACHE_DIR=$work/cache ANYBLAS_TUNING_DIR=$work/tuning
cp -r "$source_dir/tests/packaging/client" client
cp "$source_dir/examples/gemm.c" client

quietly() { "$@" >log 2>&1 || { cat log && exit 1; }; }
multiplies() { diff <("$@") <(printf '4 4\n10 10\n'); }

through_cmake() {
  local folder=$1 && shift
  quietly cmake -S client -B "$folder" "$@"
  quietly cmake --build "$folder"
  multiplies "$folder/gemm"
}

# as_installed PREFIX [PKG_CONFIG_OPTION]
as_installed() {
  through_cmake "$1-client" -DCMAKE_PREFIX_PATH="$work/$1"
  local pc flags
  pc=$(find "$work/$1" -name anyblas.pc)
  read -ra flags < <(PKG_CONFIG_PATH=${pc%/*} pkg-config "${@:2}" --cflags --libs anyblas)
  cc client/gemm.c "${flags[@]}" -o "$1-gemm"
  multiplies env LD_LIBRARY_PATH="${pc%/*}/.." "./$1-gemm"
  quietly "$1/bin/anyblas" bench sgemm 64 --peers none --time 0
}

echo "The Debian package, unpacked"
dpkg-deb -x "$(find "$build" -maxdepth 1 -name 'anyblas_*.deb' | sort -V | tail -n 1)" package
as_installed package/usr

echo "Its library exports the header's functions alone, under a versioned name"
library=$(find package -name libanyblas.so)
objdump -p "$library" | grep -E 'SONAME +libanyblas\.so\.[0-9]+$' >/dev/null
diff <(nm -D --defined-only --format=just-symbols "$library" | sort) \
  <(tr '\n' ' ' <package/usr/include/anyblas.h | grep -oP 'ANYBLAS_API [^(#]*\Kanyblas_\w+(?=\()' | sort)

echo "Its man page has every command and variable"
MANWIDTH=200 man --warnings -l package/usr/share/man/man1/anyblas.1 2>warnings >manual
diff warnings /dev/null
{
  package/usr/bin/anyblas --help | grep -oP '^  \K[a-z]+' | sed 's/.*/anyblas & /'
  grep -rhoP '"\KANYBLAS_[A-Z_]+(?=")' "$source_dir"/{src/base/settings.c,compat/netlib}
} | while IFS= read -r word; do
  grep -qF "$word" manual || { echo "the man page lacks $word" && exit 1; }
done

echo "A static build, installed and then moved"
quietly cmake -S "$source_dir" -B static-build -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF \
  -DCMAKE_BUILD_TYPE=None
quietly cmake --build static-build
quietly cmake --install static-build --prefix "$work/first-place"
mv first-place static
diff <(find static -name '*.so*') /dev/null
as_installed static --static

echo "add_subdirectory, shared"
through_cmake subdirectory -DANYBLAS_FOLDER="$source_dir" -DBUILD_SHARED_LIBS=ON

echo "FetchContent of the latest commit, static"
through_cmake fetched -DANYBLAS_URL="file://$source_dir" \
  -DANYBLAS_COMMIT="$(git -C "$source_dir" rev-parse HEAD)"
