"""Finds the matrix and the labels in an AnnData, as the command line does in an .h5ad file."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from celltaxa._matrix import looks_scaled

# What a layer's name may say of it, best first as a stand-in for X.
_LAYER_KINDS = ["^(?!.*spliced).*(count|raw|umi)|^matrix$", "spliced", "log|norm|cpm|tpm|^data$"]


def _layer_rank(name: str) -> int:
    lower = "" if re.search("unspliced|ambiguous", name.lower()) else name.lower()
    return next(rank for rank, pattern in enumerate([*_LAYER_KINDS, ""]) if re.search(pattern, lower))


def choose_layer(adata: AnnData, layer: str | None) -> tuple[str, Any, pd.DataFrame]:
    """A layer's name, matrix and `var`. By default the first of X, raw and the layers that is not scaled."""
    if adata.n_vars == 0:
        raise ValueError("the AnnData has no genes")
    names = ["X", *(["raw"] if adata.raw is not None else [])]
    # anndata 0.13 lists X among the layers, as None.
    keys = sorted(sorted(str(key) for key in adata.layers if key), key=_layer_rank)
    layers = {f"layers/{key}" if key in names else key: key for key in keys}
    names += layers
    if layer is not None and layer not in names:
        raise KeyError(f"there is no layer {layer!r}; the layers are: {', '.join(names)}")
    for name in [layer] if layer else names:
        owner = adata.raw if name == "raw" and name not in layers else adata
        matrix = adata.layers[layers[name]] if name in layers else owner.X
        if matrix is not None and (layer or not looks_scaled(matrix)):
            if not layer and name in layers and _layer_rank(layers[name]) == len(_LAYER_KINDS):
                raise ValueError(f"X is absent or scaled; choose the counts with layer=: {', '.join(layers)}")
            return name, matrix, owner.var
    raise ValueError(
        "there is no matrix of counts or their logarithms; scaled values, which go below 0, cannot be used"
    )


def _text(value: Any) -> str:
    # A gap makes floats of a column of whole numbers.
    text = str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)
    # What pandas makes of a missing value when it turns a column into text.
    return "" if text in ("nan", "<NA>") else text


def texts(values: Any) -> Any:
    """An array of strings, with "" for what is missing."""
    codes, names = pd.factorize(pd.Series(values))
    return np.array([*map(_text, np.asarray(names)), ""], dtype=object)[codes]


def column_texts(frame: pd.DataFrame, name: str, frame_name: str = "obs") -> Any:
    if not isinstance(name, Hashable):
        raise TypeError(f"give the name of a column of {frame_name}, not its values")
    if name not in frame.columns:
        raise KeyError(f"{frame_name} has no column {name!r}; its columns are: {', '.join(map(str, frame.columns))}")
    return texts(frame[name])


def _nests_in(inner: Any, outer: Any) -> bool:
    pairs = {pair for pair in zip(inner, outer, strict=True) if all(pair)}
    return len(pairs) == len(dict(pairs))


def read_labels(adata: AnnData, columns: str | Sequence[str]) -> tuple[Any, list[dict[str, str]]]:
    """Each cell's finest label, and the TreeEdges by which several columns, coarse to fine, nest."""
    names = [columns] if isinstance(columns, str) else columns
    if not isinstance(names, list | tuple):
        raise TypeError("labels are given as the name of a column of obs, or a list of names from coarse to fine")
    levels = [column_texts(adata.obs, name) for name in names]
    if len(levels) > 1 and _nests_in(levels[0], levels[-1]) and not _nests_in(levels[-1], levels[0]):
        raise ValueError(f"{columns!r} goes from fine to coarse; name the coarsest column first")
    finest = np.full(adata.n_obs, "", dtype=object)
    for level in levels:
        finest = np.where(level != "", level, finest)
    if not (finest != "").any():
        raise ValueError(f"{columns!r} gives no cell a label")
    rows = dict.fromkeys(zip(*levels, strict=True)) if len(levels) > 1 else {}
    paths = [[name for name in row if name] for row in rows]
    # An edge to itself puts a name in the tree and gives it no parent.
    edges = {(path[max(0, depth - 1)], name): None for path in paths for depth, name in enumerate(path)}
    return finest, [{"parent": parent, "child": child} for parent, child in edges]
