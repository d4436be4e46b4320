"""A corpus as the learner of terms takes it, and whether it is loosely worded."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from unicodedata import category

from mirage.corpus import as_text
from mirage.grammar.tokens import Text, Tokenizer
from mirage.grammar.weights import MAX_CHART
from mirage.induction.data import Distinct
from mirage.induction.thresholds import LARGE, SURVEYED
from mirage.induction.tokenization import input_tokenizers
from mirage.induction.weights.terms.commands import SpelledCommand
from mirage.induction.weights.terms.structure import read_term
from mirage.induction.weights.terms.survey import TermPair, leaves

_LOOSE = 0.04  # of the examples
_SIGN_OR_POINT = re.compile(r"[0-9]\.[0-9]|(?<!\w)-[0-9]")
_STEM = 3  # letters
_WORDS, _LETTERS = re.compile(r"[^\W\d_]+"), re.compile(r"[^\W\d_]")


def read_pairs(inputs: Sequence[Text], outputs: Sequence[Text], tokenizer: Tokenizer) -> list[TermPair]:
    """The examples as commands with terms, less those whose command the chart cannot take or whose output is
    malformed.
    """
    pairs = []
    for text, output in zip(inputs, outputs, strict=True):
        command = SpelledCommand.of(text, tokenizer)
        if 0 < len(command.words) <= MAX_CHART and (
            term := read_term(as_text(output), partial(_holds, command))
        ):
            pairs.append(TermPair(command, term))
    return pairs


def _holds(command: SpelledCommand, text: str) -> bool:
    return command.copy(text) is not None


def is_loosely_worded(pairs: Distinct) -> bool:
    """Whether many commands have a rare word of which their outputs show nothing, as those that people write do."""
    cut = _LETTERS if is_unspaced(pairs.inputs) else _WORDS
    commands = [cut.findall(as_text(text).casefold()) for text in pairs.inputs[:LARGE]]
    outputs = [as_text(text).casefold() for text in pairs.outputs[:LARGE]]
    said = Counter(word for words in commands for word in set(words))
    written = Counter(word for output in outputs for word in set(re.findall(r"\w+", output)))
    loose = 0
    for words, output in zip(commands, outputs, strict=True):
        rare = [word for word in words if said[word] <= 2 and word[:_STEM] not in output]
        loose += bool(rare) and all(written[word] > 2 or word in words for word in re.findall(r"\w+", output))
    return loose >= _LOOSE * min(len(commands), 2 * SURVEYED)


def is_unspaced(commands: Sequence[Text]) -> bool:
    """Whether most commands are written in a script that puts no spaces between words."""
    sample = [command for command in commands[:SURVEYED] if isinstance(command, str)]
    unspaced = (" " not in text and sum(category(mark) == "Lo" for mark in text) >= _STEM for text in sample)
    return sum(unspaced) > len(commands[:SURVEYED]) / 2


def tokenizer_for(pairs: Distinct) -> Tokenizer:
    """The coarsest tokenizer that lets about the most values be copied. Case counts for cues, and not for words."""
    inputs, outputs = pairs.inputs[:LARGE], pairs.outputs[:LARGE]
    if is_unspaced(inputs):
        return Tokenizer("chars", ignore_case=True)
    likely = (
        option for option in input_tokenizers(pairs, False) if option.tokens in ("words", "punctuation")
    )
    finer = [Tokenizer("numerals")] * any(_SIGN_OR_POINT.search(as_text(text)) for text in outputs)
    coarsest = replace(next(likely, Tokenizer()), parts=frozenset())
    options = list(dict.fromkeys([coarsest, *finer, Tokenizer("punctuation")]))
    copied = [
        sum(
            _holds(command, leaf.text.strip("\"'"))
            for command, term in read_pairs(inputs[: 2 * SURVEYED], outputs[: 2 * SURVEYED], option)
            for _, leaf in leaves(term)
        )
        for option in options
    ]
    best = next(option for option, count in zip(options, copied, strict=True) if count >= 0.995 * max(copied))
    return replace(best, ignore_case=True)
