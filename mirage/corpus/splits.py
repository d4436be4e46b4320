"""Dividing a corpus into examples to learn from and examples to test on."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Literal, NamedTuple

from mirage.corpus.corpus import Corpus, Side
from mirage.errors import CorpusError

Tokenize = Callable[[Side], Sequence[str]]
TEST_SHARE = 0.2


class Split(NamedTuple):
    """Both parts keep the corpus's order and line numbers, and neither is empty."""

    train: Corpus
    test: Corpus


def words(side: Side) -> Sequence[str]:
    return side.split() if isinstance(side, str) else side


def split_at_random(
    corpus: Corpus, *, test_share: float = TEST_SHARE, seed: int = 0, tokenize: Tokenize = words
) -> Split:
    """Test on a share of the distinct inputs. Repeats of an input stay together, so that none leaks."""
    _check_share("test share", test_share, corpus)
    keys = ["\0".join(tokenize(command)) for command in corpus.inputs]
    distinct = sorted(set(keys))
    size = min(max(1, round(test_share * len(distinct))), len(distinct) - 1)
    held_out = set(Random(seed).sample(distinct, max(0, size)))
    return _split(corpus, [key in held_out for key in keys], "can be held out, as all have the same input")


def split_by_length(
    corpus: Corpus,
    cutoff: int | None = None,
    *,
    side: Literal["input", "output"] = "output",
    test_share: float = TEST_SHARE,
    tokenize: Tokenize = words,
) -> Split:
    """Test on the examples with more than `cutoff` tokens; by default, on at most about `test_share`."""
    _check_share("test share", test_share, corpus)
    lengths = [len(tokenize(text)) for text in (corpus.inputs if side == "input" else corpus.outputs)]
    ordered = sorted(lengths) or [0]
    if cutoff is None:
        shorter = [length for length in ordered if length < ordered[-1]] or ordered
        cutoff = shorter[min(max(0, round((1 - test_share) * len(ordered)) - 1), len(shorter) - 1)]
    rule = f"has an {side} of over {cutoff} tokens (they have {ordered[0]} to {ordered[-1]})"
    return _split(corpus, [length > cutoff for length in lengths], rule)


def split_by_phrase(corpus: Corpus, *phrases: Side, tokenize: Tokenize = words) -> Split:
    """Test on every example whose input holds one of the phrases."""
    return _split(corpus, _holding(corpus, phrases, tokenize), f"holds {_listed(phrases)}")


def split_by_primitive(
    corpus: Corpus, *primitives: Side, primitive_share: float | None = None, tokenize: Tokenize = words
) -> Split:
    """Learn each primitive only from the example where it stands alone, and test on its other uses.

    With `primitive_share`, those examples are repeated until they are that share of the training part.
    """
    alone: list[int] = []
    for primitive in primitives:
        tokens = list(tokenize(primitive))
        found = [i for i, command in enumerate(corpus.inputs) if list(tokenize(command)) == tokens]
        if not found:
            cause = f"no example has {primitive!r} alone as its input, so it could not be learned"
            raise CorpusError(f"{cause}; add one, or split by phrase", corpus.source)
        alone += found
    in_test = _holding(corpus, primitives, tokenize)
    for position in alone:
        in_test[position] = False
    split = _split(corpus, in_test, f"uses {_listed(primitives)} with other words")
    if primitive_share is None:
        return split
    _check_share("primitive share", primitive_share, corpus)
    wanted = round((len(split.train) - len(alone)) * primitive_share / (1 - primitive_share))
    repeats = [alone[n % len(alone)] for n in range(wanted - len(alone))]
    train = sorted([i for i, held_out in enumerate(in_test) if not held_out] + repeats)
    return Split(corpus.subset(train), split.test)


def without_phrases(corpus: Corpus, *phrases: Side, tokenize: Tokenize = words) -> Corpus:
    """The examples whose input holds none of the phrases."""
    if not phrases:
        return corpus
    return _split(corpus, _holding(corpus, phrases, tokenize), f"holds {_listed(phrases)}").train


def _holding(corpus: Corpus, phrases: Iterable[Side], tokenize: Tokenize) -> list[bool]:
    """Which inputs hold any of the phrases, as whole tokens. A phrase that none holds is a mistake."""

    def fenced(side: Side) -> str:
        return "\0" + "\0".join(tokenize(side)) + "\0"

    commands = list(map(fenced, corpus.inputs))
    wanted = {fenced(phrase): phrase for phrase in phrases}
    for tokens, phrase in wanted.items():
        if not any(tokens in command for command in commands):
            raise CorpusError(f"no input holds {phrase!r}; check its spelling, and --tokens", corpus.source)
    return [any(tokens in command for tokens in wanted) for command in commands]


def _split(corpus: Corpus, in_test: Sequence[bool], rule: str) -> Split:
    if not any(in_test):
        raise CorpusError(f"no example {rule}, so none is left to test on", corpus.source)
    if all(in_test):
        raise CorpusError(f"every example {rule}, so none is left to learn from", corpus.source)
    train, test = (
        corpus.subset(i for i, held in enumerate(in_test) if held == part) for part in (False, True)
    )
    return Split(train, test)


def _check_share(name: str, share: float, corpus: Corpus) -> None:
    if not 0 < share < 1:
        raise CorpusError(f"the {name} is {share}; it must lie between 0 and 1", corpus.source)


def _listed(phrases: Iterable[Side]) -> str:
    return " or ".join(map(repr, phrases))
