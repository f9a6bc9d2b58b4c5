"""Hands the library's jobs to Dask, which schedules and retries them."""

import atexit
import time
import warnings
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, field

from distributed import Client

from . import _native

POLL_SECONDS = 0.2
RETRIES = 2
#: A job that kills every worker must not be tried for ever.
MOST_SUBMISSIONS = 5


def do_job(job: str) -> str:
    return _native.do_job(job)


@dataclass
class Batch:
    """Jobs on their way. Dropping it cancels them."""

    proof: str
    jobs: list[str]
    #: Its futures fetch their answers on their own, and need no default client.
    executor: Executor | None = None
    futures: list[Future[str]] = field(default_factory=list)
    #: The only workers that may run those futures.
    workers: set[str] = field(default_factory=set)
    submissions: int = 0

    def cancel(self) -> None:
        if self.executor and not all(future.done() for future in self.futures):
            self.executor.shutdown(wait=False)

    __del__ = cancel


class Cluster:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._accepted: set[str] = set()
        #: Why, by address.
        self._refused: dict[str, str] = {}
        self._is_waiting = False

    def width(self) -> int:
        threads: dict[str, int] = self._client.nthreads()
        return max(1, sum(count for worker, count in threads.items() if worker not in self._refused))

    def _usable_workers(self, proof: str) -> set[str]:
        """The present workers that give the client's bits. New ones are given the proof."""
        present = set(self._client.nthreads())
        if new := present - self._accepted - self._refused.keys():
            for worker, answer in self._client.run(do_job, proof, workers=list(new), on_error="return").items():
                if not isinstance(answer, Exception):
                    self._accepted.add(worker)
                # An OSError is a worker that died meanwhile, which Dask replaces.
                elif not isinstance(answer, OSError):
                    self._refused[worker] = f"the worker {worker} is refused: {getattr(answer, 'message', answer)}"
                    warnings.warn(self._refused[worker], stacklevel=1)
        if self._refused and not self._accepted:
            raise _native.FastsweepError("; ".join(self._refused.values()))
        return present & self._accepted

    def _assign(self, batch: Batch) -> None:
        """Gives the jobs to the usable workers, unless one of those that have them is still there."""
        workers = self._usable_workers(batch.proof)
        if not workers and not self._is_waiting:
            warnings.warn("waiting for a worker to join the cluster", stacklevel=1)
        self._is_waiting = not workers
        if not workers or workers & batch.workers:
            return
        if batch.submissions == MOST_SUBMISSIONS:
            raise _native.FastsweepError(f"all workers died {MOST_SUBMISSIONS} times during one batch of jobs")
        batch.cancel()
        batch.executor = self._client.get_executor(workers=list(workers), retries=RETRIES, pure=False)
        batch.futures = [batch.executor.submit(do_job, job) for job in batch.jobs]
        batch.workers = workers
        batch.submissions += 1

    def submit(self, proof: str, jobs: list[str]) -> Batch:
        return Batch(proof, jobs)

    def poll(self, batch: Batch) -> list[str] | None:
        """Waits a moment for the answers. The caller checks for Ctrl-C between calls."""
        self._assign(batch)
        if not batch.executor:
            time.sleep(POLL_SECONDS)
            return None
        if wait(batch.futures, timeout=POLL_SECONDS).not_done:
            return None
        return [future.result() for future in batch.futures]


def connect(address: str) -> Cluster:
    client = Client(address)
    atexit.register(client.close)
    return Cluster(client)
