"""Writes the Fortran and CBLAS routines of libblas.so.3, and the declarations of cblas.h."""

from kinds import TYPES, Operand, Option, Routine, Scalar, Size, Type
from table import ROUTINES, layout
from writing import Wrapper, definition, file_of, listed, wrapped

# Each option's CBLAS type, and the function that reads its Fortran letter.
OPTIONS = {
    "layout": ("CBLAS_LAYOUT", ""),
    "side": ("CBLAS_SIDE", "side_letter"),
    "uplo": ("CBLAS_UPLO", "uplo_letter"),
    "trans_a": ("CBLAS_TRANSPOSE", "transpose_letter"),
    "trans_b": ("CBLAS_TRANSPOSE", "transpose_letter"),
    "diag": ("CBLAS_DIAG", "diag_letter"),
}
INCLUDE = '#include "netlib/serve.h"\n'


def take_value(wrapper: Wrapper, c_type: str, name: str, fortran: bool) -> str:
    """Returns an expression for the value, which Fortran passes by reference."""
    if fortran:
        return "*" + wrapper.take(f"const {c_type} *", name)
    return wrapper.take(c_type, name)


def take_operand(wrapper: Wrapper, operand: Operand, fortran: bool) -> None:
    is_real = not wrapper.type.is_complex or operand.element == "REAL_PART"
    element, const = wrapper.type.real if is_real else "void", operand.access == "INPUT"
    if operand.is_result:
        pointer = "&result"
    elif operand.by_value and not fortran:
        pointer = "&" + wrapper.take(element, operand.name)
    else:
        name = wrapper.take(f"{'const ' * const}{element} *", operand.name)
        pointer = "(void *)" * const + name
    step = take_value(wrapper, "int", operand.step, fortran) if operand.step else "1"
    wrapper.operands.append(f"{{{pointer}, 0, {step}}}")


def wrapper_of(routine: Routine, letter: str, fortran: bool) -> Wrapper:
    wrapper = Wrapper(routine, TYPES[letter], fields=[".one_based = true"] * fortran)
    real = wrapper.type.real
    for argument in routine.arguments:
        if fortran and argument == layout:
            wrapper.set(layout, "COLUMN_MAJOR")
        elif isinstance(argument, Option):
            c_type, read = OPTIONS[argument.name]
            value = take_value(
                wrapper, "char" if fortran else c_type, argument.name, fortran
            )
            wrapper.set(argument, f"{read}({value})" if fortran else f"(int){value}")
        elif isinstance(argument, Size):
            wrapper.set(argument, take_value(wrapper, "int", argument.name, fortran))
        elif isinstance(argument, Scalar):
            if wrapper.type.is_complex and not argument.real:
                value = (
                    f"from_{real}_pair({wrapper.take('const void *', argument.name)})"
                )
            else:
                value = (
                    f"anyblas_real({take_value(wrapper, real, argument.name, fortran)})"
                )
            wrapper.fields.append(f".{argument.slot} = {value}")
        elif isinstance(argument, Operand):
            take_operand(wrapper, argument, fortran)
    return wrapper


def result_type(result: Operand | None, kind: Type) -> str:
    if not result:
        return "void"
    same = kind.real + " _Complex" * kind.is_complex
    return {"SAME": same, "REAL_PART": kind.real, "INDEX": "int", "WIDENED": "double"}[
        result.element
    ]


def body(wrapper: Wrapper, returns: str, hidden_lengths: int = 0) -> str:
    """Serves the call, or hands it as it came to the host's function of the same name."""
    types = [c_type for c_type, _ in wrapper.parameters] + ["size_t"] * hidden_lengths
    values = wrapper.names() + ["1"] * hidden_lengths
    forward = f"HOST_FUNCTION({returns}, {listed(types)})({listed(values)})"
    if returns == "void":
        return f"SERVE({forward}, {wrapper.initializer()})"
    held = result_type(wrapper.routine.result, wrapper.type)
    return f"SERVE_AND_RETURN({returns}, {held}, {forward}, {wrapper.initializer()})"


def fortran_functions(routine: Routine, letter: str) -> list[str]:
    wrapper, name = (
        wrapper_of(routine, letter, fortran=True),
        routine.prefix(letter) + routine.stem,
    )
    returns = result_type(routine.result, wrapper.type)
    letters = sum(c_type == "const char *" for c_type, _ in wrapper.parameters)
    texts = [
        definition(
            wrapper.signature(returns, name + "_"), body(wrapper, returns, letters)
        )
    ]
    if routine.result:
        statement = f"*result = {name}_({listed(wrapper.names())})"
        wrapper.take(returns + " *", "result")
        texts.append(definition(wrapper.signature("void", name + "sub_"), statement))
    return texts


def cblas_function(routine: Routine, letter: str) -> tuple[str, str]:
    """Its signature and its body."""
    wrapper = wrapper_of(routine, letter, fortran=False)
    name = f"cblas_{routine.prefix(letter)}{routine.stem}"
    returns = result_type(routine.result, wrapper.type).replace("int", "size_t")
    if returns.endswith("_Complex"):
        name, returns = name + "_sub", "void"
        wrapper.take("void *", "result")
        wrapper.operands = [
            operand.replace("&result", "result") for operand in wrapper.operands
        ]
    return wrapper.signature(returns, name), body(wrapper, returns)


def files() -> dict[str, str]:
    header, cblas, fortran = [], [INCLUDE], [INCLUDE]
    for routine in ROUTINES:
        functions = [cblas_function(routine, letter) for letter in routine.netlib]
        if functions:
            header.append(
                "".join(wrapped(signature + ";") for signature, _ in functions)
            )
        cblas += (definition(*function) for function in functions)
        for letter in routine.netlib:
            fortran += fortran_functions(routine, letter)
    return {
        "netlib/include/cblas.gen.h": file_of(header),
        "netlib/cblas.gen.c": file_of(cblas),
        "netlib/fortran.gen.c": file_of(fortran),
    }
