"""Training and scoring baselines, from the library and from the command line."""

import json
import signal
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch

from mirage.baselines import Baseline, Options, train_baseline
from mirage.baselines.baseline import FORMAT
from mirage.baselines.batches import POOL, BatchSampler
from mirage.baselines.library import library_tokens
from mirage.corpus import write_corpus
from mirage.errors import CorpusError, ModelError
from mirage.grammar import Grammar

TINY = Options(width=32, heads=2, layers=1, feed_forward=32, batch_size=32, learning_rate=6e-3, warmup=10)
TINY = replace(TINY, optimiser="muon", decay=0.6)
BRIEF = replace(TINY, steps=6, evaluate_every=2)
FLAGS = ("--steps", 2, "--batch-size", 4, "--width", 8, "--layers", 1)
PAIRS = [
    (" ".join(words), " ".join(words).upper())
    for length in (1, 2, 3)
    for words in product("abcd", repeat=length)
]
HELD_OUT = PAIRS[22::7]
SEEN = [pair for pair in PAIRS if pair not in HELD_OUT]
IMPOSSIBLE = [("a", "B A D D"), ("b", "NOVEL")]
GRAMMAR = "mirage-grammar 1\nprimitives\n  a -> A\nlevel right\n  $x b $y -> $y[1:] B $x\n"


@pytest.fixture(autouse=True)
def undrawn(monkeypatch, request):
    """Drawing takes longer than these runs do, so only one test draws."""
    if "picture" not in request.node.name:
        monkeypatch.setattr("mirage.baselines.training.plot_curves", lambda *_: None)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    # With two heads, rounding that differs between CPUs decides whether it generalises.
    options = replace(TINY, heads=4, steps=160, evaluate_every=20, dropout=0.0)
    folder = tmp_path_factory.mktemp("run")
    return folder, train_baseline(SEEN, folder, options, valid=HELD_OUT + IMPOSSIBLE, iid=SEEN, device="cpu")


@pytest.fixture
def corpus(tmp_path):
    write_corpus(tmp_path / "pairs.tsv", PAIRS)
    return tmp_path / "pairs.tsv"


def same_weights(first, second):
    return all(map(torch.equal, first.network.parameters(), second.network.parameters()))


def test_a_tiny_model_learns_and_generalises(trained):
    folder, state = trained
    assert state.history[0]["iid_accuracy"] < 0.5
    assert Baseline.load(folder, last=True).score(SEEN).accuracy > 0.95
    assert Baseline.load(folder).score(HELD_OUT).accuracy > 0.8
    assert Baseline.load(folder).solve_many(["c a", ["b"]]) == ["C A", "B"]


def test_the_kept_model_is_the_best_on_validation_by_real_decoding(trained):
    folder, state = trained
    best = max(record["valid_accuracy"] for record in state.history)
    assert Baseline.load(folder).score(HELD_OUT + IMPOSSIBLE).accuracy == best == state.best["valid_accuracy"]


def test_the_loss_is_split_with_hindsight(trained):
    _, state = trained
    ever, never = len(HELD_OUT), len(IMPOSSIBLE)
    for record in state.history:
        whole = (ever * record["ever_right_loss"] + never * record["never_right_loss"]) / (ever + never)
        assert whole == pytest.approx(record["valid_loss"], rel=1e-4)
    first, last = state.history[0], state.history[-1]
    assert last["ever_right_loss"] < first["ever_right_loss"]
    assert last["never_right_loss"] > first["never_right_loss"]


@pytest.mark.parametrize("optimiser", ["muon", "adam"])
def test_with_no_validation_set_the_last_model_is_kept_and_resume_is_exact(tmp_path, optimiser):
    options = replace(BRIEF, optimiser=optimiser)

    def interrupt(state):
        if state.step == 2:
            signal.raise_signal(signal.SIGINT)

    train_baseline(PAIRS, tmp_path / "whole", options, device="cpu")
    assert train_baseline(PAIRS, tmp_path / "parts", options, device="cpu", progress=interrupt).step == 3
    assert not same_weights(Baseline.load(tmp_path / "parts"), Baseline.load(tmp_path / "whole"))
    train_baseline(PAIRS, tmp_path / "parts", options, device="cpu")
    assert same_weights(Baseline.load(tmp_path / "parts"), Baseline.load(tmp_path / "whole", last=True))


@pytest.mark.parametrize("optimiser", ["muon", "adam"])
def test_weight_decay_shrinks_every_weight_by_the_same_share(tmp_path, optimiser):
    options = replace(TINY, optimiser=optimiser, steps=1, warmup=0, decay=0.0, learning_rate=0.01)
    train_baseline(PAIRS, tmp_path / "free", options, device="cpu")
    train_baseline(PAIRS, tmp_path / "decayed", replace(options, weight_decay=10.0), device="cpu")
    free, decayed = Baseline.load(tmp_path / "free"), Baseline.load(tmp_path / "decayed")
    untrained = replace(free)
    for start, without, shrunk in zip(
        *(m.network.parameters() for m in (untrained, free, decayed)), strict=True
    ):
        torch.testing.assert_close(without - shrunk, 0.1 * start)


