"""Programs under `anyblas run`, with every eligible call on the device."""

import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from running import HERE, Outcome, Program, Setting, Suite, execute, execute_on_device

JOBS = HERE / "jobs"

# ---- Programs from PyPI and conda-forge. They are installed in the build folder, once.

WHEELS = ["numpy==2.4.*", "scipy==1.17.*", "threadpoolctl", "pytest", "hypothesis"]


def python_with_wheels(setting: Setting) -> str:
    folder = setting.build / "conformance/wheels"
    python = str(folder / "bin/python")
    if not (folder / "bin/pytest").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [python, "-m", "pip", "install", "-q", "--no-compile"]
        subprocess.run([*pip, "--only-binary=:all:", *WHEELS], check=True)
    return python


def from_conda_forge(setting: Setting, package: str, program: str) -> str:
    folder = setting.build / "conformance" / package
    if not (folder / "bin" / program).exists():
        if not shutil.which("micromamba"):
            sys.exit(f"install micromamba, which fetches conda-forge's {package}")
        create = ["micromamba", "create", "-q", "-y", "-p", str(folder)]
        subprocess.run([*create, "-c", "conda-forge", package], check=True)
    return str(folder / "bin" / program)


# ---- NumPy's and SciPy's own tests

PRODUCT_TESTS = ["-k", "(dot or matmul or inner) and not huge"]  # which needs 18 GB


def passes_in(results: Path) -> set[tuple[str, str]]:
    cases = ElementTree.parse(results).iter("testcase") if results.exists() else ()
    return {
        (case.attrib["classname"], case.attrib["name"])
        for case in cases
        if all(case.find(what) is None for what in ("failure", "error", "skipped"))
    }


def run_pytest(
    setting: Setting,
    python: str,
    choice: list[str],
    routines: list[str],
    variables: dict[str, str],
    folder: Path,
) -> Outcome:
    """Each test that passes alone must pass. Both projects leave out the slow ones by default."""
    command = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "not slow"]
    command += ["--pyargs", *choice, "--junit-xml"]
    execute([*command, "alone.xml"], folder, {})
    outcome = execute_on_device(
        setting, [*command, "forced.xml"], folder, routines, variables
    )
    expected, found = passes_in(folder / "alone.xml"), passes_in(folder / "forced.xml")
    outcome.counts["passed"], outcome.counts["passed alone"] = len(found), len(expected)
    outcome.require(bool(expected), "no test passes alone")
    outcome.require(expected <= found, f"these pass only alone: {expected - found}")
    return outcome


def run_threadpoolctl(setting: Setting, python: str, folder: Path) -> Outcome:
    command = [python, str(JOBS / "thread_pools.py")]
    alone = execute(command, folder, {})
    outcome = execute_on_device(setting, command, folder, ["dgemm64_", "scipy_dgemm_"])
    outcome.count("pools of one thread", "limited: openblas .* 1\n", 2)
    outcome.require(outcome.output.startswith(alone.output), "it sees other pools")
    return outcome


def wheel_programs(setting: Setting) -> list[Program]:
    python = python_with_wheels(setting)
    modules = [
        (["scipy.linalg"], ["scipy_zgemm_", "scipy_dtrsm_", "scipy_cgetrf_"]),
        (["numpy.linalg"], ["scipy_cblas_dgemm64_", "scipy_zgesv_64_"]),
        (
            ["numpy._core.tests.test_multiarray", *PRODUCT_TESTS],
            ["scipy_cblas_zgemm64_"],
        ),
    ]
    if setting.quick:
        level_3 = ["scipy.linalg.tests.test_blas", "-k", "TestBLAS3Syrk or TestFBLAS3"]
        modules = [(level_3, ["scipy_dgemm_", "scipy_zsyrk_"])]
    return [
        *(
            Program(
                choice[0], partial(run_pytest, setting, python, choice, routines, {})
            )
            for choice, routines in modules
        ),
        Program("threadpoolctl", partial(run_threadpoolctl, setting, python)),
        fit_program(setting, python, "fit.py"),
        fit_program(setting, python, "fit_scipy.py"),
    ]


def debian_numpy_programs(setting: Setting) -> list[Program]:
    python = str(setting.find("usr/bin/python3"))
    module = setting.find(
        "usr/lib/python3/dist-packages/numpy/*core/tests/test_multiarray.py"
    )
    choice = [str(module), *PRODUCT_TESTS]
    on_libblas = partial(
        run_pytest, setting, python, choice, ["cblas_dgemm"], setting.on_libblas()
    )
    return [
        Program("test_multiarray, on libblas.so.3", on_libblas),
        fit_program(setting, python, "fit.py"),
    ]


