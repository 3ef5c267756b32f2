"""Reads any matrix that an AnnData may hold, a few cells at a time."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

_BATCH_CELLS = 1024
_BATCH_ENTRIES = 1 << 19
_BLOCK_VALUES = 1 << 22
_COLUMN_MAJOR_PASSES = 8


class Batch(NamedTuple):
    """Compressed sparse rows. The arrays may be views of the user's own."""

    first_cell: int
    offsets: Any
    genes: Any
    values: Any

    @property
    def cells(self) -> slice:
        return slice(self.first_cell, self.first_cell + len(self.offsets) - 1)


def _layout(matrix: Any) -> str:
    # anndata 0.8 has its own word for the format of a matrix on disk.
    return str(getattr(matrix, "format", None) or getattr(matrix, "format_str", "dense"))


def _blocks(matrix: Any) -> Iterator[Any]:
    """CSR matrices that make up `matrix`, from the top down."""
    cells, genes = matrix.shape
    layout = _layout(matrix)
    if layout == "csr" and scipy.sparse.issparse(matrix):
        yield matrix
    elif layout == "csr":
        # On disk. anndata 0.8 would read a range of rows one row at a time.
        stored = matrix.group
        yield SimpleNamespace(
            shape=matrix.shape, indptr=stored["indptr"][:], indices=stored["indices"], data=stored["data"]
        )
    elif layout == "csc":
        # Any range of rows takes a pass over all the columns, so the ranges are few and large.
        height = max(_BATCH_CELLS, -(-cells // _COLUMN_MAJOR_PASSES))
        width = -(-genes // (4 * _COLUMN_MAJOR_PASSES))
        for top in range(0, cells, height):
            strips = (matrix[:, left : min(left + width, genes)] for left in range(0, genes, width))
            yield scipy.sparse.hstack([strip[top : top + height] for strip in strips], format="csc").tocsr()
    else:
        height = max(1, _BLOCK_VALUES // genes)
        for top in range(0, cells, height):
            block = matrix[top : min(top + height, cells)]
            yield scipy.sparse.csr_matrix(block if scipy.sparse.issparse(block) else np.asarray(block, np.float32))


def batches(matrix: Any, keep: Any = None) -> Iterator[Batch]:
    """All the cells in order, with only the columns at the positions `keep`, if that is given."""
    first_cell = 0
    for block in _blocks(matrix):
        top = 0
        while top < block.shape[0]:
            window = block.indptr[top : top + _BATCH_CELLS + 1]
            cells = max(1, int(np.searchsorted(window - window[0], _BATCH_ENTRIES, "right")) - 1)
            entries = slice(window[0], window[cells])
            arrays = block.data[entries], block.indices[entries], window[: cells + 1] - window[0]
            if keep is not None:
                kept = scipy.sparse.csr_matrix(arrays, shape=(cells, block.shape[1]))[:, keep]
                arrays = kept.data, kept.indices, kept.indptr
            yield Batch(first_cell, *arrays[::-1])
            first_cell += cells
            top += cells


def looks_scaled(matrix: Any) -> bool:
    """Whether it starts with negative values, as scanpy's `scale` leaves it."""
    corner = matrix[:, : min(256, matrix.shape[1])] if _layout(matrix) == "csc" else matrix[: min(64, matrix.shape[0])]
    return bool(((corner.data if scipy.sparse.issparse(corner) else np.asarray(corner)) < 0).any())
