"""The kinds of argument that a BLAS routine takes. Upper-case values name C constants."""

from dataclasses import dataclass, field

from rows import capitalized


@dataclass(frozen=True)
class Option:
    name: str


@dataclass(frozen=True)
class Size:
    name: str


@dataclass(frozen=True)
class Scalar:
    name: str
    slot: str  # its field in `arguments`
    real: bool = False
    native: str = "{}"  # how the native routine takes it


@dataclass(frozen=True)
class Operand:
    name: str
    storage: str  # FULL, BANDED, PACKED, VECTOR or ELEMENTS
    access: str  # INPUT, OUTPUT or INOUT
    shape: tuple[Size, ...] = ()
    reshaped_by: Option | None = (
        None  # when it is not the default, `other_shape` applies
    )
    other_shape: tuple[Size, ...] = ()
    transposed_by: Option | None = None
    triangle: bool = False
    count: int = 0  # of ELEMENTS
    element: str = "SAME"  # or REAL_PART, INDEX, INTEGER or WIDENED
    blame: str = ""  # the letter under which its faults are reported, if not its own
    is_result: bool = False
    by_value: bool = False  # in CBLAS
    is_contiguous: bool = False  # a VECTOR with no increment

    @property
    def step(self) -> str | None:
        """The name of its leading dimension or increment."""
        suffix = {"FULL": "ld", "BANDED": "ld", "VECTOR": "inc"}.get(self.storage)
        return f"{self.name}_{suffix}" if suffix and not self.is_contiguous else None


@dataclass(frozen=True)
class Scratch:
    """A work buffer that clBLAS asks of its caller."""


Argument = Option | Size | Scalar | Operand | Scratch


@dataclass(frozen=True)
class Type:
    constant: str
    real: str  # the C type of one part
    is_complex: bool = False


TYPES = {
    "s": Type("ANYBLAS_F32", "float"),
    "d": Type("ANYBLAS_F64", "double"),
    "c": Type("ANYBLAS_C32", "float", is_complex=True),
    "z": Type("ANYBLAS_C64", "double", is_complex=True),
    "h": Type("ANYBLAS_F16", "cl_half"),
}


@dataclass(frozen=True)
class Routine:
    name: str  # of the native function
    level: int
    arguments: list[Argument]
    netlib: str  # these three are the letters of the types that each library has
    clblas: str
    clblast: str
    stem: str  # of the exported names
    prefixes: dict[str, str] = field(
        default_factory=dict
    )  # where not the type's letter
    traits: tuple[str, ...] = ()
    # The operands that change places when the reference CBLAS transposes a row-major call.
    mirrored: tuple[str, ...] = ()
    variant: str = ""  # tells apart two rows with one name
    flops: str = ""  # the table's formula
    lapack: str = ""  # the letters of LAPACK's types

    @property
    def symbol(self) -> str:
        return f"routine_{self.name}{self.variant}"

    @property
    def operands(self) -> list[Operand]:
        return [a for a in self.arguments if isinstance(a, Operand)]

    @property
    def result(self) -> Operand | None:
        return next((a for a in self.operands if a.is_result), None)

    def prefix(self, letter: str) -> str:
        return self.prefixes.get(letter, letter)

    def capital_prefix(self, letter: str) -> str:
        return capitalized(self.prefix(letter))
