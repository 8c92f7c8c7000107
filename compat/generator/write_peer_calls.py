"""Writes typed calls of other libraries' functions, which the benchmark and the tests load by name.

Each reads its arguments from a `struct classic_arguments`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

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


# The library whose routines it lists, and the calls for each.
Table = tuple[str, Callable[[Row, str], Iterator[Call]]]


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


def lapack(row: Row, letter: str) -> Iterator[Call]:
    """Fortran takes everything by reference, and then the length of each string."""

    def by_reference(c_type: str, value: str) -> Value:
        return "void *", f"&({c_type}){{({c_type})({value})}}"

    for is_batch in [False] + [True] * row.has_batches:
        call = Call(letter + row.name + "_", [], is_batch, returns="void")
        call.statement, lengths = "{};\n  return 0;", 0
        for p in row.parameters[1:]:
            place = ("void *", f"item_of(a, {p.symbol}, i)") if is_batch else pointer(p)
            if p.role in (*OPTIONS, "norm"):
                call.values.append(by_reference("char", f"a->values[{p.symbol}]"))
                lengths += 1
            elif p.role == "first":  # laswp has no m, and names a range of pivots
                call.values = [
                    call.values[1],
                    *call.values[3:],
                    by_reference("int", "1"),
                    call.values[2],
                ]
            elif p.role == "result":
                call.returns = TYPES[letter].real
                call.statement = f"*({call.returns} *){place[1]} = {call.statement}"
                call.values.append(("void *", "a->work->memory"))
            elif not p.is_operand:
                call.values.append(by_reference("int", f"a->values[{p.symbol}]"))
            elif p.role != "info":
                step = by_reference("int", f"a->operands[{p.symbol}].step")
                call.values += [place] + [step] * p.has_step
        if "workspace" in row.attributes:
            call.values += [
                ("void *", "a->work->memory"),
                ("void *", "&a->work->length"),
            ]
        if row.name not in ("laswp", "lange"):
            call.values.append(place if row.find("info") else by_reference("int", "0"))
        call.values += [("size_t", "1")] * lengths
        if is_batch:
            call.statement = "for (int64_t i = 0; i < a->count; i++) " + call.statement
        yield call


WORK, WORK_LENGTH = ("void *", "a->work->memory"), ("int", "a->work->length")
INFO = ("void *", "a->operands[INFO].memory")


def cusolver(row: Row, letter: str) -> Iterator[Call]:
    if row.name == "trtri":
        return
    stem = letter.upper() + row.name
    values = cublas_values(
        [p for p in row.parameters if p.role != "info"], False, False
    )
    count = number("int", "count")
    if row.name == "getrf":
        yield Call("cusolverDn" + stem, [*values[:-1], WORK, values[-1], INFO])
        yield Call(f"cublas{stem}Batched", [values[0], *values[2:], INFO, count], True)
        return
    work = [WORK, WORK_LENGTH] * (not row.find("b"))
    yield Call("cusolverDn" + stem, [*values, *work, INFO])
    if row.name == "getrs":  # its info is on the host
        yield Call(
            f"cublas{stem}Batched", [*values, ("int *", "&(int){0}"), count], True
        )
    elif row.has_batches:
        yield Call(f"cusolverDn{stem}Batched", [*values, INFO, count], True)


def cusolver_query(row: Row, letter: str) -> Iterator[Call]:
    if row.name != "trtri" and not row.find("b"):
        inputs = [p for p in row.parameters if p.output != ">"]
        values = [*cublas_values(inputs, False, False), ("int *", "&a->work->length")]
        yield Call(f"cusolverDn{letter.upper()}{row.name}_bufferSize", values)


def cusolver_wide(row: Row, letter: str, is_query: bool = False) -> Iterator[Call]:
    """The functions with 64-bit sizes, which take their types as arguments."""
    if row.name not in ("getrf", "potrf", "geqrf", "trtri"):
        return
    data_type, has_params = number("int", "operands[A].type"), row.name != "trtri"
    values = [("void *", "a->handle")] + [("void *", "a->params")] * has_params
    for p in row.parameters[1:]:
        if not p.is_operand:
            c_type = "int" if p.role in OPTIONS else "int64_t"
            values.append(number(c_type, f"values[{p.symbol}]"))
        elif not p.modifiers & {"i32"}:
            values += [data_type, pointer(p)]
            values += [of_operand("int64_t", p, "step")] * p.has_step
        elif p.role == "pivots" and not is_query:
            values.append(pointer(p))
    values += [data_type] * has_params
    if is_query:
        values += [
            ("size_t *", "&a->work->bytes"),
            ("size_t *", "&a->work->host_bytes"),
        ]
    else:
        values += [
            WORK,
            ("size_t", "a->work->bytes"),
            ("void *", "a->work->host_memory"),
        ]
        values += [("size_t", "a->work->host_bytes"), INFO]
    yield Call(f"cusolverDnX{row.name}{'_bufferSize' * is_query}", values)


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


def source(tables: dict[str, Table]) -> str:
    callers: dict[str, str] = {}  # by their bodies, since many are alike

    def entries(row: Row, letter: str, call: Call) -> Iterator[str]:
        c_types, values = map(listed, zip(*call.values))
        made = f"(({call.returns} (*)({c_types}))function)({values})"
        lines = call.statement.format(made).split("\n  ")
        body = "".join(wrapped(line, 2) for line in lines)
        name = "call_" + call.name + "_batch" * call.is_batch
        caller = callers.setdefault(body, name)
        for t in call.types or [TYPES[letter].constant]:
            yield f'  {{"{row.name}", {t}, {int(call.is_batch)}, "{call.name}", {caller}}},\n'

    arrays = [
        f"\nconst struct classic_function {name}[] = {{\n"
        + "".join(
            entry
            for row in ROWS
            for letter in row.letters(library)
            if letter in row.attributes.get("peers", "sdcz")
            for call in calls_of(row, letter)
            for entry in entries(row, letter, call)
        )
        + "  {0}};\n"
        for name, (library, calls_of) in tables.items()
    ]
    signature = "(void (*function)(void), const struct classic_arguments *a)"
    return file_of(
        [
            '#include "libraries/classic_call.h"\n',
            *(
                f"static int {name}{signature} {{\n{body}}}"
                for body, name in callers.items()
            ),
            *arrays,
        ]
    )


def files() -> dict[str, str]:
    sources: dict[str, dict[str, Table]] = {
        "cli/libraries/openblas": {
            "openblas_functions": ("openblas", cblas),
            "lapack_functions": ("lapack", lapack),
        },
        "cli/libraries/cublas": {"cublas_functions": ("cublas", cublas)},
        "cli/libraries/cusolver": {
            "cusolver_functions": ("cusolver", cusolver),
            "cusolver_queries": ("cusolver", cusolver_query),
            "cusolver_wide_functions": ("cusolver", cusolver_wide),
            "cusolver_wide_queries": (
                "cusolver",
                partial(cusolver_wide, is_query=True),
            ),
        },
        "cli/libraries/clblast": {"clblast_functions": ("clblast", clblast)},
        "tests/reliability/clblas": {"clblas_functions": ("clblas", clblas)},
    }
    return {f"{path}.gen.c": source(tables) for path, tables in sources.items()}
