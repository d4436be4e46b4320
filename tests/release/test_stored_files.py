"""Files that release 0.1.0 wrote still open whole, and mean what they meant.

That release wrote the grammars, exports, models, checkpoints, logs and archives in `files/`, and gave the answers
in `answers.json`. Never write them again with later code. All the data is synthetic.

- `grammars/`: each grammar as it was saved, and as it was exported. `induced` is from `puzzle.tsv`.
- `decomposer/`, `baseline/`: the commands `DECOMPOSER` and `BASELINE`, for 40 and 200 steps. A decomposer cannot
  be much smaller, as the command fixes the size of its embeddings.
- `zeroshot/`: a data set with features 4 wide and no images, and each kind of model trained on it.
- `lists.npz`, `walk.npz`: a CSCG of two list operations, and one with actions and integer symbols.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import cscg
from mirage import Grammar, SolveError, Solver, read_corpus, zeroshot
from mirage.baselines import Baseline
from mirage.report import to_json

FILES = Path(__file__).parent / "files"
ANSWERS = json.loads((FILES / "answers.json").read_text(encoding="utf-8"))
PUZZLE, INDUCED = FILES / "puzzle.tsv", FILES / "grammars" / "induced.mirage"

DECOMPOSER = (
    "train", "--width", 4, "--depth", 1, "--batch-size", 8, "--max-length", 6, "--validation-states", 16,
    "--learning-rate", 0.02, "--evaluate-every", 20,
)  # fmt: skip
BASELINE = (
    "baseline", "train", PUZZLE, "--library", INDUCED, "--width", 8, "--heads", 2, "--layers", 1,
    "--feed-forward", 8, "--dropout", 0, "--batch-size", 14, "--learning-rate", 0.02, "--warmup", 5,
    "--evaluate-every", 100,
)  # fmt: skip


@pytest.fixture(params=ANSWERS["grammars"])
def name(request):
    return request.param


@pytest.fixture(params=["as stored", "saved again"])
def grammar(request, name, tmp_path):
    """A stored grammar, and the same after a trip through whatever format is written now."""
    loaded = Grammar.load(FILES / "grammars" / f"{name}.mirage")
    if request.param == "as stored":
        return loaded
    loaded.save(tmp_path / "again.mirage")
    return Grammar.load(tmp_path / "again.mirage")


def stored_export(name):
    return json.loads((FILES / "grammars" / f"{name}.json").read_text(encoding="utf-8"))


def known_part(new, old):
    """`new` without the keys that `old` lacks, which a reader of `old` would pass over."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: known_part(value, old[key]) for key, value in new.items() if key in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(known_part, new, old))
    return new


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_every_stored_grammar_has_its_export_and_its_answers():
    expected = {f"{name}.{suffix}" for name in ANSWERS["grammars"] for suffix in ("mirage", "json")}
    assert {path.name for path in (FILES / "grammars").iterdir()} == expected


def test_a_grammar_gives_the_same_answers(grammar, name):
    commands, outputs = zip(*ANSWERS["grammars"][name], strict=True)
    assert grammar.solve_many(commands) == list(outputs)
    for command, output in zip(commands, outputs, strict=True):
        if output is None:
            with pytest.raises(SolveError):
                grammar.solve(command)
        else:
            assert grammar.solve(command) == output


def test_a_grammar_keeps_its_rules_support_evidence_and_history(grammar, name):
    old = stored_export(name)
    rules = old["primitives"] + [schema for level in old["levels"] for schema in level["schemas"]]
    assert [(rule.fixed, rule.support) for rule in grammar.rules] == [
        (rule["fixed"], rule["support"]) for rule in rules
    ]
    assert [(level.associativity, len(level.schemas)) for level in grammar.precedence.levels] == [
        (level["associativity"], len(level["schemas"])) for level in old["levels"]
    ]
    counts = [(pair["for"], pair["against"]) for pair in old["evidence"]]
    assert [(pair.count, pair.against) for pair in grammar.precedence.evidence] == counts
    assert len(grammar.precedence.undecided) == counts.count((0, 0))
    fields = ("round", "proposer", "size", "error", "explained")
    assert [{field: getattr(step, field) for field in fields} for step in grammar.history] == old["history"]


