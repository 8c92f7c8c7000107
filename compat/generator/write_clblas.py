"""Writes clBLAS's typed routines, and their declarations."""

from clblas_moves import moves
from kinds import TYPES, Operand, Option, Routine, Scalar, Size
from table import ROUTINES
from writing import Wrapper, definition, file_of, listed, wrapped

# Each option's type, and the way from its value to CBLAS's.
OPTIONS = {
    "layout": ("clblasOrder", "ROW_MAJOR +"),
    "side": ("clblasSide", "LEFT +"),
    "uplo": ("clblasUplo", "UPPER +"),
    "trans_a": ("clblasTranspose", "NO_TRANSPOSE +"),
    "trans_b": ("clblasTranspose", "NO_TRANSPOSE +"),
    "diag": ("clblasDiag", "UNIT -"),
}
QUEUES = [
    ("cl_uint", "queue_count"),
    ("cl_command_queue *", "queues"),
    ("cl_uint", "wait_count"),
    ("const cl_event *", "wait_list"),
    ("cl_event *", "events"),
]


def take_scalar(wrapper: Wrapper, scalar: Scalar) -> None:
    """Also CLBlast's way."""
    c_type, convert = wrapper.type.real, "anyblas_real"
    if wrapper.type.is_complex and not scalar.real:
        c_type, convert = f"cl_{c_type}2", f"from_{c_type}2"
    elif c_type == "cl_half":
        convert = "from_half"
    wrapper.fields.append(
        f".{scalar.slot} = {convert}({wrapper.take(c_type, scalar.name)})"
    )


def wrapper_of(routine: Routine, letter: str) -> Wrapper:
    wrapper = Wrapper(routine, TYPES[letter])
    for argument in routine.arguments:
        if isinstance(argument, Option):
            c_type, shift = OPTIONS[argument.name]
            name = wrapper.take(c_type, argument.name)
            # Unsigned, since a bad value must not overflow before it is refused.
            wrapper.set(argument, f"(int)({shift} (unsigned){name})")
        elif isinstance(argument, Size):
            wrapper.set(argument, f"(int64_t){wrapper.take('size_t', argument.name)}")
        elif isinstance(argument, Scalar):
            take_scalar(wrapper, argument)
        elif isinstance(argument, Operand):
            buffer = wrapper.take("cl_mem", argument.name)
            offset = wrapper.take("size_t", argument.name + "_offset")
            step_type = "int" if argument.storage == "VECTOR" else "size_t"
            step = (
                f"(int64_t){wrapper.take(step_type, argument.step)}"
                if argument.step
                else "1"
            )
            wrapper.operands.append(f"{{{buffer}, (int64_t){offset}, {step}}}")
        else:
            wrapper.take("cl_mem", "scratch")
    wrapper.parameters += QUEUES
    return wrapper


def files() -> dict[str, str]:
    header, source = [], ['#include "clblas/calls.h"\n']
    for routine in ROUTINES:
        declarations = ""
        for letter in routine.clblas:
            wrapper = wrapper_of(routine, letter)
            name = f"clblas{routine.capital_prefix(letter)}{routine.stem}"
            signature = wrapper.signature("clblasStatus", name)
            declarations += wrapped(signature + ";")
            rest = listed(name for _, name in QUEUES)
            call = (
                f"run_clblas(__func__, &(arguments){{{wrapper.initializer()}}}, {rest})"
            )
            source.append(definition(signature, "return " + call))
        if declarations:
            header.append(declarations)
    header += (wrapped(signature + ";") for signature, _ in moves())
    source += (definition(*function) for function in moves())
    return {
        "clblas/include/clBLAS.gen.h": file_of(header),
        "clblas/api.gen.c": file_of(source),
    }
