"""Measures the tuner's way back from poor parameters, and a first call after precompile.

Usage: python3 scripts/bench_tuning.py [BUILD_FOLDER]. It takes about two minutes.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = Path(sys.argv[1] if len(sys.argv) > 1 else "build") / "anyblas"
POOR_ON_CPU = (
    "gemm_cpu lanes=4 panel_vectors=1 panel_n=2 block_panels=1 block_k=32 tile_side=128"
)
POOR_ON_GPU = "gemm_tiled tile_m=16 tile_n=16 tile_k=4 item_m=1 item_n=1 split_k=1"
ROUNDS = 25


def anyblas(home: Path, *words: str, **variables: str) -> str:
    """Runs with the records and caches of `home`, the driver's included."""
    home.mkdir(exist_ok=True)
    folders = "ANYBLAS_TUNING_DIR ANYBLAS_CACHE_DIR POCL_CACHE_DIR CUDA_CACHE_PATH"
    ours = dict.fromkeys(folders.split(), str(home)) | {"ANYBLAS_SHIPPED_TUNING": "0"}
    return subprocess.check_output(
        [PROGRAM, *words], env=os.environ | ours | variables, text=True
    )


def choice(home: Path, case: str) -> str:
    lines = anyblas(home, "explain", "--tuning", case).splitlines()
    record = next(line for line in lines if "# whole" in line)
    return record.split(" #")[0].split(maxsplit=4)[4]


def compare(home: Path, case: str, choices: dict[str, str]) -> None:
    """Alternates between the choices, and gives each one's speed over that of the first."""
    lines = "".join(f'{case} solver="{words}"\n' for words in choices.values())
    (home / "cases").write_text(lines * ROUNDS)
    options = ["--peers", "none", "--quiet", "--json", "--time", "0.02"]
    report = json.loads(anyblas(home, "bench", "--shapes", f"{home}/cases", *options))
    seconds = [each["results"]["anyblas"]["seconds"] for each in report["cases"]]
    for index, (name, words) in enumerate(choices.items()):
        pairs = zip(seconds[:: len(choices)], seconds[index :: len(choices)])
        print(f"{statistics.median(a / b for a, b in pairs):.3f}  {name}: {words}")


def recover(folder: Path, case: str) -> None:
    poor, usual = folder / "poor", folder / "usual"
    built_in = choice(poor, case)
    start = POOR_ON_CPU if built_in.startswith("gemm_cpu") else POOR_ON_GPU
    device = anyblas(poor, "explain", case).splitlines()[0].split(maxsplit=2)[2]
    text = f"anyblas-tuning 1\n[device {device}]\ngemm f32 * * {start}\n"
    (poor / "poor.tuning").write_text(text)
    print(anyblas(poor, "tune", case, "--budget", "60", "--solver", start, "--quiet"))
    anyblas(usual, "tune", case, "--budget", "20", "--quiet")
    choices = {
        "built-in": built_in,
        "tuned from there": choice(usual, case),
        "tuned from poor": choice(poor, case),
    }
    compare(poor, case, choices)


def first_calls(home: Path, case: str) -> None:
    def milliseconds() -> str:
        words = ["bench", "--overhead", "--peers", "none", "--json"]
        report = json.loads(anyblas(home, *words, **off))
        return f"{1e3 * report['first_call_seconds']['anyblas']:.0f} ms"

    off = {"POCL_KERNEL_CACHE": "0", "CUDA_CACHE_DISABLE": "1"}
    print(f"\nfirst {case}, with the driver's cache off: {milliseconds()}")
    anyblas(home, "precompile", case, "--quiet", **off)
    print("after precompile:", ", ".join(milliseconds() for _ in range(5)))


with tempfile.TemporaryDirectory() as temporary:
    sgemm = anyblas(Path(temporary), "bench", "--overhead", "--list").strip()
    # In this form no input is copied first, so one solver's parameters are the whole choice.
    recover(Path(temporary), f"{sgemm} nt")
    first_calls(Path(temporary) / "first", sgemm)
