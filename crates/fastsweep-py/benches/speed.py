"""Times the Python package against the command, and Dask against local threads.

Run it from the repository's root after `cargo build --release`. Arguments pick parts: `grids`, `calls`, `cluster`.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

from distributed import Client, LocalCluster

import fastsweep

GRIDS = {name: f"parity/studies/{name}_grid.toml" for name in ("fixed", "widen", "ewma", "lattice")}


def cpu_seconds(work: Callable[[], object]) -> float:
    def used() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    before = used()
    work()
    return used() - before


def wall_seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def grids() -> None:
    for name, grid in GRIDS.items():
        with tempfile.TemporaryDirectory() as out:
            command = ["target/release/fastsweep", grid, "--seeds", "512", "--no-parity", "--out", f"{out}/command"]
            native = cpu_seconds(partial(subprocess.check_output, command))
            python = cpu_seconds(partial(fastsweep.sweep, grid, seeds=512, parity=False, out=f"{out}/python"))
        print(f"{name} grid: Python takes {python / native:.3f} times the command's {native:.1f} s")


def calls() -> None:
    for name in ("fixed_50", "widen_decay", "ewma_filter"):
        strategy = fastsweep.Strategy.load(f"parity/golden/strategies/{name}.sol")
        fastsweep.run(strategy, 1000)
        few = sum(cpu_seconds(partial(fastsweep.run, strategy, 10)) for _ in range(100))
        many = cpu_seconds(partial(fastsweep.run, strategy, 1000))
        print(f"{name}: a seed costs {few / many:.2f} times as much in calls of 10 as in one of 1,000")


def cluster() -> None:
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as workers, Client(workers) as client:
        minute = partial(fastsweep.sweep, GRIDS["ewma"], seeds=2400, parity=False, workers=2)
        local, remote = wall_seconds(minute), wall_seconds(partial(minute, client=client))
        print(f"Dask takes {remote / local:.3f} times the {local:.0f} s of local threads")
        tiny = partial(fastsweep.evaluate, "strategies/starter/Strategy.sol", [{}], 1, steps=1, client=client)
        tiny()
        print(f"a round trip of one task takes {sum(wall_seconds(tiny) for _ in range(50)) * 20:.0f} ms")


if __name__ == "__main__":
    for part in (grids, calls, cluster):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