def beta2_of(folder):
    return FORMAT.load(folder / "model.safetensors").settings["training"]["betas"][1]


@pytest.mark.parametrize(("batch_size", "expected"), [(1, 0.999), (2, 0.98)])
def test_adam_remembers_longer_if_a_token_is_in_under_one_batch_in_50(tmp_path, batch_size, expected):
    train_baseline([*PAIRS, ("rare", "A")], tmp_path, replace(TINY, steps=1, batch_size=batch_size))
    assert beta2_of(tmp_path) == expected


def test_a_run_goes_on_with_the_beta2_it_began_with(tmp_path):
    train_baseline(PAIRS, tmp_path, replace(TINY, steps=1, beta2=0.9))
    assert train_baseline(PAIRS, tmp_path, replace(TINY, steps=2)).step == 2
    assert beta2_of(tmp_path) == 0.9
    with pytest.raises(ModelError, match="its betas was"):
        train_baseline(PAIRS, tmp_path, replace(TINY, steps=3, beta2=0.95))


def test_with_no_end_token_a_model_needs_the_oracle(tmp_path, run, corpus):
    train_baseline(PAIRS, tmp_path / "run", replace(TINY, steps=80, end_token=False, dropout=0.0))
    told = run("baseline", "eval", tmp_path / "run", corpus, "--json", "--oracle-length")
    untold = run("baseline", "eval", tmp_path / "run", corpus, "--json")
    assert json.loads(told.stdout)["accuracy"] > 0.8
    assert json.loads(untold.stdout)["accuracy"] == 0
    assert "pass --oracle-length" in untold.stderr


@pytest.mark.parametrize("count", [5, 64, 100])
def test_batches_cover_the_examples_evenly_in_any_order_of_asking(count):
    lengths = np.arange(count) % 17
    steps = POOL * count
    batches = [BatchSampler(lengths, 4, seed=0).rows(step) for step in range(steps)]
    assert np.bincount(np.concatenate(batches)).tolist() == [4 * POOL] * count
    sampler = BatchSampler(lengths, 4, seed=0)
    assert all((sampler.rows(step) == batches[step]).all() for step in reversed(range(steps)))
    assert np.mean([np.ptp(lengths[rows]) for rows in batches]) < 4


def test_the_library_is_written_in_the_corpus_tokens():
    expected = "a|<->>|A|<;>|<level right>|<$0>|b|<$1>|<->>|<$1>|<1:None:1>|B|<$0>|<;>"
    assert library_tokens(Grammar.parse(GRAMMAR)) == expected.split("|")


def test_the_library_is_stored_with_the_model(tmp_path, run, corpus):
    (tmp_path / "g.mirage").write_text(GRAMMAR)
    run("baseline", "train", corpus, "-o", tmp_path / "run", "--library", tmp_path / "g.mirage", *FLAGS)
    (tmp_path / "g.mirage").unlink()
    baseline = Baseline.load(tmp_path / "run")
    context = baseline.vocabulary.decode(baseline.network.context[0].tolist())
    assert context == library_tokens(Grammar.parse(GRAMMAR))


def test_an_example_too_long_is_named(tmp_path):
    with pytest.raises(CorpusError, match="line 2: this example has 3,000 tokens"):
        train_baseline([("a", "A"), ("a " * 3000, "A")], tmp_path, BRIEF)


