#!/bin/bash
# exports.sh LIBRARY SONAME LIST...: the library has that name, and exports exactly the lists.
# The lists in exports/ are those of CLBlast 1.5.3, clBLAS 2.12 and Netlib's BLAS 3.12.1.
set -euo pipefail
library=$1 soname=$2
shift 2
readelf --dynamic "$library" | grep -F "[$soname]"
diff <(sort "$@") <(nm --dynamic --defined-only --format=just-symbols "$library" | sort)
