"""clBLAS's Write, Read, Copy and Fill helpers: four verbs on three forms, each also as Async."""

from collections.abc import Iterator
from itertools import product

from writing import declared, listed

# The types of each verb's source and target. Fill has one operand, and a pattern at the end.
VERBS = {
    "Write": {"a": "const void *", "b": "cl_mem"},
    "Read": {"a": "cl_mem", "b": "void *"},
    "Copy": {"a": "cl_mem", "b": "cl_mem"},
    "Fill": {"a": "cl_mem"},
}
# Each form's parameters in order, where * stands for the operands, and each operand's own.
FORMS = {
    "SubMatrix": ("layout element_size * rows cols", "offset ld rows cols row col"),
    "Matrix": ("layout rows cols element_size *", "offset ld"),
    "Vector": ("length element_size *", "offset"),
}
FILL_FORMS = {**FORMS, "Matrix": ("layout element_size * rows cols", "offset ld")}
# What a form means by the fields that it has no parameter for.
IMPLIED = {"layout": "clblasColumnMajor", "rows": "length", "cols": "1"}
WAITS = [
    ("cl_command_queue", "queue"),
    ("cl_uint", "wait_count"),
    ("const cl_event *", "wait_list"),
]


def move(verb: str, form: str, is_async: bool) -> tuple[str, str]:
    order, own = (
        text.split() for text in (FILL_FORMS if verb == "Fill" else FORMS)[form]
    )
    whole = {key: key if key in order else value for key, value in IMPLIED.items()}
    fields = [
        verb.upper(),
        whole["layout"],
        "element_size",
        whole["rows"],
        whole["cols"],
    ]
    implied = {
        "ld": "length",
        "rows": whole["rows"],
        "cols": whole["cols"],
        "row": "0",
        "col": "0",
    }
    operands = []
    for name, c_type in VERBS[verb].items():
        operands.append((c_type, name))
        values = {"offset": "", **implied}
        for key in own:
            is_int = verb == "Fill" and is_async and key in ("row", "col")
            operands.append(("int" if is_int else "size_t", f"{name}_{key}"))
            values[key] = "(size_t)" * is_int + f"{name}_{key}"
        memory = "(void *)" * c_type.startswith("const") + name
        fields.append(f".{name} = {{{memory}, {listed(values.values())}}}")

    parameters = []
    for key in order:
        parameters += operands if key == "*" else [("size_t", key)]
    if "layout" in order:
        parameters[0] = ("clblasOrder", "layout")
    if verb == "Fill":
        parameters.append(("const void *", "pattern"))
        fields.append(".pattern = pattern")
    if verb == "Read" or not is_async:
        fields.append(".blocks = true")
    parameters += WAITS + [("cl_event *", "event")] * is_async
    name = f"clblas{verb}{form}{'Async' * is_async}"
    rest = f"queue, wait_count, wait_list, {'event' if is_async else 'NULL'}"
    return (
        f"clblasStatus {name}({listed(declared(*p) for p in parameters)})",
        f"return run_move(__func__, &(move){{{listed(fields)}}}, {rest})",
    )


def moves() -> Iterator[tuple[str, str]]:
    """The signature and the statement of each."""
    return (move(*which) for which in product(VERBS, FORMS, (False, True)))
