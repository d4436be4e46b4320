"""The training loop and its files, on a small regression."""

import gc
import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import safetensors.torch
import torch

from mirage.cli.main import main
from mirage.errors import FileError, MirageError, ModelError
from mirage.neural.curves import Panel, plot_curves
from mirage.neural.devices import seeded
from mirage.neural.loop import Draw, Schedule, TrainingTask, train
from mirage.neural.weights import FORMAT as DECOMPOSER
from mirage.storage import Format

FORMAT = Format("regression", 2)
SCHEDULE = Schedule(12, learning_rate=0.05, warmup=2, decay=0.5, evaluate_every=4)


class Regression(TrainingTask):
    """Learn to sum three numbers. With `ranks`, one process takes the batches of several."""

    format = FORMAT

    def __init__(self, dropout=0.2, scores=(), ranks=None):
        with seeded(0):
            self.model = torch.nn.Sequential(torch.nn.Dropout(dropout), torch.nn.Linear(3, 1))
        self.settings, self.scores, self.ranks = {"dropout": dropout}, scores, ranks
        self.select_by = ("score",) if scores else ()

    def batches(self, draws, device):
        yield from draws

    def loss(self, draw, device):
        draws = [replace(draw, rank=rank) for rank in self.ranks or [draw.rank]]
        inputs = (
            torch.cat([torch.tensor(each.rng().normal(size=(8, 3))) for each in draws]).float().to(device)
        )
        return {"loss": (self.model(inputs)[:, 0] - inputs.sum(1)).square().mean()}

    def evaluate(self, device, notes):
        notes["calls"] = notes.get("calls", torch.tensor(0)) + 1
        return {"calls": int(notes["calls"])} | (
            {"score": self.scores[notes["calls"] - 1]} if self.scores else {}
        )


def fit(task, folder, schedule=SCHEDULE, stop_at=None, by=signal.SIGINT):
    def progress(state):
        if state.step + 1 == stop_at:
            signal.raise_signal(by)

    return train(task, schedule, folder, device="cpu", progress=progress)


def weights(folder):
    return {name: value.tolist() for name, value in FORMAT.load(folder / "model.safetensors").arrays.items()}


def log(folder):
    records = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return [{name: value for name, value in record.items() if "seconds" not in name} for record in records]


def test_it_learns_in_silence_and_logs_each_evaluation(tmp_path, capsys):
    state = fit(Regression(0.0), tmp_path, Schedule(70, 0.1, evaluate_every=30))
    assert state.stop_reason == "finished"
    assert [record["step"] for record in log(tmp_path)] == [30, 60, 70]
    assert weights(tmp_path)["1.weight"][0] == pytest.approx([1, 1, 1], abs=0.1)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(("step", "by"), [(2, signal.SIGINT), (4, signal.SIGINT), (7, signal.SIGTERM)])
def test_an_interrupted_run_resumes_exactly(tmp_path, step, by):
    handler = signal.getsignal(by)
    fit(Regression(), tmp_path / "whole")
    state = fit(Regression(), tmp_path / "parts", stop_at=step, by=by)
    assert (state.stop_reason, state.step) == ("interrupted", step)
    assert weights(tmp_path / "parts") != weights(tmp_path / "whole")
    assert signal.getsignal(by) is handler
    assert fit(Regression(), tmp_path / "parts").stop_reason == "finished"
    assert weights(tmp_path / "parts") == weights(tmp_path / "whole")
    assert log(tmp_path / "parts") == log(tmp_path / "whole")


def test_the_best_model_is_kept_across_a_resume(tmp_path):
    constant, scores = replace(SCHEDULE, decay=0.0), (0.1, 0.9, 0.5)
    fit(Regression(), tmp_path / "short", replace(constant, steps=8))
    fit(Regression(scores=scores), tmp_path / "long", constant, stop_at=10)
    assert fit(Regression(scores=scores), tmp_path / "long", constant).best["step"] == 8
    assert weights(tmp_path / "long") == weights(tmp_path / "short")


def test_a_finished_run_can_be_extended_but_not_changed(tmp_path):
    fit(Regression(), tmp_path)
    before = weights(tmp_path)
    with pytest.raises(ModelError, match=r"its dropout was 0\.2, not 0\.3"):
        fit(Regression(0.3), tmp_path)
    with pytest.raises(ModelError, match="its seed was 0, not 1"):
        fit(Regression(), tmp_path, replace(SCHEDULE, seed=1))
    assert fit(Regression(), tmp_path).step == 12
    assert weights(tmp_path) == before
    assert fit(Regression(), tmp_path, replace(SCHEDULE, steps=16)).step == 16
    assert weights(tmp_path) != before


def test_other_peoples_files_are_left_alone(tmp_path):
    (tmp_path / "model.safetensors").write_text("precious")
    with pytest.raises(ModelError, match="no checkpoint"):
        fit(Regression(), tmp_path)
    with pytest.raises(FileError, match="cannot be used as a folder"):
        fit(Regression(), tmp_path / "model.safetensors")
    assert (tmp_path / "model.safetensors").read_text() == "precious"


