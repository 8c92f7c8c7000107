"""The routine table: every BLAS routine of the three drop-ins, with its arguments in order."""

from dataclasses import replace

from kinds import Argument, Operand, Option, Routine, Scalar, Scratch, Size

layout, side, uplo = Option("layout"), Option("side"), Option("uplo")
trans_a, trans_b, diag = Option("trans_a"), Option("trans_b"), Option("diag")
m, n, k, kl, ku = Size("m"), Size("n"), Size("k"), Size("kl"), Size("ku")
alpha, beta = Scalar("alpha", "alpha"), Scalar("beta", "beta")
real_alpha, real_beta = replace(alpha, real=True), replace(beta, real=True)
cosine, sine = Scalar("cosine", "alpha", real=True), Scalar("sine", "beta", real=True)
addend = Scalar("addend", "alpha", native="(float){}.re")
scratch = Scratch()


def vector(name: str, access: str = "INPUT", length: Size = n) -> Operand:
    return Operand(name, "VECTOR", access, (length,))


def elements(name: str, access: str, blame: str, count: int = 1) -> Operand:
    return Operand(name, "ELEMENTS", access, count=count, blame=blame)


def result(element: str, blame: str) -> Operand:
    return replace(elements("result", "OUTPUT", blame), element=element, is_result=True)


def general(name: str, access: str = "INPUT", storage: str = "FULL") -> Operand:
    return Operand(name, storage, access, (m, n))


def triangle(name: str, storage: str, access: str = "INPUT") -> Operand:
    return Operand(name, storage, access, (n, n), triangle=True)


def reshaped(operand: Operand, option: Option, *other_shape: Size) -> Operand:
    return replace(operand, reshaped_by=option, other_shape=other_shape)


def transposable(operand: Operand) -> Operand:
    return replace(operand, transposed_by=trans_a)


def factor(name: str, option: Option, rows: Size, cols: Size) -> Operand:
    """A matrix that is rows x cols once `option` has been applied."""
    matrix = Operand(name, "FULL", "INPUT", (rows, cols), transposed_by=option)
    return reshaped(matrix, option, cols, rows)


def row(name: str, level: int, types: str, *arguments: Argument) -> Routine:
    """Only CLBlast has half."""
    classic = types.replace("h", "")
    return Routine(name, level, list(arguments), classic, classic, types, stem=name)


def clblast_only(routine: Routine) -> Routine:
    return replace(routine, netlib="", clblas="")


def netlib_only(routine: Routine) -> Routine:
    return replace(routine, clblas="", clblast="")


ALL, REAL, COMPLEX = "sdczh", "sdh", "cz"
REAL_SCALAR, REAL_RESULT = {"c": "cs", "z": "zd"}, {"c": "sc", "z": "dz"}
x, y, x_out, y_out = (
    vector("x"),
    vector("y"),
    vector("x", "INOUT"),
    vector("y", "INOUT"),
)


def rotg(types: str, b_access: str) -> Routine:
    c = replace(elements("c", "OUTPUT", "x"), element="REAL_PART")
    a, b = elements("a", "INOUT", "x"), elements("b", b_access, "y")
    return row("rotg", 1, types, a, b, c, elements("s", "OUTPUT", "y"))


def rotmg() -> Routine:
    d1, d2 = elements("d1", "INOUT", "x"), elements("d2", "INOUT", "y")
    x1, y1 = (
        elements("x1", "INOUT", "x"),
        replace(elements("y1", "INPUT", "y"), by_value=True),
    )
    return row("rotmg", 1, "sd", d1, d2, x1, y1, elements("param", "INOUT", "y", 5))


def dot(name: str, types: str) -> Routine:
    return row(name, 1, types, n, result("SAME", "y"), x, y, scratch)


def total(name: str, output: Operand, trait: str) -> Routine:
    routine = row(name, 1, ALL, n, output, x, scratch)
    return replace(routine, prefixes=REAL_RESULT, traits=(trait,))


