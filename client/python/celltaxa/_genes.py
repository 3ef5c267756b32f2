"""Finds the genes among an AnnData's features, by the rules that docs/genes.md gives for a file."""

import re
from typing import Any

import numpy as np
import pandas as pd

from celltaxa._anndata import column_texts, texts

_ID_COLUMNS = "gene_ids gene_id ensembl_id ensembl_ids ensembl_gene_id ensembl feature_id accession id"
_SYMBOL_COLUMNS = (
    "feature_name gene_symbols gene_symbol gene_name gene_names gene_short_name symbol hgnc_symbol gene name"
)
_GENE_TYPES = {"Gene Expression", "GEX"}
_OTHER_TYPES = {"Peaks", "Protein Expression", "ADT", "ATAC"} | {
    f"{kind} Capture" for kind in ["Antibody", "Antigen", "CRISPR Guide", "Multiplexing"]
}
# Cell Ranger puts the genome first if there are several, as in GRCh38_ENSG00000243485.
_STABLE_ID = re.compile(r"(?:(?P<genome>.+?)_+(?=ENS))?(?:ENS|[NX][MR]_|WBGene|FBgn)[^\d.]*\d{6,}(?:\..*)?")
_MOST_GENOMES = 8
_LARGEST_ANNOTATION = 80_000


def _find_column(var: pd.DataFrame, names: str) -> Any:
    found = (column for name in names.split() for column in var.columns if str(column).lower() == name)
    return next((texts(var[column]) for column in found), None)


def _mostly_ids(names: Any) -> bool:
    return names is not None and 2 * sum(1 for name in names if _STABLE_ID.fullmatch(name)) > len(names)


def _if_named(names: Any) -> Any:
    """None in place of blanks and row numbers."""
    if names is None or not any(names):
        return None
    numbers = (re.fullmatch(r"[VX]?([0-9]+)", name) for name in names)
    return None if all(each and int(each[1]) <= max(_LARGEST_ANNOTATION, len(names)) for each in numbers) else names


def _ids_and_symbols(var: pd.DataFrame, column: str | None) -> tuple[Any, Any]:
    """Either may be None. The index supplies the kind that the columns lack."""
    if column is not None:
        chosen = column_texts(var, column, "var")
        return (chosen, None) if _mostly_ids(chosen) else (None, chosen)
    ids, symbols = (_if_named(_find_column(var, names)) for names in [_ID_COLUMNS, _SYMBOL_COLUMNS])
    index = texts(var.index)
    if _mostly_ids(index):
        return (ids if _mostly_ids(ids) else index), symbols
    if ids is None and symbols is None:
        return None, index
    if _if_named(index) is None:
        return ids, symbols
    if symbols is None or _mostly_ids(symbols):
        return (symbols if ids is None else ids), index
    return (index if ids is None and (index != symbols).any() else ids), symbols


def _are_genes(var: pd.DataFrame) -> Any:
    types = _find_column(var, "feature_types feature_type")
    present = set() if types is None else set(types)
    # Other tools keep biotypes, such as lncRNA, in a column of the same name.
    others = present - {*_GENE_TYPES, ""} if present & _GENE_TYPES else present & _OTHER_TYPES
    if present and others == present:
        raise ValueError(f"there are no genes, only features of type {', '.join(sorted(others))}")
    return ~np.isin(types, list(others)) if others else np.ones(len(var), bool)


def _genomes(var: pd.DataFrame, ids: Any) -> Any:
    """Each feature's genome, or ""."""
    genomes = _find_column(var, "genome")
    if genomes is None and ids is not None:
        genomes = texts([match and match["genome"] for match in map(_STABLE_ID.fullmatch, ids)])
        # A symbol joined to its id looks the same, but each has another prefix.
        genomes = genomes if len(set(genomes) - {""}) <= _MOST_GENOMES else None
    return np.full(len(var), "", object) if genomes is None else genomes


def choose_genes(var: pd.DataFrame, column: str | None, genome: str | None) -> tuple[dict[str, list[str]], Any]:
    """A GeneList, and the positions of its genes if other features, such as antibodies, are left out."""
    ids, symbols = _ids_and_symbols(var, column)
    keep, genomes = _are_genes(var), _genomes(var, ids)
    present = sorted(set(genomes[keep]) - {""})
    if (genome not in present) if genome else (len(present) > 1):
        raise ValueError(f"choose one of the genomes with genome=; they are: {', '.join(present) or 'none'}")
    if len(present) > 1:
        keep &= genomes == genome
    genes = {kind: names[keep].tolist() for kind, names in [("ids", ids), ("symbols", symbols)] if names is not None}
    if present:
        prefix = re.compile(f"^{re.escape(genome or present[0])}_+")
        genes = {kind: [prefix.sub("", name) for name in names] for kind, names in genes.items()}
    return genes, None if keep.all() else np.flatnonzero(keep)