def test_divergence_is_an_error_and_spares_the_checkpoint(tmp_path):
    class Diverging(Regression):
        def loss(self, draw, device):
            return {"loss": super().loss(draw, device)["loss"] / (draw.step - 5)}

    with pytest.raises(MirageError, match="diverged at step 6"):
        fit(Diverging(), tmp_path)
    assert FORMAT.load(tmp_path / "model.safetensors").settings["record"]["step"] == 4


def test_losses_are_read_back_once_in_ten_steps_and_all_are_logged(tmp_path, monkeypatch):
    class Counting(Regression):
        def loss(self, draw, device):
            return super().loss(draw, device) | {"number": torch.tensor(draw.step)}

    reads, tolist = [], torch.Tensor.tolist
    monkeypatch.setattr(torch.Tensor, "tolist", lambda table: reads.append(len(table)) or tolist(table))
    fit(Counting(), tmp_path, Schedule(25))
    assert reads == [1, 10, 10, 4]
    assert log(tmp_path)[0]["number"] == 12


def test_the_rate_rises_holds_and_falls():
    rates = [Schedule(10, 1.0, warmup=2, decay=0.4).share(step) for step in range(10)]
    assert rates == [0.5, 1, 1, 1, 1, 1, 1, 0.75, 0.5, 0.25]


def test_each_seed_step_and_rank_has_its_own_batch():
    draws = [Draw(seed, step, rank, 2) for seed in (0, 1) for step in (0, 1) for rank in (0, 1)]
    assert len({draw.rng().random() for draw in draws + draws}) == len(draws)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """The folder and the output of two processes that torchrun starts on this file. They do the work of two tests,
    since loading torch takes longer than either.
    """
    folder = tmp_path_factory.mktemp("team")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    done = subprocess.run(
        [*torchrun, "--nproc-per-node", "2", __file__, folder],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return folder, done.stdout


def work_in_a_team(folder):
    """`mirage train`, which connects the team itself; and then the loop, in a team that is connected already."""
    tiny = "--steps 3 --width 16 --depth 2 --batch-size 16 --max-length 6 --validation-states 96"
    main(["train", "-o", str(folder / "model"), "--device", "cpu", *tiny.split()], standalone_mode=False)
    store = torch.distributed.FileStore(str(folder / "store"), 2)
    torch.distributed.init_process_group("gloo", store=store, rank=int(os.environ["RANK"]), world_size=2)
    fit(Regression(0.0), folder / "two")
    gc.collect()  # as `Team.connected` does, and for its reason
    torch.distributed.destroy_process_group()


def test_two_processes_train_one_model_under_torchrun(team):
    folder, printed = team
    assert printed.count("Trained for 3 steps") == 1
    assert DECOMPOSER.load(folder / "model" / "model.safetensors").settings["training"]["processes"] == 2


def test_two_processes_equal_one_with_both_batches(team, tmp_path):
    two = team[0] / "two"
    fit(Regression(0.0, ranks=[0, 1]), tmp_path / "one")
    assert weights(two)["1.weight"][0] == pytest.approx(weights(tmp_path / "one")["1.weight"][0])
    assert log(two) == [pytest.approx(record, rel=1e-5) for record in log(tmp_path / "one")]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "cannot be read"),
        (lambda path: path.write_bytes(b""), "truncated"),
        (lambda path: path.write_bytes(path.read_bytes()[:-3]), "truncated"),
        (lambda path: safetensors.torch.save_file({"w": torch.ones(1)}, path), "not written by MIRAGE"),
        (lambda path: Format("other").save(path, {}, {}), "holds a other, where a regression is needed"),
        (lambda path: Format("regression", 3).save(path, {}, {}), "version 3.*up to version 2; upgrade"),
        (lambda path: FORMAT.save(path, {}, {}), "weight is absent in the file"),
        (lambda path: FORMAT.save(path, {"weight": torch.ones(1, 2)}, {}), r"\(1, 2\) in the file.*\(1, 3\)"),
        (lambda path: FORMAT.save(path, {"weight": torch.ones(1, 3) / 0}, {}), "not finite"),
    ],
)
def test_a_bad_file_gets_a_clear_error(tmp_path, spoil, message):
    path, model = tmp_path / "weights.safetensors", torch.nn.Linear(3, 1, bias=False)
    FORMAT.save(path, model.state_dict(), {})
    FORMAT.load(path).restore(model)
    spoil(path)
    with pytest.raises(ModelError, match=message) as caught:
        FORMAT.load(path).restore(model)
    assert caught.value.source == str(path)


def test_curves_draw_only_what_was_logged(tmp_path):
    panels = [Panel("Loss", {"loss": "training"}, logarithmic=True), Panel("Absent", {"other": "other"})]
    history = [{"step": 1, "loss": 1.0}, {"step": 2, "loss": 0.5}]
    plot_curves(history, panels, tmp_path / "curves.svg")
    picture = (tmp_path / "curves.svg").read_text()
    assert "Loss" in picture
    assert "Absent" not in picture


if __name__ == "__main__":
    work_in_a_team(Path(sys.argv[1]))
