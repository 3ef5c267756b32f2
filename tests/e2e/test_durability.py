"""What was acknowledged is never lost."""

import json
import os
import random
import signal
import threading
import time

import grpc
import pytest
from api import OpenStream, batch_of, read_cells
from harness import Cli, eventually

QUEUED, RUNNING, SUCCEEDED = 1, 2, 3


class Workload:
    """Uploads, trains and deletes until the server dies, and keeps what it was told."""

    def __init__(self, sample, chance):
        self.genes, self.cells = read_cells(sample.reference)
        self.chance = chance
        self.batches = [
            {"batch": {"cells": batch_of(self.cells[at : at + 60]), "labels": list("abcdef") * 10}}
            for at in range(0, 360, 60)
        ]
        self.references, self.jobs, self.deleted_references = set(), {}, set()
        # Asked for, and acknowledged. Between the two, either outcome is right.
        self.doomed_models, self.deleted_models = set(), set()
        self.error = None

    def work(self, api):
        try:
            while True:
                self.cycle(api)
        except grpc.RpcError as error:
            self.error = error

    def cycle(self, api):
        header = {"genes": self.genes, "scale": "SCALE_COUNTS", "cells": 360}
        # Another order gives another digest, and so a new reference.
        batches = self.chance.choices(self.batches, k=6)
        reference = api.UploadReference([{"header": header}, *batches]).id
        self.references.add(reference)
        name = f"m{self.chance.getrandbits(48)}"
        job = api.CreateJob(spec={"reference": reference, "train": {"name": name}}).id
        self.jobs[job] = name
        assert list(api.WatchJob(id=job))[-1].state == SUCCEEDED
        if self.chance.random() < 0.7:
            self.doomed_models.add(name)
            api.DeleteModel(model=name)
            self.deleted_models.add(name)
            self.references.discard(reference)
            api.DeleteReference(id=reference)
            self.deleted_references.add(reference)

    def check(self, api):
        assert self.error.code() == grpc.StatusCode.UNAVAILABLE
        jobs = eventually(lambda: settled(api))
        assert all(jobs[job].state == SUCCEEDED for job in self.jobs)
        references = {each.id for each in api.ListReferences(page_size=1000).references}
        assert self.references <= references
        assert not self.deleted_references & references
        models = api.ListModels(page_size=1000).models
        names = {model.name for model in models}
        made = {job.spec.train.name for job in jobs.values() if job.state == SUCCEEDED}
        assert made - self.doomed_models <= names <= made - self.deleted_models
        # A job that ran twice would have made a second version.
        assert {model.version for model in models} <= {1}
        return names


def settled(api):
    """All the jobs by id, or None while any has not ended."""
    jobs, token = {}, None
    while token != "":
        page = api.ListJobs(page_size=1000, page_token=token)
        jobs, token = jobs | {job.id: job for job in page.jobs}, page.next_page_token
    return None if any(job.state in (QUEUED, RUNNING) for job in jobs.values()) else jobs


def test_kills_at_random_moments(serve, connect, sample):
    chance = random.Random(1)
    server, workload, checked = serve(), Workload(sample, random.Random(2)), set()
    api = connect(server)
    for _ in range(int(os.environ.get("CELLTAXA_KILLS", 8))):
        started = len(workload.jobs)
        thread = threading.Thread(target=workload.work, args=[api])
        thread.start()
        eventually(lambda: len(workload.jobs) > started)  # noqa: B023
        time.sleep(chance.uniform(0, 0.3))
        server.kill()
        thread.join()
        server.start()
        api.channel.close()
        api = connect(server)
        for name in workload.check(api) - checked:
            header = {"models": [name], "genes": sample.genes, "scale": "SCALE_COUNTS"}
            assert len(api.AnnotateBatch(header=header, batch=batch_of(sample.cells[:3])).results.calls) == 3
            checked.add(name)
    for reference in workload.references:
        job = api.CreateJob(spec={"reference": reference, "train": {"name": "again"}})
        assert list(api.WatchJob(id=job.id))[-1].state == SUCCEEDED


@pytest.fixture
def slow_job(serve, tmp_path):
    """A server that has queued job 1, which takes a while."""
    # With time to drain, the server might finish the job while it stops.
    server = serve("--threads", 1, "--drain-seconds", 0)
    server.cli()("simulate", "--output", tmp_path / "large.h5ad", "--cells", 15000, "--genes", 1000, "--types", 9)
    server.cli().train(tmp_path / "large.h5ad", "m", "--method", "ensemble", "--no-wait")
    return server


