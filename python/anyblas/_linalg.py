"""Solves and factorizations, as in numpy.linalg."""

from typing import Any, Generic, Literal, TypeVar, overload

import numpy as np
import pyopencl as cl
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike, NDArray
from pyopencl.array import Array
from typing_extensions import NamedTuple

from . import blas
from ._calls import broadcast
from ._copies import (
    LOWER,
    UPPER,
    as_array,
    assign,
    copy,
    download,
    placed,
    result,
    upload,
)
from ._queues import Site
from ._types import (
    F64,
    I32,
    LAPACK_TYPES,
    DType,
    Events,
    Input,
    Output,
    binary,
    real_type,
    unary,
)
from ._views import as_column, corner, item, transposed

T = TypeVar("T")


class QRResult(NamedTuple, Generic[T]):
    """The factors that `qr` returns, on the device if the matrix was."""

    Q: T
    R: T


def working_type(*operands: Output) -> DType:
    """As in NumPy, integers count as float64, and 16-bit floats are refused."""
    for x in operands:
        if x.dtype not in LAPACK_TYPES and x.dtype.kind not in "biu":
            raise TypeError(
                f"factorizations take float32, float64 and their complex types, not {x.dtype}"
            )
    return np.result_type(
        *(x.dtype if x.dtype in LAPACK_TYPES else F64 for x in operands)
    )


def matrices(a: Input, *, square: bool) -> Output:
    """An operand whose last two axes are matrices."""
    x = as_array(a)
    if x.ndim < 2:
        raise LinAlgError(f"a has {x.ndim} dimensions, but a matrix needs 2")
    if square and x.shape[-1] != x.shape[-2]:
        raise LinAlgError(
            f"a has the shape {x.shape}, but its last 2 dimensions must be square"
        )
    return x


def to_factor(site: Site, x: Output, dtype: DType) -> Array:
    """A copy that may be overwritten. The factorizations are fastest by columns."""
    return copy(site, placed(site, x, dtype), by_columns=True)


def require_success(site: Site, info: Array, fault: str, place: str) -> None:
    """Waits for a factorization, and raises if it failed for any matrix."""
    codes = download(site, info)
    if codes.any():
        index = tuple(map(int, np.argwhere(codes)[0]))
        where = f" in a{list(index)}" if index else ""
        raise LinAlgError(f"{fault}: {place.format(codes[index])}{where}")


def require_regular(site: Site, info: Array) -> None:
    """The same for LU."""
    require_success(site, info, "Singular matrix", "pivot {} is zero")


class Factors(NamedTuple):
    """The outputs of LU, which may still be running."""

    lu: Array
    pivots: Array
    info: Array


def start_lu(site: Site, a: Output, dtype: DType) -> Factors:
    """Factors a copy. Each matrix is factored once, however it broadcasts."""
    lu = to_factor(site, a, dtype)
    if lu.ndim > 2:
        return Factors(*blas.getrf_strided_batched(lu))
    # The device idles until this is enqueued, and these arrays need none of blas.getrf's care.
    pivots, info = site.empty(lu.shape[:1], I32), site.empty((), I32)
    blas._GETRF.plain(site, {"A": lu, "pivots": pivots, "info": info})
    return Factors(lu, pivots, info)


def solve_in_place(site: Site, factors: Factors, x: Array) -> None:
    """Waits to learn whether there is a solution."""
    lu, pivots, info = factors
    if x.ndim == 2:
        blas._GETRS.plain(site, {"A": lu, "pivots": pivots, "B": x})
    else:
        blas.getrs_strided_batched(lu, pivots, x)
    require_regular(site, info)


@binary
def solve(
    a: Input, b: Input, *, queue: cl.CommandQueue | None = None, wait_for: Events = None
) -> Any:
    """Solves a x = b by LU with partial pivoting, as `numpy.linalg.solve`.

    Leading axes are a batch, and broadcast. It waits for the device, to learn whether `a` is
    singular; `blas.gesv` does not.

    Args:
        a: Of shape (..., n, n).
        b: Of shape (..., n, k), or (n,) for one vector.
        queue: Where it runs; by default the queue of the first operand on a device.
        wait_for: Events to wait for, beside those of the operands.

    Raises:
        LinAlgError: `a` is singular, or not square.
        ValueError: `b` does not fit `a`.
    """
    site = Site(queue, wait_for, (a, b))
    left, right = matrices(a, square=True), as_array(b)
    if right.shape[-2:][:1] != left.shape[-1:]:
        raise ValueError(
            f"b has the shape {right.shape}, but needs {left.shape[-1]} rows, as a has"
        )
    dtype = working_type(left, right)
    factors = start_lu(site, left, dtype)
    x = site.empty(
        broadcast([left.shape[:-2], right.shape[:-2]]) + right.shape[-2:], dtype
    )
    sides, columns = placed(site, right, dtype), x
    if right.ndim == 1:
        sides, columns = as_column(sides), as_column(x)
    assign(site, sides, columns)
    solve_in_place(site, factors, columns)
    return result(site, x)


