"""Times NumPy and SciPy scripts alone and under `anyblas run`, with the Python that runs this.

Every result is checked.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

# Prints each product's seconds. The check multiplies by a vector, which stays on the host.
PRODUCTS = """
import json, sys, time
import numpy as np
order, count = map(int, sys.argv[1:])
random = np.random.default_rng(1)
a, b, x = random.random((order, order)), random.random((order, order)), random.random(order) - 0.5
expected, seconds = a @ (b @ x), []
for _ in range(count):
    start = time.perf_counter()
    c = a @ b
    seconds.append(time.perf_counter() - start)
    assert abs(c @ x - expected).max() < 1e-14 * order**2
    del c
print(json.dumps(seconds))
"""
# The LAPACK call within lu_factor, without the copy and the check for NaN that come before it.
FACTORIZATIONS = """
import json, sys, time
import numpy as np
from scipy.linalg import lu_factor, lu_solve
order, count = map(int, sys.argv[1:])
random = np.random.default_rng(1)
a, x = random.random((order, order)).T - 0.5, random.random(order) - 0.5
b, factors, seconds = a @ x, np.empty_like(a), []
for _ in range(count):
    factors[:] = a
    start = time.perf_counter()
    lu = lu_factor(factors, overwrite_a=True, check_finite=False)
    seconds.append(time.perf_counter() - start)
    assert abs(a @ lu_solve(lu, b, check_finite=False) - b).max() < 1e-15 * order**2
print(json.dumps(seconds))
"""
LARGE_SCRIPTS = {"products": PRODUCTS, "lu_factor": FACTORIZATIONS}
PAIRS = 21
# Order and count of the products in scripts that never offload.
HOST_SCRIPTS = [(8, 1), (8, 20000), (256, 200)]


def run(
    prefix: list[str], script: str, order: int, count: int
) -> tuple[float, list[float]]:
    """The seconds of the whole script, and of each call."""
    command = [*prefix, sys.executable, "-c", script, str(order), str(count)]
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, json.loads(output)


def time_large_script(anyblas: list[str], script: str, order: int, count: int) -> None:
    print(f"{script}, {count} of order {order} in double: seconds")
    print(f"{'':24} {'script':>7} {'warm':>7}  each")
    for name, prefix in (
        ("alone", []),
        ("first run, empty caches", anyblas),
        ("second run", anyblas),
    ):
        whole, each = run(prefix, LARGE_SCRIPTS[script], order, count)
        warm = statistics.median(each[-3:])
        print(f"{name:24} {whole:7.2f} {warm:7.3f} ", *(f"{s:.3f}" for s in each))


def time_host_scripts(anyblas: list[str]) -> None:
    print(f"Scripts that never offload: medians of {PAIRS} alternating pairs")
    for order, count in HOST_SCRIPTS:
        pairs = []
        for turn in range(PAIRS):
            prefixes = ([], anyblas) if turn % 2 else (anyblas, [])
            seconds = [run(prefix, PRODUCTS, order, count)[0] for prefix in prefixes]
            pairs.append(seconds if turn % 2 else seconds[::-1])
        alone = statistics.median(first for first, _ in pairs)
        more = statistics.median(second - first for first, second in pairs)
        print(
            f"{count:6} of order {order:3}: {alone:.3f} s alone, "
            f"{more * 1e3:+.1f} ms ({more / alone:+.1%}) under anyblas run"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("anyblas", help="the program's path")
    parser.add_argument("--order", type=int, default=8192, help="in the large scripts")
    parser.add_argument("--count", type=int, default=10, help="of their calls")
    parser.add_argument(
        "--only", choices=(*LARGE_SCRIPTS, "host"), help="one kind of script"
    )
    options = parser.parse_args()
    anyblas = [options.anyblas, "run"]
    for script in [options.only] if options.only else [*LARGE_SCRIPTS, "host"]:
        with tempfile.TemporaryDirectory() as caches:
            for variable in ("ANYBLAS_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"):
                os.environ[variable] = f"{caches}/{variable}"
            if script == "host":
                time_host_scripts(anyblas)
            else:
                time_large_script(
                    [*anyblas, "--report"], script, options.order, options.count
                )


main()
