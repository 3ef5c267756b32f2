import anndata
import pytest
from harness import BINARY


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
