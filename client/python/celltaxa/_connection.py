"""Calls to one server."""

import contextlib
import sys
import uuid
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import grpc
from tqdm.auto import tqdm

from celltaxa._errors import Error
from celltaxa._messages import fetch_schema, to_dict
from celltaxa._options import with_keywords
from celltaxa._server import Server, open_channel


def warn(note: str) -> None:
    """Warns from the line that called this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    warnings.warn(with_keywords(note), stacklevel=level)


class Connection:
    def __init__(self, channel: grpc.Channel, metadata: list[tuple[str, str]], progress: bool) -> None:
        self._channel = channel
        self._metadata = metadata
        self._progress = progress
        self._calls: list[Any] = []
        self.schema = fetch_schema(channel, metadata)

    def say(self, text: str) -> None:
        if self._progress:
            tqdm.write(text, file=sys.stderr)

    def bar(self, stage: str, total: float, **style: str) -> Any:
        return tqdm(desc=stage, total=total, unit=" cells", leave=False, disable=not self._progress, **style)

    def request(self, rpc: str, /, **fields: Any) -> bytes:
        return bytes(self.schema.make(self.schema.method(rpc).input_type.name, **fields).SerializeToString())

    def stream(self, rpc: str, requests: Iterable[bytes]) -> Iterator[Any]:
        """The responses to encoded requests, which another thread reads. On the wire, every RPC is such a stream."""
        failures: list[Exception] = []

        def guarded() -> Iterator[bytes]:
            try:
                yield from requests
            except Exception as failure:
                # gRPC cancels the call, but drops the cause.
                failures.append(failure)
                raise

        method = self.schema.method(rpc)
        path = f"/{method.containing_service.full_name}/{rpc}"
        self._calls.append(call := self._channel.stream_stream(path)(guarded(), metadata=self._metadata))
        try:
            yield from map(self.schema.class_of(method.output_type).FromString, call)
        except grpc.RpcError as error:
            raise (failures[0] if failures else _error_of(error)) from None

    def abandon(self) -> None:
        """Cancels the calls that are open."""
        for call in self._calls:
            call.cancel()
        # grpcio 1.51 takes ten seconds to close a channel with half a message unsent. A round trip flushes it.
        with contextlib.suppress(grpc.RpcError):
            self._channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=2)

    def send(self, rpc: str, requests: Iterable[bytes]) -> Any:
        [response] = self.stream(rpc, requests)
        return response

    def call(self, rpc: str, /, **fields: Any) -> Any:
        return self.send(rpc, [self.request(rpc, **fields)])

    def listing(self, rpc: str, field: str) -> Iterator[dict[str, Any]]:
        """The entries of every page of a list."""
        token = None
        while token != "":
            page = self.call(rpc, page_token=token)
            yield from map(to_dict, getattr(page, field))
            token = page.next_page_token

    def run_job(self, **spec: Any) -> Any:
        """Returns the job once it has succeeded. An interrupt cancels it."""
        job = self.call("CreateJob", spec=spec, request_id=uuid.uuid4().hex)
        updates = self.stream("WatchJob", [self.request("WatchJob", id=job.id)])
        try:
            with self.bar("queued", 1, bar_format="{l_bar}{bar}| {elapsed}") as bar:
                for job in updates:
                    bar.n = job.progress
                    bar.set_description(job.stage or "queued")
        except KeyboardInterrupt:
            with contextlib.suppress(Error):
                self.call("CancelJob", id=job.id)
            raise
        if not job.HasField("result"):
            raise Error(f"job {job.id}: {with_keywords(job.error.message)}", job.error.reason)
        return job


def _error_of(error: Any) -> Error:
    details = dict(error.trailing_metadata() or ())
    if "celltaxa-reason" not in details:
        advice = "check that it is running, and that both sides agree on TLS"
        return Error(f"cannot reach the server; {advice} ({error.details()})", error.code().name)
    cell = details.get("celltaxa-cell")
    return Error(with_keywords(error.details()), details["celltaxa-reason"], None if cell is None else int(cell))


@contextlib.contextmanager
def connect(server: Server | str | None, *, write: bool = False, progress: bool = False) -> Iterator[Connection]:
    with open_channel(server if isinstance(server, Server) else Server(server), write) as (channel, metadata):
        try:
            connection = Connection(channel, metadata, progress)
        except grpc.RpcError as error:
            raise _error_of(error) from None
        try:
            yield connection
        except BaseException:
            connection.abandon()
            raise
