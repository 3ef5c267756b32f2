from collections.abc import Iterator, Sequence
from typing import Any, Unpack

from anndata import AnnData

from celltaxa._anndata import column_texts
from celltaxa._cells import Cells, open_cells
from celltaxa._columns import COLUMN_NAMES, EVERY_SCORE, CallTable
from celltaxa._connection import warn
from celltaxa._errors import Error
from celltaxa._options import QueryOptions, header_fields


def annotate(
    adata: AnnData,
    model: str | Sequence[str],
    *,
    clusters: str | None = None,
    probabilities: bool = False,
    key_added: str = "celltaxa",
    **options: Unpack[QueryOptions],
) -> None:
    """Labels each cell, in `adata.obs["celltaxa_label"]` and the columns beside it.

    `model` is NAME, NAME@VERSION, NAME@ALIAS or a set, and a list of them gives joint calls. `clusters` names a column
    of obs, and adds each cluster's majority call. `probabilities` adds a column of scores for each type, in place of
    `top_scores`. `key_added` is the columns' prefix, and the key in `uns` that records the model. An earlier run's
    columns are replaced. After an error `adata` is unchanged.
    """
    fields = header_fields(model, options)
    if probabilities:
        fields["options"]["top_scores"] = EVERY_SCORE
    with open_cells(adata, options) as cells:
        groups = None if clusters is None else column_texts(adata.obs, clusters)
        header = cells.header(fields, options.get("fit_to_query", False))
        start, table = label_cells(cells, header)
    columns = table.columns() | ({} if groups is None else table.cluster_columns(groups))
    add_results(cells, header, start, columns, key_added)
    share = (columns["status"] == "unassigned").sum() / max(1, adata.n_obs)
    if share > 0.5 and not header.options.markers.types:
        advice = "The model may be for another tissue, so doubt the other labels too."
        warn(f"{share:.1%} of the cells are unassigned. {advice}")


def label_cells(cells: Cells, header: Any) -> tuple[Any, CallTable]:
    """The stream's AnnotateStart, and its calls. Makes `header` name the versions that were used.

    After an outage the unanswered cells go again, always to the same model digests.
    """
    if cells.adata.is_view and cells.adata.isbacked:
        raise ValueError("a view of a backed AnnData cannot take columns; label the whole, or the view's .to_memory()")
    connection = cells.connection
    start: Any = None
    answered = 0

    def attempt() -> Iterator[Any]:
        nonlocal start, answered
        responses = connection.stream("Annotate", cells.requests("Annotate", header, bar, answered))
        opened = next(responses).start
        if start is None:
            start = opened
            header.models[:] = [model.model for model in start.models]
            header.joint.CopyFrom(start.joint)
            yield start
        elif [model.digest for model in opened.models] != [model.digest for model in start.models]:
            message = f"two servers have different models by the name {header.models[0]}; they must follow one primary"
            raise Error(message, "MODEL_CHANGED")
        for response in responses:
            answered += len(response.results.calls)
            yield response.results.calls

    with connection.bar("labelling", cells.adata.n_obs) as bar:
        answers = connection.persist(attempt)
        cells.report(next(answers))
        table = CallTable(start, header.options.top_scores, connection.schema.type("celltaxa.v1.Call"))
        for calls in answers:
            table.add(calls)
    return start, table


def add_results(cells: Cells, header: Any, start: Any, columns: dict[str, Any], key: str) -> None:
    adata, prefix = cells.adata, f"{key}_"
    names = map(str, adata.obs.columns)
    old = [name for name in names if name.startswith(prefix) and COLUMN_NAMES.fullmatch(name.removeprefix(prefix))]
    adata.obs = adata.obs.drop(columns=old).assign(**{prefix + name: column for name, column in columns.items()})
    for name in old:
        # scanpy's palette goes with the old categories.
        adata.uns.pop(f"{name}_colors", None)
    adata.uns[key] = {
        "model": ", ".join(model.model for model in start.models),
        "model_digest": ", ".join(model.digest for model in start.models),
        "layer": cells.layer,
        "scale": cells.scale,
        "fit_to_query": "true" if header.profiles else "false",
    }
