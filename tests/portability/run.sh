#!/bin/bash
# run.sh BUILD JOBS [PART...]: tests on other compilers and small devices. See docs/portability.md.
set -uo pipefail
here=$(dirname "$0")
build=$(realpath "$1") jobs=$2
shift 2
anyblas=$build/anyblas
export ANYBLAS_CACHE_DIR=$build/test_home/cache ANYBLAS_TUNING_DIR=$build/test_home/tuning
unset ANYBLAS_DEVICE
skipped=77

offline() {
  local compile=(python3 "$here/compile_offline.py" --build "$build" --jobs "$jobs")
  "$build/tests/portability/anyblas_invented" bench --list --sweep --device gfx906 |
    grep '^gemm' >"$build/gemm.cases"
  "${compile[@]}" gfx906,gfx90a,gfx942,gfx1030,gfx1100,gfx1201 --shapes "$build/gemm.cases" &&
    "${compile[@]}" all --self-test &&
    "${compile[@]}" gfx906,apple,ponte-vecchio --self-test --sweep
}

simulator() {
  local simulate=("$here/simulate.sh" "$anyblas") limits
  "${simulate[@]}" 1024 32768 --quiet --sweep || return
  "${simulate[@]}" 1024 32768 --quiet --shapes "$here/large_tiles.cases" || return
  "${simulate[@]}" 1024 65536 --quiet --shapes "$here/emulated_atom.cases" || return
  for limits in "1 1024" "16 1024" "64 1024" "64 32768" "1024 1024"; do
    # shellcheck disable=SC2086
    "${simulate[@]}" $limits --quiet || return
  done
}

# on_conda_driver NAME PACKAGE: the self-test, then the library's own test programs.
on_conda_driver() {
  if [ ! -d "$build/drivers/$1" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "$2 comes from conda-forge, through micromamba, which is not on the PATH."
      return $skipped
    fi
    micromamba create -q -y -p "$build/drivers/$1" -c conda-forge "$2" || return
  fi
  export OCL_ICD_VENDORS=$build/drivers/$1/etc/OpenCL/vendors
  "$anyblas" check --quiet &&
    ctest --test-dir "$build" -j "$jobs" --output-on-failure --label-regex '^public$'
}

intel() {
  [ "$(uname -m)" = x86_64 ] || { echo "Intel's runtime is for x86-64." && return $skipped; }
  on_conda_driver intel intel-opencl-rt && "$anyblas" bench --quick --quiet
}

pocl() { on_conda_driver pocl 'pocl-cpu>=7'; }

rusticl() {
  "$here/../../scripts/install-packages" mesa-opencl-icd || return
  export OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe LP_CL=1
  "$anyblas" devices --device llvmpipe || return $skipped
  "$anyblas" check --quick --quiet --device llvmpipe
}

parts=(offline simulator intel pocl rusticl)
for part in "$@"; do
  [[ " ${parts[*]} " == *" $part "* ]] || { echo "'$part' is not one of: ${parts[*]}" && exit 2; }
done
summary=""
for part in "${@:-${parts[@]}}"; do
  printf '\n==== %s\n' "$part"
  ("$part")
  case $? in
  0) summary+="$part: passed\n" ;;
  "$skipped") summary+="$part: skipped\n" ;;
  *) summary+="$part: FAILED\n" ;;
  esac
done
printf '\n%b' "$summary"
[[ $summary != *FAILED* ]]
