"""The models, references and jobs that a server keeps."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from celltaxa._connection import Connection, connect
from celltaxa._messages import to_dict
from celltaxa._server import Server


def table(rows: Iterable[dict[str, Any]], columns: str) -> pd.DataFrame:
    """The rows' entries for `columns`, which are between spaces. The first is the index."""
    names = columns.split()
    return pd.DataFrame(list(rows), columns=names).set_index(names[0])


def types_of(connection: Connection, model: str) -> pd.DataFrame:
    found = to_dict(connection.call("GetModel", model=model))
    description = found["description"]
    nodes = description["tree"]["nodes"]

    def row(entry: dict[str, Any]) -> dict[str, Any]:
        node = nodes[entry["node"]]
        confusions = {nodes[other["node"]]["name"]: other["share"] for other in entry["confused_with"]}
        return entry | {"label": node["name"], "parent": nodes[node["parent"]]["name"], "confused_with": confusions}

    types = table(map(row, description["types"]), "label parent cells recall markers confused_with")
    types.attrs = {"model": f"{found['name']}@{found['version']}", "digest": found["digest"]}
    types.attrs |= {name: description[name] for name in ["method", "held_out_error", "notes"]}
    return types.astype({"recall": float})


def describe_model(model: str, *, server: Server | str | None = None) -> pd.DataFrame:
    """A row for each type. `attrs` has the model's version, digest, method, held-out error and notes."""
    with connect(server) as connection:
        return types_of(connection, model)


def models(*, server: Server | str | None = None) -> pd.DataFrame:
    """A row for each version of each model."""
    with connect(server) as connection:
        rows = [
            model | model["description"] | {"model": f"{model['name']}@{model['version']}"}
            for model in connection.listing("ListModels", "models")
        ]
    return table(rows, "model name version aliases method cells genes held_out_error create_time owner shared digest")


def references(*, server: Server | str | None = None) -> pd.DataFrame:
    """A row for each stored set of cells."""
    with connect(server) as connection:
        rows = connection.listing("ListReferences", "references")
        return table(rows, "id title cells genes types scale size_bytes create_time owner shared")


def jobs(*, server: Server | str | None = None) -> pd.DataFrame:
    """A row for each job, oldest first."""

    def row(job: dict[str, Any]) -> dict[str, Any]:
        kind = next((name for name, value in job["spec"].items() if isinstance(value, dict)), None)
        error = job["error"] and job["error"]["message"]
        return job | {"kind": kind, "reference": job["spec"]["reference"], "error": error}

    with connect(server) as connection:
        rows = map(row, connection.listing("ListJobs", "jobs"))
        return table(rows, "id kind reference state stage progress error create_time end_time owner shared")


def _change(server: Server | str | None, rpc: str, **fields: Any) -> None:
    with connect(server, write=True) as connection:
        connection.call(rpc, **fields)


def delete_model(model: str, *, all_versions: bool = False, server: Server | str | None = None) -> None:
    """A bare name is refused if it has several versions, unless `all_versions`."""
    _change(server, "DeleteModel", model=model, all_versions=all_versions)


def delete_reference(reference: int, *, server: Server | str | None = None) -> None:
    """Removes stored cells. Models trained on them are unaffected, but cannot then be extended."""
    _change(server, "DeleteReference", id=reference)


def cancel_job(job: int, *, server: Server | str | None = None) -> None:
    """Stops a job that is queued or running."""
    _change(server, "CancelJob", id=job)


def delete_job(job: int, *, server: Server | str | None = None) -> None:
    """Removes a job that has ended, with its result."""
    _change(server, "DeleteJob", id=job)
