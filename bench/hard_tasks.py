#!/usr/bin/python3
"""Makes harder train-here, predict-there tasks from the shared labelled sets.

    bench/hard_tasks.py OUT_DIR

OUT_DIR gets tasks.tsv and sets/, laid out as the shared data is. A derived set
is named after its source and its changes, as in pbmc_3k@without-B@few-25.
"""

import argparse
import csv
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from common import SHARED, require_shared
from numpy.typing import NDArray
from scipy import sparse

QUERY_CELLS = 600

BARON, SEGER = "pancreas_baron", "pancreas_segerstolpe"
XIN, WANG = "pancreas_xin", "pancreas_wang"
PBMC, ZHENG = "pbmc_3k", "pbmc_zheng_sorted"
KANG, CHEMISTRIES = "pbmc_kang_ctrl.n2500", "pbmc_10x_3chemistries"
DING = "pbmc_ding_dropseq"
CELSEQ, DROPSEQ = "cellbench_celseq2_3cl", "cellbench_dropseq_3cl"
LINES = "cellbench_10x_5cl"
BRAIN = ("brain_mop.a", "brain_mop.b.n2500")
WORM = ("worm_l2.a", "worm_l2.b")
GUT = ("mouse_intestine_haber.a", "mouse_intestine_haber.b")

# The pairs that each kind of change is applied to.
PAIRS = [
    (BARON, SEGER), (SEGER, BARON), (XIN, BARON), (PBMC, ZHENG), (ZHENG, PBMC),
    (PBMC, KANG), (KANG, CHEMISTRIES), (CELSEQ, LINES), BRAIN, WORM,
]  # fmt: skip
# Pairs of studies that the shared tasks leave out.
NEW_PAIRS = [
    (WANG, BARON), (WANG, SEGER), (KANG, ZHENG), (KANG, CHEMISTRIES), (KANG, DING),
    (CHEMISTRIES, KANG), (CHEMISTRIES, ZHENG), (ZHENG, CHEMISTRIES), (DING, PBMC),
    (DROPSEQ, LINES), (LINES, CELSEQ), (DROPSEQ, CELSEQ),
]  # fmt: skip
WRONG_TISSUES = [
    (KANG, BARON), (ZHENG, SEGER), (LINES, PBMC), (SEGER, DROPSEQ), (XIN, ZHENG),
    (f"{PBMC}@few-25", BARON), (f"{BARON}@few-25", LINES),
]  # fmt: skip
# Wrong tissues whose gene lists lack most of the reference's markers.
WRONG_GENES = [
    (PBMC, WANG), (PBMC, XIN), (ZHENG, WANG), (ZHENG, XIN), (LINES, WANG), (CELSEQ, XIN), (WANG, PBMC),
    (BARON, DING), (BARON, KANG), (CELSEQ, DING), (CHEMISTRIES, XIN), (XIN, KANG), (DROPSEQ, CHEMISTRIES),
    (WANG, LINES),
]  # fmt: skip
# Each group's changes to the reference and to the query.
GROUPS = {
    "few_cells": ("@few-25", ""),
    "thin_query": ("", "@thin-5"),
    "thin_reference": ("@thin-5", ""),
    "plate_query": ("", "@plate-6"),
    "plate_reference": ("@few-60@plate-6", ""),
    "few_genes": ("", "@genes-250"),
    "stimulated": ("", "@stimulated-2"),
}


@dataclass(frozen=True)
class Cells:
    values: sparse.csr_matrix  # linear, cells x genes
    labels: NDArray[np.str_]
    genes: NDArray[np.str_]

    def rows(self, keep: NDArray[np.intp]) -> "Cells":
        return replace(self, values=self.values[keep], labels=self.labels[keep])

    def draw(self, rates: sparse.csr_matrix, rng: np.random.Generator) -> "Cells":
        """The same cells with Poisson counts at `rates`."""
        counts = rates.tocsr().astype(np.float32)
        counts.data = rng.poisson(counts.data).astype(np.float32)
        counts.eliminate_zeros()
        return replace(self, values=counts)


def sample(cells: Cells, size: str, rng: np.random.Generator) -> Cells:
    return cells.rows(np.sort(rng.permutation(len(cells.labels))[: int(size)]))


def few(cells: Cells, size: str, rng: np.random.Generator) -> Cells:
    """At most `size` cells of each type."""
    members = (np.flatnonzero(cells.labels == name) for name in np.unique(cells.labels))
    kept = [rng.permutation(rows)[: int(size)] for rows in members]
    return cells.rows(np.sort(np.concatenate(kept)))


def without(cells: Cells, label: str, _: np.random.Generator) -> Cells:
    return cells.rows(np.flatnonzero(~np.char.startswith(cells.labels, label)))


def genes(cells: Cells, size: str, rng: np.random.Generator) -> Cells:
    """A panel drawn with a preference for genes that vary, as real panels have."""
    logged = cells.values.log1p()
    variance = logged.power(2).mean(0).A1 - logged.mean(0).A1 ** 2
    keys = rng.exponential(size=len(variance)) / np.maximum(variance, 1e-9)
    keep = np.sort(np.argsort(keys)[: int(size)])
    return replace(cells, values=cells.values[:, keep], genes=cells.genes[keep])


