"""Runs other projects' test suites and programs on the drop-ins and under `anyblas run`."""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from applications import APPLICATION_SUITES
from lapack import LAPACK_SUITE
from running import Outcome, Program, Setting
from suites import LIBRARY_SUITES

SUITES = LIBRARY_SUITES | {"lapack": LAPACK_SUITE} | APPLICATION_SUITES


def install(packages: list[str]) -> None:
    installer = Path(__file__).resolve().parents[2] / "scripts/install-packages"
    if subprocess.run([str(installer), *packages], check=False).returncode:
        sys.exit("the suites' packages could not be installed")


def run_program(program: Program) -> Outcome:
    start = time.monotonic()
    with TemporaryDirectory() as folder:
        outcome = program.run(Path(folder))
    counts = ", ".join(f"{count} {what}" for what, count in outcome.counts.items())
    verdict = (
        f"FAILED: {outcome.fault}\n{outcome.output[-3000:]}" if outcome.fault else "ok"
    )
    print(
        f"  {program.name:32} {time.monotonic() - start:5.0f} s  {counts}: {verdict}",
        flush=True,
    )
    return outcome


def run_suite(name: str, setting: Setting, jobs: int) -> bool:
    print(name, flush=True)
    with ThreadPoolExecutor(jobs) as pool:
        outcomes = list(pool.map(run_program, SUITES[name].programs(setting)))
    good = sum(not outcome.fault for outcome in outcomes)
    kinds = dict.fromkeys(what for outcome in outcomes for what in outcome.counts)
    totals = (
        f"{sum(o.counts.get(what, 0) for o in outcomes)} {what}" for what in kinds
    )
    print(
        f"{name}: {good} of {len(outcomes)} programs pass;",
        ", ".join(totals),
        flush=True,
    )
    return 0 < good == len(outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument(
        "--quick", action="store_true", help="a share that takes a few minutes"
    )
    parser.add_argument(
        "--suite", action="append", choices=SUITES, help="this one alone"
    )
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--root", type=Path, help="install nothing: the packages are unpacked here"
    )
    options = parser.parse_args()
    root = (options.root or Path("/")).resolve()
    setting = Setting(options.build.resolve(), root, options.quick)
    if not (setting.drop_ins / "libblas.so.3").exists():
        parser.error(f"{setting.drop_ins} has no libblas.so.3: build the project first")
    names = options.suite or [
        name for name, suite in SUITES.items() if suite.is_in_quick or not options.quick
    ]
    if not options.root:
        install([package for name in names for package in SUITES[name].packages])
    passed = [run_suite(name, setting, max(options.jobs, 1)) for name in names]
    sys.exit(0 if all(passed) else 1)


main()
