"""The Python package, against the command line."""

import json
import os
import re
import subprocess
import sys
import tomllib
import tracemalloc
from pathlib import Path

import anndata
import celltaxa
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from harness import BINARY, ROOT, Cli, eventually, make_certificate, needs_shared, real_set


@pytest.fixture(autouse=True)
def _environment(monkeypatch, tmp_path):
    for name in ["CELLTAXA_SERVER", "CELLTAXA_TOKEN"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CELLTAXA_BIN", str(BINARY))
    monkeypatch.setenv("CELLTAXA_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
def query(sample, cli):
    """The simulated query, with its model in the data folder."""
    cli("models", "import", sample.model)
    return anndata.read_h5ad(sample.query)


def results(adata):
    return adata.obs.filter(like="celltaxa_")


def labelled(adata, model="sim", **options):
    celltaxa.annotate(adata, model, **options)
    return results(adata)


def assert_like_command_line(adata, cli, folder, *args):
    cli(*args, "--output", folder / "out.h5ad")
    expected = anndata.read_h5ad(folder / "out.h5ad")
    assert list(results(adata)) == list(results(expected))
    for name, column in results(expected).items():
        assert adata.obs[name].dtype.name == column.dtype.name
        pd.testing.assert_series_equal(adata.obs[name].astype(object), column.astype(object), check_exact=True)
    assert adata.uns["celltaxa"].items() <= expected.uns["celltaxa"].items()


def test_columns_are_those_of_the_command_line(sample, cli, tmp_path):
    # So few molecules that some cells stop part of the way down.
    shallow = tmp_path / "shallow.h5ad"
    cli("simulate", "--output", shallow, "--cells", 210, "--genes", 600, "--types", 7, "--seed", 1, "--capture", 0.002)
    cli("models", "import", sample.model)
    query = anndata.read_h5ad(shallow)
    reference = anndata.read_h5ad(sample.reference)
    celltaxa.train(reference, "lineage", "coarse", ontology={"A": "CL:0000236"})
    celltaxa.annotate(query, ["sim", "coarse"])
    common = ["annotate", shallow, "--model", "sim"]
    assert_like_command_line(query, cli, tmp_path, *common, "--model", "coarse")
    celltaxa.annotate(query, "sim", top_scores=2, min_confidence=0.9, clusters="lineage")
    flags = ["--top-scores", 2, "--min-confidence", 0.9, "--clusters", "lineage"]
    assert_like_command_line(query, cli, tmp_path, *common, *flags)
    assert set(query.obs["celltaxa_status"]) == {"assigned", "intermediate", "unassigned"}
    query.write_h5ad(tmp_path / "saved.h5ad")

    celltaxa.train(
        reference, "cell_type", "knn", method="ensemble", ensemble={"defaults": {"base_classifiers": ["DE"]}}
    )
    celltaxa.annotate(query, "knn", fit_to_query=True, ensemble={"weighting": "equal"})
    flags = ["--model", "knn", "--fit-to-query", "--neighbor-weighting", "equal"]
    assert_like_command_line(query, cli, tmp_path, "annotate", shallow, *flags)


def test_marker_models(query, sample, cli, tmp_path):
    reference = anndata.read_h5ad(sample.reference)
    genes = celltaxa.describe_model("sim").loc["A1", "markers"]
    lineage = {"type": "A", "labels": ["A1", "A2", "A3"]}
    celltaxa.train(reference, "cell_type", "few", method="markers", markers={"types": [lineage]})
    child = {"type": "A1", "parent": "A", "markers": genes}
    celltaxa.train(reference, "cell_type", "more", method="markers", markers={"types": [child]}, base="few")
    celltaxa.annotate(query, "more", top_scores=9)
    assert_like_command_line(query, cli, tmp_path, "annotate", sample.query, "--model", "more", "--top-scores", 9)
    assert celltaxa.evaluate(query, "more", "cell_type").classifiers["positives"].to_dict() == {"A": 90, "A1": 30}
    with pytest.warns(UserWarning, match="'A1' is not evaluated"):
        celltaxa.annotate(query[:, ~query.var_names.isin(genes)].copy(), "more")


@needs_shared
def test_the_built_in_model_on_real_cells(cli, tmp_path):
    adata = anndata.read_h5ad(real_set("pbmc_3k"))
    celltaxa.annotate(adata, model="immune")
    assert_like_command_line(adata, cli, tmp_path, "annotate", real_set("pbmc_3k"), "--model", "immune")


@pytest.mark.parametrize("backed", [False, True])
@pytest.mark.parametrize("layout", [scipy.sparse.csr_matrix, scipy.sparse.csc_matrix, np.asarray])
def test_every_layout_gives_the_same_answer(query, tmp_path, layout, backed):
    # Enough cells for several batches.
    rows = np.arange(2500) % query.n_obs
    expected = labelled(query).iloc[rows].reset_index(drop=True)
    adata = anndata.AnnData(layout(query.X.toarray()[rows]), var=query.var)
    if backed:
        adata.write_h5ad(tmp_path / "backed.h5ad")
        adata = anndata.read_h5ad(tmp_path / "backed.h5ad", backed="r")
    pd.testing.assert_frame_equal(labelled(adata).reset_index(drop=True), expected)


def test_the_matrix_is_not_copied(query):
    adata = anndata.AnnData(scipy.sparse.vstack([scipy.sparse.csr_matrix(query.X.toarray())] * 300), var=query.var)
    tracemalloc.start()
    celltaxa.annotate(adata, "sim")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (adata.X.data.nbytes + adata.X.indices.nbytes) / 3


def test_a_scanpy_object_with_scaled_values_ids_and_antibodies(query):
    expected = labelled(query.copy())["celltaxa_label"].tolist()
    counts = query.X.toarray()
    logs = np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))
    var = pd.DataFrame({"feature_name": [*query.var_names, query.var_names[0]], "feature_types": "Gene Expression"})
    var.index = [f"ENSG{number:011}" for number in var.index]
    var.iloc[-1, 1] = "Antibody Capture"
    values = np.column_stack([logs, np.full(len(logs), 500)]).astype(np.float32)
    adata = anndata.AnnData(values - values.mean(axis=0), var=var)
    with pytest.raises(ValueError, match="scaled values"):
        celltaxa.annotate(adata, "sim")
    adata.raw = anndata.AnnData(values, var=var)
    adata = adata[:, :50].copy()
    assert labelled(adata)["celltaxa_label"].tolist() == expected
    assert (adata.uns["celltaxa"]["layer"], adata.uns["celltaxa"]["scale"]) == ("raw", "ln")