def search(stem: str) -> Routine:
    routine = total("i" + stem, result("INDEX", "x"), "FORWARD_ONLY")
    return replace(
        routine, stem=stem, prefixes={letter: "i" + letter for letter in ALL}
    )


LEVEL_1 = [
    rotg("sd", "INOUT"),
    replace(rotg(COMPLEX, "INPUT"), clblast="", variant="_complex"),
    rotmg(),
    replace(
        row("rot", 1, "sdcz", n, x_out, y_out, cosine, sine),
        clblast="sd",
        prefixes=REAL_SCALAR,
    ),
    row("rotm", 1, "sd", n, x_out, y_out, elements("param", "INPUT", "y", 5)),
    row("swap", 1, ALL, n, x_out, y_out),
    replace(row("scal", 1, ALL, n, alpha, x_out), traits=("FORWARD_ONLY",)),
    replace(
        row("scal_real", 1, COMPLEX, n, replace(real_alpha, native="{}.re"), x_out),
        clblast="",
        stem="scal",
        prefixes=REAL_SCALAR,
        traits=("FORWARD_ONLY",),
    ),
    row("copy", 1, ALL, n, x, vector("y", "OUTPUT")),
    row("axpy", 1, ALL, n, alpha, x, y_out),
    dot("dot", REAL),
    dot("dotu", COMPLEX),
    dot("dotc", COMPLEX),
    netlib_only(
        replace(
            row("dsdot", 1, "s", n, result("WIDENED", "y"), x, y), prefixes={"s": ""}
        )
    ),
    netlib_only(
        replace(
            row("sdsdot", 1, "s", n, addend, result("SAME", "y"), x, y),
            prefixes={"s": ""},
        )
    ),
    total("nrm2", result("REAL_PART", "y"), "FORWARD_ONLY_IN_CLBLAS"),
    total("asum", result("REAL_PART", "x"), "FORWARD_ONLY"),
    clblast_only(total("sum", result("SAME", "x"), "FORWARD_ONLY")),
    search("amax"),
    *(clblast_only(search(stem)) for stem in ("amin", "max", "min")),
    clblast_only(row("had", 1, ALL, n, alpha, x, y, beta, vector("z", "INOUT"))),
]


def general_product(name: str, storage: str, *band: Size) -> Routine:
    a = transposable(general("a", storage=storage))
    source, target = (
        reshaped(x, trans_a, m),
        reshaped(vector("y", "INOUT", m), trans_a, n),
    )
    return row(
        name, 2, ALL, layout, trans_a, m, n, *band, alpha, a, source, beta, target
    )


def mirrored_product(name: str, types: str, storage: str, *band: Size) -> Routine:
    a = triangle("a", storage)
    return row(name, 2, types, layout, uplo, n, *band, alpha, a, x, beta, y_out)


def triangular_product(name: str, storage: str, *band: Size) -> Routine:
    a = transposable(triangle("a", storage))
    return row(name, 2, ALL, layout, uplo, trans_a, diag, n, *band, a, x_out, scratch)


def triangular_solve(name: str, storage: str, *band: Size) -> Routine:
    product = triangular_product(name, storage, *band)
    return replace(product, arguments=product.arguments[:-1], clblast="sdcz")


def outer_product(name: str, types: str) -> Routine:
    a = general("a", "INOUT")
    routine = row(name, 2, types, layout, m, n, alpha, vector("x", length=m), y, a)
    return replace(routine, mirrored=("x", "y"))


def update(name: str, types: str, storage: str, *terms: Argument) -> Routine:
    return row(name, 2, types, layout, uplo, n, *terms, triangle("a", storage, "INOUT"))