def test_train_leaves_a_model_a_log_and_a_picture(tmp_path, run, corpus):
    result = run("baseline", "train", corpus, "-o", tmp_path / "run", "--variant", "universal", *FLAGS)
    assert result.exit_code == 0
    assert "step 2: loss" in result.stderr
    assert "Kept the model of step 2" in result.stdout
    assert (tmp_path / "run" / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((tmp_path / "run" / "metrics.jsonl").read_text())["step"] == 2
    assert Baseline.load(tmp_path / "run").options.variant == "universal"


def test_eval_prints_the_json_of_mirage_eval(tmp_path, run, trained):
    test = tmp_path / "test.tsv"
    write_corpus(test, [("a b", "A B"), ("c", "C"), ("d", "NOVEL"), ("b", "B B")])
    (tmp_path / "g.mirage").write_text(GRAMMAR)
    ours = json.loads(run("baseline", "eval", trained[0], test, "--json", "--errors").stdout)
    theirs = json.loads(run("eval", "-g", tmp_path / "g.mirage", test, "--json", "--errors").stdout)
    assert (ours["total"], ours["correct"], ours["accuracy"]) == (4, 2, 0.5)
    assert [(error["line"], error["output"]) for error in ours["errors"]] == [(3, "D"), (4, "B")]
    assert ours.keys() == theirs.keys()


def test_eval_counts_the_words_that_training_lacked(tmp_path, run, trained):
    write_corpus(tmp_path / "test.tsv", [("a y z", "A"), ("z b", "NOVEL")])
    result = json.loads(run("baseline", "eval", trained[0], tmp_path / "test.tsv", "--json").stdout)
    assert list(result["unseen"].items()) == [("z", 2), ("y", 1)]


def test_scoring_on_the_validation_set_is_pointed_out(tmp_path, run, trained, corpus):
    write_corpus(tmp_path / "valid.tsv", HELD_OUT + IMPOSSIBLE)
    assert "was selected on these" in run("baseline", "eval", trained[0], tmp_path / "valid.tsv").stderr
    assert run("baseline", "eval", trained[0], corpus).stderr == ""


def test_alternating_lines_are_read_as_characters(tmp_path, run):
    sums = tmp_path / "sums.txt"
    sums.write_text("What is 12 + 3?\n15\nAdd -4 and 1.\n-3\n")
    run("baseline", "train", sums, "--format", "alternating", "-o", tmp_path / "run", *FLAGS)
    assert set(Baseline.load(tmp_path / "run").vocabulary.tokens) == set("Whatis12+3?5Add-4and1.")
    result = run("baseline", "eval", tmp_path / "run", sums, "--format", "alternating", "--json")
    assert json.loads(result.stdout)["total"] == 2


def test_cfq_trains_validates_and_scores_on_the_three_parts_of_a_split(tmp_path, run):
    data, split = tmp_path / "dataset.json", tmp_path / "mcd1.json"
    records = [
        {
            "questionPatternModEntities": f"Did M0 verb{n} M1",
            "sparqlPatternModEntities": f"ASK {{\nM0 p{n} M1\n}}",
        }
        for n in range(6)
    ]
    data.write_text(json.dumps(records))
    split.write_text(json.dumps({"trainIdxs": [0, 2], "devIdxs": [1], "testIdxs": [3, 4, 5]}))
    cfq = ("--format", "cfq", "--cfq-split", split)
    run("baseline", "train", data, "--valid", data, *cfq, "-o", tmp_path / "run", *FLAGS)
    assert [word for word in Baseline.load(tmp_path / "run").vocabulary.tokens if "verb" in word] == [
        "verb0",
        "verb2",
    ]
    assert json.loads(run("baseline", "eval", tmp_path / "run", data, *cfq, "--json").stdout)["total"] == 3
    assert "selected on" in run("baseline", "eval", tmp_path / "run", data, *cfq, "--cfq-part", "dev").stderr


def test_mistakes_of_use_exit_2_and_say_why(tmp_path, run, corpus):
    folder = tmp_path / "run"
    run("baseline", "train", corpus, "-o", folder, *FLAGS)
    write_corpus(tmp_path / "other.tsv", PAIRS[:-1])
    for arguments, message in [
        (("eval", tmp_path / "absent", corpus), "no such folder"),
        (("eval", tmp_path, corpus), "model.safetensors: cannot be read"),
        (("train", tmp_path / "other.tsv", "-o", folder, *FLAGS), "it differs in its training set"),
        (("train", corpus, "-o", folder, *FLAGS, "--variant", "plain"), "was relative-universal, not plain"),
        (("train", corpus, "-o", folder, *FLAGS, "--weight-decay", 0.1), "its weight decay was 0.0, not 0.1"),
        (("train", corpus, "-o", folder, "--weight-decay", 500), "below 1 / the learning rate"),
        (("train", corpus, "-o", folder, "--beta2", "nan"), "beta2 must be"),
        (("train", corpus, "-o", folder, "--width", 30), "multiple of the 4 heads"),
        (("train", corpus, "-o", folder, "--device", "abacus"), "no device 'abacus'"),
        (("train", corpus, "-o", folder, "--tokens", "[0-9]"), "no output has a token"),
    ]:
        result = run("baseline", *arguments)
        assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_a_library_with_glue_is_cut_like_the_corpus_and_keeps_its_spacing(tmp_path, run):
    rules = "mirage-grammar 2\ntokens punctuation\ncopy-through\nlevel left\n call $x -> dial($x);"
    (tmp_path / "g.mirage").write_text(rules)
    (corpus := tmp_path / "calls.tsv").write_text("call Al\tdial(Al);\ncall Bo\tdial(Bo);\n")
    result = run(
        "baseline", "train", corpus, "-o", tmp_path / "run", "--library", tmp_path / "g.mirage", *FLAGS
    )
    assert result.exit_code == 0, result.output
    model = Baseline.load(tmp_path / "run")
    assert " ".join(model.library) == "<level left> call <$0> <->> dial ( <glue> <$0> <glue> ) ; <;>"
    assert model.tokenizer.join(["dial", "(", "Al", ")", ";"]) == "dial(Al);"