def test_the_servers_advice_names_keywords(query):
    query.var_names = [name.capitalize() for name in query.var_names]
    with pytest.raises(celltaxa.Error, match="across_species="):
        celltaxa.annotate(query, "sim")


def test_gene_maps_prefixes_and_no_cells(query):
    expected = labelled(query)
    names = {f"other{number}x": name for number, name in enumerate(query.var_names)}
    query.var_names = list(names)
    celltaxa.annotate(query, "sim", gene_map=names, key_added="cell")
    assert query.obs["cell_label"].equals(expected["celltaxa_label"])
    assert {"cell_type", "celltaxa_label"} <= set(query.obs)
    assert labelled(query[:0].copy(), gene_map=names, scale="counts").shape == (0, expected.shape[1])


def test_training_gives_the_model_of_the_command_line(sample, cli):
    reference = anndata.read_h5ad(sample.reference)
    types = celltaxa.train(reference, ["lineage", "cell_type"], "sim", seed=3, exclude_labels="B3")
    flags = ["--labels", "lineage,cell_type", "--name", "sim", "--seed", 3, "--exclude-label", "B3"]
    assert types.attrs["digest"] == cli.json("train", sample.reference, *flags)["digest"]
    assert types["parent"].to_dict() == {"A1": "A", "A2": "A", "A3": "A", "B1": "B", "B2": "B"}
    assert celltaxa.models().loc["sim@2", ["method", "cells"]].tolist() == ["linear", 300]
    assert celltaxa.jobs()[["kind", "state"]].to_numpy().tolist() == [["train", "succeeded"]] * 2
    with pytest.raises(celltaxa.Error, match="ended"):
        celltaxa.cancel_job(1)
    celltaxa.delete_job(1)
    celltaxa.delete_model("sim@1")
    celltaxa.delete_reference(celltaxa.references().index[0])
    assert (len(celltaxa.jobs()), len(celltaxa.references())) == (1, 0)
    assert "sim@1" not in celltaxa.models().index
    assert celltaxa.describe_model("sim").equals(types)


