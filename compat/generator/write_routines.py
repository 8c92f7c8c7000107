"""Writes the routine table as C data, with a function for each row that makes the native call."""

import re

from kinds import Operand, Option, Routine, Scalar, Scratch, Size
from table import ROUTINES, kl, ku, m, n, side
from writing import constant, definition, file_of, listed, wrapped


def cblas_positions(routine: Routine, row_major: bool) -> dict[str, int]:
    """Where each argument stands in a CBLAS call; for an operand, its ld or increment."""
    positions, position = {}, 0
    for argument in routine.arguments:
        if not isinstance(argument, Scratch):
            position += 2 if isinstance(argument, Operand) and argument.step else 1
            positions[argument.name] = position
    for pair in ((m.name, n.name), (kl.name, ku.name), routine.mirrored):
        if row_major and pair and all(name in positions for name in pair):
            positions[pair[0]], positions[pair[1]] = (
                positions[pair[1]],
                positions[pair[0]],
            )
    return positions


def native_call(routine: Routine) -> str:
    values = ["side_of(a)"] if side in routine.arguments else []
    for argument in sorted(routine.arguments, key=lambda a: a == routine.result):
        if isinstance(argument, Scalar):
            values.append(argument.native.format("a->" + argument.slot))
        elif isinstance(argument, Operand):
            shape = "vector" if argument.storage in ("VECTOR", "ELEMENTS") else "matrix"
            values.append(f"{shape}_of(a, {routine.operands.index(argument)})")
    return f"return anyblas_{routine.name}({listed(values)}, call)"


def flops_function(routine: Routine, name: str) -> str:
    def value(size: re.Match[str]) -> str:
        is_order = size[0] == "order"
        index = "shape_of(a, 0)[0]" if is_order else constant(Size(size[0]))
        return f"(double)a->sizes[{index}]"

    formula = re.sub("[a-z_]+", value, routine.flops)
    return definition(f"static double {name}(const arguments *a)", f"return {formula}")


def operand_rule(operand: Operand, positions: str) -> str:
    fields = [
        f"'{(operand.blame or operand.name)[0].upper()}'",
        operand.storage,
        operand.access,
    ]
    fields += [operand.element, f".positions = {positions}"]
    if operand.shape:
        shapes = (operand.shape, operand.other_shape or operand.shape)
        sizes = listed("{" + listed(map(constant, shape)) + "}" for shape in shapes)
        fields.append(f".shapes = {{{sizes}}}")
    if operand.reshaped_by:
        fields.append(f".reshaped_by = {constant(operand.reshaped_by)}")
    if operand.transposed_by:
        fields.append(f".transposed_by = {constant(operand.transposed_by)}")
    if operand.triangle:
        fields.append(".triangle = true")
    if operand.count:
        fields.append(f".count = {operand.count}")
    return wrapped("{" + listed(fields) + "},", 4)


def table_row(routine: Routine) -> str:
    usual, mirrored = cblas_positions(routine, False), cblas_positions(routine, True)

    def both(name: str) -> str:
        return f"{{{usual[name]}, {mirrored[name]}}}"

    function = routine.symbol.replace("routine_", "call_")
    scalars = [a for a in routine.arguments if isinstance(a, Scalar)]
    traits = [
        *routine.traits,
        *(f"HAS_{a.name.upper()}" for a in scalars if a.name == a.slot),
    ]
    fields = [f'"{routine.name}"', f"NATIVE({function})", f".level = {routine.level}"]
    flops = routine.symbol.replace("routine_", "flops_of_")
    fields += [f".flops = {flops}"] * bool(routine.flops)
    fields.append(f".traits = {' | '.join(traits) or 0}")
    for argument in routine.arguments:
        if isinstance(argument, Option):
            fields.append(
                f".option_positions[{constant(argument)}] = {usual[argument.name]}"
            )
        elif isinstance(argument, Size):
            fields.append(
                f".size_positions[{constant(argument)}] = {both(argument.name)}"
            )
    fields += [f".operand_count = {len(routine.operands)}", ".operands = {"]
    signature = f"static anyblas_status {function}(const arguments *a, const anyblas_call *call)"
    return (
        f"#ifndef WITHOUT_LIBANYBLAS\n{definition(signature, native_call(routine))}#endif\n"
        + (flops_function(routine, flops) if routine.flops else "")
        + wrapped(f"const routine {routine.symbol} = {{{listed(fields)}")
        + "".join(
            operand_rule(operand, both(operand.name)) for operand in routine.operands
        )
        + "}};\n"
    )


def files() -> dict[str, str]:
    names = "".join(f"extern const routine {routine.symbol};\n" for routine in ROUTINES)
    return {
        "common/routines.gen.h": file_of(
            ['#pragma once\n#include "common/arguments.h"\n', names]
        ),
        "common/routines.gen.c": file_of(
            ['#include "common/routines.gen.h"\n', *map(table_row, ROUTINES)]
        ),
    }
