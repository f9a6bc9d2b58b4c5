"""The commands as functions. Each returns its command's JSON as a dictionary."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._options import Options, Seeds, doubles, each_market, runner, spell_seeds
from ._policy import Adapter, Policy
from ._strategy import Layout, Path, Strategy, Value, as_file, spell, spell_all, toml_entries, toml_value

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from typing_extensions import Unpack

#: For each name or pattern: one value, a list, or a range with the keys `from`, `to`, `within`, `step` and `scale`.
Params = Mapping[str, Value | Iterable[Value] | Mapping[str, Value]]
Result = dict[str, Any]


class Batch(NamedTuple):
    #: A row for each candidate and a column for each seed. A candidate without a score has a row of NaN.
    edges: NDArray[np.float64]
    #: For each candidate, why it has no score, or `None`.
    errors: list[str | None]
    #: For each candidate, the calls that reverted or returned a fee above the cap.
    failed_calls: list[int]


def _study(
    subject: Strategy | Path,
    params: Params | None,
    reference: Strategy | Path | None,
    tables: Mapping[str, Layout] | None,
    limits: Mapping[str, int] | None,
    allow_failures: bool = False,
) -> Path | tuple[tuple[str, str], tuple[str, str] | None, str]:
    if params is not None:
        lines = [f"allow_failures = {spell(allow_failures)}", "[params]", *toml_entries(params)]
        lines += ["[tables]", *toml_entries(tables or {})]
        lines += ["[limits]", *(f"{toml_value(name)} = {spell(limit)}" for name, limit in (limits or {}).items())]
        return as_file(subject), None if reference is None else as_file(reference), "\n".join(lines)
    if isinstance(subject, Strategy) or reference is not None or tables or limits or allow_failures:
        raise _native.usage_error("give a strategy with `params`, or else only the path of a study file")
    return subject


def _searched(document: str, winner: tuple[str, str] | None) -> Result:
    return {**json.loads(document), "winner": winner and Strategy(winner[1], winner[0])}


def run(strategy: Strategy | Path, seeds: Seeds = 1000, **options: Unpack[Options]) -> Result:
    """The official score. `edges` has each seed's. Lists of market settings give `markets`, with a result each."""
    arguments = as_file(strategy), spell_seeds(seeds)

    def in_one_market(options: Options) -> Result:
        document, edges = runner(options).run(*arguments)
        return {**json.loads(document), "edges": doubles(edges)}

    return each_market(options, in_one_market)


def pair(a: Strategy | Path, b: Strategy | Path, seeds: Seeds = 1000, **options: Unpack[Options]) -> Result:
    """A less B. `diffs` has each seed's. Lists of market settings give `markets`, with a result each."""
    arguments = as_file(a), as_file(b), spell_seeds(seeds)

    def in_one_market(options: Options) -> Result:
        document, diffs = runner(options).pair(*arguments)
        return {**json.loads(document), "diffs": doubles(diffs)}

    return each_market(options, in_one_market)


def evaluate(
    strategy: Strategy | Path, candidates: Iterable[Mapping[str, Value]], seeds: Seeds, **options: Unpack[Options]
) -> Batch:
    """Simulates each candidate, a choice of constants, on the same seeds."""
    count, rows = runner(options).evaluate(as_file(strategy), list(map(spell_all, candidates)), spell_seeds(seeds))
    edges = doubles(b"".join(row[0] for row in rows)).reshape(len(rows), count)
    for caution in sorted({row[3] for row in rows if row[3]}):
        warnings.warn(f"{sum(row[3] == caution for row in rows)} of the candidates {caution}", stacklevel=2)
    return Batch(edges, [row[1] for row in rows], [row[2] for row in rows])


def sweep(
    subject: Strategy | Path,
    params: Params | None = None,
    *,
    seeds: Seeds | None = None,
    reference: Strategy | Path | None = None,
    tables: Mapping[str, Layout] | None = None,
    limits: Mapping[str, int] | None = None,
    race: bool = False,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Result:
    """Ranks the grid of a study file, or of a strategy with `params`. `winner` is a `Strategy`, or `None`.

    With `out` it keeps the command's files there, and resumes from them.
    """
    given = None if seeds is None else spell_seeds(seeds)
    return _searched(*runner(options).sweep(_study(subject, params, reference, tables, limits), given, race, out))


def tune(
    subject: Strategy | Path,
    params: Params | None = None,
    *,
    seeds: Seeds | None = None,
    reference: Strategy | Path | None = None,
    tables: Mapping[str, Layout] | None = None,
    limits: Mapping[str, int] | None = None,
    allow_failures: bool = False,
    budget: int | None = None,
    seconds: float | None = None,
    tuner_seed: int = 0,
    method: Literal["cma", "diagonal", "refine"] | None = None,
    scales_from: Path | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Result:
    """Searches the ranges of a study, which is given as for `sweep`. With `params` the seeds are 2000..99999."""
    given = spell_seeds(seeds) if seeds is not None else None if params is None else "2000..99999"
    search = (budget, None if seconds is None else timedelta(seconds=seconds), tuner_seed, method, scales_from)
    study = _study(subject, params, reference, tables, limits, allow_failures)
    return _searched(*runner(options).tune(study, given, search, out))


def rank(
    strategies: Strategy | Path | Iterable[Strategy | Path],
    seeds: Seeds = 1000,
    *,
    race: bool = False,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Result:
    """Ranks strategies, files and the files of folders. `strategies` has them best first."""
    listed = [strategies] if isinstance(strategies, Strategy | str | PathLike) else strategies
    given = [as_file(entrant) if isinstance(entrant, Strategy) else entrant for entrant in listed]
    return dict(json.loads(runner(options).rank(given, spell_seeds(seeds), race, out)))


def trace(
    strategy: Strategy | Path,
    seeds: Seeds = 1,
    *,
    watch: str | Iterable[str] = (),
    from_step: int = 0,
    to_step: int | None = None,
    all_steps: bool = False,
    **options: Unpack[Options],
) -> dict[str, NDArray[Any]]:
    """The columns of `fastsweep trace`, by name. Solidity's values are the nearest doubles, and NaN where missing."""
    import numpy as np

    names = (watch,) if isinstance(watch, str) else tuple(watch)
    steps = from_step, to_step, all_steps
    rows, columns = runner(options, names).trace(as_file(strategy), spell_seeds(seeds), steps)
    arrays = {}
    for name, dtype, labels, cells in columns:
        if cells:
            cells.extend(bytes(8 * rows - len(cells)))
        # Zeros take no memory until they are written, and most slots are always empty.
        array = np.frombuffer(cells, dtype) if cells else np.zeros(rows, dtype)
        arrays[name] = np.array(labels, dtype=object)[array] if labels else array
    return arrays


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
    return dict(json.loads(runner(options).parity(as_file(strategy), spell_seeds(seeds), gates)))


def profile(strategy: Strategy | Path, seeds: Seeds = 1000, **options: Unpack[Options]) -> Result:
    """Gas and code bytes in `functions` and `lines`: on average, and in the heaviest call on the seeds."""
    return dict(json.loads(runner(options).profile(as_file(strategy), spell_seeds(seeds))))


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
    document = runner(options).check_policy(as_file(strategy), spell_seeds(seeds), gates, lambda: Adapter(policy()))
    return dict(json.loads(document))
