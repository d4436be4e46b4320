"""From a corpus's text to `Examples`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mirage.grammar.rules import MAX_COMMAND
from mirage.grammar.ruleset import RuleSet, body
from mirage.grammar.tokens import Text, Tokenizer
from mirage.induction.data import Distinct, Values, integer_of
from mirage.induction.levels.examples import Examples
from mirage.parsing.ragged import Ints, Ragged, Symbols, encode, ints
from mirage.values.text import GLUE, render

_ODD = 6364136223846793005  # any large odd number


class Encoded(NamedTuple):
    """A corpus as examples, in which those with one command are neighbours. `which` gives each pair's example, and
    the first `seen` examples are not held out.
    """

    examples: Examples
    which: Ints
    seen: int


def encoded(
    pairs: Distinct,
    tokenizer: Tokenizer,
    output_tokenizer: Tokenizer,
    values: Values,
    start: RuleSet | None = None,
) -> Encoded:
    symbols = Symbols.of()
    inputs = encode(pairs.inputs, tokenizer.split, symbols)
    if values == "integer":
        texts = [str(integer_of(output)) for output in pairs.outputs]
        outputs = encode(texts, str.split, symbols)
    else:
        texts = [output if isinstance(output, str) else " ".join(output) for output in pairs.outputs]
        outputs = encode(pairs.outputs, _keeping_whole(output_tokenizer, frozenset(symbols)), symbols)
    counts, unprotected = np.bincount(pairs.which), np.zeros(len(texts), np.bool_)
    words, tokens = _spellings(start if tokenizer.ignore_case else None)
    encode([words + tokens], list, symbols)
    examples = Examples(
        tuple(symbols), inputs, outputs, texts, counts, unprotected, values, tokenizer, output_tokenizer
    )
    merged, which = _merged(_in_one_spelling(examples, words, tokens) if tokenizer.ignore_case else examples)
    return Encoded(merged, which[pairs.which], int(which[: pairs.seen].max(initial=-1)) + 1)


def _command_keys(examples: Examples) -> Ints:
    """A hash of each command's tokens."""
    (flat, starts), lengths = examples.inputs, examples.lengths
    codes = np.random.default_rng(0).integers(1 << 62, size=len(examples.symbols))
    keys, rows = lengths.copy(), np.arange(len(examples))
    for place in range(min(lengths.max(), MAX_COMMAND)):
        rows = rows[lengths[rows] > place]
        keys[rows] = (keys[rows] ^ keys[rows] >> 29) * _ODD + codes[flat[starts[rows] + place]]
    return keys


def _merged(examples: Examples) -> tuple[Examples, Ints]:
    """The examples, with any that are equal once tokenised merged and those with one command side by side; and the
    new number of each.
    """
    _, first, command = np.unique(_command_keys(examples), return_index=True, return_inverse=True)
    if len(first) == len(examples):
        return examples, np.arange(len(examples))
    numbers: dict[tuple[int, str], int] = {}
    which, order = np.empty(len(examples), np.int64), np.argsort(first[command], kind="stable")
    which[order] = [
        numbers.setdefault((command[row], examples.texts[row]), len(numbers)) for row in order.tolist()
    ]
    merged = examples.take(np.unique(which, return_index=True)[1])
    return replace(merged, counts=np.bincount(which, examples.counts).astype(np.int64)), which


def _keeping_whole(tokenizer: Tokenizer, words: frozenset[str]) -> Callable[[Text], Sequence[str]]:
    """Cuts an output, but for any word of the inputs that it holds between spaces."""
    if tokenizer.tokens == "words":
        return tokenizer.split

    def split(output: Text) -> Sequence[str]:
        if not isinstance(output, str):
            return output
        return [
            token for word in output.split() for token in ([word] if word in words else tokenizer.split(word))
        ]

    return split


def _in_one_spelling(examples: Examples, words: Sequence[str], tokens: Sequence[str]) -> Examples:
    """The examples with every word and token spelled as the given ones are, or else in its commonest way."""
    inputs, _ = _respelled(examples.inputs, examples, words)
    outputs, usual = _respelled(examples.outputs, examples, tokens)
    key = examples.tokenizer.key
    texts = [
        render([item if item is GLUE else usual.get(key(item), item) for item in examples.read(text)])
        for text in examples.texts
    ]
    return replace(examples, inputs=inputs, outputs=outputs, texts=texts)


def _respelled(side: Ragged, examples: Examples, known: Sequence[str]) -> tuple[Ragged, dict[str, str]]:
    symbols, key = examples.symbols, examples.tokenizer.key
    commonest = np.argsort(-np.bincount(side.flat, minlength=len(symbols)), kind="stable")
    usual: dict[str, str] = {}
    for symbol in (*known, *examples.spell(commonest)):
        usual.setdefault(key(symbol), symbol)
    return Ragged(
        ints(examples.numbers[usual[key(symbol)]] for symbol in symbols)[side.flat], side.starts
    ), usual


def _spellings(grammar: RuleSet | None) -> tuple[list[str], list[str]]:
    """A grammar's words, and its output tokens."""
    if grammar is None:
        return [], []
    return sorted(grammar.vocabulary), [
        part for rule in grammar.rules for part in body(rule) if isinstance(part, str)
    ]
