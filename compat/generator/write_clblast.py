"""Writes CLBlast's typed C functions, the C++ templates over them, and their declarations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from clblast_table import (
    CALLS,
    CONVOLUTIONS,
    ENUMS,
    STATUS_CODES,
    TUNERS,
    WINDOW,
    Call,
    Convolution,
)
from kinds import TYPES, Operand, Option, Scalar, Size
from write_clblas import take_scalar
from writing import Wrapper, declared, definition, file_of, listed, wrapped

OPTIONS = {
    "layout": "Layout",
    "side": "Side",
    "uplo": "Triangle",
    "trans_a": "Transpose",
    "trans_b": "Transpose",
    "diag": "Diagonal",
}
QUEUE, EVENT = ("cl_command_queue *", "queue"), ("cl_event *", "event")
CXX_TYPES = {"cl_float2": "std::complex<float>", "cl_double2": "std::complex<double>"}
PARAMETER_MAP = "std::unordered_map<std::string, size_t> &"


@dataclass
class Function:
    name: str
    parameters: list[tuple[str, str]]
    statement: str
    cxx_name: str
    template_arguments: list[str]  # as C types

    def signature(self) -> str:
        return f"CLBlastStatusCode {self.name}({listed(declared(*p) for p in self.parameters)})"


def element_type(letter: str) -> str:
    real = TYPES[letter].real
    return f"cl_{real}2" if TYPES[letter].is_complex else real


def take_operand(
    wrapper: Wrapper, operand: Operand, form: str, batch: list[str]
) -> None:
    name, index = operand.name, len(wrapper.operands)
    buffer = "NULL" if form == "query" else wrapper.take("cl_mem", name)
    offset = "0"
    if form == "batched":
        batch.append(
            f".offsets[{index}] = {wrapper.take('const size_t *', name + '_offsets')}"
        )
    else:
        offset = f"(int64_t){wrapper.take('size_t', name + '_offset')}"
    step = f"(int64_t){wrapper.take('size_t', operand.step)}" if operand.step else "1"
    if form == "strided":
        batch.append(f".strides[{index}] = {wrapper.take('size_t', name + '_stride')}")
    wrapper.operands.append(f"{{{buffer}, {offset}, {step}}}")


def blas_function(call: Call, letter: str) -> Function:
    wrapper = Wrapper(call.routine, TYPES[letter])
    batch: list[str] = []
    for argument in call.routine.arguments:
        if isinstance(argument, Option):
            name = wrapper.take("CLBlast" + OPTIONS[argument.name], argument.name)
            wrapper.set(argument, f"(int){name}")
        elif isinstance(argument, Size):
            wrapper.set(argument, f"(int64_t){wrapper.take('size_t', argument.name)}")
        elif isinstance(argument, Scalar) and call.form == "batched":
            name = wrapper.take(f"const {element_type(letter)} *", argument.name + "s")
            batch.append(f".{name} = {name}")
        elif isinstance(argument, Scalar) and call.form != "query":
            take_scalar(wrapper, argument)
        elif isinstance(argument, Operand):
            take_operand(wrapper, argument, call.form, batch)

    passed = ["__func__", f"&(arguments){{{wrapper.initializer()}}}"]
    if batch:
        passed.append(
            f"&(batch){{{wrapper.take('size_t', 'batch_count')}, {listed(batch)}}}"
        )
    last = ("size_t *", "temp_size") if call.form == "query" else EVENT
    passed += [wrapper.take(*QUEUE), wrapper.take(*last)]
    if call.form == "with_temp":
        wrapper.take("cl_mem", "temp")

    # A template's arguments are the distinct types of its scalars, or else its element type.
    scalars = [a for a in call.routine.arguments if isinstance(a, Scalar)]
    types = [TYPES[letter].real if a.real else element_type(letter) for a in scalars]
    return Function(
        f"CLBlast{call.routine.capital_prefix(letter)}{call.stem}",
        wrapper.parameters,
        f"return {call.runner}({listed(passed)})",
        call.cxx_name,
        list(dict.fromkeys(types)) or [element_type(letter)],
    )


def convolution_function(call: Convolution, letter: str) -> Function:
    parameters = [
        ("CLBlastKernelMode", "mode"),
        *(("size_t", s) for s in WINDOW + call.counts),
    ]
    fields = [f".type = {TYPES[letter].constant}", ".mode = mode"]
    fields += [f".window.{name} = (int64_t){name}" for name in WINDOW]
    fields += [f".{name} = (int64_t){name}" for name in call.counts]
    for name in call.buffers:
        parameters += [("cl_mem", name), ("size_t", name + "_offset")]
        fields.append(f".{name} = {{{name}, (int64_t){name}_offset, 1}}")
    return Function(
        f"CLBlast{letter.upper()}{call.stem}",
        [*parameters, QUEUE, EVENT],
        f"return run_{call.stem}(__func__, &(convolution){{{listed(fields)}}}, queue, event)",
        call.stem.capitalize(),
        [element_type(letter)],
    )


def families() -> Iterator[list[Function]]:
    for call in CALLS:
        yield [blas_function(call, letter) for letter in call.routine.clblast]
    for convolution in CONVOLUTIONS:
        yield [
            convolution_function(convolution, letter) for letter in convolution.types
        ]


def cxx_parameters(
    function: Function, spelling: dict[str, str]
) -> list[tuple[str, str]]:
    def cxx_type(c_type: str) -> str:
        if c_type == "size_t *":
            return "size_t &"
        return re.sub(
            r"\w+", lambda w: spelling.get(w[0], w[0]), c_type.removeprefix("CLBlast")
        )

    return [(cxx_type(c_type), name) for c_type, name in function.parameters]


def template_declaration(function: Function) -> str:
    placeholders = dict(zip(function.template_arguments, "TU", strict=False))
    parameters = (
        declared(c_type, name) + (" = nullptr" if name in ("event", "temp") else "")
        for c_type, name in cxx_parameters(function, placeholders)
    )
    head = (
        f"template <{listed('typename ' + name for name in placeholders.values())}>\n"
    )
    return head + wrapped(f"StatusCode {function.cxx_name}({listed(parameters)});")


def specialization(function: Function) -> str:
    types = listed(CXX_TYPES.get(t, t) for t in function.template_arguments)
    parameters = cxx_parameters(function, CXX_TYPES)
    passed = []
    for (c_type, name), (cxx_type, _) in zip(
        function.parameters, parameters, strict=True
    ):
        if cxx_type.endswith("&"):
            passed.append("&" + name)
        elif c_type.startswith("CLBlast"):
            passed.append(f"{c_type}({name})")
        else:
            passed.append(name if c_type == cxx_type else f"to_c({name})")
    signature = (
        f"{function.cxx_name}<{types}>({listed(declared(*p) for p in parameters)})"
    )
    statement = f"return StatusCode({function.name}({listed(passed)}))"
    return definition("template <> StatusCode " + signature, statement)


def tuner(name: str) -> tuple[str, list[str]]:
    """Its declaration, and its specializations."""
    sizes, kernels = TUNERS[name]
    parameters = [
        declared(*QUEUE),
        *(f"size_t {size}" for size in sizes),
        "double fraction",
    ]
    tail = f"({listed(parameters)}, {PARAMETER_MAP}parameters)"
    names = listed(f'"{kernel}"' for kernel in kernels)
    specializations = []
    for letter, precision in zip("hsdcz", ENUMS["Precision"], strict=True):
        cxx_type = CXX_TYPES.get(element_type(letter), element_type(letter))
        statement = (
            f"return tuned(queue, Precision::k{precision}, {{{names}}}, parameters)"
        )
        signature = f"template <> StatusCode Tune{name}<{cxx_type}>{tail}"
        specializations.append(definition(signature, statement))
    return "template <typename T>\n" + wrapped(
        f"StatusCode Tune{name}{tail};"
    ), specializations


def enums() -> tuple[list[str], list[str]]:
    """In C, and in C++."""
    c, cxx = [], []
    for name, values in {"StatusCode": STATUS_CODES, **ENUMS}.items():
        prefix = "CLBlast" + ("" if values is STATUS_CODES else name)
        members = ",\n".join(
            f"  {prefix}{key} = {value}" for key, value in values.items()
        )
        c.append(f"typedef enum CLBlast{name}_ {{\n{members}\n}} CLBlast{name};\n")
        cxx_values = {**values, "Any": -1} if name == "Precision" else values
        members = ",\n".join(f"  k{key} = {value}" for key, value in cxx_values.items())
        cxx.append(f"enum class {name} {{\n{members}\n}};\n")
    return c, cxx


def files() -> dict[str, str]:
    c_header, cxx_header = enums()
    c_source = ['#include "clblast/calls.h"\n']
    cxx_source = ['#include "clblast/cxx.h"\n', "namespace clblast {\n"]
    for family in families():
        c_header.append("".join(wrapped(f.signature() + ";") for f in family))
        c_source += [definition(f.signature(), f.statement) for f in family]
        if family[0].cxx_name:
            cxx_header.append(template_declaration(family[0]))
            cxx_source += map(specialization, family)
    for declaration, specializations in map(tuner, TUNERS):
        cxx_header.append(declaration)
        cxx_source += specializations
    return {
        "clblast/include/clblast_c.gen.h": file_of(c_header),
        "clblast/include/clblast.gen.h": file_of(cxx_header),
        "clblast/api.gen.c": file_of(c_source),
        "clblast/api.gen.cpp": file_of([*cxx_source, "}\n"]),
    }
