import json
import os
import signal
import subprocess
import sys

import numpy as np

from mirage.neural.options import Architecture, TrainingOptions
from mirage.neural.training import train_decomposer
from mirage.neural.weights import FORMAT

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


def test_a_run_resumes_exactly_after_ctrl_c(tmp_path, monkeypatch):
    monkeypatch.setattr("mirage.neural.training.plot_curves", lambda *_: None)
    options = TrainingOptions(
        Architecture(16, depth=1), steps=6, batch_size=8, max_length=6, validation_states=8
    )

    def interrupt(state):
        if state.step == 2:
            signal.raise_signal(signal.SIGINT)

    train_decomposer(tmp_path / "whole", options, device="cpu")
    assert train_decomposer(tmp_path / "broken", options, device="cpu", progress=interrupt).step == 3
    assert train_decomposer(tmp_path / "broken", options, device="cpu").stop_reason == "finished"
    whole, broken = (
        FORMAT.load(tmp_path / name / "model.safetensors").arrays for name in ("whole", "broken")
    )
    assert all(np.array_equal(whole[name], broken[name]) for name in whole)


def test_two_processes_train_one_model_under_torchrun(tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    train = ["-m", "mirage.cli", "train", "-o", tmp_path, "--steps", 3, "--device", "cpu", *TINY]
    done = subprocess.run(
        list(map(str, [*torchrun, "--nproc-per-node", 2, *train])),
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Trained for 3 steps") == 1
    assert FORMAT.load(tmp_path / "model.safetensors").settings["training"]["processes"] == 2


def test_a_width_that_the_heads_cannot_share_is_refused(run, tmp_path):
    result = run("train", "-o", tmp_path / "run", "--width", 30)
    assert result.exit_code == 2 and "cannot be shared" in result.stderr
    assert not (tmp_path / "run").exists()
