"""Prints the thread pools that threadpoolctl finds, before and under a limit."""

import numpy as np  # type: ignore[import-not-found]
import scipy.linalg  # type: ignore[import-untyped]
import threadpoolctl  # type: ignore[import-not-found]


def show(when: str) -> None:
    for pool in sorted(threadpoolctl.threadpool_info(), key=lambda p: p["filepath"]):
        facts = ("internal_api", "filepath", "version", "architecture", "num_threads")
        print(f"{when}:", *(pool[fact] for fact in facts))


show("at first")
with threadpoolctl.threadpool_limits(1):
    show("limited")
    ones = np.ones((50, 50))
    print((ones @ (2 * ones)).sum(), scipy.linalg.blas.dgemm(1, ones, ones).sum())
