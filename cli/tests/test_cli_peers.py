"""A ratio is against a peer at its best, and a mean compares like with like."""

import json
import os
import platform
import re
import unittest
from pathlib import Path

from sandbox import PROGRAM, Sandbox, main

BUILD = Path(PROGRAM).parent
SLOWING_VARIABLES = {
    "OPENBLAS_CORETYPE": "Prescott",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENBLAS_L2_SIZE": "1",
    "GOTO_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}


class Peers(Sandbox):
    def bench(self, words: str, **variables: str) -> dict:
        command = f"bench {words} --time 0 --quiet --json"
        return json.loads(self.anyblas(command, **variables))

    def invented(self, behaviours: str) -> dict:
        folder = str(BUILD / "cli" / "invented")
        return self.bench(
            "scopy 9 --peers openblas", LD_LIBRARY_PATH=folder, INVENTED=behaviours
        )

    def assert_no_ratio(self, report: dict, peer: str, cause: str) -> None:
        self.assertIn(cause, report["no_ratio"][peer])
        self.assertEqual(report["cases"][0]["results"][peer]["status"], "ok")
        self.assertNotIn("ratio", report["cases"][0]["results"][peer])
        self.assertEqual(report["geometric_means"][peer], {})

    def test_variables_cannot_slow_openblas(self) -> None:
        usual = self.bench("scopy 9 --peers openblas")
        slowed = self.bench("scopy 9 --peers openblas", **SLOWING_VARIABLES)
        self.assertEqual(slowed["libraries"], usual["libraries"])
        for name in SLOWING_VARIABLES:
            self.assertIn(name, slowed["settings"]["OpenBLAS"][-1])

    @unittest.skipUnless(platform.machine() == "x86_64", "it invents x86 kernels")
    def test_openblas_gets_kernels_for_this_cpu_or_no_ratio(self) -> None:
        report = self.invented("")
        self.assertRegex(report["libraries"]["OpenBLAS"], "^(Sky|Zen|Haswell|Sandy)")
        self.assertIn("ratio", report["cases"][0]["results"]["OpenBLAS"])
        self.assert_no_ratio(self.invented("stubborn"), "OpenBLAS", "Prescott")
        if len(os.sched_getaffinity(0)) > 1:
            self.assert_no_ratio(self.invented("serial"), "OpenBLAS", "no threads")

    @unittest.skipUnless((BUILD / "drop-ins").exists(), "it needs the drop-ins")
    def test_our_own_drop_in_is_no_peer(self) -> None:
        folder = str(BUILD / "drop-ins")
        report = self.bench("scopy 9 --peers clblast", LD_LIBRARY_PATH=folder)
        self.assert_no_ratio(report, "CLBlast", "drop-in")

    def invent_cuda(self) -> dict[str, str]:
        library = BUILD / "cli" / "invented" / "libinvented_cublas.so"
        for name in "libcublas.so.13", "libcudart.so.13", "libcusolver.so.12":
            (self.folder / name).symlink_to(library)
        return {
            "LD_LIBRARY_PATH": str(self.folder),
            "LD_PRELOAD": str(library),
            "ASAN_OPTIONS": os.getenv("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }

    def test_cusolver_is_called_through_either_interface(self) -> None:
        cuda = self.invent_cuda()
        others = "geqrf 9x7 getrf 9 batch=3 potrf 9 lower batch=3"
        for refused, cases in ("narrow", ""), ("wide", others):
            report = self.bench(
                f"getrf 9x7 offset=1 {cases} --peers cusolver", INVENTED=refused, **cuda
            )
            for case in report["cases"]:
                self.assertEqual(case["results"]["cuSOLVER"]["status"], "ok", case)
        self.assertEqual(len(report["geometric_means"]["cuSOLVER"]), 4)

    def test_cublas_has_its_settings_stated_and_fuses_through_cublaslt(self) -> None:
        text = self.anyblas(
            "bench gemm_fused 9x7x5 row-bias act=relu sgemm 9 --peers cublas --time 0",
            **self.invent_cuda(),
        )
        self.assertRegex(text, r"row-bias act=relu .* GFLOP/s +[\d.]+ +[\d.]+ ")
        stated = {
            "cublasSetAtomicsMode 1": "CUBLAS_ATOMICS_ALLOWED",
            "cublasSetMathMode 16": "CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION",
            "cublasSetPointerMode_v2 0": "CUBLAS_POINTER_MODE_DEVICE for results",
        }
        self.assertEqual(set(re.findall(r"cublasSet\w+ \d+", text)), set(stated))
        for words in *stated.values(), "gemm_fused: cuBLASLt":
            self.assertIn(words, text)

    def test_a_math_mode_has_a_mean_of_its_own(self) -> None:
        report = self.bench("sgemm 9 math=plain,split,tf32 --peers openblas")
        if report["no_ratio"]:
            self.skipTest("OpenBLAS is not at its best here")
        means = report["geometric_means"]["OpenBLAS"]
        for name, case in zip(("all", "split", "tf32"), report["cases"]):
            ratio = case["results"]["OpenBLAS"]["ratio"]
            self.assertEqual(means[name]["cases"], 1)
            self.assertAlmostEqual(means[name]["ratio"] / ratio, 1, places=4)


if __name__ == "__main__":
    main()
