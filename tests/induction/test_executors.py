"""An executor may be idle, closed, broken or interrupted, and no work is lost."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from distributed import Client, LocalCluster
from distributed.protocol.pickle import dumps
from remote_calls import LONG, Fatal, Idle, Patient, pid_once_stopped, wait_until

import mirage
from mirage.induction import supervisor
from mirage.induction.runtime import workers
from mirage.induction.stop import Stop

PUZZLE = list(mirage.read_corpus("puzzle"))


@pytest.fixture(scope="module")
def expected():
    return induced(None)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(supervisor, "_PATIENCE", 0.05)
    monkeypatch.setattr(supervisor, "_GRACE", 0.05)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """However busy the machine is, work stays with an executor that is sound."""
    monkeypatch.setattr(supervisor, "_PATIENCE", LONG)
    monkeypatch.setattr(supervisor, "_GRACE", LONG)


def induced(executor, **options):
    result = mirage.induce(PUZZLE, 4, executor=executor, **options)
    return str(result.grammar), result.history, result.stop_reason


@contextmanager
def cluster_of(count, processes=False):
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # its health page would take port 8787
    with (
        LocalCluster(n_workers=count, threads_per_worker=1, processes=processes, **local) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield cluster, client


class Stuck(Executor):
    """Finishes its first calls, and never the others."""

    def __init__(self, finishes):
        self.finishes = finishes

    def submit(self, function, *arguments):
        future, self.finishes = Future(), self.finishes - 1
        if self.finishes >= 0:
            future.set_result(function(*arguments))
        return future


def test_an_executor_that_starts_nothing(impatient, expected):
    assert induced(Stuck(0), time_limit=600) == expected


def test_a_stuck_call_ends_at_its_deadline(impatient):
    with workers(Stuck(1)) as pool:
        endless = pool.submit(Stop.__call__, Stop())
        assert pool.submit(Stop.__call__, Stop(time.time() + 0.1)).result(LONG) is True
        assert endless.result(LONG) is False  # the executor is no longer trusted with it


def test_a_closed_executor_is_logged(caplog):
    with ThreadPoolExecutor(1) as closed:
        pass
    with workers(closed) as pool:
        assert [pool.submit(abs, -n).result(LONG) for n in (1, 2)] == [1, 2]
    assert caplog.messages == ["Working in this process, as the executor failed with RuntimeError"]


def test_a_calls_own_error_is_raised_and_threads_do_not_repeat_it():
    def fail():
        calls.append(1)
        raise LookupError("mine")

    calls = []
    with ThreadPoolExecutor(1) as threads, workers(threads) as pool, pytest.raises(LookupError, match="mine"):
        pool.submit(fail).result(LONG)
    assert calls == [1]


def test_a_process_pool_hears_a_stop_and_may_break(tmp_path):
    stop, started, spawning = Stop(), tmp_path / "started", multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawning) as processes, workers(processes) as pool:
        future = pool.submit(pid_once_stopped, started, stop)
        wait_until(started.exists)
        stop.ask()
        worker = future.result(LONG)
        assert worker != os.getpid()
        os.kill(worker, signal.SIGKILL)
        assert pool.submit(os.getpid).result(LONG) == os.getpid()


def test_a_process_pool_works_without_a_temporary_folder(tmp_path, monkeypatch):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
        with workers(processes) as pool:
            assert pool.submit(os.getpid).result(LONG) != os.getpid()


def test_a_cluster_with_no_workers(expected, caplog):
    with cluster_of(0) as (_, client):
        assert induced(client.get_executor(), time_limit=600) == expected
        assert induced(client.get_executor(), time_limit=0)[-1] == "time_limit"
    assert "no free worker" in caplog.text


def test_a_scheduler_closed_in_mid_run(expected):
    with cluster_of(1) as (cluster, client):
        assert induced(client.get_executor(), progress=lambda at: at.rules and cluster.close()) == expected
        assert cluster.status.name == "closed"


def test_a_worker_killed_in_mid_run(tmp_path):
    proposer = Fatal(tmp_path / "killed", spared=os.getpid())
    with cluster_of(1, processes=True) as (_, client):
        found = induced(client.get_executor(), proposer=proposer)
    assert proposer.killed.exists()
    assert found == induced(None, proposer="edits")


def test_ctrl_c_reaches_a_worker_and_its_work_is_kept(tmp_path, caplog):
    proposer = Patient(mirage.Grammar.load("puzzle"), tmp_path / "started")

    def press():
        wait_until(proposer.started.exists)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    finger, usual = threading.Thread(target=press), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with cluster_of(1) as (_, client):
            finger.start()
            result = mirage.induce(PUZZLE, proposer=proposer, executor=client.get_executor())
    finally:
        finger.join()
        signal.signal(signal.SIGINT, usual)
    assert (result.stop_reason, result.fit.share) == ("interrupted", 1)
    assert "Working in this process" not in caplog.text


def test_a_call_that_nobody_waits_for_is_stopped(tmp_path):
    started, stop = tmp_path / "started", Stop()
    with cluster_of(1) as (cluster, client):
        with workers(client.get_executor()) as pool:
            pool.submit(pid_once_stopped, started, stop)
            wait_until(started.exists)
        assert client.submit(abs, -1).result(LONG / 2) == 1  # on the worker's only thread
        wait_until(lambda: not cluster.scheduler.tasks)
    assert not stop()


def test_the_corpus_is_sent_once(monkeypatch, caplog):
    pairs = [(f"a{n} b{n % 7}", f"needle{n}") for n in range(90)]
    with cluster_of(1) as (_, client):
        sent, submit = [], client.submit

        def spy(*arguments, **options):
            sent.append(dumps(arguments))
            return submit(*arguments, **options)

        monkeypatch.setattr(client, "submit", spy)
        mirage.induce(pairs, tokens="words", proposer=Idle(), executor=client.get_executor())
    assert len(sent) > 16
    assert sum(b"needle77" in message for message in sent) == 1
    assert "Working in this process" not in caplog.text
