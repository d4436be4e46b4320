"""A program written against the manual of release 0.1.0 still runs.

Names and flags are spelt out here, not read from the code or the manual, which change together. Induced grammars
are judged by their answers, since another learner may find other rules.
"""

import inspect
import json
import math
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

import cscg
import mirage
from mirage import corpus, zeroshot
from mirage.baselines import Baseline, Options, train_baseline
from mirage.engine import EpisodicMemory, SchemaLibrary
from mirage.grammar import Level, Ordering, Precedence, Primitive, Ref, Schema, Slot, Term, Tokenizer
from mirage.report import report_html, show, to_json, to_python

FILES = Path(__file__).parent / "files"
ORDERS = [
    ("step", "STEP"),
    ("spin", "SPIN"),
    ("wave", "WAVE"),
    ("step twice", "STEP STEP"),
    ("wave twice", "WAVE WAVE"),
    ("step then spin", "STEP SPIN"),
    ("spin then wave", "SPIN WAVE"),
    ("step after wave", "WAVE STEP"),
    ("wave after spin", "SPIN WAVE"),
]
NEW = {"spin twice": "SPIN SPIN", "wave then step": "WAVE STEP", "spin after step": "STEP SPIN"}
DIGITS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
SUMS = [(word, str(number)) for word, number in DIGITS.items()] + [
    (f"{a} plus {b}", str(DIGITS[a] + DIGITS[b])) for a in DIGITS for b in DIGITS if a < b
]
RULES = """mirage-grammar 1
primitives
  step -> STEP
  spin -> SPIN
  wave -> WAVE
level left
  $x twice -> $x $x
level left
  $x then $y -> $x $y
  $x after $y -> $y $x
"""
UNFINISHED = RULES.replace("  wave -> WAVE\n", "  bow -> BOW @fixed\n")
STOP_REASONS = {"all_explained", "no_improvement", "round_limit", "time_limit", "interrupted"}


def answers(solver, expected=NEW):
    return dict(zip(expected, solver.solve_many(list(expected)), strict=True))


@pytest.fixture(scope="module")
def rules():
    return mirage.Grammar.parse(RULES)


# Names and arguments

# Each callable's arguments: before `*`, in this order or by name; after it, by name. None for other names.
NAMES = {
    "mirage": {
        "induce": "pairs seed time_limit * tokens values ignore_case proposer start executor progress",
        "ask": "pairs pool n seed",
        "read_corpus": "source * input_column output_column format cfq_split cfq_part",
        "SchemaInducer": "seed time_limit tokens values ignore_case proposer",
        "Solver": "grammar engine weights * seed",
        "Inverter": "grammar",
        "Grammar": "primitives precedence * brackets copy_through values tokenizer",
        **dict.fromkeys(("Result", "Proposer", "MirageError", "SolveError")),
        **dict.fromkeys(("CorpusError", "GrammarError", "ModelError")),
    },
    "mirage.grammar": {
        "Primitive": "phrase value * categories fixed support",
        "Schema": "pattern template * category fixed support",
        "Slot": "accepts name",
        "Ref": "slot start stop step",
        "Term": "coefficient slots",
        "Level": "schemas associativity",
        "Precedence": "levels evidence",
        "Ordering": "first second count against",
        "Tokenizer": "tokens * joiner glue_before glue_after ignore_case unicode_form",
    },
    "mirage.corpus": {
        "Corpus": None,
        "read_corpus": "source",
        "as_corpus": "pairs",
        "check_corpus": "corpus * ignore_case",
        "read_commands": "source",
        "write_corpus": "path pairs * format",
        "format_pairs": "pairs format",
        "append_examples": "path pairs * input_column output_column format",
        "check_appendable": "path * input_column output_column format",
        "split_at_random": "corpus * test_share seed",
        "split_by_length": "corpus cutoff * side test_share",
        "split_by_primitive": "corpus * primitive_share",
        "split_by_phrase": "corpus",
        "without_phrases": "corpus",
    },
    "mirage.engine": {"SchemaLibrary": "grammar", "EpisodicMemory": "library"},
    "mirage.report": {
        "show": "grammar format parts",
        "report_html": "grammar pairs",
        "to_python": "grammar",
        "to_json": "grammar",
    },
    "mirage.baselines": {
        "Baseline": None,
        "Options": "* variant embedding end_token width heads layers steps batch_size optimiser seed",
        "train_baseline": "pairs folder options * valid iid library device",
    },
    "mirage.zeroshot": {
        **dict.fromkeys(("Dataset", "Model")),
        "Options": "* model epochs negatives concept_drop seed",
        "Extractor": "name size",
        "train": "dataset options * embeddings",
        "evaluate": "model dataset",
        "extract_features": "folder extractor",
        "image_features": "paths extractor",
    },
    "cscg": {
        "CSCG": "clones transitions initial actions",
        "learn_em": "model sequences actions * pseudocount learn_initial iterations tolerance progress",
        "learn_viterbi": "model sequences actions * pseudocount learn_initial iterations tolerance progress",
        "learn_emissions": "model sequences actions * pseudocount tied iterations tolerance progress",
        "merge_clones": "model sequences actions * price",
        "split_clones": "model seed",
        "rebind": "model prompt actions * slots pseudocount threshold",
        "save": "model path",
        "load": "path",
        **dict.fromkeys(("Training", "CSCGError", "ZeroProbabilityError", "UnknownSymbolError")),
    },
}


