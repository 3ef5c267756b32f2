"""Finds the matrix, the genes' names and the labels in an AnnData, as the command line does in an .h5ad file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from celltaxa._matrix import looks_scaled

_ID_COLUMNS = "gene_ids gene_id ensembl_id ensembl_ids ensembl_gene_id ensembl feature_id accession id"
_SYMBOL_COLUMNS = "feature_name gene_symbols gene_symbol gene_name gene_names gene_short_name symbol hgnc_symbol gene"
_GENE_TYPES = ["Gene Expression", "GEX"]


def _layer_rank(name: str) -> int:
    """Counts are the best stand-in for X, and then logarithms."""
    ranks = [("count", "raw", "umi"), ("log", "norm", "data")]
    return next((rank for rank, words in enumerate(ranks) if any(word in name.lower() for word in words)), len(ranks))


def choose_layer(adata: AnnData, layer: str | None) -> tuple[str, Any, pd.DataFrame]:
    """A layer's name, matrix and `var`. By default the first of X, raw and the layers that is not scaled."""
    if adata.n_vars == 0:
        raise ValueError("the AnnData has no genes")
    # anndata 0.13 lists X among the layers, as None.
    layers = sorted((str(name) for name in adata.layers if name), key=_layer_rank)
    names = ["X", *(["raw"] if adata.raw is not None else []), *layers]
    if layer is not None and layer not in names:
        raise KeyError(f"there is no layer {layer!r}; the layers are: {', '.join(names)}")
    for name in [layer] if layer else names:
        owner = adata.raw if name == "raw" and adata.raw is not None else adata
        matrix = owner.X if name == "X" or owner is not adata else adata.layers[name]
        if matrix is not None and (layer or not looks_scaled(matrix)):
            return name, matrix, owner.var
    raise ValueError(
        "there is no matrix of counts or their logarithms; scaled values, which go below 0, cannot be used"
    )


def texts(values: Any) -> Any:
    """An array of strings, with "" for what is missing."""
    column = pd.Categorical(values)
    # The last two are what pandas makes of a missing value when it turns a column into text.
    names = ["" if str(name) in ("nan", "<NA>") else str(name) for name in column.categories]
    return np.array([*names, ""], dtype=object)[column.codes]


def _find_column(var: pd.DataFrame, names: str) -> Any:
    columns = {str(column).lower(): column for column in var.columns}
    return next((texts(var[columns[name]]) for name in names.split() if name in columns), None)


def choose_genes(var: pd.DataFrame, column: str | None) -> tuple[dict[str, list[str]], Any]:
    """A GeneList, and the positions of its genes if other features, such as antibodies, are left out.

    The server tells ids from symbols, so a name in the wrong list does no harm.
    """
    index = texts(var.index)
    if column is not None:
        names = {"symbols": texts(_column(var, column, "var"))}
    else:
        ids, symbols = _find_column(var, _ID_COLUMNS), _find_column(var, _SYMBOL_COLUMNS)
        if ids is None and symbols is not None and (index != symbols).any():
            ids = index
        names = {"symbols": index if symbols is None else symbols} | ({} if ids is None else {"ids": ids})
    types = _find_column(var, "feature_types feature_type")
    keep = None
    # Other tools keep biotypes, such as lncRNA, in a column of the same name.
    if types is not None and set(types) & set(_GENE_TYPES) and set(types) - {*_GENE_TYPES, ""}:
        keep = np.flatnonzero(np.isin(types, [*_GENE_TYPES, ""]))
    return {kind: (each if keep is None else each[keep]).tolist() for kind, each in names.items()}, keep


def _column(frame: pd.DataFrame, name: str, frame_name: str) -> Any:
    if name not in frame.columns:
        raise KeyError(f"{frame_name} has no column {name!r}; its columns are: {', '.join(map(str, frame.columns))}")
    return frame[name]


def obs_column(adata: AnnData, name: str) -> Any:
    return _column(adata.obs, name, "obs")


def read_labels(adata: AnnData, columns: str | Sequence[str]) -> tuple[Any, list[dict[str, str]]]:
    """Each cell's finest label, and the TreeEdges by which several columns, coarse to fine, nest."""
    names = [columns] if isinstance(columns, str) else columns
    if not isinstance(names, list | tuple):
        raise TypeError("labels are given as the name of a column of obs, or a list of names from coarse to fine")
    levels = [texts(obs_column(adata, name)) for name in names]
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
