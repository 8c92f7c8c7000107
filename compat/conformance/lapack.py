"""LAPACK's own testers of linear equations, with its factorizations on the device.

BLAS calls stay on the host, where they make the matrices and judge the results.
"""

import re
from functools import partial
from pathlib import Path

from running import Outcome, Program, Setting, Suite, execute_on_device, search_path

# For each path of the testers: the routines that it tests, and the summaries that it prints.
PATHS = {
    "LS": ("gels", 1),
    "QR": ("geqrf orgqr ormqr", 1),
    "GE": ("getrf getrs gesv getri", 2),
    "PO": ("potrf potrs posv potri", 2),
    "TR": ("trtri", 1),
}
QUICK = ["dGE", "dPO", "dQR"]


def input_for(stock: str, path: str, quick: bool) -> str:
    """The distribution's input for one path, with the largest order that the testers allow added.

    The host's block sizes mean nothing to the device, so one of them will do.
    """
    lines = stock.splitlines()
    head = lines[:16]
    head[7:10] = ["1", "3", "0"]
    orders = ["0", "3", "50"] if quick else head[2].split("V")[0].split()
    if not quick and not path.endswith("TR"):  # whose workspace for latrs3 is too small
        orders.append("132")
    head[1:5] = [str(len(orders)), " ".join(orders)] * 2
    return "\n".join([*head, *(x for x in lines[16:] if x.startswith(path)), ""])


def run_tester(setting: Setting, letter: str, path: str, folder: Path) -> Outcome:
    program = setting.find(f"usr/lib/*-linux-*/lapack/xlintst{letter}")
    stock = program.with_name(f"{letter}test.in").read_text()
    text = input_for(stock, letter.upper() + path, setting.quick)
    stems, summaries = PATHS[path]
    stems = stems.replace(" or", " un") if letter in "cz" else stems
    routines = [f"{letter}{stem}_" for stem in stems.split()]
    # The testers expect Netlib's own libraries behind them.
    libraries = program.parents[1]
    variables = {
        "ANYBLAS_OFFLOAD": "lapack",
        "LD_LIBRARY_PATH": search_path(
            libraries / "lapack", libraries / "blas", libraries
        ),
    }
    command = [str(program)]
    outcome = execute_on_device(setting, command, folder, routines, variables, text)
    passes = re.findall(r"passed the threshold \( *(\d+) tests", outcome.output)
    outcome.counts["passed"] = sum(map(int, passes))
    outcome.require(len(passes) == summaries, "a test is over the threshold")
    outcome.count("error-exit passes", "passed the tests of the error exits", summaries)
    outcome.require(
        not re.search(r"failed|\*\*\*", outcome.output), "it reports a failure"
    )
    # The host computes such a result again, which would hide a fault. Only the rest of a matrix
    # that turns out not to be positive definite may be so.
    repeats = re.findall(r"^.(\w+)_ +(\d+) .*NaN or inf", outcome.output, re.MULTILINE)
    outcome.counts["repeated on the host"] = sum(int(calls) for _, calls in repeats)
    outcome.require(
        all(stem in ("potrf", "posv") for stem, _ in repeats), "a result was not finite"
    )
    return outcome


def lapack_programs(setting: Setting) -> list[Program]:
    return [
        Program(f"xlintst{letter} {path}", partial(run_tester, setting, letter, path))
        for path in PATHS
        for letter in "zcds"
        if not setting.quick or letter + path in QUICK
    ]


LAPACK_SUITE = Suite(lapack_programs, ["liblapack-test", "libblas3", "liblapack3"])
