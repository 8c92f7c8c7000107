"""What CLBlast has beside the routine table: its constants, and its irregular calls."""

from dataclasses import dataclass, field

from kinds import Routine
from table import ALL, BY_NAME, REAL, ROUTINES


def run(first: int, names: str, step: int = 1) -> dict[str, int]:
    return {name: first + step * i for i, name in enumerate(names.split())}


STATUS_CODES = {
    "Success": 0,
    **run(
        -3, "OpenCLCompilerNotAvailable TempBufferAllocFailure OpenCLOutOfResources", -1
    ),
    "OpenCLOutOfHostMemory": -6,
    "OpenCLBuildProgramFailure": -11,
    "InvalidValue": -30,
    "InvalidCommandQueue": -36,
    "InvalidMemObject": -38,
    **run(
        -42,
        """InvalidBinary InvalidBuildOptions InvalidProgram InvalidProgramExecutable
        InvalidKernelName InvalidKernelDefinition InvalidKernel InvalidArgIndex InvalidArgValue
        InvalidArgSize InvalidKernelArgs InvalidLocalNumDimensions InvalidLocalThreadsTotal
        InvalidLocalThreadsDim InvalidGlobalOffset InvalidEventWaitList InvalidEvent
        InvalidOperation""",
        -1,
    ),
    "InvalidBufferSize": -61,
    "InvalidGlobalWorkSize": -63,
    "NotImplemented": -1024,
    **run(
        -1022,
        """InvalidMatrixA InvalidMatrixB InvalidMatrixC InvalidVectorX InvalidVectorY
        InvalidDimension InvalidLeadDimA InvalidLeadDimB InvalidLeadDimC InvalidIncrementX
        InvalidIncrementY InsufficientMemoryA InsufficientMemoryB InsufficientMemoryC
        InsufficientMemoryX InsufficientMemoryY""",
    ),
    **run(
        -2050,
        """InsufficientMemoryTemp InvalidBatchCount InvalidOverrideKernel MissingOverrideParameter
        InvalidLocalMemUsage NoHalfPrecision NoDoublePrecision InvalidVectorScalar
        InsufficientMemoryScalar DatabaseError UnknownError UnexpectedError InvalidVectorZ
        InvalidIncrementZ InsufficientMemoryZ""",
    ),
}
ENUMS = {
    "Layout": run(101, "RowMajor ColMajor"),
    "Transpose": run(111, "No Yes Conjugate"),
    "Triangle": run(121, "Upper Lower"),
    "Diagonal": run(131, "NonUnit Unit"),
    "Side": run(141, "Left Right"),
    "KernelMode": run(151, "CrossCorrelation Convolution"),
    "Precision": {
        "Half": 16,
        "Single": 32,
        "Double": 64,
        "ComplexSingle": 3232,
        "ComplexDouble": 6464,
    },
}


@dataclass(frozen=True)
class Call:
    """A routine of the table in one of the forms that CLBlast gives it."""

    routine: Routine
    stem: str
    cxx_name: str  # empty if C++ lacks it
    runner: str = "run_clblast"
    form: str = ""  # or "batched", "strided", "with_temp" or "query"


AXPY, GEMM = BY_NAME["axpy"], BY_NAME["gemm"]
CALLS = [
    *(
        Call(r, r.stem, "" if r is GEMM else r.stem.capitalize())
        for r in ROUTINES
        if r.clblast
    ),
    Call(GEMM, "gemmWithTempBuffer", "Gemm", form="with_temp"),
    Call(GEMM, "GemmTempBufferSize", "GemmTempBufferSize", "query_temp_size", "query"),
    Call(GEMM, "gemmBatched", "GemmBatched", "run_listed_batch", "batched"),
    Call(
        GEMM, "gemmStridedBatched", "GemmStridedBatched", "run_gemm_strided", "strided"
    ),
    Call(AXPY, "axpyBatched", "AxpyBatched", "run_listed_batch", "batched"),
]


@dataclass(frozen=True)
class Convolution:
    stem: str
    types: str
    buffers: list[str]
    counts: list[str] = field(default_factory=list)


WINDOW = [
    "channels",
    "height",
    "width",
    "filter_height",
    "filter_width",
    "pad_y",
    "pad_x",
    "stride_y",
    "stride_x",
    "dilation_y",
    "dilation_x",
]
CONVOLUTIONS = [
    Convolution("im2col", ALL, ["image", "columns"]),
    Convolution("col2im", ALL, ["columns", "image"]),
    Convolution(
        "convgemm",
        REAL,
        ["image", "filters", "result"],
        ["filter_count", "image_count"],
    ),
]

# Each tuner's size parameters, and the kernels whose parameters it gives.
TUNERS = {
    "Xaxpy": ("n", ["Xaxpy"]),
    "Xdot": ("n", ["Xdot"]),
    "Xgemv": ("mn", ["Xgemv", "XgemvFast", "XgemvFastRot"]),
    **{
        name: ("mn", [name])
        for name in ("Xger", "Copy", "Pad", "Transpose", "Padtranspose")
    },
    **{name: ("mnk", [name]) for name in ("Xgemm", "XgemmDirect", "Invert")},
}
