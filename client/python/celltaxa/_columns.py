"""Turns calls into the columns that docs/results.md describes."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from celltaxa._messages import enum_words, to_dict

COLUMN_NAMES = re.compile(
    r"(label|status|confidence|probability)(_.+)?|reason|candidates|nearest|ontology_id|(level|weight|top|score)_\d+"
    r"|cluster(_label|_share)?"
)
# As top_scores, asks for a column for each type.
EVERY_SCORE = 2**31 - 1


def categorical(codes: Any, names: Sequence[str]) -> pd.Categorical:
    """The names at `codes`, with only those that occur as categories. "" and the code -1 are missing."""
    table = np.array([*names, ""], dtype=object)
    used = np.unique(codes)
    categories = pd.Index(list(dict.fromkeys(filter(None, table[used]))), dtype=object)
    return pd.Categorical.from_codes(categories.get_indexer(table)[codes], categories)


def _padded(rows: Sequence[Sequence[Any]], width: int, blank: float, dtype: Any) -> Any:
    lengths = np.fromiter(map(len, rows), int, len(rows))
    table = np.full((len(rows), width), blank, dtype)
    table[np.arange(width) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), dtype)
    return table


class _Tree:
    def __init__(self, tree: Any) -> None:
        self.names = [node.name for node in tree.nodes]
        self.labels = ["unassigned", *self.names[1:]]
        self.terms = [node.ontology_id for node in tree.nodes]
        # From below the root.
        self.paths: list[list[int]] = []
        for position, node in enumerate(tree.nodes):
            self.paths.append([*self.paths[node.parent], position] if position else [])
        self.depth = max(map(len, self.paths))
        self.leaves = sorted(set(range(len(self.names))) - {node.parent for node in tree.nodes})

    def candidates(self) -> list[str]:
        under: list[list[str]] = [[] for _ in self.names]
        for leaf in self.leaves:
            for node in self.paths[leaf][:-1]:
                under[node].append(self.names[leaf])
        return ["|".join(names) for names in under]


class CallTable:
    """Collects a stream's calls, keeping only numbers for each cell."""

    def __init__(self, start: Any, top_scores: int, call_type: Any) -> None:
        self._tree = _Tree(start.tree)
        # A marker model scores each of its classifiers, and the others each leaf.
        by_markers = len(start.models) == 1 and to_dict(start.models[0])["method"] == "markers"
        scored = [each.node for each in start.models[0].coverage] if by_markers else self._tree.leaves
        self._ranks = min(top_scores, len(scored))
        self._by_type = scored if top_scores == EVERY_SCORE else []
        self._models = list(start.models) if len(start.models) > 1 else []
        self._fields = call_type.DESCRIPTOR.fields_by_name
        self._nearest: dict[tuple[int, ...], int] = {}
        self._batches: list[dict[str, Any]] = []
        self.add([])

    def add(self, batch: Iterable[Any]) -> None:
        calls = list(batch)
        arrays = self._verdicts(calls, "")
        arrays["reason"] = np.array([call.reason for call in calls], np.int32)
        arrays["weights"] = _padded([call.level_weights[:] for call in calls], self._tree.depth, np.nan, np.float32)
        arrays["nearest"] = np.full(len(calls), -1, np.int32)
        for cell in np.flatnonzero(arrays["reason"]):
            arrays["nearest"][cell] = self._nearest.setdefault(tuple(calls[cell].nearest), len(self._nearest))
        if self._ranks:
            best = [call.scores[: self._ranks] for call in calls]
            arrays["top"] = _padded([[each.node for each in row] for row in best], self._ranks, -1, np.int32)
            arrays["score"] = _padded([[each.score for each in row] for row in best], self._ranks, np.nan, np.float32)
        for position in range(len(self._models)):
            arrays |= self._verdicts([call.model_calls[position] for call in calls], str(position))
        self._batches.append(arrays)

    @staticmethod
    def _verdicts(calls: list[Any], suffix: str) -> dict[str, Any]:
        return {
            f"node{suffix}": np.array([call.node for call in calls], np.int32),
            f"status{suffix}": np.array([call.status for call in calls], np.int32),
            f"confidence{suffix}": np.array([call.confidence for call in calls], np.float32),
        }

    def _words(self, field: str, codes: Any) -> pd.Categorical:
        words = enum_words(self._fields[field].enum_type)
        return categorical(codes, [words.get(number, "") for number in range(max(words) + 1)])

    def columns(self) -> dict[str, Any]:
        tree = self._tree
        arrays = {name: np.concatenate([batch[name] for batch in self._batches]) for name in self._batches[0]}

        def verdict(of: _Tree, key: str, suffix: str) -> dict[str, Any]:
            return {
                f"label{suffix}": categorical(arrays[f"node{key}"], of.labels),
                f"status{suffix}": self._words("status", arrays[f"status{key}"]),
                f"confidence{suffix}": arrays[f"confidence{key}"],
            }

        nodes = arrays["node"]
        columns = verdict(tree, "", "")
        columns["reason"] = self._words("reason", arrays["reason"])
        columns["candidates"] = categorical(nodes, tree.candidates())
        columns |= self._levels(nodes, arrays["weights"])
        nearest = ["|".join(tree.names[node] for node in each) for each in self._nearest]
        columns["nearest"] = categorical(arrays["nearest"], nearest)
        if any(tree.terms):
            columns["ontology_id"] = categorical(nodes, tree.terms)
        if self._by_type:
            # The last column takes the padding.
            scores = np.full((len(nodes), len(tree.names) + 1), np.nan, np.float32)
            np.put_along_axis(scores, arrays["top"], arrays["score"], axis=1)
            columns |= {f"probability_{tree.names[node]}": scores[:, node] for node in self._by_type}
        else:
            for rank in range(self._ranks):
                columns[f"top_{rank + 1}"] = categorical(arrays["top"][:, rank], tree.names)
                columns[f"score_{rank + 1}"] = arrays["score"][:, rank]
        names = [model.model.partition("@")[0] for model in self._models]
        for position, (model, name) in enumerate(zip(self._models, names, strict=True)):
            columns |= verdict(_Tree(model.tree), str(position), f"_{model.model if names.count(name) > 1 else name}")
        return columns

    def _levels(self, nodes: Any, weights: Any) -> dict[str, Any]:
        tree = self._tree
        paths = _padded(tree.paths, tree.depth, -1, np.int32)
        lengths = np.array([len(path) for path in tree.paths])
        is_leaf = np.isin(np.arange(len(paths)), tree.leaves)
        columns = {}
        for level in range(tree.depth):
            # A leaf repeats in the deeper levels.
            entries = np.where(is_leaf, np.minimum(level, lengths - 1), level)[nodes]
            columns[f"level_{level + 1}"] = categorical(paths[nodes, entries], tree.names)
            columns[f"weight_{level + 1}"] = weights[np.arange(len(nodes)), entries]
        return columns

    def cluster_columns(self, clusters: Any) -> dict[str, Any]:
        """Each cluster's commonest call, for cells' cluster names. A tie goes to the earlier node."""
        codes, names = pd.factorize(clusters)
        votes = pd.DataFrame({"cluster": codes, "node": np.concatenate([batch["node"] for batch in self._batches])})
        shares = votes.groupby("cluster")["node"].value_counts(normalize=True).sort_index().groupby("cluster")
        leaders = np.array([node for _, node in shares.idxmax()], int)
        return {
            "cluster": categorical(codes, list(names)),
            "cluster_label": categorical(np.where(clusters == "", -1, leaders[codes]), self._tree.labels),
            "cluster_share": np.where(clusters == "", np.nan, shares.max().to_numpy()[codes]).astype(np.float32),
        }