def test_evaluation_and_sample_size(query, sample, cli):
    evaluation = celltaxa.evaluate(query, "sim", "cell_type")
    expected = cli.json("evaluate", sample.query, "--model", "sim", "--labels", "cell_type")
    assert evaluation.outcomes.to_dict() == expected["outcomes"]
    assert evaluation.summary["strict_accuracy"] == expected["strict_accuracy"]
    assert evaluation.confusion.sum(axis=1).to_dict() == evaluation.types["cells"].to_dict()
    assert evaluation.calibration["cells"].sum() == query.n_obs

    estimate = celltaxa.sample_size(query, "cell_type", sizes=[25, 50, 75, 100], draws=3, pairs=[("A1", "A2")])
    flags = ["--sizes", "25,50,75,100", "--draws", 3, "--between", "A1", "--and", "A2"]
    expected = cli.json("sample-size", sample.query, "--labels", "cell_type", *flags)
    assert (estimate.required_cells, estimate.advice) == (expected["required_cells"], expected["advice"])
    assert estimate.points.loc["A1 or A2", "mean"].tolist() == [each["mean"] for each in expected["pairs"][0]["points"]]
    assert len(estimate.curves) == len(expected["levels"]) + 1


def test_discovering_a_type_and_teaching_it(sample, cli, tmp_path):
    cli.train(sample.reference, "sim")
    query = anndata.read_h5ad(sample.query)
    found = celltaxa.discover(query, "sim", marker_count=5)
    assert_like_command_line(query, cli, tmp_path, "discover", sample.query, "--model", "sim")
    assert found.clusters.loc[1, "size"] == (query.obs["celltaxa_cluster"] == "1").sum()
    assert len(found.markers.loc[1]) == 5
    assert "C1" in celltaxa.extend(found.job, {1: "C1"}).index
    assert (labelled(query)["celltaxa_label"][query.obs["cell_type"] == "C1"] == "C1").mean() > 0.9


@pytest.mark.parametrize(
    ("arguments", "kind", "text"),
    [
        ({"model": "absent"}, celltaxa.Error, "absent"),
        ({"min_confidance": 1}, TypeError, "min_confidence"),
        ({"layer": "spliced"}, KeyError, "the layers are: X"),
        ({"clusters": "leiden"}, KeyError, "its columns are: "),
        ({"scale": "log"}, ValueError, "counts, linear"),
        ({"ensemble": {"k": 3}}, ValueError, "neighbors"),
        ({"server": "nowhere"}, ValueError, "HOST:PORT"),
    ],
)
def test_wrong_arguments(query, arguments, kind, text):
    with pytest.raises(kind, match=text):
        celltaxa.annotate(query, **{"model": "sim"} | arguments)
    assert results(query).empty


def test_bad_cells_and_failed_jobs(query):
    with pytest.raises(celltaxa.Error, match="job 1: "):
        celltaxa.train(query, "cell_type", "bad", tree=[("A1", "A2"), ("A2", "A1")])
    query.X.data[query.X.indptr[200]] = np.nan
    with pytest.raises(celltaxa.Error, match=query.obs_names[200]) as caught:
        celltaxa.annotate(query, "sim")
    assert (caught.value.reason, caught.value.cell) == ("BAD_VALUE", 200)


def test_a_file_that_cannot_be_read_to_its_end_stores_nothing(query, tmp_path):
    query.write_h5ad(tmp_path / "damaged.h5ad", compression="gzip")
    adata = anndata.read_h5ad(tmp_path / "damaged.h5ad", backed="r")
    chunk = adata.file["X/data"].id.get_chunk_info(1)
    with (tmp_path / "damaged.h5ad").open("r+b") as file:
        file.seek(chunk.byte_offset)
        file.write(bytes(chunk.size))
    with pytest.raises(OSError, match="read"):
        celltaxa.train(adata, "cell_type", "bad", layer="X", scale="counts")
    assert celltaxa.references().empty


