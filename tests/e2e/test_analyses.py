"""Evaluation, joint calls, sample size and discovery, through the command line."""

import collections
import itertools
import shutil

import anndata
import pytest
from harness import Cli, read_csv


def true_types(path):
    return list(anndata.read_h5ad(path).obs["cell_type"])


def annotate(cli, file, output, *flags):
    cli("annotate", file, "--output", output, *flags)
    return read_csv(output)


def recall(rows, truth, label):
    called = [row["label"] for row, true in zip(rows, truth, strict=True) if true == label]
    return called.count(label) / len(called)


@pytest.fixture
def trained(cli, sample):
    cli("models", "import", sample.model)
    return cli


def test_evaluate_counts_what_annotate_writes(trained, sample, tmp_path):
    rows, truth = annotate(trained, sample.query, tmp_path / "out.csv", "--model", "sim"), true_types(sample.query)
    evaluate = ("evaluate", sample.query, "--model", "sim", "--labels", "cell_type")
    result = trained.json(*evaluate)
    confusion = {(row["label"], call["label"]): call["cells"] for row in result["types"] for call in row["called_as"]}
    assert confusion == collections.Counter(zip(truth, (row["label"] for row in rows), strict=True))
    assert result["outcomes"]["correct"] == sum(cells for (true, called), cells in confusion.items() if true == called)
    assert result["unknown_detection_rate"] == confusion["C1", "unassigned"] / truth.count("C1")
    assert min(row["roc"]["area"] for row in result["types"] if row["node"]) > 0.95
    assert trained.json(*evaluate, "--batch-cells", 7) == result
    assert "C1 (unknown)" in trained(*evaluate)


def test_clusters_get_their_majority_call(trained, sample, tmp_path):
    plain = annotate(trained, sample.query, tmp_path / "plain.csv", "--model", "sim")
    flags = ("--model", "sim", "--clusters", "lineage", "--batch-cells", 50)
    rows = annotate(trained, sample.query, tmp_path / "out.csv", *flags)
    assert [{name: row[name] for name in plain[0]} for row in rows] == plain
    for row in rows:
        counts = collections.Counter(other["label"] for other in rows if other["cluster"] == row["cluster"])
        assert counts[row["cluster_label"]] == max(counts.values())
        assert float(row["cluster_share"]) == pytest.approx(max(counts.values()) / counts.total(), abs=1e-4)
    assert "--shard" in trained.error(
        "annotate", sample.query, "--output", tmp_path / "x.csv", *flags, "--shard", "0/2"
    )


@pytest.fixture(scope="module")
def lacking(sample, tmp_path_factory):
    """A data folder with two ensembles, each without one type, and a linear model that has both."""
    cli = Cli("--data-dir", tmp_path_factory.mktemp("joint"))
    cli.train(sample.reference, "no_a", "--method", "ensemble", "--exclude-label", "A1")
    cli.train(sample.reference, "no_b", "--method", "ensemble", "--exclude-label", "B1")
    cli("models", "import", sample.model)
    return cli


@pytest.mark.parametrize(
    "flags",
    [
        list(itertools.chain(*mix))
        for mix in itertools.product(
            [(), ("--model-weights", "3,1")],
            [(), ("--base-classifier", "DE", "--base-classifier", "DD.cosine")],
            [(), ("--base-weight", "DE.pearson=5")],
        )
    ],
    ids=" ".join,
)
def test_two_models_label_the_type_that_each_lacks(lacking, sample, tmp_path, flags):
    rows = annotate(lacking, sample.query, tmp_path / "joint.csv", "--model", "no_a", "--model", "no_b", *flags)
    for label in ("A1", "B1"):
        assert recall(rows, true_types(sample.query), label) > 0.8
    own_flags = flags[2:] if "--model-weights" in flags else flags
    alone = annotate(lacking, sample.query, tmp_path / "alone.csv", "--model", "no_b", *own_flags)
    assert [(row["label_no_b"], row["confidence_no_b"]) for row in rows] == [
        (row["label"], row["confidence"]) for row in alone
    ]


def test_a_joint_call_depends_on_no_batch_or_thread(lacking, sample, tmp_path):
    outputs = {
        lacking.annotate(sample.query, "sim", tmp_path / "out.csv", "--model", "no_a", "--top-scores", 2, *flags)
        for flags in [(), ("--batch-cells", 1), ("--batch-cells", 33, "--threads", 1)]
    }
    assert len(outputs) == 1