def test_a_grammar_still_exports_as_json_version_1(grammar, name):
    old, new = stored_export(name), json.loads(to_json(grammar))
    assert (new["format"], new["version"]) == ("mirage-grammar", 1)
    for level in old["levels"] + new["levels"]:
        for schema in level["schemas"]:
            assert "->" in schema.pop("text")  # its spelling follows the grammar format
    assert known_part(new, old) == old


@pytest.mark.parametrize("weights", ["decomposer", "decomposer/model.safetensors"])
def test_a_decomposer_is_as_confident_as_it_was(weights):
    grammar = Grammar.load(INDUCED)
    solver = Solver(grammar, engine="dual", weights=FILES / weights)
    for command, confidences in ANSWERS["decomposer"].items():
        assert solver.solve(command) == grammar.solve(command)
        passes = solver.trace(command).passes
        assert [one.confidence for one in passes] == pytest.approx(confidences, abs=1e-3)


@pytest.mark.parametrize("last", [False, True], ids=["model", "checkpoint"])
def test_a_baseline_gives_the_same_answers_right_or_wrong(last):
    model = Baseline.load(FILES / "baseline", last=last, device="cpu")
    assert model.solve_many(ANSWERS["baseline"]) == list(ANSWERS["baseline"].values())
    assert model.score(read_corpus(PUZZLE)).accuracy == pytest.approx(12 / 14)


@pytest.mark.parametrize(("kind", "command"), [("decomposer", DECOMPOSER), ("baseline", BASELINE)])
def test_a_checkpoint_resumes(run, tmp_path, kind, command):
    folder = shutil.copytree(FILES / kind, tmp_path / kind)
    log = records((folder / "metrics.jsonl").read_text(encoding="utf-8"))
    steps = log[-1]["step"] + 1
    result = run(*command, "-o", folder, "--steps", steps, "--device", "cpu", "--quiet")
    assert result.exit_code == 0, result.output

    *kept, added = records((folder / "metrics.jsonl").read_text(encoding="utf-8"))
    assert known_part(kept, log) == log
    assert added["step"] == steps and added.keys() >= log[-1].keys()

    # One step moves the weights only a little, and the optimiser counts on from where it was.
    before, after = (load_file(place / "checkpoint.safetensors") for place in (FILES / kind, folder))
    moved = {key: np.abs(after[key] - before[key]).max() for key in before}
    assert 0 < max(moved[key] for key in moved if key.startswith("model.")) < 0.01
    assert {moved[key] for key in moved if key.endswith(".step")} == {1}


@pytest.mark.parametrize("kind", ANSWERS["zeroshot"])
def test_a_zero_shot_model_scores_and_predicts_the_same(run, kind):
    folder, old = FILES / "zeroshot", ANSWERS["zeroshot"][kind]
    model, usual = folder / f"{kind}.safetensors", ("--json", "--device", "cpu")
    scores = json.loads(run("zeroshot", "eval", model, folder, *usual).stdout)
    assert known_part(scores, old["eval"]) == pytest.approx(old["eval"])

    image, features = old["predict"][0]["image"], folder / "features.t7"
    printed = run("zeroshot", "predict", model, image, "--features", features, "--top", 2, *usual).stdout
    expected = [pytest.approx(line, abs=1e-4) for line in old["predict"]]
    assert known_part(records(printed), old["predict"]) == expected

    loaded = zeroshot.Model.load(model)
    assert (loaded.options.model, loaded.extractor) == (kind, zeroshot.Extractor("microsoft/resnet-18", 96))


def test_a_feature_file_opens_whole():
    features = zeroshot.Dataset.load(FILES / "zeroshot").features
    old = ANSWERS["features"]
    assert list(features.values.shape) == old["shape"]
    assert features.values.sum(0).tolist() == pytest.approx(old["sums"], abs=1e-3)


def test_a_graph_with_actions_gives_the_same_likelihood_and_path():
    model, old = cscg.load(FILES / "walk.npz"), ANSWERS["cscg"]
    walk = [0, 1, 1, 0], ["left", "right", "left"]
    assert model.log_likelihood(*walk) == pytest.approx(old["log_likelihood"])
    assert list(model.decode(*walk).states) == old["states"]


@pytest.mark.parametrize(("operation", "output"), [("reverse", "ZYX"), ("rotate", "YZX")])
def test_a_learned_graph_still_rebinds(operation, output):
    prompt = [operation, "X", "Y", "Z", "="]
    assert cscg.rebind(cscg.load(FILES / "lists.npz"), prompt).complete(prompt, stop=".") == tuple(output)
