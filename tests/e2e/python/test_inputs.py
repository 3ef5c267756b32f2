"""The forms that an AnnData takes."""

import tracemalloc

import anndata
import celltaxa
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from obs_checks import labelled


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