LEVEL_2 = [
    general_product("gemv", "FULL"),
    general_product("gbmv", "BANDED", kl, ku),
    mirrored_product("symv", REAL, "FULL"),
    mirrored_product("sbmv", REAL, "BANDED", k),
    mirrored_product("spmv", REAL, "PACKED"),
    mirrored_product("hemv", COMPLEX, "FULL"),
    mirrored_product("hbmv", COMPLEX, "BANDED", k),
    mirrored_product("hpmv", COMPLEX, "PACKED"),
    triangular_product("trmv", "FULL"),
    triangular_product("tbmv", "BANDED", k),
    triangular_product("tpmv", "PACKED"),
    triangular_solve("trsv", "FULL"),
    triangular_solve("tbsv", "BANDED", k),
    triangular_solve("tpsv", "PACKED"),
    outer_product("ger", REAL),
    outer_product("geru", COMPLEX),
    outer_product("gerc", COMPLEX),
    update("syr", REAL, "FULL", alpha, x),
    update("spr", REAL, "PACKED", alpha, x),
    update("her", COMPLEX, "FULL", real_alpha, x),
    update("hpr", COMPLEX, "PACKED", real_alpha, x),
    update("syr2", REAL, "FULL", alpha, x, y),
    update("spr2", REAL, "PACKED", alpha, x, y),
    replace(update("her2", COMPLEX, "FULL", alpha, x, y), mirrored=("x", "y")),
    replace(update("hpr2", COMPLEX, "PACKED", alpha, x, y), mirrored=("x", "y")),
]

b_out, c_out = general("b", "INOUT"), general("c", "INOUT")
sided_a = reshaped(replace(triangle("a", "FULL"), shape=(m, m)), side, n, n)
tall_a, tall_b = factor("a", trans_a, n, k), factor("b", trans_a, n, k)


def gemm() -> Routine:
    a, b = factor("a", trans_a, m, k), factor("b", trans_b, k, n)
    routine = row(
        "gemm", 3, ALL, layout, trans_a, trans_b, m, n, k, alpha, a, b, beta, c_out
    )
    return replace(routine, mirrored=("a", "b"))


def gemmtr() -> Routine:
    a, b = factor("a", trans_a, n, k), factor("b", trans_b, k, n)
    c = triangle("c", "FULL", "INOUT")
    routine = row(
        "gemmt", 3, ALL, layout, uplo, trans_a, trans_b, n, k, alpha, a, b, beta, c
    )
    return netlib_only(replace(routine, stem="gemmtr", mirrored=("a", "b")))


def sided_product(name: str, types: str) -> Routine:
    return row(
        name,
        3,
        types,
        layout,
        side,
        uplo,
        m,
        n,
        alpha,
        sided_a,
        general("b"),
        beta,
        c_out,
    )


def rank_update(name: str, types: str, trait: str, *terms: Argument) -> Routine:
    c = triangle("c", "FULL", "INOUT")
    return replace(
        row(name, 3, types, layout, uplo, trans_a, n, k, *terms, c), traits=(trait,)
    )


def sided_triangular(name: str, types: str) -> Routine:
    a = transposable(sided_a)
    return row(name, 3, types, layout, side, uplo, trans_a, diag, m, n, alpha, a, b_out)


def omatcopy() -> Routine:
    a, b = transposable(general("a")), reshaped(general("b", "OUTPUT"), trans_a, n, m)
    return row("omatcopy", 3, ALL, layout, trans_a, m, n, alpha, a, b)


LEVEL_3 = [
    gemm(),
    gemmtr(),
    sided_product("symm", ALL),
    sided_product("hemm", COMPLEX),
    rank_update("syrk", ALL, "NEVER_CONJUGATES", alpha, tall_a, beta),
    rank_update("herk", COMPLEX, "ALWAYS_CONJUGATES", real_alpha, tall_a, real_beta),
    rank_update("syr2k", ALL, "NEVER_CONJUGATES", alpha, tall_a, tall_b, beta),
    rank_update(
        "her2k", COMPLEX, "ALWAYS_CONJUGATES", alpha, tall_a, tall_b, real_beta
    ),
    sided_triangular("trmm", ALL),
    sided_triangular("trsm", "sdcz"),
    clblast_only(omatcopy()),
]

ROUTINES = LEVEL_1 + LEVEL_2 + LEVEL_3
BY_NAME = {routine.name: routine for routine in ROUTINES}