def test_an_interrupt_cancels_the_job(query, serve, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    serve()
    monkeypatch.setattr("tqdm.auto.tqdm.set_description", interrupt)
    with pytest.raises(KeyboardInterrupt):
        celltaxa.sample_size(query, "cell_type", draws=200, sizes=[25, 50, 75, 100], method="ensemble")
    assert celltaxa.jobs()["state"].tolist() == ["cancelled"]


def test_tokens_and_tls(query, serve, tmp_path, monkeypatch):
    expected = labelled(query)
    token = Cli()("tokens", "create", "ada", "--role", "administer", "--tokens", tmp_path / "tokens").strip()
    certificate, flags = make_certificate(tmp_path, "server")
    address = serve("--tokens", tmp_path / "tokens", *flags).address
    server = celltaxa.Server(address, tls_ca=certificate, token=token)
    assert token not in repr(server)
    assert labelled(query, server=server).equals(expected)
    with pytest.raises(celltaxa.Error, match="token"):
        celltaxa.models(server=celltaxa.Server(address, tls_ca=certificate))
    # The data folder's owner needs neither.
    assert labelled(query).equals(expected)
    monkeypatch.setenv("CELLTAXA_TOKEN", token)
    monkeypatch.setenv("CELLTAXA_SERVER", address)
    assert "sim@1" in celltaxa.models(server=celltaxa.Server(tls_ca=certificate)).index
    for untrusting in [None, celltaxa.Server(tls=True)]:
        with pytest.raises(celltaxa.Error, match="cannot reach"):
            celltaxa.models(server=untrusting)


@pytest.mark.parametrize(
    ("address", "by_proxy", "expected"),
    [
        ("localhost:1", False, "insecure"),
        ("[::1]:1", False, "insecure"),
        ("192.0.2.1:1", False, "secure"),
        ("127.0.0.1.example:1", False, "secure"),
        ("192.0.2.1:1", True, "insecure"),
    ],
)
def test_tls_is_the_default_beyond_loopback(monkeypatch, address, by_proxy, expected):
    def refuse(kind):
        def open_channel(*_):
            raise InterruptedError(kind)

        return open_channel

    for kind in ["secure", "insecure"]:
        monkeypatch.setattr(f"grpc.{kind}_channel", refuse(kind))
    with pytest.raises(InterruptedError, match=f"^{expected}$"):
        celltaxa.models(server=celltaxa.Server(address, encrypted_by_proxy=by_proxy))


def test_a_notebook_shares_the_folder_opens_no_port_and_leaves_nothing(query, sample, cli, tmp_path):
    (temporary := tmp_path / ("long" * 30)).mkdir()
    script = "from celltaxa._connection import connect\nwith connect(None, write=True): print(flush=True); input()"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "client/python"), "TMPDIR": str(temporary)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes) as notebook:
        assert notebook.stdout.readline()
        [socket] = temporary.rglob("*.sock")
        assert socket.parent.stat().st_mode & 0o077 == 0
        [child] = Path(f"/proc/{notebook.pid}/task/{notebook.pid}/children").read_text().split()
        opened = "".join(str(link.readlink()) for link in Path(f"/proc/{child}/fd").iterdir())
        ports = [line.split()[9] for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()]
        assert not set(re.findall(r"socket:\[(\d+)", opened)) & set(ports)

        assert not labelled(query).empty
        assert cli.annotate(sample.query, "sim", tmp_path / "labels.csv") == sample.csv
        writer = cli.start("models", "import", sample.model, "--json")
        assert "Waiting" in writer.stderr.readline()
        notebook.kill()
    assert json.loads(writer.communicate(timeout=30)[0])["name"] == "sim"
    eventually(lambda: not any(temporary.iterdir()))


def test_a_program_that_is_missing_or_cannot_start(monkeypatch, sample):
    with pytest.raises(celltaxa.Error, match="choose another"):
        celltaxa.delete_job(1, server=celltaxa.Server(data_dir=sample.query / "data"))
    monkeypatch.setenv("CELLTAXA_BIN", "absent")
    with pytest.raises(celltaxa.Error, match="set CELLTAXA_BIN"):
        celltaxa.models()


def test_the_packages_have_the_version_of_the_program():
    version = tomllib.loads((ROOT / "client/python/pyproject.toml").read_text())["project"]["version"]
    assert version in Cli()("--version").split()
    assert f"Version: {version}\n" in (ROOT / "client/r/DESCRIPTION").read_text()