@unary
def inv(
    a: Input, *, queue: cl.CommandQueue | None = None, wait_for: Events = None
) -> Any:
    """The inverse, as `numpy.linalg.inv`. It waits for the device, to learn whether there is one.

    Args:
        a: Of shape (..., n, n).
        queue: Where it runs; by default the queue of `a`.
        wait_for: Events to wait for, beside those of `a`.

    Raises:
        LinAlgError: `a` is singular, or not square.
    """
    site = Site(queue, wait_for, (a,))
    given = matrices(a, square=True)
    dtype = working_type(given)
    if given.ndim == 2:
        lu, pivots, info = start_lu(site, given, dtype)
        blas.getri(lu, pivots, info)
        x = copy(site, lu)
        require_regular(site, info)
    else:
        x = site.empty(given.shape, dtype)
        assign(site, upload(site, np.eye(given.shape[-1], dtype=dtype)), x)
        solve_in_place(site, start_lu(site, given, dtype), x)
    return result(site, x)


@unary
def cholesky(
    a: Input,
    /,
    *,
    upper: bool = False,
    queue: cl.CommandQueue | None = None,
    wait_for: Events = None,
) -> Any:
    """The lower triangular L with a = L L^H, as `numpy.linalg.cholesky`.

    It reads one triangle of `a`, and waits for the device, to learn whether there is a factor.

    Args:
        a: Hermitian and positive definite, of shape (..., n, n).
        upper: Read the upper triangle, and give U with a = U^H U.
        queue: Where it runs; by default the queue of `a`.
        wait_for: Events to wait for, beside those of `a`.

    Raises:
        LinAlgError: `a` is not positive definite, or not square.
    """
    site = Site(queue, wait_for, (a,))
    given = matrices(a, square=True)
    x = copy(
        site,
        placed(site, given, working_type(given)),
        triangle=UPPER if upper else LOWER,
    )
    potrf = blas.potrf if x.ndim == 2 else blas.potrf_strided_batched
    _, info = potrf(x, uplo="U" if upper else "L")
    require_success(
        site,
        info,
        "Matrix is not positive definite",
        "its leading block of order {} is not",
    )
    return result(site, x)


@overload
def qr(
    a: Array,
    mode: Literal["reduced", "complete", "raw"] = "reduced",
    *,
    queue: cl.CommandQueue | None = None,
    wait_for: Events = None,
) -> QRResult[Array]: ...
@overload
def qr(
    a: Array,
    mode: Literal["r"],
    *,
    queue: cl.CommandQueue | None = None,
    wait_for: Events = None,
) -> Array: ...
@overload
def qr(
    a: ArrayLike,
    mode: Literal["reduced", "complete", "raw"] = "reduced",
    *,
    queue: cl.CommandQueue | None = None,
    wait_for: Events = None,
) -> QRResult[NDArray[Any] | Any]: ...
@overload
def qr(
    a: ArrayLike,
    mode: Literal["r"],
    *,
    queue: cl.CommandQueue | None = None,
    wait_for: Events = None,
) -> NDArray[Any] | Any: ...
def qr(
    a: Input,
    mode: Literal["reduced", "complete", "r", "raw"] = "reduced",
    *,
    queue: cl.CommandQueue | None = None,
    wait_for: Events = None,
) -> Any:
    """Factors a = Q R by Householder's reflections, as `numpy.linalg.qr`.

    Args:
        a: Of shape (..., m, n). Let k be the smaller of m and n.
        mode: "reduced" gives a `QRResult` with shapes (m, k) and (k, n), and "complete" one with
            (m, m) and (m, n). "r" gives R alone. "raw" gives LAPACK's reflectors, transposed,
            and their factors tau.
        queue: Where it runs; by default the queue of `a`.
        wait_for: Events to wait for, beside those of `a`.

    Raises:
        LinAlgError: `a` is no matrix.
    """
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(
            f"mode is {mode!r}, but must be 'reduced', 'complete', 'r' or 'raw'"
        )
    site = Site(queue, wait_for, (a,))
    given = matrices(a, square=False)
    factors = to_factor(site, given, working_type(given))
    *batch, m, n = given.shape
    k = min(m, n)
    tau = site.empty((*batch, k), factors.dtype)
    for index in np.ndindex(*batch):
        blas.geqrf(item(factors, index), item(tau, index))
    if mode == "raw":
        return QRResult(result(site, transposed(factors)), result(site, tau))
    width = m if mode == "complete" else k
    r = copy(site, corner(factors, width, n), triangle=UPPER)
    if mode == "r":
        return result(site, r)
    q = corner(factors, m, width)
    if width > n:
        q = transposed(site.empty((*batch, m, m), factors.dtype))
        assign(site, factors, corner(q, m, n))
    for index in np.ndindex(*batch):
        blas.ungqr(item(q, index), item(tau, index))
    return QRResult(result(site, copy(site, q)), result(site, r))


