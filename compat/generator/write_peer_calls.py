"""Writes typed calls of other libraries' functions, which the benchmark and the tests load by name.

Each reads its arguments from a `struct classic_arguments`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from clblast_table import WINDOW
from kinds import TYPES
from rows import OPTIONS, ROWS, SIZES, Parameter, Row, capitalized, parameter_of
from writing import file_of, listed, wrapped

Value = tuple[str, str]  # a C type and an expression


@dataclass
class Call:
    name: str
    values: list[Value]
    is_batch: bool = False
    types: tuple[str, ...] = ()  # if not the letter's
    returns: str = "int"
    statement: str = "return {};"


def number(c_type: str, field: str) -> Value:
    return c_type, f"({c_type})a->{field}"


def of_operand(c_type: str, p: Parameter, field: str) -> Value:
    return number(c_type, f"operands[{p.symbol}].{field}")


def pointer(p: Parameter) -> Value:
    return "void *", f"a->operands[{p.symbol}].memory"


def scalar(p: Parameter, letter: str, complex_type: str) -> Value:
    real = TYPES[letter].real
    is_complex = TYPES[letter].is_complex and "real" not in p.modifiers
    c_type = complex_type.format(real) if is_complex else real
    return c_type, f"*(const {c_type} *)" * (c_type != "void *") + "a->" + p.role


def cblas(row: Row, letter: str) -> Iterator[Call]:
    """A batch is a loop, as it would be for the library's users."""
    name, real = "cblas_" + "".join(row.classic(letter)), TYPES[letter].real
    for is_batch in [False] + [True] * row.has_batches:
        call = Call(name, [], is_batch, returns="void", statement="{};\n  return 0;")
        for p in row.parameters:
            if p.role in OPTIONS + SIZES:
                call.values.append(number("int", f"values[{p.symbol}]"))
            elif p.is_scalar:
                call.values.append(scalar(p, letter, "void *"))
            elif p.role == "result" and not p.modifiers and TYPES[letter].is_complex:
                call.name += "_sub"
                call.values.append(pointer(p))
            elif p.role == "result":
                held = "double" if "f64" in p.modifiers else real
                is_index = "index" in p.modifiers
                call.returns, held = (
                    ("size_t", "uint32_t") if is_index else (held, held)
                )
                call.statement = (
                    f"*({held} *){pointer(p)[1]} = ({held}){call.statement}"
                )
            elif p.name == "y1":
                call.values.append((real, f"*({real} *){pointer(p)[1]}"))
            else:
                item = f"item_of(a, {p.symbol}, i)"
                call.values.append(("void *", item) if is_batch else pointer(p))
                call.values += [of_operand("int", p, "step")] * p.has_step
        if is_batch:
            call.statement = "for (int64_t i = 0; i < a->count; i++) " + call.statement
        yield call


def cublas_values(
    parameters: list[Parameter], is_batch: bool, is_ex: bool
) -> list[Value]:
    """The functions with Ex in their names take each operand's type."""
    values = [("void *", "a->handle")]
    for p in parameters:
        if p.is_operand:
            values += [pointer(p)] + [of_operand("int", p, "type")] * is_ex
            values += [of_operand("int", p, "step")] * p.has_step
            values += [of_operand("long long", p, "batch_stride")] * is_batch
        elif p.is_scalar:
            values.append(("void *", "a->" + p.role))
        elif p.role != "layout":
            values.append(number("int", f"values[{p.symbol}]"))
    values += [number("int", "count")] * is_batch
    return values + [number("int", "compute_type"), ("int", "-1")] * is_ex


def cublas(row: Row, letter: str) -> Iterator[Call]:
    name, parameters = (
        "cublas" + "".join(row.classic(letter)).capitalize(),
        row.parameters,
    )
    if row.name == "omatcopy":  # B = alpha A + beta B
        geam = "trans_a trans_b op_rows op_cols alpha A[m,n] beta B[m,n] B[m,n]"
        values = cublas_values([*map(parameter_of, geam.split())], False, False)
        yield Call(name.replace("omatcopy", "geam"), values)
        return
    if row.name == "trmm":  # its output may be its input
        parameters = parameters + parameters[-1:]
    yield Call(name + "_v2", cublas_values(parameters, False, False))
    if row.name in ("gemm", "gemv"):
        yield Call(
            name + "StridedBatched", cublas_values(parameters, True, False), True
        )
    if row.name == "gemm" and letter == "s":
        for is_batch in (False, True):
            name = f"cublasGemm{'StridedBatched' * is_batch}Ex"
            values = cublas_values(parameters, is_batch, True)
            yield Call(
                name, values, is_batch, ("ANYBLAS_F16", "ANYBLAS_BF16", "ANYBLAS_I8")
            )


