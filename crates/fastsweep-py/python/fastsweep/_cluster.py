"""Hands the library's jobs to Dask, which schedules and retries them."""

import asyncio
import atexit
import warnings
from typing import Any

from distributed import Client, wait

from . import _native

POLL_SECONDS = 0.2
RETRIES = 2


def do_job(job: str) -> str:
    return _native.do_job(job)


class Cluster:
    def __init__(self, client: Client) -> None:
        self._client = client
        #: By address: why the worker is refused, or `None` if it gives the client's bits.
        self._verdicts: dict[str, str | None] = {}

    def width(self) -> int:
        threads: dict[str, int] = self._client.nthreads()
        return max(1, sum(count for worker, count in threads.items() if not self._verdicts.get(worker)))

    def _vet(self, proof: str) -> tuple[list[str], list[str]]:
        """The workers that are accepted, and the reasons why the others are not."""
        workers = list(self._client.nthreads())
        if new := [worker for worker in workers if worker not in self._verdicts]:
            for worker, answer in self._client.run(do_job, proof, workers=new, on_error="return").items():
                # A worker that died meanwhile is not refused: Dask replaces it.
                is_refused = isinstance(answer, Exception) and not isinstance(answer, OSError)
                reason = f"the worker {worker} is refused: {getattr(answer, 'message', answer)}"
                self._verdicts[worker] = reason if is_refused else None
                if is_refused:
                    warnings.warn(reason, stacklevel=1)
        verdicts = {worker: self._verdicts.get(worker) for worker in workers}
        return [worker for worker, reason in verdicts.items() if not reason], list(filter(None, verdicts.values()))

    def submit(self, proof: str, jobs: list[str]) -> Any:
        accepted, refusals = self._vet(proof)
        if refusals and not accepted:
            raise _native.FastsweepError("; ".join(refusals))
        # Each job checks the proof too, so a worker that joins meanwhile cannot give other bits.
        return self._client.map(do_job, jobs, workers=accepted if refusals else None, retries=RETRIES, pure=False)

    def poll(self, futures: Any) -> list[str] | None:
        try:
            wait(futures, timeout=POLL_SECONDS)
        except (TimeoutError, asyncio.TimeoutError):
            return None
        return list(self._client.gather(futures))


def connect(address: str) -> Cluster:
    client = Client(address)
    atexit.register(client.close)
    return Cluster(client)
