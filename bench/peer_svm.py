#!/usr/bin/python3
"""The fastest peer: scikit-learn's linear SVM on the sparse matrix.

peer_svm.py train CELLS.h5ad MODEL
peer_svm.py label CELLS.h5ad MODEL OUT.csv
"""

import pickle
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from sklearn.svm import LinearSVC
from sklearn.utils.sparsefuncs import inplace_row_scale


def main() -> None:
    action, cells_path, model_path, *output = sys.argv[1:]
    cells = anndata.read_h5ad(cells_path)
    inplace_row_scale(cells.X, 1e4 / np.maximum(cells.X.sum(1).A1, 1))
    np.log1p(cells.X.data, out=cells.X.data)
    if action == "train":
        Path(model_path).write_bytes(pickle.dumps(LinearSVC().fit(cells.X, cells.obs.cell_type)))
    else:
        labels = pickle.loads(Path(model_path).read_bytes()).predict(cells.X)
        pd.DataFrame({"label": labels}, index=cells.obs_names).to_csv(output[0])


if __name__ == "__main__":
    main()
