"""Writes the functions of the Fortran and CBLAS interfaces: as a table of entry points, as the
exported routines of libblas.so.3, and as the declarations of cblas.h. LAPACK's are in the table alone."""

from dataclasses import dataclass, field, replace

from kinds import TYPES, Operand, Option, Routine, Scalar, Size, Type
from table import ROUTINES, k, layout, m, n
from writing import constant, declared, definition, file_of, listed, wrapped

OPTION_TYPES = {
    "layout": "CBLAS_LAYOUT",
    "side": "CBLAS_SIDE",
    "uplo": "CBLAS_UPLO",
    "trans_a": "CBLAS_TRANSPOSE",
    "trans_b": "CBLAS_TRANSPOSE",
    "diag": "CBLAS_DIAG",
}
# For each C type that a function returns: its kind, and its member of a raw call's result.
RETURNS = {
    "void": ("NOTHING", ""),
    "int": ("INDEX", "index"),
    "size_t": ("INDEX", "index"),
    "float": ("FLOAT", "f32"),
    "double": ("DOUBLE", "f64"),
    "float _Complex": ("COMPLEX", "c32"),
    "double _Complex": ("COMPLEX", "c64"),
}
INCLUDE = '#include "netlib/exported.h"\n'


@dataclass
class Function:
    routine: Routine
    type: Type
    is_fortran: bool
    name: str
    returns: str
    parameters: list[tuple[str, str]] = field(default_factory=list)  # type and name
    meanings: list[str] = field(default_factory=list)  # as in an entry point

    def take(self, c_type: str, name: str, kind: str, index: str | int) -> None:
        self.parameters.append((c_type, name))
        self.meanings.append(f"{{{kind}, {index}}}")

    def take_value(self, c_type: str, name: str, kind: str, index: str | int) -> None:
        """Fortran passes it by reference."""
        self.take(f"const {c_type} *" if self.is_fortran else c_type, name, kind, index)

    def take_operand(self, operand: Operand) -> None:
        index = self.routine.operands.index(operand)
        is_real = not self.type.is_complex or operand.element == "REAL_PART"
        element = self.type.real if is_real else "void"
        if operand.is_result:
            if self.returns != "void":
                self.meanings.append(f"{{THE_RESULT, {index}}}")
        elif operand.by_value and not self.is_fortran:
            self.take(element, operand.name, "AN_OPERAND_BY_VALUE", index)
        else:
            const = "const " * (operand.access == "INPUT")
            self.take(f"{const}{element} *", operand.name, "AN_OPERAND", index)
        if operand.step:
            self.take_value("int", operand.step, "A_STEP", index)

    def take_scalar(self, scalar: Scalar) -> None:
        index = ("alpha", "beta").index(scalar.slot)
        if self.type.is_complex and not scalar.real:
            self.take("const void *", scalar.name, "A_COMPLEX_SCALAR", index)
        else:
            self.take_value(self.type.real, scalar.name, "A_REAL_SCALAR", index)

    @property
    def signature(self) -> str:
        parameters = listed(declared(*p) for p in self.parameters)
        return f"{self.returns} {self.name}({parameters})"

    @property
    def words(self) -> list[str]:
        return [name for c_type, name in self.parameters if c_type != self.type.real]

    @property
    def reals(self) -> list[str]:
        return [name for c_type, name in self.parameters if c_type == self.type.real]


def result_type(result: Operand | None, kind: Type, is_fortran: bool) -> str:
    if not result:
        return "void"
    return {
        "SAME": kind.real + " _Complex" * kind.is_complex,
        "REAL_PART": kind.real,
        "INDEX": "int" if is_fortran else "size_t",
        "WIDENED": "double",
    }[result.element]


def function_of(routine: Routine, letter: str, is_fortran: bool) -> Function:
    stem = routine.prefix(letter) + routine.stem
    name = stem + "_" if is_fortran else "cblas_" + stem
    returns = result_type(routine.result, TYPES[letter], is_fortran)
    has_result_parameter = not is_fortran and returns.endswith("_Complex")
    if has_result_parameter:
        name, returns = name + "_sub", "void"
    f = Function(routine, TYPES[letter], is_fortran, name, returns)
    for argument in routine.arguments:
        if isinstance(argument, Option) and not (is_fortran and argument == layout):
            c_type = "char" if is_fortran else OPTION_TYPES[argument.name]
            f.take_value(c_type, argument.name, "AN_OPTION", constant(argument))
        elif isinstance(argument, Size):
            f.take_value("int", argument.name, "A_SIZE", constant(argument))
        elif isinstance(argument, Scalar):
            f.take_scalar(argument)
        elif isinstance(argument, Operand):
            f.take_operand(argument)
    if has_result_parameter and routine.result:
        f.take("void *", "result", "AN_OPERAND", routine.operands.index(routine.result))
    return f


