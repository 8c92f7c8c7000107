#!/bin/bash
# simulate.sh ANYBLAS WORK_ITEMS LOCAL_BYTES [CHECK_ARGUMENT...]: runs `anyblas check` on Oclgrind
# with those limits. Any data race, stray access, misuse of the API or fallback fails it.
set -euo pipefail
reports=$(mktemp)
trap 'rm -f "$reports"' EXIT

# Oclgrind cannot run what its optimiser makes of the emulated atom. Without it, all is far slower.
options=-w
[[ $* != *emulated* ]] || options='-cl-opt-disable -Dalways_inline=noinline'

status=0
ANYBLAS_STRICT=1 ANYBLAS_CACHE_MIB=0 oclgrind --data-races --check-api --log "$reports" \
  --max-errors 20 --compute-units 3 --max-wgsize "$2" --local-mem-size "$3" \
  --build-options "$options" "$1" check --quick "${@:4}" || status=1
cat "$reports"
[ "$status" = 0 ] && [ ! -s "$reports" ]