@overload
def lstsq(
    a: Array,
    b: Input,
    rcond: float | None = None,
    *,
    queue: cl.CommandQueue | None = None,
    wait_for: Events = None,
) -> tuple[Array, Array, int, Array]: ...
@overload
def lstsq(
    a: Input,
    b: Input,
    rcond: float | None = None,
    *,
    queue: cl.CommandQueue | None = None,
    wait_for: Events = None,
) -> tuple[Any, Any, int, Any]: ...
def lstsq(
    a: Input,
    b: Input,
    rcond: float | None = None,
    *,
    queue: cl.CommandQueue | None = None,
    wait_for: Events = None,
) -> tuple[Any, Any, int, Any]:
    """The x of least norm that minimises |a x - b|, as `numpy.linalg.lstsq`, for any rank.

    QR on the device leaves a square problem of the shorter side, whose singular values NumPy
    finds on the host. So it gains most if `a` is far from square. If `a` is known to have full
    rank, `blas.gels` does it all on the device. As NumPy does, it computes in double precision,
    unless the device has none.

    Args:
        a: Of shape (m, n).
        b: Of shape (m,) or (m, k).
        rcond: Singular values under this times the largest count as zero. The default is
            max(m, n) times the epsilon of the precision that is used.
        queue: Where it runs; by default the queue of the first operand on a device.
        wait_for: Events to wait for, beside those of the operands.

    Returns:
        x; the sum of squared residuals for each column of `b`, which is empty unless m > n and
        the rank is n; the rank; and the singular values of `a`.

    Raises:
        LinAlgError: The shapes do not fit, or the singular values cannot be found.
    """
    site = Site(queue, wait_for, (a, b))
    left, right = as_array(a), as_array(b)
    if left.ndim != 2 or right.ndim not in (1, 2) or left.shape[0] != right.shape[0]:
        raise LinAlgError(
            f"a has the shape {left.shape} and b {right.shape}, but they must be (m, n) and (m,) or (m, k)"
        )
    wanted = working_type(left, right)
    dtype = (
        np.promote_types(wanted, F64) if site.queue.device.double_fp_config else wanted
    )
    if rcond is None:
        rcond = float(np.finfo(dtype).eps) * max(left.shape)
    matrix, sides = placed(site, left, dtype), placed(site, right, dtype)
    method = least_squares if left.shape[0] >= left.shape[1] else least_norm
    x, residuals, rank, values = method(
        site, matrix, as_column(sides) if right.ndim == 1 else sides, rcond
    )
    real = real_type(wanted)
    x, residuals, values = x.astype(wanted), residuals.astype(real), values.astype(real)
    if right.ndim == 1:
        x = x[:, 0]
    if site.has_device_operand:
        x, residuals, values = (upload(site, y) for y in (x, residuals, values))
    return x, residuals, int(rank), values


def least_squares(
    site: Site, a: Array, b: Array, rcond: float
) -> tuple[Any, Any, Any, Any]:
    """lstsq() for a tall a = Q R, with results on the host: R x = Q^H b."""
    m, n = a.shape
    factors, tau = blas.geqrf(copy(site, a, by_columns=True))
    rotated = download(site, blas.unmqr(factors, tau, copy(site, b), trans_a="C"))
    r = np.triu(download(site, corner(factors, n, n)))
    x, _, rank, values = np.linalg.lstsq(r, rotated[:n], rcond)
    residuals = (abs(rotated[n:]) ** 2).sum(axis=0) if rank == n < m else np.empty(0)
    return x, residuals, rank, values


def least_norm(
    site: Site, a: Array, b: Array, rcond: float
) -> tuple[Any, Any, Any, Any]:
    """lstsq() for a wide a = R^H Q^H, with results on the host: R^H y = b, and x = Q y."""
    m, n = a.shape
    adjoint = blas.omatcopy(
        1, a, transposed(site.empty((m, n), a.dtype)), trans_a="C", queue=site.queue
    )
    factors, tau = blas.geqrf(adjoint)
    r = np.triu(download(site, corner(factors, m, m)))
    y, _, rank, values = np.linalg.lstsq(r.conj().T, download(site, b), rcond)
    x = np.zeros((n, b.shape[1]), a.dtype)
    x[:m] = y
    return blas.unmqr(factors, tau, x), np.empty(0), rank, values
