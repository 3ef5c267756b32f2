from collections.abc import Sequence
from typing import Unpack

import pandas as pd
from anndata import AnnData

from celltaxa._cells import open_cells
from celltaxa._connection import Connection
from celltaxa._models import types_of
from celltaxa._options import TrainOptions, train_fields


def train(
    adata: AnnData,
    labels: str | Sequence[str],
    name: str,
    *,
    donors: str | None = None,
    base: str | None = None,
    **options: Unpack[TrainOptions],
) -> pd.DataFrame:
    """Trains the next version of the model `name`, and returns what `describe_model` does.

    `labels` names a column of obs, or several from coarse to fine, which then give the tree. With `donors`, a column
    too, recall is measured on unseen donors. `base` is a marker model, to which the new classifiers are added.
    """
    fields = train_fields(options)
    with open_cells(adata, options, write=True) as cells:
        spec = cells.connection.schema.make("TrainSpec", name=name, options=fields, base_model=base)
        job = cells.connection.run_job(reference=cells.store(labels, donors), train=spec)
        return report_trained(cells.connection, job.result.train.model)


def report_trained(connection: Connection, model: str) -> pd.DataFrame:
    types = types_of(connection, model)
    for line in [f"Trained {model}.", *types.attrs["notes"]]:
        connection.say(line)
    return types
