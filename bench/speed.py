#!/usr/bin/python3
"""Times celltaxa and its peers in turn on the same cores, and prints the ratios.

Run it on an otherwise idle machine. It installs the peers, and keeps its inputs in --work, where they take 16 GB.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from common import CELLTAXA, ROOT, SHARED, require_shared, run

PYTHON = "/usr/bin/python3"
Command = Sequence[object]


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost_of(command: Command) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {process.args!r}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1000)


def report(work: str, ours: object, other: object = "", ratio: float | None = None) -> None:
    print(f"| {work} | {ours} | {other} | {'' if ratio is None else f'{ratio:.1f}x'} |", flush=True)


class Bench:
    def __init__(self, work: Path, repeats: int) -> None:
        self.work, self.repeats = work, repeats
        self.store = ["--data-dir", work / "data"]
        self.svm = [PYTHON, ROOT / "bench" / "peer_svm.py"]
        shutil.rmtree(work / "data", ignore_errors=True)
        self.reference = self.cells(10_000, "--seed", "1")
        run(*self.train(self.reference, "linear"))

    def cells(self, count: int, *flags: str) -> Path:
        path = self.work / f"{count}{''.join(flags)}.h5ad"
        if not path.exists():
            partial = self.work / "partial.h5ad"
            run(PYTHON, SHARED / "make_large.py", SHARED / "data/sets/pbmc_3k.h5ad", count, partial, *flags)
            partial.rename(path)
            os.sync()
        return path

    def train(self, cells: Path, method: str) -> Command:
        return [CELLTAXA, "train", cells, "--labels", "cell_type", "--name", method, "--method", method, *self.store]

    def annotate(self, cells: Path, model: str, *flags: object) -> Command:
        where = [] if "--server" in flags else self.store
        return [CELLTAXA, "annotate", cells, "--model", model, "--output", self.work / "out.csv", *where, *flags]

    def in_turn(self, *commands: Command, before: Callable[[], None] = lambda: None) -> list[Cost]:
        """Each command's median time and greatest memory, over rounds in which all of them run."""
        rounds = []
        for _ in range(self.repeats):
            before()
            rounds.append([cost_of(command) for command in commands])
        return [
            Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
            for costs in zip(*rounds, strict=True)
        ]

    @contextmanager
    def server(self) -> Iterator[tuple[str, int]]:
        """The address and process id of a server on the benchmark's models."""
        command = [str(word) for word in [CELLTAXA, "serve", "--listen", "127.0.0.1:0", "--json", *self.store]]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            assert process.stdout
            try:
                yield json.loads(process.stdout.readline())["address"], process.pid
            finally:
                process.terminate()

    def training(self) -> None:
        # A new folder each time, since a stored reference would not be stored again.
        fresh = self.work / "fresh"
        ours, peer = self.in_turn(
            [*self.train(self.reference, "linear")[:-1], fresh],
            [*self.svm, "train", self.reference, self.work / "svm"],
            before=lambda: shutil.rmtree(fresh, ignore_errors=True),
        )
        report("train, 10,000 cells", ours, f"LinearSVC {peer}", peer.seconds / ours.seconds)

    def labelling(self) -> None:
        run(*self.svm, "train", self.reference, self.work / "svm")
        for name, cells in [("plain", self.cells(100_000)), ("gzip", self.cells(100_000, "--gzip"))]:
            svm = [*self.svm, "label", cells, self.work / "svm", self.work / "svm.csv"]
            reading = [CELLTAXA, "inspect", cells]
            ours, peer, read = self.in_turn(self.annotate(cells, "linear"), svm, reading)
            report(f"label 100,000 cells, {name}", ours, f"LinearSVC {peer}", peer.seconds / ours.seconds)
            report("the same, against reading and checking alone", ours, read, read.seconds / ours.seconds)
            with self.server() as (address, _):
                ours, peer = self.in_turn(self.annotate(cells, "linear", "--server", address), svm)
            report("the same over TCP", ours, f"LinearSVC {peer}", peer.seconds / ours.seconds)

    def cores(self) -> None:
        run(*self.train(self.reference, "ensemble"))
        first, second = sorted(os.sched_getaffinity(0))[:2]
        for model, count in [("linear", 100_000), ("ensemble", 10_000)]:
            command = self.annotate(self.cells(count), model)
            two, one = self.in_turn(
                ["taskset", "-c", f"{first},{second}", *command], ["taskset", "-c", first, *command]
            )
            report(f"two cores against one, {model}, {count:,} cells", two, one, one.seconds / two.seconds)

    def ensemble(self) -> None:
        singler = run("Rscript", ROOT / "bench" / "peer_singler.R", self.reference, self.cells(2_000))
        training, labelling = map(float, singler.split())
        [ours] = self.in_turn(self.train(self.reference, "ensemble"))
        report("train the ensemble, 10,000 cells", ours, f"SingleR {training:.2f} s", training / ours.seconds)
        variants = {"all 30": (10_000, ""), "DE + Pearson": (100_000, "--base-classifier DE.pearson")}
        for name, (count, flags) in variants.items():
            [ours] = self.in_turn(self.annotate(self.cells(count), "ensemble", *flags.split()))
            rate, peer = count / ours.seconds, 2_000 / labelling
            report(
                f"ensemble, {name}, {count:,} cells", f"{rate:,.0f} cells/s", f"SingleR {peer:.0f} cells/s", rate / peer
            )

    def latency(self) -> None:
        with self.server() as (address, _):
            probe = [CELLTAXA.parent / "bench" / "latency", address, "linear", self.cells(10_000)]
            empty, cell = map(float, run(*probe).split())
            report("one cell on a stream, p99", f"{cell:.0f} µs", f"empty call {empty:.0f} µs", cell / empty)
            done = threading.Event()

            def repeat(command: Command) -> None:
                while not done.is_set():
                    run(*command)

            atlas = self.annotate(self.cells(100_000), "linear", "--server", address)
            job = self.train(self.reference, "ensemble")
            load = [threading.Thread(target=repeat, args=[command]) for command in (atlas, job)]
            for thread in load:
                thread.start()
            time.sleep(1)
            empty_loaded, cell = map(float, run(*probe).split())
            done.set()
            for thread in load:
                thread.join()
            report(
                "the same beside an atlas and a job", f"{cell:.0f} µs", f"idle empty call {empty:.0f} µs", cell / empty
            )
            report("the same", f"{cell:.0f} µs", f"loaded empty call {empty_loaded:.0f} µs", cell / empty_loaded)

    def atlas(self) -> None:
        small, large = self.in_turn(*(self.annotate(self.cells(count), "linear") for count in (100_000, 2_000_000)))
        report(
            "label 2,000,000 cells; cells a second", large, f"100,000 cells {small}", 20 * small.seconds / large.seconds
        )
        with self.server() as (address, server):
            client = cost_of(self.annotate(self.cells(2_000_000), "linear", "--server", address))
            peak = int(Path(f"/proc/{server}/status").read_text().split("VmHWM:")[1].split()[0]) / 1000
        report("the same over TCP", client, f"the server took {peak:.0f} MB")
        report("train, 2,000,000 cells", cost_of(self.train(self.cells(2_000_000), "linear")))


def main() -> None:
    parts = ["labelling", "training", "ensemble", "cores", "latency", "atlas"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "bench-inputs")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    require_shared()
    run(ROOT / "scripts" / "install-packages", ROOT / "bench" / "packages.txt")
    options.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.work, options.repeats)
    print("| work | celltaxa | against | ratio |\n|---|---|---|---|")
    for part in options.only or parts:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