def lapack_function(routine: Routine, letter: str) -> Function:
    """Each ends with info, whether or not the device has a say in it."""
    info = [operand for operand in routine.operands if operand.name == "info"]
    leading = [argument for argument in routine.arguments if argument not in info]
    f = function_of(replace(routine, arguments=leading), letter, is_fortran=True)
    if "HAS_WORKSPACE" in routine.traits:
        f.take("void *", "work", "FOR_THE_HOST", 0)
        f.take("const int *", "lwork", "FOR_THE_HOST", 0)
    kind, index = (
        ("AN_OPERAND", len(routine.operands) - 1) if info else ("FOR_THE_HOST", 0)
    )
    f.take("int *", "info", kind, index)
    return f


def entry_point(f: Function) -> str:
    def word_of(size: Size) -> str:
        return str(f.words.index(size.name if size.name in f.words else n.name))

    # A routine that factors and solves has work however few its right-hand sides.
    factors = f.routine.lapack and f.routine.operands[0].access == "INOUT"
    sizes = map(word_of, (m, n, n if factors else k)) if f.routine.level >= 3 else ["0"]
    telling_operand = f.routine.operands[0 if f.routine.lapack else -1]
    fields = [
        f"&{f.routine.symbol}",
        f.type.constant,
        f"RETURNS_{RETURNS[f.returns][0]}",
        f'"{f.name}"',
        str(f.is_fortran).lower(),
        str(len(f.words)),
        str(f.words.index(telling_operand.name)),
        f"{{{listed(sizes)}}}",
        f"{{{listed(f.meanings)}}}",
    ]
    return wrapped(f"{{{listed(fields)}}},", 2)


def exported(f: Function, index: int) -> str:
    """Serves the call, or hands it as it came to the host's function of the same name."""
    types, names = [p[0] for p in f.parameters], [p[1] for p in f.parameters]
    lengths = types.count("const char *")
    host = f"HOST_FUNCTION({f.returns}, {listed(types + ['size_t'] * lengths)})"
    values = [str(index), f"{host}({listed(names + ['1'] * lengths)})"]
    values.append(f".words = {{{listed('(intptr_t)' + word for word in f.words)}}}")
    if f.reals:
        member = RETURNS[f.type.real][1]
        values.append(f".reals = {{{listed(f'{{.{member} = {x}}}' for x in f.reals)}}}")
    if f.returns == "void":
        return definition(f.signature, f"SERVE({listed(values)})")
    values[:0] = [f.returns, RETURNS[f.returns][1]]
    text = definition(f.signature, f"SERVE_AND_RETURN({listed(values)})")
    if f.is_fortran:
        parameters = [declared(*p) for p in f.parameters] + [f.returns + " *result"]
        signature = f"void {f.name[:-1]}sub_({listed(parameters)})"
        text += "\n" + definition(signature, f"*result = {f.name}({listed(names)})")
    return text


def files() -> dict[str, str]:
    rows = [(routine, letter) for routine in ROUTINES for letter in routine.netlib]
    fortran = [function_of(*row, is_fortran=True) for row in rows]
    cblas = [function_of(*row, is_fortran=False) for row in rows]
    lapack = [lapack_function(r, letter) for r in ROUTINES for letter in r.lapack]
    names, lapack_names = [f.name for f in fortran], [f.name for f in lapack]
    header = [
        "".join(wrapped(f.signature + ";") for f in cblas if f.routine is routine)
        for routine in ROUTINES
        if routine.netlib
    ]
    numbers = (
        f"#pragma once\n\n#define ENTRIES_PER_INTERFACE {len(rows)}\n"
        f"enum {{ SGEMM_ENTRY = {names.index('sgemm_')}, "
        f"DGEMM_ENTRY = {names.index('dgemm_')} }};\n"
        f"enum {{ LAPACK_ENTRIES = {len(lapack)}, "
        f"SPOTRS_ENTRY = {lapack_names.index('spotrs_')}, "
        f"DPOTRS_ENTRY = {lapack_names.index('dpotrs_')} }};\n"
    )
    table = (
        '#include "common/routines.gen.h"\n#include "netlib/route/entry_point.h"\n\n'
        "const entry_point entry_points[] = {\n"
        f"{''.join(map(entry_point, fortran + cblas + lapack))}}};\n"
    )
    routines = [exported(f, index) for index, f in enumerate(fortran + cblas)]
    return {
        "netlib/include/cblas.gen.h": file_of(header),
        "netlib/route/entry_points.gen.h": file_of([numbers]),
        "netlib/route/entry_points.gen.c": file_of([table]),
        "netlib/fortran.gen.c": file_of([INCLUDE, *routines[: len(rows)]]),
        "netlib/cblas.gen.c": file_of([INCLUDE, *routines[len(rows) :]]),
    }
