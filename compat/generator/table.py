"""The rows of the routine table as the three drop-ins take them, with their originals' quirks."""

from collections.abc import Iterator
from dataclasses import replace

from kinds import Argument, Operand, Option, Routine, Scalar, Scratch, Size
from rows import OPTIONS, ROWS, SIZES, STORAGES, STRUCTURES, Parameter, Row

layout, side = Option("layout"), Option("side")
m, n, k, kl, ku = Size("m"), Size("n"), Size("k"), Size("kl"), Size("ku")
ALL, REAL = "sdczh", "sdh"

# Sizes that depend on an option: the option, and the size without it and with it.
VARYING = {
    "order": ("side", m, n),
    "op_rows": ("trans_a", m, n),
    "op_cols": ("trans_a", n, m),
}
ELEMENT_TYPES = {
    "real": "REAL_PART",
    "index": "INDEX",
    "i32": "INTEGER",
    "f64": "WIDENED",
}
# The operands that change places when the reference CBLAS transposes a row-major call.
MIRRORED = dict.fromkeys(("ger", "geru", "gerc", "her2", "hpr2"), ("x", "y"))
MIRRORED |= dict.fromkeys(("gemm", "gemmt"), ("a", "b"))


def elements_of(row: Row, p: Parameter, access: str) -> Operand:
    if p.role == "result":
        blames_y = row.equation in ("dot", "nrm2")
    else:
        blames_y = p.role in ("y1", "sine", "d2", "param")
    return Operand(
        p.name,
        "ELEMENTS",
        "INOUT" if p.output and p.role == "param" else access,  # it writes only a part
        count=int(p.shape[0]),
        element=next((ELEMENT_TYPES[word] for word in p.modifiers), "SAME"),
        blame="y" if blames_y else "x",
        is_result=p.role == "result",
        by_value=p.name == "y1",
    )


def operand_of(row: Row, p: Parameter) -> Operand:
    access = {"": "INPUT", ">": "OUTPUT"}.get(p.output, "INOUT")
    if p.shape[0].isdigit():
        return elements_of(row, p, access)
    transpose = row.transpose_of(p) if p.is_transposable else ""
    sizes = [VARYING.get(size, (transpose, Size(size), Size(size))) for size in p.shape]
    option, shape = sizes[0][0], tuple(size[1] for size in sizes)
    is_flipped = transpose and option == transpose and not row.is_lapack
    other = tuple(size[2] for size in sizes)[:: -1 if is_flipped else 1]
    storage = next(iter(p.modifiers & STORAGES), "full" if p.is_matrix else "vector")
    return Operand(
        p.role,
        storage.upper(),
        access,
        shape,
        reshaped_by=Option(option) if other != shape else None,
        other_shape=other if other != shape else (),
        transposed_by=Option(transpose) if transpose else None,
        triangle=bool(p.modifiers & STRUCTURES),
        element="INTEGER" if "i32" in p.modifiers else "SAME",
        is_contiguous=not p.is_matrix and not p.has_increment,
    )


def argument_of(row: Row, p: Parameter) -> Argument:
    if p.role in OPTIONS:
        return Option(p.role)
    if p.role in SIZES:
        return k if p.role == "band" else Size(p.role)
    if p.is_scalar:
        return Scalar(p.name, p.role, "real" in p.modifiers, p.native_form)
    return operand_of(row, p)


def traits_of(row: Row) -> tuple[str, ...]:
    if "forward_only" in row.attributes:
        return ("FORWARD_ONLY",)
    if "workspace" in row.attributes:
        return ("HAS_WORKSPACE",)
    if row.equation in ("syrk", "syr2k"):
        conjugates = "conjugates" in row.attributes
        return ("ALWAYS_CONJUGATES" if conjugates else "NEVER_CONJUGATES",)
    return ("FORWARD_ONLY_IN_CLBLAS",) if row.name == "nrm2" else ()


def routines_of(row: Row) -> Iterator[Routine]:
    netlib, clblas, clblast = map(row.letters, ("netlib", "clblas", "clblast"))
    flops = row.attributes.get("flops", "")
    # laswp and lange have none: a host reads their matrix faster than it could send it.
    lapack = row.letters("lapack") if flops else ""
    # clblast_table.py has the windows and the batches.
    if (
        not netlib + clblas + clblast + lapack
        or row.find("window")
        or "listed" in row.attributes
    ):
        return
    has_matrix = any(p.is_matrix for p in row.parameters)
    level = 4 if lapack else 1 if not has_matrix else 2 if row.find("x") else 3
    arguments = [argument_of(row, p) for p in row.result_first()]
    routine = Routine(
        row.name,
        level,
        arguments + [Scratch()] * row.needs_scratch,
        netlib,
        clblas,
        clblast,
        "gemmtr" if row.name == "gemmt" else row.classic("s")[1],
        {letter: row.classic(letter)[0] for letter in ALL},
        traits_of(row),
        MIRRORED.get(row.name, ()),
        flops=flops,
        lapack=lapack,
    )
    if row.name != "rotg":
        yield routine
        return
    yield replace(routine, netlib="sd", clblas="sd")
    a, b, c, s = routine.operands  # a complex b is only read
    yield replace(
        routine,
        arguments=[a, replace(b, access="INPUT"), c, s],
        netlib="cz",
        clblas="cz",
        clblast="",
        variant="_complex",
    )


ROUTINES = [routine for row in ROWS for routine in routines_of(row)]
BY_NAME = {routine.name: routine for routine in ROUTINES}