@pytest.mark.parametrize("package", NAMES)
def test_names_and_their_arguments(package):
    for name, arguments in NAMES[package].items():
        thing = getattr(import_module(package), name)
        assert callable(thing), name
        if arguments:
            ordered, _, named = (part.split() for part in arguments.partition("*"))
            signature = inspect.signature(thing)
            bound = signature.bind_partial(*ordered, **{argument: argument for argument in named})
            assert bound.arguments == {argument: argument for argument in ordered + named}, name


# Inducing


def test_induce_and_its_result(capsys):
    seen = []
    result = mirage.induce(iter(ORDERS), seed=1, time_limit=60, progress=seen.append)
    assert isinstance(result, mirage.Result) and isinstance(result.grammar, mirage.Grammar)
    assert answers(result.grammar) == NEW
    assert (result.fit.explained, result.fit.total, result.fit.share) == (9, 9, 1)
    assert (result.unexplained, result.held_out, result.stop_reason) == ([], None, "all_explained")
    last = result.history[-1]
    assert last.round >= 0 and isinstance(last.proposer, str)
    assert last.size > 0 and (last.error, last.explained) == (0, 9)
    best = result.front[-1]
    assert (best.errors, best.rules) == (0, len(best.grammar.rules))
    assert (seen[-1].tokens, seen[-1].fit.share) == ("words", 1)
    assert seen[-1].round >= 0 and seen[-1].rules > 0
    assert capsys.readouterr() == ("", "")


def test_a_wrong_label_is_listed_and_a_large_corpus_has_a_held_out_fit():
    pairs = [(f"{a} after {b}", f"{b} {a}".upper()) for a in "abcdefghijk" for b in "abcdefghijk"]
    pairs += [(a, a.upper()) for a in "abcdefghijk"]
    pairs[1] = ("a after b", "K K C")
    result = mirage.induce(pairs)
    (wrong,) = result.unexplained
    assert (wrong.line, wrong.input, wrong.output, wrong.expected) == (2, "a after b", "K K C", "B A")
    assert result.stop_reason in STOP_REASONS - {"all_explained"}
    assert result.held_out.share == result.held_out.explained / result.held_out.total > 0.8


def test_token_lists_case_and_an_executor():
    pairs = [(command.title().split(), output.split()) for command, output in ORDERS]
    options = {"tokens": "words", "values": "tokens", "ignore_case": True}
    with ThreadPoolExecutor(2) as executor:
        grammar = mirage.induce(pairs, executor=executor, **options).grammar
    assert answers(grammar) == NEW
    assert grammar == mirage.induce(pairs, **options).grammar


def test_going_on_from_a_grammar_keeps_a_fixed_rule():
    grammar = mirage.induce(ORDERS, start=mirage.Grammar.parse(UNFINISHED)).grammar
    assert grammar.solve("bow after wave twice") == "WAVE WAVE BOW"


@pytest.mark.parametrize("name", ["edits", "synthesis", "cscg"])
def test_a_proposer_of_token_rules_by_name(name):
    assert answers(mirage.induce(ORDERS, proposer=name).grammar) == NEW