def await_running(api):
    assert any(job.state == RUNNING for job in api.WatchJob(id=1))
    # A stopping server would wait for this idle connection to answer.
    api.channel.close()


def test_a_job_that_keeps_killing_the_server_fails(slow_job, connect):
    for _ in range(3):
        await_running(connect(slow_job))
        slow_job.kill()
        slow_job.start()
    assert "died 3 times" in slow_job.cli().error("jobs", "watch", 1)


def test_clean_restarts_do_not_count_against_a_job(slow_job, connect):
    for _ in range(3):
        await_running(connect(slow_job))
        slow_job.stop()
        slow_job.start()
    assert slow_job.cli().json("jobs", "watch", 1)["state"] == "succeeded"


def test_a_job_and_its_watcher_outlast_a_crash(slow_job):
    watcher = slow_job.cli().start("jobs", "watch", 1, "--json")
    eventually(lambda: "GetJob" in slow_job.log())
    slow_job.kill()
    slow_job.start()
    assert json.loads(watcher.communicate()[0])["result"]["train"]["model"] == "m@1"


def test_an_abandoned_upload_is_collected(serve, connect, sample):
    server, release = serve(), threading.Event()

    def requests():
        yield {"header": {"genes": sample.genes, "scale": "SCALE_COUNTS", "cells": 10**6}}
        yield from [{"batch": {"cells": batch_of(sample.cells)}}] * 180
        release.wait()

    uploader = threading.Thread(
        target=lambda: pytest.raises(grpc.RpcError, connect(server).UploadReference, requests())
    )
    uploader.start()
    eventually(lambda: sum(file.stat().st_size for file in server.log_path.parent.glob("data/registry/*.blob")) > 20e6)
    server.kill()
    release.set()
    uploader.join()
    server.start()
    assert server.metric("celltaxa_stored_bytes") < 1e6


def test_sigterm_turns_readiness_off_and_lets_streams_finish(serve, connect, sample):
    server = serve("--drain-notice-seconds", 2)
    server.cli()("models", "import", sample.model)
    api = connect(server)
    stream = OpenStream(api, "sim", sample.genes)
    server.process.send_signal(signal.SIGTERM)
    eventually(lambda: not api.health())
    assert api.health("liveness")
    eventually(lambda: connect(server).failure("ListModels"))
    assert len(stream.calls(sample.cells)) == 210
    stream.close()
    assert server.process.wait(30) == 0


def test_a_damaged_model_fails_alone(cli, sample, tmp_path):
    cli("models", "import", sample.model, "--name", "damaged")
    [blob] = tmp_path.glob("data/registry/*.blob")
    cli("models", "import", sample.model)
    content = bytearray(blob.read_bytes())
    content[len(content) // 2] ^= 1
    blob.write_bytes(content)

    assert "damaged (" in cli.error("annotate", sample.query, "--model", "damaged", "--output", tmp_path / "out.csv")
    assert cli.annotate(sample.query, "sim", tmp_path / "out.csv") == sample.csv
    cli("models", "delete", "damaged")


def test_a_damaged_log_is_refused_rather_than_cut_short(serve, cli, sample, tmp_path):
    server = serve()
    cli("models", "import", sample.model)
    for alias in ["first", "second"]:
        cli("models", "alias", "sim", alias)
    server.kill()
    log = max(tmp_path.glob("data/registry/*.log"))
    log.write_bytes(log.read_bytes().replace(b"first", b"frist", 1))
    assert "restore it from a backup" in cli.error("models", "list")


def test_a_live_backup_restores_to_the_same_answers(serve, sample, tmp_path):
    live = serve().cli()
    live.train(sample.reference, "sim")
    live("models", "alias", "sim", "stable")
    backup = tmp_path / "backup"
    live("backup", "--output", backup)

    restored = Cli("--data-dir", tmp_path / "restored")
    (tmp_path / "cut").write_bytes(backup.read_bytes()[:-70])
    assert "cut short" in restored.error("restore", tmp_path / "cut")
    restored("restore", backup)
    assert "already has a registry" in restored.error("restore", backup)
    for noun in ["models", "references", "jobs"]:
        assert restored.json(noun, "list") == live.json(noun, "list")
    assert restored.annotate(sample.query, "sim@stable", tmp_path / "out.csv") == sample.csv
    assert (
        restored.json("train", "--reference", 1, "--name", "sim")["digest"]
        == live.json("models", "show", "sim")["digest"]
    )
