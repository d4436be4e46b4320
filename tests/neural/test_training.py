import json
import multiprocessing
import signal
from dataclasses import replace

import numpy as np
import torch

from mirage.neural.loop import Draw
from mirage.neural.options import Architecture, TrainingOptions
from mirage.neural.training import Decomposition, train_decomposer
from mirage.neural.weights import FORMAT
from mirage.neural.workers import map_ahead

TINY = ("--width", 16, "--depth", 2, "--batch-size", 16, "--max-length", 6, "--validation-states", 96)


def test_a_tiny_model_learns_in_seconds_and_can_be_used(run, tmp_path):
    result = run(
        "train", "-o", tmp_path, "--steps", 100, "--evaluate-every", 20, "--learning-rate", 0.01, *TINY
    )
    assert result.exit_code == 0 and "validation accuracy" in result.stderr
    first, *_, last = map(json.loads, (tmp_path / "metrics.jsonl").read_text().splitlines())
    assert last["mark_loss"] < first["mark_loss"] / 2
    assert last["validation_accuracy"] > 0.7 > first["validation_accuracy"]
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert run("solve", "--weights", tmp_path, "jump twice").stdout == "I_JUMP I_JUMP\n"


def test_a_run_resumes_exactly_after_ctrl_c_with_or_without_workers(tmp_path, monkeypatch):
    monkeypatch.setattr("mirage.neural.training.plot_curves", lambda *_: None)
    options = TrainingOptions(
        Architecture(16, depth=1), steps=6, batch_size=8, max_length=6, validation_states=8
    )

    workers, others = set(), set(multiprocessing.active_children())

    def interrupt(state):
        if state.step == 2:
            workers.update(set(multiprocessing.active_children()) - others)
            assert len(workers) == 1
            signal.raise_signal(signal.SIGINT)

    train_decomposer(tmp_path / "whole", options, device="cpu")
    helped = replace(options, workers=1)
    assert train_decomposer(tmp_path / "broken", helped, device="cpu", progress=interrupt).step == 3
    assert not set(multiprocessing.active_children()) & workers
    assert train_decomposer(tmp_path / "broken", options, device="cpu").stop_reason == "finished"
    whole, broken = (
        FORMAT.load(tmp_path / name / "model.safetensors").arrays for name in ("whole", "broken")
    )
    assert all(np.array_equal(whole[name], broken[name]) for name in whole)


def test_results_keep_their_order_when_a_worker_is_terminated():
    others, results = set(multiprocessing.active_children()), map_ahead(str, range(30), 1)
    first = [next(results) for _ in range(3)]
    (worker,) = set(multiprocessing.active_children()) - others
    worker.terminate()
    assert first + list(results) == list(map(str, range(30)))


def test_a_step_reads_nothing_back_from_the_device_and_reaches_every_parameter():
    """The meta device has no values, so whatever would wait for a GPU's raises an error there."""
    task = Decomposition(TrainingOptions(Architecture(8, depth=1), batch_size=4, max_length=6, workers=0))
    device = torch.device("meta")
    task.model.to(device)
    task.loss(next(task.batches(iter([Draw(0, 0)]), device)), device)["loss"].backward()
    assert all(weights.grad is not None for weights in task.model.parameters())


def test_a_width_that_the_heads_cannot_share_is_refused(run, tmp_path):
    result = run("train", "-o", tmp_path / "run", "--width", 30)
    assert result.exit_code == 2 and "cannot be shared" in result.stderr
    assert not (tmp_path / "run").exists()