def test_the_categories_proposer_by_name():
    nouns, verbs = ("cat", "dog", "hen", "fox", "owl", "ant"), ("saw", "fed", "bit", "met")
    clauses = [(a, verb, b) for a in nouns for verb in verbs for b in nouns if a != b]
    pairs = [(f"{a} {verb} {b}", f"{verb} ( {a} , {b} )".upper()) for a, verb, b in clauses]
    unseen = dict(pairs[::7])
    grammar = mirage.induce([pair for pair in pairs if pair[0] not in unseen], proposer="categories").grammar
    assert answers(grammar, unseen) == unseen


def test_the_lexicon_proposer_by_name():
    start = mirage.Grammar.parse(UNFINISHED)
    assert answers(mirage.induce(ORDERS, proposer="lexicon", start=start).grammar) == NEW


def test_the_arithmetic_proposer_by_name():
    grammar = mirage.induce(SUMS, proposer="arithmetic", values="integer").grammar
    assert grammar.solve("five plus five") == "10"


class Mine:
    """Offers one grammar in the first round, and notes the task that it was given."""

    def __init__(self, grammar):
        self.grammar, self.tasks = grammar, []

    def attempts(self, task):
        return 2 if task.round == 0 else 0

    def propose(self, task):
        self.tasks.append((task, task.stopped()))
        yield self.grammar


def test_a_proposer_of_ones_own(rules):
    mine = Mine(rules)
    with ThreadPoolExecutor(1) as executor:
        result = mirage.induce(ORDERS, proposer=mine, tokens="words", executor=executor)
    assert answers(result.grammar) == NEW
    assert {task.attempt for task, _ in mine.tasks} == {0, 1}
    assert len({task.seed for task, _ in mine.tasks}) > 1

    task, stopped = mine.tasks[0]
    examples = [task.examples[index] for index in range(len(task.examples))]
    assert sorted((" ".join(words), " ".join(value)) for words, value in examples) == sorted(ORDERS)
    assert (task.grammar.values, task.grammar.tokenizer) == (rules.values, rules.tokenizer)
    given = task.grammar.solve_many([words for words, _ in examples])
    assert sorted(task.wrong) == [n for n, (_, value) in enumerate(examples) if given[n] != " ".join(value)]
    assert len(task.sample) and set(task.sample) <= set(range(len(examples)))
    assert (task.round, task.stale, stopped) == (0, 0, False)


def test_a_poor_proposal_is_passed_over_beside_a_named_proposer():
    mine = Mine(mirage.Grammar.parse("mirage-grammar 1\nprimitives\n step -> SPIN"))
    assert answers(mirage.induce(ORDERS, proposer=[mine, "edits"]).grammar) == NEW
    assert mine.tasks


def test_ask_puts_a_new_word_first():
    pool = ["step twice", "bow twice"]
    assert mirage.ask(ORDERS, pool=pool, n=1, seed=0, tokens="words") == ["bow twice"]


def test_the_estimator():
    from sklearn.base import clone

    inducer = clone(mirage.SchemaInducer(seed=3)).fit(*zip(*ORDERS, strict=True))
    assert list(inducer.predict(list(NEW))) == list(NEW.values())
    assert inducer.score(["spin twice", "step"], ["SPIN SPIN", "WAVE"]) == 0.5
    assert (inducer.seed, inducer.grammar_) == (3, inducer.result_.grammar)


# Solving


def test_a_grammar(rules, tmp_path):
    assert rules.solve("spin twice") == rules.solve(["spin", "twice"]) == "SPIN SPIN"
    assert rules.solve_many(["step", "twice"]) == ["STEP", None]
    trace = rules.trace("step after spin twice")
    assert (trace.output, len(trace.steps)) == ("SPIN SPIN STEP", 2) and "twice" in str(trace)
    assert (len(rules.primitives), len(rules.schemas), len(rules.rules)) == (3, 3, 6)
    assert set(rules.modifiers) == {"twice", "then", "after"}
    assert "after" in rules._repr_html_() and "after" in trace._repr_html_()
    rules.save(tmp_path / "g.mirage")
    assert mirage.Grammar.load(tmp_path / "g.mirage") == mirage.Grammar.parse(str(rules)) == rules
    with pytest.raises(AttributeError):
        rules.primitives = ()


@pytest.mark.parametrize(
    ("name", "command", "output"),
    [
        ("scan", "jump left twice", "I_TURN_LEFT I_JUMP I_TURN_LEFT I_JUMP"),
        ("puzzle", "pon snib quen mib tavo pon", "CLOUD STAR CLOUD CLOUD CLOUD"),
        ("home", "open the door then unlock the kitchen door", "OPEN DOOR ; UNLOCK KITCHEN DOOR"),
        ("pcfgset", "reverse A1 B2 C3", "C3 B2 A1"),
    ],
)
def test_a_bundled_grammar(name, command, output):
    assert mirage.Grammar.load(name).solve(command) == output