# ---- Jobs, which print their errors


def check_errors(outcome: Outcome, count: int) -> Outcome:
    errors = re.findall(r"^error +(\S+)", outcome.output, re.MULTILINE)
    outcome.counts["right results"] = sum(float(error) < 1e-10 for error in errors)
    outcome.require(outcome.counts["right results"] == count, "a result is wrong")
    return outcome


# What each job must have run on the device, beside dgemm and dsyrk.
FACTORIZATIONS = {
    "fit.py": "dgesv dpotrf dgeqrf dorgqr",
    "fit_scipy.py": "dgetrf dgetrs dpotrf dpotrs dgels",
    "fit.R": "dgesv dpotrf dpotri",
    "fit.m": "dgetrf dgetrs dpotrf dpotrs dgeqrf",
    "fit.jl": "dgetrf dgetrs dgetri dpotrf",
}


def fit_program(setting: Setting, interpreter: str, job: str) -> Program:
    def run(folder: Path) -> Outcome:
        command = [interpreter, str(JOBS / job)]
        routines = ["dgemm", "dsyrk", *FACTORIZATIONS[job].split()]
        return check_errors(execute_on_device(setting, command, folder, routines), 4)

    return Program(job, run)


def run_linked(setting: Setting, build: list[str], folder: Path) -> Outcome:
    subprocess.run([*build, "-o", folder / "product"], check=True)
    return check_errors(execute_on_device(setting, ["./product"], folder, ["dgemm"]), 1)


def linked_programs(
    compiler: str, source: str, wide_integers: str, setting: Setting
) -> list[Program]:
    """libopenblas64 has 64-bit integers under the plain names."""
    programs = []
    for library in ("openblas.so.0", "openblas64.so.0", "blis.so.4", "blas.so.3"):
        build = [compiler, str(JOBS / source), f"-l:lib{library}"]
        build += [wide_integers] * ("64" in library)
        name = f"{source} on lib{library}"
        programs.append(Program(name, partial(run_linked, setting, build)))
    return programs


def run_hpcc(setting: Setting, folder: Path) -> Outcome:
    shutil.copy(HERE / "hpccinf.txt", folder)
    this_machine_alone = "--host localhost:2 --mca pml ob1 --mca btl self,vader"
    this_machine_alone += " --mca oob_tcp_if_include lo"
    mpirun = (
        f"mpirun.openmpi -np 2 --allow-run-as-root --bind-to none {this_machine_alone}"
    )
    command = [*mpirun.split(), str(setting.find("usr/bin/hpcc"))]
    outcome = execute_on_device(setting, command, folder, ["cblas_dtrsm"])
    outcome.count("HPL residuals pass", r"\|\|Ax-b\|\|_oo/.* PASSED", 3)
    outcome.require("Success=1" in outcome.output, "hpcc reports a failure")
    return outcome


LIBRARIES = ["libopenblas0-pthread", "libopenblas64-0-pthread", "libblis4-pthread"]
APPLICATION_SUITES = {
    "hpcc": Suite(
        lambda s: [Program("hpcc", partial(run_hpcc, s))], ["hpcc", "openmpi-bin"]
    ),
    "wheels": Suite(wheel_programs, ["python3-venv"]),
    "numpy": Suite(
        debian_numpy_programs,
        ["python3-numpy", "python3-pytest", "python3-hypothesis"],
    ),
    "conda": Suite(
        lambda s: [fit_program(s, from_conda_forge(s, "numpy", "python"), "fit.py")],
        [],
        is_in_quick=False,
    ),
    "r": Suite(lambda s: [fit_program(s, "Rscript", "fit.R")], ["r-base-core"]),
    "octave": Suite(
        lambda s: [fit_program(s, "octave-cli", "fit.m")], ["octave"], is_in_quick=False
    ),
    "julia": Suite(
        lambda s: [fit_program(s, from_conda_forge(s, "julia", "julia"), "fit.jl")],
        [],
        is_in_quick=False,
    ),
    "c": Suite(
        partial(linked_programs, "cc", "product.c", "-DINTEGER=long"), LIBRARIES
    ),
    "fortran": Suite(
        partial(linked_programs, "gfortran", "product.f90", "-fdefault-integer-8"),
        ["gfortran", *LIBRARIES],
        is_in_quick=False,
    ),
}
