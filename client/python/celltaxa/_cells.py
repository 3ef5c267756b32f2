"""An AnnData's cells on their way to a server."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from celltaxa._anndata import choose_layer, column_texts, read_labels, texts
from celltaxa._connection import Connection, connect, warn
from celltaxa._errors import Error
from celltaxa._matrix import Batch, batches
from celltaxa._messages import encode_field, to_dict
from celltaxa._options import Options

# Counted in entries, as an unfiltered matrix is mostly empty droplets.
_SCALE_SAMPLE_ENTRIES = 200_000
_SCALE_SAMPLE_CELLS = 100_000


class Cells:
    def __init__(self, adata: AnnData, options: Options, connection: Connection) -> None:
        self.adata = adata
        self.connection = connection
        self.layer, self._matrix, var = choose_layer(adata, options.get("layer"))
        chosen = self._choose_genes(var, options)
        self.genes = chosen.genes
        self._keep = np.array(chosen.features) if len(chosen.features) < len(var) else None
        for note in chosen.notes:
            connection.say(note)
        if self.layer != (options.get("layer") or "X"):
            connection.say(f"X is scaled or absent, so {self.layer!r} is read; layer= chooses another")
        self.scale = options.get("scale") or self._detect_scale()

    def _choose_genes(self, var: pd.DataFrame, options: Options) -> Any:
        fields = {"index": texts(var.index).tolist(), "gene_column": options.get("gene_column")}

        def ask(needed: Sequence[str]) -> Any:
            columns = [
                {"name": str(name), "values": texts(values).tolist() if str(name) in needed else []}
                for name, values in var.items()
            ]
            request = self.connection.request("ChooseGenes", columns=columns, genome=options.get("genome"), **fields)
            return self.connection.resend("ChooseGenes", lambda: [request])

        chosen = ask([])
        return ask(chosen.needed_columns) if chosen.needed_columns else chosen

    def _detect_scale(self) -> str:
        sizes, genes, values = [np.zeros(1, int)], [np.empty(0, int)], [np.empty(0)]
        for batch in batches(self._matrix, self._keep):
            room = _SCALE_SAMPLE_ENTRIES - sum(map(len, values))
            if room <= 0 or batch.cells.stop > _SCALE_SAMPLE_CELLS:
                break
            offsets = batch.offsets[: int(np.searchsorted(batch.offsets, room)) + 1]
            sizes.append(np.diff(offsets))
            genes.append(batch.genes[: offsets[-1]])
            values.append(batch.values[: offsets[-1]])
        sample = Batch(0, np.concatenate(sizes).cumsum(), np.concatenate(genes), np.concatenate(values))
        request = encode_field(self._type("DetectScaleRequest"), "sample", *self._encode(sample))
        found = to_dict(self.connection.resend("DetectScale", lambda: [b"".join(request)]))
        verdict = f"{found['scale']} ({found['explanation']})"
        if found["assumed"]:
            warn(f"the scale is assumed to be {verdict}; scale= gives another")
        else:
            self.connection.say(f"{self.adata.n_obs:,} cells; the scale is {verdict}")
        return str(found["scale"])

    def _type(self, name: str) -> Any:
        return self.connection.schema.type(f"celltaxa.v1.{name}")

    def _encode(self, batch: Batch) -> list[Any]:
        """The pieces of a CellBatch."""
        fields = {"offsets": batch.offsets.astype("<u4")}
        for name, array, wide in [("gene_indices", batch.genes, "<u4"), ("values", batch.values, "<f4")]:
            with np.errstate(invalid="ignore", over="ignore"):
                narrow = array.astype("<u2")
                if np.array_equal(narrow, array):
                    fields[f"{name}_16"] = narrow
                else:
                    fields[name] = np.ascontiguousarray(array, wide)
        kind = self._type("CellBatch")
        return [piece for name, array in fields.items() for piece in encode_field(kind, name, array.view(np.uint8))]

    def requests(self, rpc: str, header: Any, bar: Any, first_cell: int = 0, **columns: Any) -> Iterator[bytes]:
        """A stream's header, and then its batches. `columns` has a LabelledBatch's texts for all the cells."""
        request = self._type(f"{rpc}Request")
        fields = request.DESCRIPTOR.fields_by_name
        yield self.connection.request(rpc, header=header)
        for batch in batches(self._matrix, self._keep, first_cell):
            pieces = self._encode(batch)
            if fields["batch"].message_type.name == "LabelledBatch":
                rest = self._type("LabelledBatch")(
                    **{name: each[batch.cells].tolist() for name, each in columns.items()}
                )
                pieces = [*encode_field(type(rest), "cells", *pieces), rest.SerializeToString()]
            place = request(first_cell=batch.first_cell) if "first_cell" in fields else request()
            yield b"".join([*encode_field(request, "batch", *pieces), place.SerializeToString()])
            bar.update(batch.cells.stop - bar.n)

    def send(self, rpc: str, stage: str, header: Any, **columns: Any) -> Any:
        """The one response to a header and all the cells, which all go again after an outage."""
        with self.connection.bar(stage, self.adata.n_obs) as bar:
            return self.connection.resend(rpc, lambda: self.requests(rpc, header, bar, **columns))

    def header(self, fields: dict[str, Any], fit_to_query: bool) -> Any:
        """An AnnotateHeader for these cells."""
        header = self.connection.schema.make("AnnotateHeader", genes=self.genes, scale=self.scale, **fields)
        if fit_to_query:
            header.profiles.extend(self.send("FitQuery", "fitting to the query", header).profiles)
        return header

    def labels(self, columns: str | Sequence[str]) -> tuple[Any, list[dict[str, str]]]:
        """As `read_labels`, with a word on the cells that have none."""
        labels, tree = read_labels(self.adata, columns)
        if missing := np.count_nonzero(labels == ""):
            self.connection.say(f"{missing:,} of {len(labels):,} cells have no label and are left out")
        return labels, tree

    def store(self, labels: str | Sequence[str] | None = None, donors: str | None = None) -> int:
        """Uploads the cells as a reference, and returns its id."""
        header = {"title": "AnnData", "genes": self.genes, "scale": self.scale, "cells": self.adata.n_obs}
        columns = {}
        if labels is not None:
            columns["labels"], header["tree"] = self.labels(labels)
        if donors is not None:
            columns["donors"] = column_texts(self.adata.obs, donors)
        return int(self.send("UploadReference", "sending the cells", header, **columns).id)

    def report(self, start: Any) -> None:
        """Tells the user what an AnnotateStart says."""
        for model in start.models:
            genes = model.genes
            self.connection.say(
                f"{model.model}: the query has {genes.shared_genes:,} of its {genes.model_genes:,} genes"
            )
            nodes = model.tree.nodes or start.tree.nodes
            for each in (each for each in model.coverage if each.missing):
                lack = f"{len(each.missing)} of its {each.genes} markers: {', '.join(each.missing)}"
                if each.skipped:
                    warn(f"{nodes[each.node].name!r} is not evaluated, as the query lacks {lack}")
                else:
                    self.connection.say(f"{nodes[each.node].name!r} does without {lack}")
        for note in start.notes:
            warn(note)


@contextlib.contextmanager
def open_cells(adata: AnnData, options: Options, *, write: bool = False) -> Iterator[Cells]:
    """Connects for the length of the block. An error that blames a cell gets its name."""
    if not isinstance(adata, AnnData):
        raise TypeError(f"the cells must be an AnnData, not {type(adata).__name__}; anndata.read_h5ad reads a file")
    try:
        with connect(options.get("server"), write=write, progress=options.get("progress", True)) as connection:
            yield Cells(adata, options, connection)
    except Error as error:
        if error.cell is not None and error.cell < adata.n_obs:
            error.args = (f"cell {adata.obs_names[error.cell]!r}: {error}",)
        raise