def test_grammars_built_in_code():
    flip, pair = Schema(("flip", Slot()), (Ref(0, step=-1), "!")), Schema((Slot(), Slot()), (Ref(0), Ref(1)))
    unsure = Ordering(pair.pattern, flip.pattern)
    grammar = mirage.Grammar(
        (Primitive(("a",), ("A",)), Primitive(("b",), ("B",))),
        Precedence((Level((pair,)), Level((flip,), "right")), (unsure,)),
        tokenizer=Tokenizer("words", joiner="-"),
    )
    assert grammar.solve("flip a b") == "B-A-!"
    assert list(grammar.precedence.undecided) == [unsure]

    hundred = Schema((Slot(), "hundred"), (Term(100, (0,)), Term(1)))
    numbers = mirage.Grammar((Primitive(("two",), 2),), Precedence((Level((hundred,)),)), values="integer")
    assert numbers.solve("two hundred") == "201"


@pytest.mark.parametrize("engine", ["symbolic", "neural", "dual"])
def test_a_solver(rules, engine):
    solver = mirage.Solver(rules, engine=engine, weights=None, seed=0)
    assert answers(solver) == NEW
    assert solver.solve("step twice") == solver.trace("step twice").output == "STEP STEP"
    good, bad = solver.attempts(["step", "twice"])
    assert (good.output, good.error, bad.output) == ("STEP", None, None)
    assert bad.error and not good.overruled and not good.fallback


def test_a_pass_of_the_dual_engine(rules):
    (only,) = mirage.Solver(rules).trace("step twice").passes
    assert len(only.items) == 2 and only.marked and only.bound and not only.overruled
    assert 0.5 < only.confidence <= 1


def test_the_schema_engine(rules):
    library = SchemaLibrary(rules)
    assert set(library) == set(rules.schemas) and len(library.precedence) == 3
    assert len(EpisodicMemory(library)) == 0


def test_inverting(rules):
    inverter = mirage.Inverter(rules)
    found = inverter.invert("SPIN STEP", count=None)
    assert set(found.commands) == {"spin then step", "step after spin"}
    assert found.shortest and found.complete and not inverter.obstacles


def test_showing_and_exporting(rules, tmp_path):
    assert "twice" in show(rules, "text", ["rules"])
    assert "digraph" in show(rules, "dot", ["precedence"]) and "<svg" in show(rules, "svg", ["graphs"])
    assert "ODDITY" in report_html(rules, [*ORDERS, ("spin twice", "ODDITY")])
    assert json.loads(to_json(rules))["version"] == 1
    (tmp_path / "rules.py").write_text(to_python(rules), encoding="utf-8")
    module = runpy.run_path(str(tmp_path / "rules.py"))
    assert module["solve"]("spin twice") == module["solve"](["spin", "twice"]) == "SPIN SPIN"
    assert issubclass(module["SolveError"], ValueError)


def test_errors(rules, tmp_path):
    path = tmp_path / "bad"
    path.write_text("mirage-grammar 1\nlevel left\n  $x f -> $y\n")
    with pytest.raises(mirage.GrammarError) as caught:
        mirage.Grammar.load(path)
    error = caught.value
    assert (error.source, error.line) == (str(path), 3) and error.column > 1 and "$y" in error.cause
    for kind, call in (
        (mirage.CorpusError, lambda: mirage.read_corpus(tmp_path / "absent.tsv")),
        (mirage.ModelError, lambda: mirage.Solver(rules, weights=path).solve("step twice")),
        (mirage.SolveError, lambda: rules.solve("fly")),
        (mirage.GrammarError, lambda: mirage.Grammar.parse("mirage-grammar 999\n")),
        (mirage.MirageError, lambda: mirage.induce(ORDERS, proposer="nobody")),
    ):
        assert issubclass(kind, mirage.MirageError)
        with pytest.raises(kind):
            call()


# Corpora


