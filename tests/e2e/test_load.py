"""Many streams at once, beside training and a client that never reads."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from api import OpenStream, batch_of

SECONDS = float(os.environ.get("CELLTAXA_LOAD_SECONDS", 6))
# Seconds between one stream's batches. 0 saturates the machine.
PAUSE = float(os.environ.get("CELLTAXA_LOAD_PAUSE", 0.1))


def test_64_streams_get_right_answers_in_flat_memory(serve, connect, sample):
    server = serve("--idle-seconds", 3600)
    server.cli().train(sample.reference, "sim")
    header = {"models": ["sim"], "genes": sample.genes, "scale": "SCALE_COUNTS"}
    expected = list(connect(server).AnnotateBatch(header=header, batch=batch_of(sample.cells)).results.calls)
    done = threading.Event()

    def annotate(number):
        stream, batches = OpenStream(connect(server), "sim", sample.genes), 0
        while not done.wait(PAUSE):
            rows = slice(at := (number + batches) % 190, at + 20)
            assert stream.calls(sample.cells[rows]) == expected[rows]
            batches += 1
        stream.close()
        return batches

    def train():
        api, jobs = connect(server), 0
        while not done.wait(PAUSE):
            job = api.CreateJob(spec={"reference": 1, "train": {"name": "busy"}})
            api.DeleteModel(model=list(api.WatchJob(id=job.id))[-1].result.train.model)
            jobs += 1
        return jobs

    unread = connect(server).Annotate([{"header": header}] + [{"batch": {"offsets": [0] * 20_001}}] * 2000)
    with ThreadPoolExecutor(65) as pool:
        work = [pool.submit(annotate, number) for number in range(64)] + [pool.submit(train)]
        memory = []
        for _ in range(20):
            time.sleep(SECONDS / 20)
            memory.append(server.megabytes())
        assert unread.is_active()
        done.set()
    counts = [each.result() for each in work]
    unread.cancel()
    print(f"{sum(counts[:-1])} batches, {counts[-1]} jobs; megabytes: {[round(each) for each in memory]}")
    assert min(counts) > 0
    assert max(memory[15:]) < max(memory[5:15]) * 1.25
