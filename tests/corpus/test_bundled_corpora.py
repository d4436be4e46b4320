import pytest

from mirage.bundled.corpora import CORPORA
from mirage.corpus import check_corpus, read_corpus
from mirage.files import bundled_files
from mirage.grammar import Grammar


@pytest.mark.parametrize("name", bundled_files(".tsv"))
def test_each_is_what_its_definition_gives_and_is_clean(name):
    corpus = read_corpus(name)
    assert list(corpus) == CORPORA[name]()
    assert (corpus.warnings, check_corpus(corpus)) == ((), [])


def test_scan_equals_the_published_set(data):
    ours = read_corpus("scan")
    assert len(ours) == 20910
    assert set(ours) == set(read_corpus(data / "scan" / "tasks.txt"))


def test_home_is_compositional_in_the_formalism(saved):
    nouns = "kitchen bedroom hall garage office light fan heater radio door window blinds"
    primitives = {noun: noun.upper() for noun in nouns.split()} | {"low": 25, "medium": 50, "high": 100}
    verbs = "turn on", "turn off", "open", "close", "lock", "unlock", "flash"
    lines = [
        "mirage-grammar 1",
        "primitives",
        *(f"  {word} -> {output}" for word, output in primitives.items()),
        "level left\n  $x $y -> $x $y",
        "level left\n  set the $x to $y -> SET $x $y",
        *(f"  {verb} the $x -> {verb.split()[-1].upper()} $x" for verb in verbs),
        "level left\n  $x twice -> $x ; $x",
        "level left\n  $x then $y -> $x ; $y\n  $x but first $y -> $y ; $x\n",
    ]
    grammar, home = Grammar.load(saved("home.mirage", "\n".join(lines))), read_corpus("home")
    assert list(map(grammar.solve, home.inputs)) == home.outputs