def test_reading_and_writing_a_corpus(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text("kind,said,meant\nplain,step,STEP\nlong,step twice,STEP STEP\n")
    columns = {"input_column": "said", "output_column": 3}
    read = mirage.read_corpus(path, format="csv", **columns)
    assert isinstance(read, corpus.Corpus) and not read.warnings
    assert (list(read.inputs), list(read.outputs)) == (["step", "step twice"], ["STEP", "STEP STEP"])
    assert (list(read.lines), read.column("kind")) == ([2, 3], ["plain", "long"])
    assert list(read.subset([1])) == [("step twice", "STEP STEP")]

    for suffix in ("tsv", "csv", "jsonl", "json", "xlsx", "src", "tsv.gz"):
        path = tmp_path / f"copy.{suffix}"
        corpus.write_corpus(path, ORDERS)
        corpus.check_appendable(path)
        corpus.append_examples(path, NEW.items())
        assert list(corpus.read_corpus(path)) == [*ORDERS, *NEW.items()]
    assert corpus.read_commands(tmp_path / "copy.tsv") == [*dict(ORDERS), *NEW]
    assert corpus.format_pairs(ORDERS[:1], "arrows") == "step -> STEP\n"
    assert len(corpus.check_corpus(corpus.as_corpus([("a", 1), ("a", 2)]))) == 1
    assert [len(corpus.read_corpus(name)) for name in ("scan", "puzzle", "home")] == [20_910, 14, 300]


def test_splitting_a_corpus():
    orders = corpus.as_corpus(ORDERS)
    train, test = corpus.split_at_random(orders, test_share=1 / 3, seed=1)
    assert len(test) == 3 and sorted([*train, *test]) == sorted(ORDERS)
    assert list(corpus.split_by_length(orders, 2, side="input")[1]) == ORDERS[5:]
    assert list(corpus.split_by_phrase(orders, "twice")[1]) == ORDERS[3:5]
    assert list(corpus.split_by_primitive(orders, "step")[1]) == ORDERS[3::2]
    assert list(corpus.without_phrases(orders, "then", "after")) == ORDERS[:5]


# The other libraries


def test_learning_and_rebinding_a_graph(tmp_path):
    lines = [line.split() for line in ("reverse a b c = c b a .", "rotate a b c = b c a .")]
    model = cscg.CSCG.random({token: 8 for line in lines for token in line}, seed=0)
    training = cscg.learn_em(model, lines, pseudocount=0)
    assert training.stop_reason == "converged" and training.history[-1] > training.history[0]
    cscg.save(cscg.merge_clones(training.model, lines, price=0), tmp_path / "model.npz")
    prompt = ["rotate", "X", "Y", "Z", "="]
    bound = cscg.rebind(cscg.load(tmp_path / "model.npz"), prompt, slots=["a", "b", "c"])
    assert bound.bindings == {"a": "X", "b": "Y", "c": "Z"}
    assert bound.complete(prompt, stop=".") == ("Y", "Z", "X")


def test_a_graph_from_arrays():
    model = cscg.CSCG({"a": 1, "b": 1}, [[[0, 1], [1, 0]], [[1, 0], [0, 1]]], [0.5, 0.5], ["go", "stay"])
    walk, actions = ["a", "b", "b"], ["go", "stay"]
    path = model.decode(walk, actions)
    assert list(path.states) == [0, 1, 1] == model.posteriors(walk, actions).argmax(1).tolist()
    assert path.log_probability == pytest.approx(math.log(0.5))
    assert model.log_likelihood(walk, actions) == pytest.approx(math.log(0.5))
    assert cscg.split_clones(model, 0).log_likelihood(walk, actions) == pytest.approx(math.log(0.5))
    drawn = model.sample(3, actions, 0)
    assert ("".join(drawn.symbols), list(drawn.states)) in (("abb", [0, 1, 1]), ("baa", [1, 0, 0]))
    assert model.to_networkx([walk], [actions]).number_of_edges() == 2
    assert cscg.learn_viterbi(model, [walk], [actions]).model.log_likelihood(walk, actions) == pytest.approx(
        0
    )
    stopped = cscg.learn_emissions(model, [["x", "y", "y"]], [actions], progress=lambda *_: True)
    assert stopped.stop_reason == "stopped by the caller"
    for kind, sequence in ((cscg.ZeroProbabilityError, "aaa"), (cscg.UnknownSymbolError, "abz")):
        assert issubclass(kind, cscg.CSCGError)
        with pytest.raises(kind):
            model.decode(list(sequence), actions)


def test_training_a_baseline(tmp_path):
    options = Options(variant="plain", steps=2, width=8, heads=2, layers=1)
    train_baseline(ORDERS, tmp_path, options, valid=list(NEW.items()))
    files = {"model.safetensors", "checkpoint.safetensors", "metrics.jsonl", "curves.png"}
    assert {path.name for path in tmp_path.iterdir()} >= files
    record = json.loads((tmp_path / "metrics.jsonl").read_text())
    assert record["step"] == 2 and record.keys() >= {"loss", "valid_loss", "never_right_loss"}
    model = Baseline.load(tmp_path)
    assert model.score(list(NEW.items())).accuracy == record["valid_accuracy"]
    (output,) = model.solve_many(["step twice"])
    assert set(output.split()) <= {word for pair in ORDERS for side in pair for word in side.split()}


def test_training_a_zero_shot_model(tmp_path):
    words = ("old", "red", "wet", "car", "dog", "hat")
    (tmp_path / "glove.txt").write_text("".join(f"{word} {n} {n % 2} 1\n" for n, word in enumerate(words)))
    dataset = zeroshot.Dataset.load(FILES / "zeroshot")
    model = zeroshot.train(dataset, zeroshot.Options(epochs=2, seed=1), embeddings=tmp_path / "glove.txt")
    model.save(tmp_path / "model.safetensors")
    loaded = zeroshot.Model.load(tmp_path / "model.safetensors")
    assert (
        zeroshot.evaluate(loaded, dataset).metrics()["auc"]
        == zeroshot.evaluate(model, dataset).metrics()["auc"]
    )
    assert [len(best) for best in model.predict(dataset.features.values[:5], top=3)] == [3] * 5


# The command

READING = (
    "--input-column --output-column --cfq-split --cfq-part=train|dev|test "
    "--format=in-out|tsv|csv|semicolons|arrows|jsonl|json|alternating|cfq|parallel|xlsx"
)
INDUCING = "--seed --time-limit --tokens --values=auto|tokens|integer --ignore-case"
SOLVING = "-g --grammar --engine=dual|neural|symbolic --weights --seed"
TRAINING = "-o --output --batch-size --learning-rate --seed --device -q --quiet"
FLAGS = {
    "induce": f"{READING} {INDUCING} -o --output --from --scheduler --front --json "
    "--proposer=edits|synthesis|lexicon|categories|arithmetic|cscg",
    "solve": f"{SOLVING} --trace",
    "eval": f"{READING} {SOLVING} --by --errors --json",
    "ask": f"{READING} {INDUCING} --pool -n --interactive",
    "sample": "-g --grammar -n --count --min-length --max-length --min-depth --max-depth --seed -o --output "
    "--format=tsv|csv|semicolons|in-out|arrows|jsonl|json|alternating",
    "split": f"{READING} --train --test --by=random|length|primitive|phrase --hold-out --exclude --test-share "
    "--seed --cutoff --side=input|output --primitive-share --tokens --ignore-case",
    "show": "-g --grammar --format=text|dot|svg --part=rules|precedence|graphs -o --output",
    "report": f"{READING} -g --grammar -o --output",
    "invert": "-g --grammar -n --count --all --steps",
    "export": "-g --grammar --to=python|json -o --output",
    "train": f"{TRAINING} --steps --max-length --width --depth --evaluate-every --validation-states",
    "baseline train": f"{READING} {TRAINING} --valid --iid --library --preset=cpu|scan --steps --warmup --decay "
    "--variant=plain|universal|relative|relative-universal --embedding=teu|none|ped --optimiser=auto|adam|muon "
    "--width --heads --layers --feed-forward --dropout --evaluate-every --evaluate-on --end-token "
    "--no-end-token --tokens",
    "baseline eval": f"{READING} --oracle-length --last --by --errors --json --device",
    "zeroshot features": "-o --output --model --size --force --device -q --quiet",
    "zeroshot train": f"{TRAINING} --model=modular|redwine|independent --embeddings --epochs --negatives "
    "--concept-drop --layers --modules --module-width --features --skip-unlisted",
    "zeroshot eval": "--phase=val|test --curve --tsne --json --features --skip-unlisted --device",
    "zeroshot predict": "--features --top --all-pairs --json --device",
}


@pytest.mark.parametrize("name", FLAGS)
def test_flags_and_their_choices(name):
    from mirage.cli.main import main

    command = main
    for word in name.split():
        command = command.get_command(None, word)
    options = {flag: option for option in command.params for flag in option.opts + option.secondary_opts}
    for flag, _, choices in (entry.partition("=") for entry in FLAGS[name].split()):
        assert flag in options
        for choice in filter(None, choices.split("|")):
            assert options[flag].type.convert(choice, options[flag], None)


@pytest.fixture
def shell(run, tmp_path, monkeypatch):
    """Run a command line among `orders.csv` and `rules.mirage`, check its status, and give its output."""
    monkeypatch.chdir(tmp_path)
    corpus.write_corpus("orders.csv", ORDERS)
    Path("rules.mirage").write_text(RULES)

    def call(line, *more, input=None, status=0):
        result = run(*line.split(), *more, input=input)
        assert result.exit_code == status, result.output
        return result.stdout

    return call


def test_inducing_and_asking_at_the_command_line(shell):
    summary = json.loads(shell("induce orders.csv -o g.mirage --seed 1 --time-limit 60 --front --json"))
    assert summary.keys() >= {"rules", "unchecked", "undecided", "seconds", "front"}
    expected = {"tokens": "words", "values": "tokens", "total": 9, "explained": 9, "held_out": None}
    expected |= {"unexplained": [], "expected": [], "stop_reason": "all_explained"}
    assert {key: summary[key] for key in expected} == expected

    Path("pool.txt").write_text("bow twice\n")
    assert shell("ask orders.csv --pool pool.txt -n 1") == "bow twice\n"
    shell("ask orders.csv --pool pool.txt --interactive", input="BOW BOW\n")
    shell("induce orders.csv --from g.mirage -o g.mirage --proposer edits --proposer lexicon")
    assert shell("solve -g g.mirage", "bow then step") == "BOW STEP\n"


def test_solving_and_scoring_at_the_command_line(shell):
    assert shell("solve", "jump twice") == "I_JUMP I_JUMP\n"
    assert shell("solve -g rules.mirage", input="step\nfly\nspin\n", status=1) == "STEP\n\nSPIN\n"
    assert shell("solve -g rules.mirage --trace", "step twice").splitlines()[-1] == "STEP STEP"
    assert shell("solve -g absent.mirage step", status=2) == ""
    score = json.loads(shell("eval -g rules.mirage - --json", input="step\tSTEP\nfly\tFLY\n"))
    assert (score["total"], score["correct"], score["accuracy"]) == (2, 1, 0.5)
    assert shell("invert -g rules.mirage", "WAVE WAVE") == "wave twice\n"
    assert shell("invert -g rules.mirage FLY", status=1) == "\n"


def test_writing_files_at_the_command_line(shell, rules):
    shell("sample -g rules.mirage -n 5 --min-length 2 --max-length 5 -o new.tsv")
    drawn = dict(mirage.read_corpus("new.tsv"))
    assert len(drawn) == 5 and answers(rules, drawn) == drawn
    shell("split orders.csv --by phrase --hold-out twice --exclude after --train a.tsv --test b.jsonl")
    assert (len(mirage.read_corpus("a.tsv")), list(mirage.read_corpus("b.jsonl"))) == (5, ORDERS[3:5])
    for line, path, mark in (
        ("show --part precedence", "order.svg", "<svg"),
        ("report orders.csv", "report.html", "WAVE"),
        ("export", "rules.py", "def solve"),
        ("export", "rules.json", '"mirage-grammar"'),
    ):
        shell(f"{line} -g rules.mirage -o {path}")
        assert mark in Path(path).read_text(encoding="utf-8")


def test_the_other_models_at_the_command_line(shell):
    shutil.copytree(FILES, "files")
    score = json.loads(shell("baseline eval files/baseline puzzle --last --json"))
    assert (score["total"], score["correct"]) == (14, 12)
    shell("zeroshot train files/zeroshot -o m.safetensors --model independent --epochs 1")
    line = shell(
        "zeroshot predict m.safetensors old_car/test0.png --features files/zeroshot/features.t7 --top 1"
    )
    image, _, _, probability, seen = line.rstrip("\n").split("\t")
    assert image == "old_car/test0.png" and 0 < float(probability) <= 1 and seen in ("seen", "unseen")


def test_the_modules_that_run_as_programs():
    command = [sys.executable, "-m", "mirage.cli", "export", "-g", "puzzle", "--to", "json"]
    assert json.loads(subprocess.check_output(command))["format"] == "mirage-grammar"
    assert find_spec("mirage.bundled.corpora")  # not run, as it writes into the package
