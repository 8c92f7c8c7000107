"""How a suite's programs are run, and what comes of one."""

import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The reasons for which a call may stay on the host though it is forced.
INELIGIBLE = "unusual|query|overlap|rounding mode|NaN or infinity|is lapack"


def search_path(*folders: Path) -> str:
    """The folders go before those that are set, in which the driver may lie."""
    return ":".join(filter(None, [*map(str, folders), os.getenv("LD_LIBRARY_PATH")]))


@dataclass(frozen=True)
class Setting:
    build: Path
    root: Path  # of the packages' files
    quick: bool

    @property
    def drop_ins(self) -> Path:
        return self.build / "drop-ins"

    def find(self, pattern: str) -> Path:
        found = sorted(self.root.glob(pattern))
        if not found:
            raise SystemExit(f"there is no {self.root / pattern}")
        return found[0]

    def on_libblas(self) -> dict[str, str]:
        """With no host BLAS, a call that cannot run on the device stops the program."""
        return {
            "LD_LIBRARY_PATH": search_path(self.drop_ins),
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


@dataclass(frozen=True)
class Suite:
    programs: Callable[[Setting], list[Program]]
    packages: list[str]  # Debian's
    is_in_quick: bool = True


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


def execute_on_device(
    setting: Setting,
    command: list[str],
    folder: Path,
    routines: list[str],
    variables: dict[str, str] | None = None,
    text: str = "",
) -> Outcome:
    """Under `anyblas run`, whose report must show each of the routines on the device."""
    anyblas = [str(setting.build / "anyblas"), "run", "--report"]
    forced = {"ANYBLAS_OFFLOAD": "always", "ANYBLAS_STRICT": "1"} | (variables or {})
    outcome = execute([*anyblas, *command], folder, forced, text)
    rows = re.findall(r"^(\w+) +(\d+) +device \d", outcome.output, re.MULTILINE)
    outcome.counts["calls on the device"] = sum(int(calls) for _, calls in rows)
    for routine in routines:
        has_run = any(routine in name for name, _ in rows)
        outcome.require(has_run, f"{routine} never ran on the device")
    # The host finishes a call in which the device fails, which would hide the failure.
    for reason in re.findall(
        r"^\w+ +\d+ +host .*?, since (.*)", outcome.output, re.MULTILINE
    ):
        outcome.require(
            bool(re.search(INELIGIBLE, reason)), f"the host had a call, since {reason}"
        )
    return outcome
