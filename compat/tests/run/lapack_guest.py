"""Calls a LAPACK and prints what comes back: lapack_guest.py SCENE FILE SPELLING INTEGER_BYTES

The matrices are such that every LAPACK gets exactly the same results.
"""

import ctypes
import sys

scene, file, spelling, integer_bytes = sys.argv[1:]
library = ctypes.CDLL(file)
Integer = ctypes.c_int64 if integer_bytes == "8" else ctypes.c_int32
MATRIX = [1, 4, 2, 3, 4, 3, 2, 4, 6.5]


def integers(*values):
    return (Integer * len(values))(*values)


def floats(*values):
    return (ctypes.c_float * len(values))(*values)


def call(name, *values):
    """Gives every argument afterwards, with info and the integer that follows it."""
    words = [integers(x) if isinstance(x, int) else x for x in values]
    words.append(integers(-77, -77))
    library[spelling.format(name)](*words, ctypes.c_size_t(1))
    return [list(word) for word in words]


def solve():
    a, pivots = floats(*MATRIX), integers(-77, -77, -77, -77)
    print(call("sgetrf", 3, 3, a, 3, pivots)[4:])
    print(call("sgetrs", b"N", 3, 1, a, 3, pivots, floats(13, 24, 27.5), 3)[6:])


def solve_at_once():
    print(
        call(
            "sgesv",
            3,
            1,
            floats(*MATRIX),
            3,
            integers(0, 0, 0),
            floats(13, 24, 27.5),
            3,
        )
    )


def edge_cases():
    def invert(n=2, ld=3, pivots=(2, 2), lwork=2):
        a, work = floats(2, 0.5, 7, 1, 4, 7), floats(*[-77] * 1000)
        *_, info = call("sgetri", n, a, ld, integers(*pivots), work, lwork)
        print(list(a), work[0] >= n, info)

    invert()
    invert(lwork=-1)
    invert(lwork=1)
    invert(n=0)
    invert(n=-1)
    invert(ld=1)
    singular = floats(1, 2, 2, 4)
    print(call("sgesv", 2, 1, singular, 2, integers(0, 0), floats(5, 6), 2))
    print(call("sgetrf", 1, 2, floats(1, float("inf")), 1, integers(0)))
    factors = floats(2, 0.5, 1, 4)
    for trans, pivots in ((b"X", (1, 2)), (b"n", (3, 2))):
        b = floats(1, 2, 4)
        print(call("sgetrs", trans, 2, 1, factors, 2, integers(*pivots), b, 3))
    print(call("sgetrs", b"N", 1, 1, factors, 1, integers(1), factors, 1))


def many_factorizations():
    """Prints where each ran, up to the fifth on the device. The mock leaves info as it is."""
    n = 300
    a, pivots = floats(*(i % (n + 1) == 0 for i in range(n * n))), integers(*[0] * n)
    places = ""
    while len(places) < 20000 and places.count("d") < 5:
        info, order = integers(-77), integers(n)
        library[spelling.format("sgetrf")](order, order, a, order, pivots, info)
        places += "h" if info[0] else "d"
    print(places, end="")


globals()[scene]()