def buffer_values(
    row: Row, letter: str, increment: str, is_strided: bool
) -> list[Value]:
    """What CLBlast and clBLAS have in common."""
    values, is_listed = [], "listed" in row.attributes
    for p in row.result_first():
        if p.role in OPTIONS + SIZES:
            c_type = "int" if p.role in OPTIONS else "size_t"
            values.append(number(c_type, f"values[{p.symbol}]"))
        elif p.is_scalar:
            array = ("void *", "a->" + p.role)
            values.append(array if is_listed else scalar(p, letter, "cl_{}2"))
        elif p.role == "window":
            values.append(number("int", "values[WINDOW]"))
            values += (number("size_t", "window." + field) for field in WINDOW)
            counts = [c for c in ("filter_count", "image_count") if row.find(c)]
            values += (number("size_t", f"values[{c.upper()}]") for c in counts)
        elif p.is_operand:
            place = ("size_t *", "offsets") if is_listed else ("size_t", "offset")
            values += [pointer(p), of_operand(place[0], p, place[1])]
            step_type = increment if p.has_increment else "size_t"
            values += [of_operand(step_type, p, "step")] * p.has_step
            values += [of_operand("size_t", p, "batch_stride")] * is_strided
    return values + [number("size_t", "count")] * (is_listed or is_strided)


def clblast(row: Row, letter: str) -> Iterator[Call]:
    prefix, stem = row.classic(letter)
    is_listed = "listed" in row.attributes
    for is_strided in [False] + [True] * (row.name == "gemm"):
        batched = "Strided" * is_strided + "Batched" * (is_listed or is_strided)
        values = buffer_values(row, letter, "size_t", is_strided)
        values += [("const void *", "a->queue"), ("void *", "a->call->event")]
        yield Call(
            f"CLBlast{capitalized(prefix)}{stem}{batched}", values, bool(batched)
        )


def clblas(row: Row, letter: str) -> Iterator[Call]:
    prefix, stem = row.classic(letter)
    values = buffer_values(row, letter, "int", False)
    values += [("void *", "NULL")] * row.needs_scratch
    values += [("cl_uint", "1"), ("const void *", "a->queue")]
    values += [
        ("cl_uint", "a->call->wait_count"),
        ("const void *", "a->call->wait_list"),
    ]
    yield Call(
        f"clblas{capitalized(prefix)}{stem}", [*values, ("void *", "a->call->event")]
    )


def source(library: str, calls_of: Callable[[Row, str], Iterator[Call]]) -> str:
    callers: dict[str, str] = {}  # by their bodies, since many are alike
    entries: list[str] = []
    for row in ROWS:
        for letter in row.letters(library):
            if letter not in row.attributes.get("peers", "sdcz"):
                continue
            for call in calls_of(row, letter):
                c_types, values = map(listed, zip(*call.values))
                made = f"(({call.returns} (*)({c_types}))function)({values})"
                lines = call.statement.format(made).split("\n  ")
                body = "".join(wrapped(line, 2) for line in lines)
                caller = callers.setdefault(
                    body, "call_" + call.name + "_batch" * call.is_batch
                )
                entries += (
                    f'  {{"{row.name}", {t}, {int(call.is_batch)}, "{call.name}", {caller}}},\n'
                    for t in call.types or [TYPES[letter].constant]
                )
    signature = "(void (*function)(void), const struct classic_arguments *a)"
    return file_of(
        [
            '#include "libraries/classic_call.h"\n',
            *(
                f"static int {name}{signature} {{\n{body}}}"
                for body, name in callers.items()
            ),
            f"\nconst struct classic_function {library}_functions[] = {{",
            "".join(entries) + "  {0}};\n",
        ]
    )


def files() -> dict[str, str]:
    return {
        "cli/libraries/openblas.gen.c": source("openblas", cblas),
        "cli/libraries/cublas.gen.c": source("cublas", cublas),
        "cli/libraries/clblast.gen.c": source("clblast", clblast),
        "tests/reliability/clblas.gen.c": source("clblas", clblas),
    }
