"""The suites, and how to read each one's output: most exit with 0 whatever happens."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Setting:
    drop_ins: Path
    root: Path  # of the packages' files
    quick: bool

    def find(self, pattern: str) -> Path:
        found = sorted(self.root.glob(pattern))
        if not found:
            raise SystemExit(f"there is no {self.root / pattern}")
        return found[0]

    def on_device(self) -> dict[str, str]:
        """With no host BLAS, a call that cannot run on the device stops the program."""
        path = filter(None, [str(self.drop_ins), os.environ.get("LD_LIBRARY_PATH")])
        return {
            "LD_LIBRARY_PATH": ":".join(path),
            "ANYBLAS_OFFLOAD": "always",
            "ANYBLAS_HOST_BLAS": "none",
        }


@dataclass
class Outcome:
    output: str
    counts: dict[str, int]
    fault: str = ""

    def count(self, what: str, pattern: str, expected: int) -> None:
        self.counts[what] = len(re.findall(pattern, self.output))
        self.require(self.counts[what] == expected, f"expected {expected} {what}")

    def require(self, holds: bool, fault: str) -> None:
        if not holds and not self.fault:
            self.fault = fault


@dataclass(frozen=True)
class Program:
    name: str
    run: Callable[[Path], Outcome]  # in an empty folder


def execute(
    command: list[str], folder: Path, variables: dict[str, str], text: str = ""
) -> Outcome:
    """The output includes the reports that the program leaves in the folder."""
    done = subprocess.run(
        command,
        check=False,
        cwd=folder,
        env=os.environ | variables,
        input=text,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    reports = [path.read_text() for path in folder.glob("*out*")]
    outcome = Outcome(re.sub(r"\x1b\[\d*m", "", "\n".join([done.stdout, *reports])), {})
    outcome.require(done.returncode == 0, f"exit status {done.returncode}")
    return outcome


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
    outcome = execute([str(program)], folder, setting.on_device(), text)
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

QUICK_CLBLAST = ["xamax", "xaxpy", "xaxpybatched", "xgemv", "xgemm", "xim2col", "xnrm2"]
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


# ---- HPL and NumPy: applications. The report shows that their calls did reach the device.


def run_reporting(
    setting: Setting, command: list[str], folder: Path, routine: str
) -> Outcome:
    anyblas = str(setting.drop_ins.parent / "anyblas")
    outcome = execute(
        [anyblas, "run", "--report", *command], folder, setting.on_device()
    )
    calls = re.findall(rf"^ *{routine} +(\d+) +device", outcome.output, re.MULTILINE)
    outcome.counts[f"{routine} calls"] = sum(map(int, calls))
    outcome.require(bool(calls), f"{routine} never ran on the device")
    return outcome


def run_hpcc(setting: Setting, folder: Path) -> Outcome:
    shutil.copy(HERE / "hpccinf.txt", folder)
    this_machine_alone = "--host localhost:2 --mca pml ob1 --mca btl self,vader"
    this_machine_alone += " --mca oob_tcp_if_include lo"
    command = (
        f"mpirun.openmpi -np 2 --allow-run-as-root --bind-to none {this_machine_alone}"
    )
    hpcc = str(setting.find("usr/bin/hpcc"))
    outcome = run_reporting(setting, [*command.split(), hpcc], folder, "cblas_dtrsm")
    outcome.count("HPL residuals pass", r"\|\|Ax-b\|\|_oo/.* PASSED", 3)
    outcome.require("Success=1" in outcome.output, "hpcc reports a failure")
    return outcome


def run_numpy(setting: Setting, folder: Path) -> Outcome:
    python = str(setting.find("usr/bin/python3"))
    module = setting.find(
        "usr/lib/python3/dist-packages/numpy/*core/tests/test_multiarray.py"
    )
    # The huge one needs 18 GB.
    chosen = "(dot or matmul or inner) and not huge"
    command = [
        python,
        "-B",
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "-k",
        chosen,
    ]
    outcome = run_reporting(setting, [*command, str(module)], folder, "cblas_dgemm")
    outcome.counts["passed"] = sum(
        map(int, re.findall(r"(\d+) passed", outcome.output))
    )
    outcome.require(outcome.counts["passed"] >= 100, "too few tests ran")
    return outcome


@dataclass(frozen=True)
class Suite:
    packages: list[str]
    programs: Callable[[Setting], list[Program]]


SUITES = {
    "netlib": Suite(["libblas-test"], netlib_programs),
    "clblast": Suite(["clblast-tests"], clblast_programs),
    "hpcc": Suite(
        ["hpcc", "openmpi-bin"], lambda s: [Program("hpcc", partial(run_hpcc, s))]
    ),
    "numpy": Suite(
        ["python3-numpy", "python3-pytest", "python3-hypothesis"],
        lambda s: [Program("test_multiarray", partial(run_numpy, s))],
    ),
}
