"""A real Dask scheduler with two worker processes, on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
import warnings

import numpy as np
import pytest
from distributed import Client, LocalCluster

import fastsweep
import fastsweep._cluster

GRID = "parity/studies/widen_grid.toml"
WIDEN = "parity/golden/strategies/widen_decay.sol"
FAILING = "parity/golden/strategies/revert_rolls_back.sol"
RANGES = {name: {"from": 0, "to": "100 * BPS"} for name in ("BASE", "LARGE", "WIDEN", "DECAY")}
SEARCHES = {
    "sweep": lambda **options: fastsweep.sweep(GRID, seeds=1100, steps=300, **options),
    "tune": lambda **options: fastsweep.tune(WIDEN, RANGES, budget=2500, steps=1000, **options),
    "run": lambda **options: fastsweep.run(WIDEN, 1100, steps=100, **options),
    "pair": lambda **options: fastsweep.pair(WIDEN, FAILING, 70, steps=300, **options),
    "parity": lambda **options: fastsweep.parity(WIDEN, 140, callbacks=20, **options),
    "evm": lambda **options: fastsweep.sweep(WIDEN, {"DECAY": [1, 2]}, seeds=4, steps=100, engine="evm", **options),
}


@pytest.fixture
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        yield client


def untimed(value):
    if isinstance(value, dict):
        return {key: untimed(item) for key, item in value.items() if key != "seconds_per_simulation"}
    return value.tolist() if isinstance(value, np.ndarray) else value


def test_results_equal_the_local_ones(client):
    for search in SEARCHES.values():
        assert untimed(search(client=client)) == untimed(search())


def record_answers(dask_worker):
    do_job, dask_worker.answers = fastsweep._native.do_job, []

    def recording(job):
        dask_worker.answers.append(do_job(job))
        return dask_worker.answers[-1]

    fastsweep._native.do_job = recording


def test_each_worker_first_passes_the_proof(client):
    client.run(record_answers)
    SEARCHES["sweep"](client=client)
    assert list(client.run(lambda dask_worker: dask_worker.answers[0]).values()) == ["[]", "[]"]


def die_in_the_second_job():
    do_job, jobs = fastsweep._native.do_job, []

    def dying(job):
        jobs.extend(json.loads(job)["files"][:1])
        if len(jobs) == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return do_job(job)

    fastsweep._native.do_job = dying


@pytest.mark.parametrize("name", ["sweep", "tune"])
def test_a_killed_worker_changes_nothing(client, name):
    victim = next(iter(client.nthreads()))
    client.run(die_in_the_second_job, workers=[victim])
    assert untimed(SEARCHES[name](client=client)) == untimed(SEARCHES[name]())
    assert victim not in client.nthreads()


def see_another_c_library():
    do_job = fastsweep._native.do_job
    fastsweep._native.do_job = lambda job: do_job(job.replace('"math":"', '"math":"0'))


def test_a_worker_with_other_bits_is_refused(client):
    first, second = client.nthreads()
    client.run(see_another_c_library, workers=[first])
    with pytest.warns(UserWarning, match=f"{first} is refused: its C library"):
        assert SEARCHES["sweep"](client=client) == SEARCHES["sweep"]()
    client.run(see_another_c_library, workers=[second])
    with pytest.warns(UserWarning), pytest.raises(fastsweep.FastsweepError, match="C library"):
        SEARCHES["parity"](client=client)


def answers_of(cluster, batch):
    while (answers := cluster.poll(batch)) is None:
        pass
    return answers


def answer_with(text, seconds=0):
    """Stands in for the library on a worker. Without a text, the worker is of another version."""

    def do_job(job):
        if text is None:
            raise fastsweep.FastsweepError("another version")
        time.sleep(seconds)
        return text + job

    fastsweep._native.do_job = do_job


def test_jobs_wait_for_a_usable_worker_whatever_comes_and_goes(client):
    """The cluster is polled only between the changes, so their order is certain."""
    first, second = client.nthreads()
    client.run(answer_with, None, workers=[first])
    client.run(answer_with, "old ", workers=[second])
    cluster = fastsweep._cluster.Cluster(client)
    with pytest.warns(UserWarning, match=f"{first} is refused: another version"):
        assert answers_of(cluster, cluster.submit("proof", ["a"])) == ["old a"]

    # The only usable worker goes while it has the jobs, and its successor has another address.
    client.run(answer_with, "never ", 600, workers=[second])
    batch = cluster.submit("proof", ["b", "c"])
    assert cluster.poll(batch) is None
    client.restart_workers([second])
    client.wait_for_workers(2)
    client.run(answer_with, "new ", workers=list(client.nthreads().keys() - {first}))
    assert answers_of(cluster, batch) == ["new b", "new c"]


def test_a_mismatched_worker_that_joins_late_gets_no_job(client):
    client.run(answer_with, "", 0.1)
    cluster = fastsweep._cluster.Cluster(client)
    jobs = [str(number) for number in range(40)]
    batch = cluster.submit("proof", jobs)
    assert cluster.poll(batch) is None
    # This one has the real library, which refuses such jobs.
    client.cluster.scale(3)
    client.wait_for_workers(3)
    with pytest.warns(UserWarning, match="is refused"):
        assert answers_of(cluster, batch) == jobs


def test_an_empty_cluster_is_reported_once_and_its_client_need_not_be_the_default():
    settings = {"n_workers": 0, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as local, Client(local, set_as_default=False) as client:
        cluster = fastsweep._cluster.Cluster(client)
        batch = cluster.submit("proof", ["a"])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert [cluster.poll(batch), cluster.poll(batch)] == [None, None]
        assert len([warning for warning in caught if "waiting for a worker" in str(warning.message)]) == 1
        local.scale(1)
        client.wait_for_workers(1)
        assert untimed(SEARCHES["run"](client=client)) == untimed(SEARCHES["run"]())


def test_the_command_takes_an_address(client, tmp_path):
    command = [sys.executable, "-m", "fastsweep", GRID, "--seeds", "8", "--json", "--out"]
    remote = subprocess.check_output([*command, tmp_path / "remote", "--cluster", client.scheduler.address])
    local = subprocess.check_output([*command, tmp_path / "local"])
    assert {**json.loads(remote), "files": None} == {**json.loads(local), "files": None}
    assert any(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
