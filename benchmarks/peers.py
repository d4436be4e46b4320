"""The usual way to read commands with free text: a linear SVM for the intent, and a CRF for each intent's slots."""

import re
import tempfile
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import pycrfsuite
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

TOKEN = re.compile(r"\w+|\S")


def features(words):
    def shape(word):
        return re.sub(
            r"(.)\1+", r"\1", re.sub("[0-9]", "9", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", word)))
        )

    padded = ["<s>", "<s>", *words, "</s>", "</s>"]
    return [
        [
            *(f"{offset}={padded[at + offset + 2].lower()}" for offset in range(-2, 3)),
            *(f"shape{offset}={shape(padded[at + offset + 2])}" for offset in range(-1, 2)),
        ]
        for at in range(len(words))
    ]


def tagged(command, output):
    """The intent of an output such as `Intent ( slot = value , … )`, and a tag for each token of its command."""
    intent, _, inside = output.partition(" ( ")
    tokens, end = list(TOKEN.finditer(command)), 0
    tags = ["O"] * len(tokens)
    for name, value in re.findall(r"(\w+) = (.*?)(?= , \w+ = | \)$)", inside):
        if found := re.compile(rf"(?<!\w){re.escape(value)}(?!\w)").search(command, end):
            covered = [at for at, token in enumerate(tokens) if found.start() <= token.start() < found.end()]
            for at in covered:
                tags[at] = f"{'B' if at == covered[0] else 'I'}-{name}"
            end = found.end()
    return intent, tags


class SvmAndCrf:
    def __init__(self, pairs):
        intents, examples = [], defaultdict(list)
        for command, output in pairs:
            intent, tags = tagged(command, output)
            intents.append(intent)
            examples[intent].append((features(TOKEN.findall(command)), tags))
        self.svm = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LinearSVC())
        self.svm.fit([command for command, _ in pairs], intents)
        self.taggers = {intent: self._tagger(some) for intent, some in examples.items()}

    @staticmethod
    def _tagger(examples):
        trainer, tagger = pycrfsuite.Trainer(verbose=False), pycrfsuite.Tagger()
        trainer.set_params({"c1": 0.1, "c2": 0.1, "max_iterations": 100})
        for example in examples:
            trainer.append(*example)
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(path := str(Path(folder) / "model"))
            tagger.open(path)
        return tagger

    def solve_many(self, commands):
        return [self._solve(*pair) for pair in zip(commands, self.svm.predict(commands), strict=True)]

    def _solve(self, command, intent):
        tokens, runs, slots = list(TOKEN.finditer(command)), 0, []
        tags = self.taggers[intent].tag(features([token[0] for token in tokens]))
        numbered = [(runs := runs + (not tag.startswith("I-")), tag[2:]) for tag in tags]
        for (_, name), run in groupby(zip(numbered, tokens, strict=True), lambda pair: pair[0]):
            found = [token for _, token in run]
            slots += [f"{name} = {command[found[0].start() : found[-1].end()]}"] * bool(name)
        return f"{intent} ( {' , '.join(slots)} )"