def test_a_set_keeps_its_models_weights_and_label_map(serve, sample, tmp_path):
    primary = serve()
    cli = primary.cli()
    cli("models", "import", sample.model)
    truth = anndata.read_h5ad(sample.reference).obs["cell_type"]
    truth.str.replace("A1", "a1 cells").to_csv(tmp_path / "labels.csv")
    cli("train", sample.reference, "--labels", tmp_path / "labels.csv", "--name", "other")
    members = ("--model", "other", "--model-weights", "2,1")
    said = cli.run("annotate", sample.query, "--model", "sim", *members, "--output", tmp_path / "out.csv").stderr
    assert "'A1' and 'a1 cells' look like one type" in said

    (tmp_path / "map.csv").write_text("label,type\na1 cells,A1\n")
    members += ("--label-map", tmp_path / "map.csv")
    expected = cli.annotate(sample.query, "sim", tmp_path / "out.csv", *members)
    assert recall(read_csv(tmp_path / "out.csv"), true_types(sample.query), "A1") > 0.9
    replica = serve("--follow", primary.address).cli()
    cli("sets", "save", "both", "--model", "sim", *members)
    for client in (cli, replica):
        assert client.annotate(sample.query, "both", tmp_path / "out.csv", "--batch-cells", 20) == expected

    cli(
        "annotate",
        shutil.copy(sample.query, tmp_path / "a.h5ad"),
        sample.query,
        "--model",
        "both",
        "--output",
        tmp_path,
    )
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "query.csv").read_bytes() == expected

    assert [each["models"] for each in cli.json("sets", "list")["sets"]] == [["sim", "other"]]
    assert "a set" in cli.error("sets", "save", "nested", "--model", "both")
    assert "a set's" in cli.error("models", "import", sample.model, "--name", "both")
    assert "a model's" in cli.error("sets", "save", "sim", "--model", "other")
    assert "twice" in cli.error("evaluate", sample.query, "--labels", "cell_type", "--model", "both", "--model", "sim")
    cli("sets", "delete", "both")
    assert cli.json("sets", "list")["sets"] == []


def test_an_idle_label_map_changes_no_call_of_a_parent_with_one_child(cli, sample, tmp_path):
    (tmp_path / "markers.csv").write_text("type,parent,label\nA,,A1\nA,,A2\nA3,A,A3\n")
    (tmp_path / "map.csv").write_text("label,type\nabsent,other\n")
    cli.train(sample.reference, "m", "--markers", tmp_path / "markers.csv")
    calls = [
        [
            (row["label"], row["status"], row["reason"])
            for row in annotate(cli, sample.query, tmp_path / "o.csv", *flags)
        ]
        for flags in [("--model", "m"), ("--model", "m", "--label-map", tmp_path / "map.csv")]
    ]
    assert calls[0] == calls[1]
    assert {label for label, *_ in calls[0]} == {"A", "A3", "unassigned"}


def test_a_true_label_of_several_types_accepts_just_those(trained, sample, tmp_path):
    anndata.read_h5ad(sample.reference).obs["cell_type"].str.replace("^(A1|B1|B2)$", "X", regex=True).to_csv(
        tmp_path / "labels.csv"
    )
    (tmp_path / "map.csv").write_text("X,A1\nX,B1\n")
    flags = ["--labels", tmp_path / "labels.csv", "--label-map", tmp_path / "map.csv"]
    types = trained.json("evaluate", sample.reference, "--model", "sim", *flags)["types"]
    assert [each["sensitivity"] for each in types if each["label"] == "X"] == [pytest.approx(2 / 3, abs=0.02)]


def test_sample_size_is_stored_and_says_when_it_cannot_help(cli, tmp_path):
    cli("simulate", "--output", tmp_path / "pilot.h5ad", "--cells", 400, "--genes", 200, "--capture", 0.003)
    estimate = ("sample-size", tmp_path / "pilot.h5ad", "--labels", "cell_type", "--draws", 3)
    result = cli.json(*estimate, "--target", 0.3, "--between", "A1", "--and", "B1", "--capture", "0.5,1")
    assert result["required_cells"] == result["levels"][-1]["required_cells"] > 0
    assert [len(result["pairs"]), result["thinned"][0]["capture"]] == [1, 0.5]
    assert cli.json("jobs", "show", 1)["result"]["sample_size"] == result
    assert result["advice"] in cli("jobs", "show", 1)
    hopeless = cli.json(*estimate, "--target", 0.9999)
    assert hopeless["required_cells"] is None
    assert "out of reach" in hopeless["advice"]
    assert "commas" in cli.error(*estimate, "--capture", "half")


@pytest.mark.parametrize("method", ["linear", "ensemble"])
def test_named_clusters_become_types(cli, sample, tmp_path, method):
    query, output = tmp_path / "query.h5ad", tmp_path / "out.csv"
    cli("simulate", "--output", query, "--cells", 600, "--genes", 600, "--types", 10, "--seed", 2)
    truth = true_types(query)
    cli.train(sample.reference, "sim", "--method", method)
    # The second round needs the cells that the first one stored.
    for version, label in enumerate(["D1", "C1"], start=2):
        found = cli.json("discover", query, "--model", "sim", "--output", output)
        rows = read_csv(output)
        assert [bool(row["cluster"]) for row in rows] == [row["status"] == "unassigned" for row in rows]
        clusters = collections.Counter(row["cluster"] for row, true in zip(rows, truth, strict=True) if true == label)
        cluster, cells = clusters.most_common(1)[0]
        assert cells > 0.9 * truth.count(label)
        assert "no cluster 99" in cli.error("extend", found["job"], "--cluster", "99=x")
        assert cli.json("extend", found["job"], "--cluster", f"{cluster}={label}")["model"] == f"sim@{version}"
    assert "there is now sim@3" in cli.error("extend", found["job"], "--cluster", f"{cluster}=other")
    rows = annotate(cli, query, output, "--model", "sim")
    assert min(recall(rows, truth, label) for label in ("A1", "C1", "D1")) > 0.8
    assert "not a discovery" in cli.error("extend", 1, "--cluster", "1=x")
