"""The test suites of BLAS libraries, and how to read each one's output: most exit with 0 whatever
happens."""

import re
import subprocess
from functools import partial
from pathlib import Path

from running import HERE, Outcome, Program, Setting, Suite, execute

# ---- Netlib's tests of the Fortran and C interfaces

# The routines that each program tests, for real and for complex types.
FORTRAN_ROUTINES = {1: (13, 10), 2: (16, 17), 3: (6, 9)}
CBLAS_ROUTINES = {1: (10, 10), 2: (16, 17), 3: (6, 9)}
QUICK_NETLIB = ["xblat1s", "xzcblat1", "xblat2s", "xblat3s", "xzcblat3"]


def run_netlib(
    setting: Setting, name: str, letter: str, level: int, folder: Path
) -> Outcome:
    is_cblas = not name.startswith("xblat")
    program = setting.find(f"usr/lib/*-linux-*/blas/{name}")
    data = program.with_name(
        f"{letter}in{level}" if is_cblas else f"{letter}blat{level}.in"
    )
    text = data.read_text() if level > 1 else ""
    outcome = execute([str(program)], folder, setting.on_libblas(), text)
    routines = (CBLAS_ROUTINES if is_cblas else FORTRAN_ROUTINES)[level][letter in "cz"]
    layouts = 2 if is_cblas and level > 1 else 1
    outcome.count(
        "computational passes", r"-- PASS --|PASSED THE .*COMPUT", routines * layouts
    )
    outcome.count(
        "error-exit passes", "PASSED THE TESTS OF ERROR-EXITS", routines * (level > 1)
    )
    outcome.require(
        not re.search("FAIL|FATAL|SUSPECT", outcome.output), "it reports a failure"
    )
    return outcome


def netlib_programs(setting: Setting) -> list[Program]:
    return [
        Program(name, partial(run_netlib, setting, name, letter, level))
        for level in (3, 2, 1)
        for letter in "zcds"
        for name in (f"x{letter}cblat{level}", f"xblat{level}{letter}")
        if not setting.quick or name in QUICK_NETLIB
    ]


# ---- CLBlast's tests

QUICK_CLBLAST = ["xamax", "xaxpy", "xaxpybatched", "xgemv", "xsyrk", "xim2col", "xnrm2"]
# With half, this one takes the second half of the 32-bit index for an overrun of the buffer.
BROKEN_IN_HALF = "xamax"


def run_clblast(setting: Setting, name: str, expected: int, folder: Path) -> Outcome:
    # The programs take their own helpers from the original.
    libraries = [
        setting.drop_ins / "libclblast.so.1",
        setting.find("usr/lib/*-linux-*/libclblast.so.1"),
    ]
    if name != BROKEN_IN_HALF:
        libraries.insert(0, folder / "force_half.so")
        subprocess.run(
            ["cc", "-shared", "-o", libraries[0], HERE / "force_half.c"], check=True
        )
    variables = {
        "LD_PRELOAD": ":".join(map(str, libraries)),
        "OPENBLAS_NUM_THREADS": "1",
    }
    outcome = execute(
        [str(setting.find(f"usr/bin/clblast_test_{name}"))], folder, variables
    )
    for what in ("passed", "skipped", "failed"):
        outcome.counts[what] = sum(
            map(int, re.findall(rf"(\d+) test\(s\) {what}", outcome.output))
        )
    outcome.require(not outcome.counts["failed"], "wrong results")
    outcome.require(outcome.counts["passed"] >= expected, f"expected {expected} passes")
    return outcome


def clblast_programs(setting: Setting) -> list[Program]:
    lines = (HERE / "clblast_passes.txt").read_text().splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return [
        Program(name, partial(run_clblast, setting, name, int(expected)))
        for name, expected in rows
        if not setting.quick or name in QUICK_CLBLAST
    ]


LIBRARY_SUITES = {
    "netlib": Suite(netlib_programs, ["libblas-test"]),
    "clblast": Suite(clblast_programs, ["clblast-tests"]),
}
