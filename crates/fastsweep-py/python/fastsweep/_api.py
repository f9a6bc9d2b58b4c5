"""The commands as functions. Each returns its command's JSON as a dictionary."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from . import _native
from ._policy import Adapter, Policy
from ._strategy import Path, Strategy, Value, as_file, spell, spell_all

if TYPE_CHECKING:
    import numpy as np
    from distributed import Client
    from numpy.typing import NDArray
    from typing_extensions import Unpack

#: A count from seed 0, a text such as "0..999" with both ends included, or the seeds themselves.
Seeds = int | str | Iterable[int]
#: For each constant: one value, a list of values, or a range with the keys `from`, `to`, `step` and `scale`.
Params = Mapping[str, Value | Iterable[Value] | Mapping[str, Value]]
Result = dict[str, Any]


class Options(TypedDict, total=False):
    """The flags that all commands share."""

    workers: int | None
    engine: Literal["native", "evm"]
    #: False uses neither solc nor revm, and marks the result so.
    parity: bool
    solc: Path
    contracts: Path
    client: Client | None
    steps: int
    initial_price: float
    initial_x: float
    initial_y: float
    volatility: float
    retail_rate: float
    retail_size: float
    retail_size_sigma: float


class Batch(NamedTuple):
    #: A row for each candidate and a column for each seed. A candidate without a score has a row of NaN.
    edges: NDArray[np.float64]
    #: For each candidate, why it has no score, or `None`.
    errors: list[str | None]
    #: For each candidate, the calls that reverted or returned a fee above the cap.
    failed_calls: list[int]


def _new_runner(
    workers: int | None = None,
    engine: str = "native",
    parity: bool = True,
    solc: Path | None = None,
    contracts: Path | None = None,
    client: Client | None = None,
    **market: float,
) -> _native.Runner:
    cluster = None
    if client is not None:
        from ._cluster import Cluster

        cluster = Cluster(client)
    return _native.Runner(json.dumps(market, default=int), engine, parity, workers, [solc, contracts], cluster)


#: For each process. A forked child has none of its parent's threads, so it must neither use nor stop its runners.
_runners: dict[int, Callable[..., _native.Runner]] = {}


def _runner(options: Options) -> _native.Runner:
    """The latest are kept, with their threads and their compiled code."""
    return _runners.setdefault(os.getpid(), lru_cache(maxsize=8)(_new_runner))(**options)


def _seeds(seeds: Seeds) -> str | list[int]:
    if isinstance(seeds, range) and seeds.step == 1 and seeds:
        return f"{seeds.start}..{seeds.stop - 1}"
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        return str(seeds)
    listed = [operator.index(seed) for seed in seeds]
    if not all(0 <= seed < 2**64 for seed in listed):
        raise _native.UsageError("error: a seed is a whole number from 0 to 2**64 - 1")
    return listed


def _doubles(data: bytes) -> NDArray[np.float64]:
    # Imported late, so that the command starts without it.
    import numpy as np

    return np.frombuffer(bytearray(data), dtype=np.float64)


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(spell(value), ensure_ascii=False)


def _study(
    subject: Strategy | Path, params: Params | None, reference: Strategy | Path | None, allow_failures: bool = False
) -> Path | tuple[tuple[str, str], tuple[str, str] | None, str]:
    if params is not None:
        lines = [f"{_toml(name)} = {_toml(values)}" for name, values in params.items()]
        text = "\n".join([f"allow_failures = {spell(allow_failures)}", "[params]", *lines])
        return as_file(subject), None if reference is None else as_file(reference), text
    if isinstance(subject, Strategy) or reference is not None or allow_failures:
        raise _native.UsageError("error: give a strategy with `params`, or else only the path of a study file")
    return subject


def _searched(document: str, winner: tuple[str, str] | None) -> Result:
    return {**json.loads(document), "winner": winner and Strategy(winner[1], winner[0])}


def run(strategy: Strategy | Path, seeds: Seeds = 1000, **options: Unpack[Options]) -> Result:
    """The official score. `edges` has each seed's."""
    document, edges = _runner(options).run(as_file(strategy), _seeds(seeds))
    return {**json.loads(document), "edges": _doubles(edges)}


def pair(a: Strategy | Path, b: Strategy | Path, seeds: Seeds = 1000, **options: Unpack[Options]) -> Result:
    """A less B. `diffs` has each seed's."""
    document, diffs = _runner(options).pair(as_file(a), as_file(b), _seeds(seeds))
    return {**json.loads(document), "diffs": _doubles(diffs)}


def evaluate(
    strategy: Strategy | Path, candidates: Iterable[Mapping[str, Value]], seeds: Seeds, **options: Unpack[Options]
) -> Batch:
    """Plays each candidate, a choice of constants, on the same seeds."""
    count, rows = _runner(options).evaluate(as_file(strategy), list(map(spell_all, candidates)), _seeds(seeds))
    edges = _doubles(b"".join(row[0] for row in rows)).reshape(len(rows), count)
    return Batch(edges, [row[1] for row in rows], [row[2] for row in rows])


def sweep(
    subject: Strategy | Path,
    params: Params | None = None,
    *,
    seeds: Seeds | None = None,
    reference: Strategy | Path | None = None,
    race: bool = False,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Result:
    """Ranks the grid of a study file, or of a strategy with `params`. `winner` is a `Strategy`, or `None`.

    With `out` it keeps the command's files there, and resumes from them.
    """
    given = None if seeds is None else _seeds(seeds)
    return _searched(*_runner(options).sweep(_study(subject, params, reference), given, race, out))


def tune(
    subject: Strategy | Path,
    params: Params | None = None,
    *,
    seeds: Seeds | None = None,
    reference: Strategy | Path | None = None,
    allow_failures: bool = False,
    budget: int | None = None,
    seconds: float | None = None,
    tuner_seed: int = 0,
    method: Literal["cma", "diagonal", "refine"] | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Result:
    """Searches the ranges of a study, which is given as for `sweep`. With `params` the seeds are 2000..99999."""
    given = _seeds(seeds) if seeds is not None else None if params is None else "2000..99999"
    search = (budget, None if seconds is None else timedelta(seconds=seconds), tuner_seed, method)
    return _searched(*_runner(options).tune(_study(subject, params, reference, allow_failures), given, search, out))


def parity(
    strategy: Strategy | Path,
    seeds: Seeds = 100,
    *,
    tolerance_bps: float = 0.01,
    exact: bool = False,
    gas_limit: int = 245_000,
    callbacks: int | None = None,
    **options: Unpack[Options],
) -> Result:
    """Gives each call to the native engine and to revm, and compares. A count of seeds is a sample of that size."""
    gates = json.dumps({"tolerance_bps": tolerance_bps, "exact": exact, "gas_limit": gas_limit, "callbacks": callbacks})
    return dict(json.loads(_runner(options).parity(as_file(strategy), _seeds(seeds), gates)))


def check_policy(
    strategy: Strategy | Path,
    policy: Callable[[], Policy],
    seeds: Seeds = 10,
    *,
    tolerance_bps: float = 0.01,
    gas_limit: int = 245_000,
    callbacks: int | None = 2000,
    **options: Unpack[Options],
) -> Result:
    """Like `parity`, with a fresh `policy()` for each seed in place of the native engine."""
    gates = json.dumps({"tolerance_bps": tolerance_bps, "exact": False, "gas_limit": gas_limit, "callbacks": callbacks})
    document = _runner(options).check_policy(as_file(strategy), _seeds(seeds), gates, lambda: Adapter(policy()))
    return dict(json.loads(document))
