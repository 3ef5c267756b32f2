"""Times the Python package beside the command line, on one query and a model of the data folder.

PYTHONPATH=client/python CELLTAXA_BIN=build/celltaxa /usr/bin/python3 bench/python_client.py QUERY.h5ad MODEL
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import anndata
import celltaxa


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def own_megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(name: str, run: Callable[[], object]) -> None:
    """Prints the least CPU time of three runs, with the program's, and the most that Python's memory grew."""
    seconds, grown = [], []
    for _ in range(3):
        # Resets the peak.
        Path("/proc/self/clear_refs").write_text("5")
        started, held = cpu_seconds(), own_megabytes("VmRSS")
        run()
        seconds.append(cpu_seconds() - started)
        grown.append(own_megabytes("VmHWM") - held)
    print(f"{name}: {min(seconds):.2f} CPU-seconds; Python grew by {max(grown):.0f} MB")


def main() -> None:
    query, model = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        program = os.environ.get("CELLTAXA_BIN", "celltaxa")
        command = [program, "annotate", query, "--model", model, "--output", f"{folder}/labels.csv"]
        measure("command line", lambda: subprocess.run(command, check=True, capture_output=True))
    print(f"  its peak memory is {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
    adata = anndata.read_h5ad(query, backed="r")
    measure("Python, backed", lambda: celltaxa.annotate(adata, model, progress=False))
    adata = anndata.read_h5ad(query)
    measure("Python, in memory", lambda: celltaxa.annotate(adata, model, progress=False))


if __name__ == "__main__":
    main()
