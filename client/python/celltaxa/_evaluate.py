from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Unpack

import pandas as pd
from anndata import AnnData

from celltaxa._cells import open_cells
from celltaxa._connection import warn
from celltaxa._messages import to_dict
from celltaxa._options import QueryOptions, header_fields
from celltaxa._registry import table


@dataclass(frozen=True)
class Evaluation:
    """A model's calls, set against true labels. docs/evaluation.md defines the figures."""

    # The accuracies and rates, by name.
    summary: pd.Series
    # Cells by the seven outcomes.
    outcomes: pd.Series = field(repr=False)
    # A row for each type.
    types: pd.DataFrame = field(repr=False)
    # Cells, with true labels down and calls across.
    confusion: pd.DataFrame = field(repr=False)
    # A row for each tenth of the range of confidence that has cells.
    calibration: pd.DataFrame = field(repr=False)
    # For a marker model, a row for each classifier.
    classifiers: pd.DataFrame = field(repr=False)


def evaluate(adata: AnnData, model: str | Sequence[str], labels: str, **options: Unpack[QueryOptions]) -> Evaluation:
    """Measures a model against the true types in the column `labels` of obs."""
    fields = header_fields(model, options)
    with open_cells(adata, options) as cells:
        truth, _ = cells.labels(labels)
        header = cells.header(fields, options.get("fit_to_query", False))
        response = cells.send("Evaluate", "evaluating", header, labels=truth)
        cells.report(response.start)
    result = to_dict(response.evaluation)
    for note in result["notes"]:
        warn(note)
    types = [entry | {"roc_area": entry["roc"] and entry["roc"]["area"]} for entry in result["types"]]
    calls = [(entry["label"], call["label"], call["cells"]) for entry in types for call in entry["called_as"]]
    counts = pd.DataFrame(calls, columns=["label", "called_as", "cells"]).groupby(["label", "called_as"])["cells"].sum()
    figures = table(types, "label cells sensitivity specificity precision roc_area")
    return Evaluation(
        summary=pd.Series({name: value for name, value in result.items() if not isinstance(value, list | dict)}),
        outcomes=pd.Series(result["outcomes"]),
        types=figures.astype(float).astype({"cells": int}),
        confusion=counts.unstack(fill_value=0),
        calibration=pd.DataFrame(result["calibration"]),
        classifiers=table(
            (entry | (entry["in_force"] or {}) for entry in result["classifiers"]),
            "type positives negatives positives_not_evaluated threshold accuracy sensitivity specificity",
        ),
    )
