"""Tokenizer selection: which ways of cutting the inputs are worth a search, and how the outputs are then cut.

A cut is promising if it leaves few kinds of token to be explained: those that are not copied to the output.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from string import punctuation

from mirage.corpus import as_text
from mirage.grammar.tokens import LONGEST_COMPOUND, OPTIONS_WHOLE, Text, Tokenizer
from mirage.induction.data import Distinct
from mirage.induction.segmentation import parts_of
from mirage.induction.thresholds import HANDFUL, SURVEYED
from mirage.values.decimals import NUMERAL
from mirage.values.text import Words

_FEWER = 0.8  # a finer cut must leave at most this share as many kinds of token
# of a mark's occurrences, which must reach the output with their neighbours for it to stay uncut
_INTACT = 0.9
_SELDOM = 0.1  # distinct tokens as a share of all, past which words may be no units at all
_CONTRACTIONS = 3  # words with a mark inside, that may be too few to be worth cutting
_ALWAYS_CUT = '()[]{}"'
_OUTPUT_MARKS = Tokenizer(OPTIONS_WHOLE)
_COMPACT = 0.6  # parts for each word
_STRING = r'(?<=(?<![^\s(=,:\[{])")[^"\s][^"]*(?=")'  # what a pair of quotes holds
_NUMERALS = Tokenizer("numerals")


def input_tokenizers(pairs: Distinct, ignore_case: bool) -> list[Tokenizer]:
    """The tokenizers that are worth trying on the inputs, the likeliest first. No two cut them alike."""
    inputs, outputs = pairs.inputs[:SURVEYED], list(map(as_text, pairs.outputs[:SURVEYED]))
    options = [
        Tokenizer("words"),
        Tokenizer("hyphens"),
        _punctuation(inputs, outputs),
        Tokenizer("punctuation"),
    ]
    if all(word.isalnum() for text in inputs for word in Tokenizer().split(text)):
        del options[1:]
    cuts: dict[tuple[Words, ...], Tokenizer] = {}
    for option in options:
        cuts.setdefault(tuple(tuple(option.split(text)) for text in inputs), option)
    costs = {
        option: _uncopied(cut, outputs) / _FEWER ** options.index(option) for cut, option in cuts.items()
    }
    ranked = sorted(costs, key=lambda option: (options.index(option) > 2, costs[option]))  # every mark, last
    if _calculates_with_pieces(inputs, outputs):
        numerals = cuts.get(tuple(tuple(_NUMERALS.split(text)) for text in inputs), _NUMERALS)
        ranked = list(dict.fromkeys([numerals, *ranked]))
    words = [word for text in inputs for word in ranked[0].split(text)]
    letters = [letter for text in inputs if isinstance(text, str) for letter in "".join(text.split())]
    if len(set(words)) > _SELDOM * len(words) and len(letters) > len(words):
        unspaced = (
            len(ranked) == 1
            and len(words) < 1.5 * len(inputs)
            and len(set(letters)) < _FEWER * len(set(words))
        )
        ranked.insert(
            0 if unspaced and costs[ranked[0]] > len(inputs) / 2 else len(ranked), Tokenizer("chars")
        )
    if _copies_strings(inputs, outputs) and ranked[0].tokens == "punctuation":
        ranked = [Tokenizer(f"{_STRING}|{ranked[0].regex}"), *ranked]
    if all(isinstance(text, str) for text in inputs):
        coarse = next(option for option in ranked if option.tokens != "chars")
        ranked = [*_in_parts(coarse, inputs, outputs), *ranked]
    return [replace(option, ignore_case=ignore_case) for option in ranked]


def _calculates_with_pieces(inputs: Sequence[Text], outputs: Sequence[str]) -> bool:
    """Whether numerals that outputs lack often have a sign or a point, or touch something else."""
    spent = sum(
        any(
            NUMERAL.fullmatch(token)
            and token not in output
            and not (token.isdigit() and token in text.split())
            for token in _NUMERALS.split(re.sub(r"[^\W\d]\w*", " ", text))  # but for those within names
        )
        for text, output in zip(inputs, outputs, strict=True)
        if isinstance(text, str) and re.search("[0-9]", text)
    )
    return spent > _SELDOM * len(inputs)


def _copies_strings(inputs: Sequence[Text], outputs: Sequence[str]) -> bool:
    """Whether commands have texts in double quotes, some with spaces, that their outputs nearly always copy."""
    found = [
        (s, out)
        for text, out in zip(inputs, outputs, strict=True)
        for s in re.findall(_STRING, as_text(text))
    ]
    copied = [string for string, output in found if string in output]
    return len(copied) >= _INTACT * len(found) and sum(" " in string for string in copied) > 1


def _in_parts(tokenizer: Tokenizer, inputs: Sequence[Text], outputs: Sequence[str]) -> list[Tokenizer]:
    """The tokenizer with parts, if far fewer of those spell the words that outputs do not copy."""
    words = {
        word
        for text, output in zip(inputs, map(str.casefold, outputs), strict=True)
        for word in tokenizer.split(text)
        if word.isalpha() and len(word) <= LONGEST_COMPOUND and word.casefold() not in output
    }
    parts = parts_of(words)
    compact = len(words) > HANDFUL and len(parts) < _COMPACT * len(words)
    return [replace(tokenizer, parts=parts)] * compact


def output_tokenizer(pairs: Distinct, inputs: Tokenizer) -> Tokenizer:
    """The coarsest cut of the outputs, unless a finer one leaves far fewer kinds of token that no input holds."""
    commands = [set(inputs.split(text)) for text in pairs.inputs[:SURVEYED]]
    unspaced = sum(len(Tokenizer().split(output)) for output in pairs.outputs[:SURVEYED]) < 1.5 * len(
        commands
    )
    best, fewest = Tokenizer(), float("inf")
    for option in (Tokenizer(), _OUTPUT_MARKS, Tokenizer("chars"))[
        : 3 if unspaced or inputs.tokens == "chars" else 2
    ]:
        cut = [option.split(output) for output in pairs.outputs[:SURVEYED]]
        pieces = [
            words.union(*map(option.split, words)) if option is _OUTPUT_MARKS else words for words in commands
        ]
        new = [
            token for words, tokens in zip(pieces, cut, strict=True) for token in tokens if token not in words
        ]
        cost = len(set(new)) + sum(count == 1 for count in Counter(new).values())
        if cost < _FEWER * fewest and (
            option.tokens != "chars" or inputs.tokens == "chars" or fewest > len(cut)
        ):
            best, fewest = option, cost
    return best


def _punctuation(inputs: Sequence[Text], outputs: Sequence[str]) -> Tokenizer:
    """A tokenizer that cuts only the marks that outputs do not copy with their neighbours, and so keeps `3.5` and
    `don't` whole.
    """
    seen, intact = Counter[tuple[str, bool]](), Counter[tuple[str, bool]]()
    for text, output in zip(inputs, outputs, strict=True):
        pieces = re.split(f"([{re.escape(punctuation)}])", as_text(text))
        for left, mark, right in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
            before, after = re.split(r"\s", left)[-1], re.split(r"\s", right)[0]
            if before or after:
                seen[mark, bool(before and after)] += 1
                intact[mark, bool(before and after)] += before + mark + after in output
    cut = {key for key, count in seen.items() if intact[key] < _INTACT * count or key[0] in _ALWAYS_CUT}
    cut = {key for key in cut if not _belongs_to_words(key[0], inputs, outputs)}
    present = {mark for text in inputs for mark in as_text(text) if mark in punctuation} - {"_"}
    whole = {mark for mark, inner in seen.keys() - cut if inner}
    marks = present - {mark for mark, _ in seen.keys() - cut} | {mark for mark, _ in cut if mark not in whole}
    outer = {mark for mark, _ in cut} - marks
    if not (marks or outer):
        return Tokenizer()
    return Tokenizer("punctuation", marks="".join(sorted(marks)), outer_marks="".join(sorted(outer)))


def _belongs_to_words(mark: str, inputs: Sequence[Text], outputs: Sequence[str]) -> bool:
    """Whether it only comes in a few words, before letters that never stand alone, as in `don't` and `\\frac`."""
    text = " ".join(map(as_text, inputs))
    found = re.findall(rf"(\w*){re.escape(mark)}([^\W\d]+)", text)
    echoed = {end for _, end in found}.intersection(re.findall(r"\w+", " ".join(outputs)))
    sigil = not any(start for start, _ in found) and len(echoed) < HANDFUL
    few = (
        (sigil or len(set(found)) <= _CONTRACTIONS)
        and len(found) == text.count(mark)
        and len(set(found)) <= _SELDOM * len(found)
    )
    return (
        few
        and mark not in _ALWAYS_CUT
        and set(re.findall(r"(?<!\S)\w+", text)).isdisjoint(end for _, end in found)
    )


def _uncopied(commands: Sequence[Sequence[str]], outputs: Sequence[str]) -> int:
    """The number of distinct tokens that some command has and its output lacks.

    >>> _uncopied([["call", "Al"], ["call", "Bo"]], ["f(Al)", "f(Bo)"])
    1
    """
    return len(
        {
            word
            for words, output in zip(commands, outputs, strict=True)
            for word in words
            if word not in output
        }
    )
