"""The arguments that all functions share, and the runners that they select."""

from __future__ import annotations

import itertools
import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

from . import _native
from ._strategy import Path

if TYPE_CHECKING:
    import numpy as np
    from distributed import Client
    from numpy.typing import NDArray

#: A count from seed 0, a text such as "0..999" or "7,2000..2059" with both ends included, or the seeds themselves.
Seeds = int | str | Iterable[int]


class Options(TypedDict, total=False):
    """The flags that all commands share."""

    workers: int | None
    engine: Literal["native", "evm"]
    #: False uses neither solc nor revm, and marks the result so.
    parity: bool
    #: Refuses a file at its first call that reverts or returns a fee above the cap.
    fail_fast: bool
    #: For some slots, the truth that each gets before every call, as in `{31: "fair_price"}`.
    oracle: Mapping[int, str]
    solc: Path
    contracts: Path
    client: Client | None
    #: The market. Only `run` and `pair` take lists.
    steps: int | Sequence[int]
    initial_price: float | Sequence[float]
    initial_x: float | Sequence[float]
    initial_y: float | Sequence[float]
    volatility: float | Sequence[float]
    retail_rate: float | Sequence[float]
    retail_size: float | Sequence[float]
    retail_size_sigma: float | Sequence[float]


def _new_runner(
    oracles: tuple[str, ...],
    watch: tuple[str, ...],
    workers: int | None = None,
    engine: str = "native",
    parity: bool = True,
    fail_fast: bool = False,
    solc: Path | None = None,
    contracts: Path | None = None,
    client: Client | None = None,
    **market: float | None,
) -> _native.Runner:
    cluster = None
    if client is not None:
        from ._cluster import Cluster

        cluster = Cluster(client)
    return _native.Runner(
        {
            "market": [(name, float(value)) for name, value in market.items() if value is not None],
            "oracles": oracles,
            "watch": watch,
            "engine": engine,
            "parity": parity,
            "fail_fast": fail_fast,
            "workers": workers,
            "solc": solc,
            "contracts": contracts,
            "cluster": cluster,
        }
    )


#: For each process. A forked child has none of its parent's threads, so it must neither use nor stop its runners.
_runners: dict[int, Callable[..., _native.Runner]] = {}


def runner(options: Options, watch: tuple[str, ...] = ()) -> _native.Runner:
    """The latest are kept, with their threads and their compiled code."""
    if _lists(options):
        raise _native.usage_error("only `run` and `pair` take a list of values for a market's setting")
    oracles = tuple(f"{slot}={truth}" for slot, truth in options.get("oracle", {}).items())
    others = {name: value for name, value in options.items() if name != "oracle"}
    return _runners.setdefault(os.getpid(), lru_cache(maxsize=8)(_new_runner))(oracles, watch, **others)


def _lists(options: Options) -> dict[str, list[Any]]:
    return {
        name: list(value)
        for name, value in options.items()
        if isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    }


def each_market(options: Options, work: Callable[[Options], dict[str, Any]]) -> dict[str, Any]:
    """The result of `work`, or with lists of settings its result for every combination."""
    lists = _lists(options)
    if not lists:
        return work(options)
    markets = (dict(zip(lists, values, strict=True)) for values in itertools.product(*lists.values()))
    return {"markets": [work(cast("Options", {**options, **market})) for market in markets]}


def spell_seeds(seeds: Seeds) -> str | list[int]:
    if isinstance(seeds, range) and seeds.step == 1 and seeds:
        return f"{seeds.start}..{seeds.stop - 1}"
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        return str(seeds)
    listed = [operator.index(seed) for seed in seeds]
    if not all(0 <= seed < 2**64 for seed in listed):
        raise _native.usage_error("a seed is a whole number from 0 to 2**64 - 1")
    return listed


def doubles(data: bytes) -> NDArray[np.float64]:
    # Imported late, so that the command starts without it.
    import numpy as np

    return np.frombuffer(bytearray(data), dtype=np.float64)
