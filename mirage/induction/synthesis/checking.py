"""Checking fragments on all the cases of a hole, as the parser of records will apply them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from mirage.errors import SolveError
from mirage.grammar.ruleset import RuleSet
from mirage.induction.data import Extent
from mirage.induction.synthesis.holes import Fragment, Hole, HoleCase
from mirage.parsing.matching import Matcher, PieceMatch, pieces_of
from mirage.values.expressions import Span
from mirage.values.slices import Ref
from mirage.values.templates import evaluate
from mirage.values.text import Tokens, Words, read_text, render


def everywhere(fragments: Sequence[Fragment], hole: Hole) -> list[Fragment]:
    """Each fragment with all the cases that it explains, less any fragment that the others make needless."""
    tables = {name: grammar for fragment in fragments for name, grammar in fragment.needs.items()}
    kept = [_extended(fragment, hole, tables) for fragment in fragments]
    for fragment in sorted(kept, key=lambda one: len(one.places)):
        others = [other for other in kept if other is not fragment]
        own = set(fragment.places).difference(*(other.places for other in others))
        if len({hole[number].wanted for number in own}) < 1 + (len(fragment.template) > 1):
            kept = others
    return kept


def _extended(fragment: Fragment, hole: Hole, tables: Mapping[str, RuleSet]) -> Fragment:
    if fragment.template == (Ref(0),) and not fragment.needs and not fragment.pattern[0].accepts:  # type: ignore[union-attr]
        return fragment  # every case was tried for a copy
    read = dict[str, Mapping[Extent, str]]()  # in the command at hand

    def phrases(name: str, words: Words, gaps: Sequence[str]) -> Iterator[Span]:
        if name not in tables:
            return ((*place, value) for place, value in read.get(name, {}).items())
        found = ((at, tables[name].lexicon.get((word.casefold(),))) for at, word in enumerate(words))
        return ((at, at + 1, render(cast(Tokens, rule.value))) for at, rule in found if rule)

    matcher, places = Matcher(str.casefold, phrases), dict(fragment.places)
    pieces = [matcher.add(piece) for piece in pieces_of(fragment.pattern)]
    for number, case in enumerate(hole):
        if number not in places and case.wanted:
            read = dict(case.command.read)
            if found := list(
                _places(fragment, case, matcher.matches(case.command.words, case.command.gaps), pieces)
            ):
                places[number] = found
    return replace(fragment, places=places, needs={name: tables[name] for name in fragment.needs})


def _places(
    fragment: Fragment, case: HoleCase, matches: Sequence[PieceMatch], pieces: Sequence[int]
) -> Iterator[Extent]:
    """The spans of the command at which the fragment gives the wanted text. Free text is tried only if it starts as
    some of that text does.
    """
    firsts, lasts = ([match for match in matches if match.piece == pieces[side]] for side in (0, -1))
    folded, command = case.wanted.casefold(), case.command
    for first in firsts:
        if len(pieces) == 1:
            options = [(first.stop, [text for _, _, text in first.slots])]
        elif command.word(first.stop)[:2] in folded:
            ends = (
                last
                for last in lasts
                if 0 < last.start - first.stop <= len(folded) and command.word(last.start - 1)[:2] in folded
            )
            options = [
                (
                    last.stop,
                    [
                        *(s[2] for s in first.slots),
                        command.text(first.stop, last.start),
                        *(s[2] for s in last.slots),
                    ],
                )
                for last in ends
            ]
        else:
            continue
        for stop, texts in options:
            with suppress(SolveError):
                value: Tokens = evaluate(fragment.template, list(map(read_text, map(str, texts))))  # type: ignore[assignment]
                if render(value) == case.wanted:
                    yield first.start, stop
