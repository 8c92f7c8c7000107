"""Reads routines/table.txt, whose head explains the notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REAL, COMPLEX = ["f16", "bf16", "f32", "f64"], ["c32", "c64"]
TYPE_SETS = {
    "real": REAL,
    "complex": COMPLEX,
    "all": REAL + COMPLEX,
    "lapack": ["f32", "f64", *COMPLEX],
}
LETTERS = {"s": "f32", "d": "f64", "c": "c32", "z": "c64", "h": "f16"}
LIBRARIES = "netlib,openblas,cublas,clblas,clblast"
OPTIONS = ("layout", "side", "uplo", "trans_a", "trans_b", "diag")
SIZES = ("m", "n", "k", "kl", "ku", "band")
STRUCTURES, STORAGES = {"symmetric", "hermitian", "triangular"}, {"banded", "packed"}
FIXED_TYPES = {"index": "u32", "i32": "i32", "f64": "f64"}
MODIFIERS = {"real", "float", "double", "host", *FIXED_TYPES, *STRUCTURES, *STORAGES}
FLAGS = {
    "conjugates": "CONJUGATES",
    "smallest": "SEEKS_SMALLEST",
    "by_value": "SEEKS_BY_VALUE",
    "strided": "STRIDED_BATCH",
    "listed": "LISTED_BATCH",
    "factors": "TAKES_FACTORS",
    "workspace": "NEEDS_WORKSPACE",
    "converts": "CONVERTS",
    "forward_only": "FORWARD_ONLY",
}
SETTINGS = (
    "device_scalars",
    "also",
    "flops",
    "alpha",
    "beta",
    "only",
    "classic",
    "clblast",
    "peers",
)
PARAMETER = re.compile(r"([>+*!]?)(\w+)(?:@(\w+))?('?)(?:\[([\w,]+)\])?((?::\w+)*)")


@dataclass(frozen=True)
class Parameter:
    name: str
    role: str  # in lower case
    output: str  # its mark, or "" for an input
    is_transposable: bool
    shape: tuple[str, ...]
    modifiers: frozenset[str]

    @property
    def symbol(self) -> str:
        return self.role.upper()

    @property
    def is_scalar(self) -> bool:
        return self.role in ("alpha", "beta")

    @property
    def native_form(self) -> str:
        """How the native routine takes a scalar that is held as an anyblas_scalar."""
        if "float" in self.modifiers:
            return "(float){}.re"
        return "{}.re" if "double" in self.modifiers else "{}"

    @property
    def is_operand(self) -> bool:
        return bool(self.shape) and self.role != "epilogue"

    @property
    def is_matrix(self) -> bool:
        return self.is_operand and len(self.shape) == 2

    @property
    def has_increment(self) -> bool:
        return self.role in ("x", "y", "z", "host_x")

    @property
    def has_step(self) -> bool:
        """Whether a leading dimension or an increment follows it in a classic call."""
        return self.has_increment or self.is_matrix and "packed" not in self.modifiers


@dataclass(frozen=True)
class Row:
    name: str
    types: list[str]
    equation: str
    parameters: list[Parameter]
    attributes: dict[str, str]

    @property
    def operands(self) -> list[Parameter]:
        return [p for p in self.parameters if p.is_operand]

    @property
    def output(self) -> Parameter:
        """The last matrix that it writes, or else the last vector."""
        outputs = [p for p in self.operands if p.output]
        return max(reversed(outputs), key=lambda p: p.is_matrix)

    @property
    def has_batches(self) -> bool:
        return "strided" in self.attributes or "listed" in self.attributes

    @property
    def is_lapack(self) -> bool:
        return bool(self.letters("lapack"))

    @property
    def needs_scratch(self) -> bool:
        """Whether clBLAS asks its caller for a work buffer."""
        return bool(self.find("result") or self.equation == "trmm" and self.find("x"))

    def result_first(self) -> list[Parameter]:
        """The parameters, with any result before the inputs, as in CLBlast and clBLAS."""
        if not self.find("result"):
            return self.parameters
        return sorted(self.parameters, key=lambda p: p.is_operand + p.has_increment)

    def find(self, role: str) -> Parameter | None:
        return next((p for p in self.parameters if p.role == role), None)

    def transpose_of(self, operand: Parameter) -> str:
        return "trans_b" if operand.role == "b" and self.find("trans_b") else "trans_a"

    def letters(self, library: str) -> str:
        """Of the types that a library has it in. Only CLBlast has half."""
        if library not in self.attributes.get("only", LIBRARIES).split(","):
            return ""
        known = self.attributes.get(library, "sdcz" + "h" * (library == "clblast"))
        return "".join(letter for letter in known if LETTERS[letter] in self.types)

    def classic(self, letter: str) -> tuple[str, str]:
        """The prefix and the stem of its name elsewhere, such as ("dz", "nrm2")."""
        pattern = self.attributes.get("classic", "?" + self.name)
        end = max(pattern.rfind("?"), pattern.rfind("%")) + 1
        part = {"c": "s", "z": "d"}.get(letter, "")
        return pattern[:end].replace("?", letter).replace("%", part), pattern[end:]


def capitalized(prefix: str) -> str:
    return "i" + prefix[1:].upper() if prefix.startswith("i") else prefix.capitalize()


def type_list(names: str) -> list[str]:
    return [t for name in names.split(",") if name for t in TYPE_SETS.get(name, [name])]


def parameter_of(word: str) -> Parameter:
    match = PARAMETER.fullmatch(word)
    if not match:
        raise ValueError(f"{word} is not a parameter")
    output, name, role, prime, shape, modifiers = match.groups("")
    return Parameter(
        name,
        (role or name).lower(),
        output,
        bool(prime),
        tuple(shape.split(",")) if shape else (),
        frozenset(modifiers.split(":")[1:]),
    )


def row_of(line: str) -> Row:
    signature, _, attributes = line.partition(";")
    name, types, equation, *words = signature.split()
    pairs = dict(word.partition("=")[::2] for word in attributes.split())
    parameters = [*map(parameter_of, words)]
    unknown = {word for p in parameters for word in p.modifiers} - MODIFIERS
    if unknown := unknown | pairs.keys() - {*FLAGS, *SETTINGS}:
        raise ValueError(f"{min(unknown)} is unknown")
    if not any(p.output for p in parameters):
        raise ValueError("no operand is an output")
    return Row(name, type_list(types), equation, parameters, pairs)


def read_rows() -> Iterator[Row]:
    lines = (ROOT / "routines/table.txt").read_text().splitlines()
    for number, line in enumerate(lines, 1):
        try:
            if text := line.partition("#")[0].strip():
                yield row_of(text)
        except ValueError as error:
            raise SystemExit(f"routines/table.txt:{number}: {error}") from None


ROWS = list(read_rows())