def thin(cells: Cells, factor: str, rng: np.random.Generator) -> Cells:
    """About `factor` times fewer molecules. Reads are first cut to molecules."""
    totals = np.maximum(cells.values.sum(1).A1, 1)
    molecules = np.minimum(totals, 5 * cells.values.getnnz(1))
    counts = (sparse.diags(molecules / totals) @ cells.values).tocsr()
    whole = (counts.data + rng.random(counts.nnz)).astype(int)
    counts.data = rng.binomial(whole, 1 / int(factor)).astype(np.float32)
    counts.eliminate_zeros()
    return replace(cells, values=counts)


def plate(cells: Cells, pooled: str, rng: np.random.Generator) -> Cells:
    """Deep read counts: cells of a type pooled, with gene bias and uneven gain."""
    size, count = len(cells.labels), int(pooled)
    partners = np.repeat(np.arange(size)[:, None], count, 1)
    for name in np.unique(cells.labels):
        rows = np.flatnonzero(cells.labels == name)
        partners[rows, 1:] = rng.choice(rows, (len(rows), count - 1))
    starts = np.arange(size + 1) * count
    pool = sparse.csr_matrix((np.ones(size * count), partners.ravel(), starts), (size, size))
    rates = pool @ cells.values @ sparse.diags(rng.lognormal(0, 1, len(cells.genes)))
    rates.data *= 20 * rng.gamma(0.7, size=rates.nnz)
    return cells.draw(rates, rng)


def stimulated(cells: Cells, percent: str, rng: np.random.Generator) -> Cells:
    """A response in `percent` of the genes, whose strength differs by type."""
    level = cells.values.mean(0).A1
    responds = rng.random(len(level)) < int(percent) / 100
    program = responds * np.sqrt(level) * rng.lognormal(0, 1.2, len(level))
    names, types = np.unique(cells.labels, return_inverse=True)
    added = rng.uniform(0.05, 0.4, len(names))[types] * cells.values.sum(1).A1
    rates = sparse.csr_matrix(added[:, None]) @ sparse.csr_matrix(program / program.sum())
    return replace(cells, values=cells.values + cells.draw(rates, rng).values)


CHANGES: dict[str, Callable[[Cells, str, np.random.Generator], Cells]] = {
    change.__name__: change for change in (sample, few, without, genes, thin, plate, stimulated)
}


@cache
def make(name: str) -> Cells:
    source, _, last = name.rpartition("@")
    if source:
        change, _, argument = last.partition("-")
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        return CHANGES[change](make(source), argument, rng)
    data = anndata.read_h5ad(SHARED / "data" / "sets" / f"{name}.h5ad")
    values = sparse.csr_matrix(data.X, dtype=np.float32)
    if np.any(values.data % 1):
        base = 2 if values.max() > 10 else np.e
        values = (values * float(np.log(base))).expm1()
    return Cells(values, data.obs["cell_type"].to_numpy(str), data.var_names.to_numpy(str))


def missing_types(reference: str, query: str) -> list[str]:
    """Types, or for the brain families of types, that are common in both sets."""
    if reference == BRAIN[0]:
        return ["L5 ET", "L6 CT", "L6 IT", "Pvalb", "Sst", "Oligo"]
    if reference == GUT[0]:
        return ["Enterocyte.Mature", "Goblet", "Endocrine", "Tuft"]
    names, sizes = np.unique(make(query).labels, return_counts=True)
    common = names[sizes >= 0.05 * sizes.sum()]
    return [str(name) for name in np.intersect1d(common, make(reference).labels)]


def tasks() -> Iterator[tuple[str, str, str]]:
    cut = f"@sample-{QUERY_CELLS}"
    for group, pairs in (("new_pairs", NEW_PAIRS), ("wrong_tissue", WRONG_TISSUES), ("wrong_genes", WRONG_GENES)):
        yield from ((group, reference, query + cut) for reference, query in pairs)
    for group, (to_reference, to_query) in GROUPS.items():
        for reference, query in PAIRS:
            yield group, reference + to_reference, query + cut + to_query
    for reference, query in [*PAIRS[:2], *PAIRS[4:7], (LINES, DROPSEQ), BRAIN, WORM, GUT]:
        for label in missing_types(reference, query):
            yield "missing_type", f"{reference}@few-300@without-{label}", query + cut
            yield "few_and_missing", f"{reference}@few-25@without-{label}", query + cut


def write_cells(cells: Cells, path: Path) -> None:
    ids = [f"cell{i}" for i in range(len(cells.labels))]
    obs = pd.DataFrame({"cell_type": pd.Categorical(cells.labels)}, index=ids)
    values = sparse.csr_matrix(cells.values, dtype=np.float32).sorted_indices()
    data = anndata.AnnData(values, obs, pd.DataFrame(index=cells.genes))
    data.write_h5ad(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    require_shared()
    (out / "sets").mkdir(parents=True, exist_ok=True)
    rows = list(tasks())
    for name in sorted({name for row in rows for name in row[1:]}):
        write_cells(make(name), out / "sets" / f"{name}.h5ad")
    with (out / "tasks.tsv").open("w", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([("group", "reference", "query"), *rows])


if __name__ == "__main__":
    main()
