"""Giving a grammar its guards: what all its examples have in common, so that an answer which lacks it is refused."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise

from mirage.corpus import as_text
from mirage.errors import SolveError
from mirage.grammar.characters import folded
from mirage.grammar.guards import Guards
from mirage.grammar.record_cues import hashed
from mirage.grammar.records import Records
from mirage.induction.guarding.function_words import FunctionWords
from mirage.induction.guarding.scope import Scope
from mirage.induction.rarities import Rarities, words_in
from mirage.induction.result import Pairs
from mirage.induction.stop import Stop
from mirage.induction.thresholds import NEARLY_ALL
from mirage.interface import Grammar
from mirage.trust.guarding.negation import Negation
from mirage.trust.guarding.readings import Seen
from mirage.trust.guarding.refusal import Refusal
from mirage.trust.guarding.values import form_of, repeats
from mirage.trust.guarding.wording import is_word
from mirage.values.templates import outline

_READ, _READ_AS_RECORDS = 3000, 20_000  # examples, past which reading them all again would take too long
_RECURS, _NAME = 3.5, 2  # uses of each text of a closed list; and words in one
_FEW, _TINY = 12, 4  # texts in such a list, and in one after a marker
_FEWEST, _FEWEST_LINES = 20, 4  # examples that show a subject, and a form
_TAUGHT = 1.0  # the weight of a word that a later example brings
_SELDOM = 0.005  # of the examples, which may have an idle joint that no other has
_MARKED = 3  # examples
_COPIED = 0.5  # a name's uses in free text, for each of its others
_SEVERAL = 8  # examples of a subject, from which one of them could be answered without itself
_LOWEST, _HIGHEST = -10.0, 1.0  # that the least score may be
_STRAY = 0.02  # of the examples, which may score less than is asked for once their own words are taken out

_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:,\d{3})*\.\d+(?![\d.])|(?<![\d.,])\d+(?:[,.]\d{3})*,\d+(?![\d,])")

Read = Sequence[tuple[str, Seen]]  # commands that get their outputs, and how


def with_guards(grammar: Grammar, pairs: Pairs, words: FunctionWords, stop: Stop) -> Grammar:
    """The grammar with guards learned from the examples, which refuse none that its rules explain. Any `opposites`
    that it has are kept.
    """
    keeps_text = grammar.rewrites or (grammar.records and grammar.records.in_place)
    if keeps_text or grammar.phrases or grammar.tokenizer.joins:
        return grammar
    guards, bare = grammar.guards or Guards(), grammar.unguarded
    if bare.tokenizer.tokens == "line":
        return replace(bare, guards=None if (own := _of_lines(pairs, _FEWEST_LINES)) == Guards() else own)
    guards = replace(guards, typos=True)
    if not (bare.weights or bare.copy_through):  # any other word has no answer
        return replace(bare, guards=guards)
    guards = replace(guards, negations=words.negations, exceptions=words.exceptions, neutral=words.neutral)
    is_small = len(pairs.inputs) <= (_READ_AS_RECORDS if bare.records else _READ)
    read = list(_read(bare, pairs, stop)) if is_small else []
    if not is_small or stop():
        return replace(bare, guards=_unread(guards, pairs))
    guards = replace(guards, closed=_closed(read, words) if len(read) >= _FEWEST else {})
    if bare.weights and len(read) >= _FEWEST:
        guards = _with_scope(replace(bare, guards=guards), read, Rarities(pairs, bare.tokenizer), words)
    return _relaxed(replace(bare, guards=guards), read)


def _unread(guards: Guards, pairs: Pairs) -> Guards:
    """The guards for a corpus that was not parsed again: without the words of negation and exception that some
    example has, so that none is refused.
    """
    found = {one[0] for one in Negation(guards).found_in("\n".join(map(as_text, pairs.inputs)))}
    negations = guards.negations if guards.opposites else guards.negations - found
    return replace(guards, negations=negations, exceptions=guards.exceptions - found)


def with_later_guards(grammar: Grammar, old: Grammar, pairs: Pairs, stop: Stop) -> Grammar:
    """The grammar with the guards of the `old` one that it extends, widened to admit the new examples and their
    like.
    """
    given = old.guards or Guards()
    grammar, private = replace(grammar, guards=given), Rarities(pairs, grammar.tokenizer)
    if grammar.tokenizer.tokens == "line":
        later = _of_lines(pairs, 1)
        forms = given.forms and given.forms | {form_of(as_text(output)) for output in pairs.outputs}
        return replace(
            grammar, guards=replace(given, forms=forms, once=given.once and (later.once or bool(later.forms)))
        )
    read, closed = list(_read(grammar, pairs, stop)), dict(given.closed)
    scope = {subject: dict(own) for subject, own in given.scope.items()}
    for text, seen in read:
        for one in (one for one in seen.values if one.is_copy and one.place in closed):
            closed[one.place] |= {folded(" ".join(seen.words[one.start : one.stop]))}
        if (own := scope.get(grammar.guard.wording.subject(seen))) and old.solve_many([text]) != [
            seen.output
        ]:
            said = (folded(seen.words[at]) for at in grammar.guard.wording.worded(seen))
            own |= {word: _TAUGHT for word in said if word not in own and word not in private}
    return _relaxed(replace(grammar, guards=replace(given, closed=closed, scope=scope)), read)


def _read(grammar: Grammar, pairs: Pairs, stop: Stop) -> Iterator[tuple[str, Seen]]:
    for command, output in _distinct(pairs):
        with suppress(SolveError):
            if (
                not stop()
                and (seen := grammar.seen(command)).output
                and grammar.explains(seen.output, output)
            ):
                yield command, seen


def _distinct(pairs: Pairs) -> list[tuple[str, str]]:
    return list(dict.fromkeys(zip(map(as_text, pairs.inputs), map(as_text, pairs.outputs), strict=True)))


def _of_lines(pairs: Pairs, fewest: int) -> Guards:
    rows = _distinct(pairs)
    forms = {form_of(output) for _, output in rows}
    if len(rows) < fewest:
        return Guards()
    is_fixed = len(forms) == 1 and _has_fixed_widths([output for _, output in rows])
    is_copied = all(
        {*filter(str.isalnum, output.casefold())} <= {*command.casefold()} and not repeats(command, output)
        for command, output in rows
    )
    return Guards(forms=frozenset(forms if is_fixed else ()), once=is_copied and not is_fixed)


def _has_fixed_widths(outputs: Sequence[str]) -> bool:
    """Whether outputs of one form are like dates, times and phone numbers, and not amounts that are alike in size.

    >>> _has_fixed_widths(["2024-03-01"]), _has_fixed_widths(["1,200.50"])
    (True, False)
    """
    widths = [len(numeral) for numeral in re.findall(r"\d+", _AMOUNT.sub("", outputs[0]))]
    is_padded = any(re.search(r"(?<!\d)0\d", _AMOUNT.sub("", output)) for output in outputs)
    return len(widths) > (1 if is_padded else 2) and min(widths) > 1


def _closed(read: Read, words: FunctionWords) -> dict[str, frozenset[str]]:
    """The places whose texts are a few plain words that recur.

    Names and longer texts come from lists that grow. So does what a marker such as `called` or `from` brings in,
    unless it is one of very few.
    """
    texts, marked = defaultdict[str, Counter[str]](Counter), Counter[str]()
    for _, seen in read:
        for one in (one for one in seen.values if one.is_copy):
            text = " ".join(seen.words[one.start : one.stop])
            texts[one.place][text if one.start else folded(text)] += 1
            is_worded = one.start and one.start - 1 not in seen.slotted
            marked[one.place] += (
                bool(is_worded) and folded(seen.words[one.start - 1]) not in words.determiners
            )

    def is_closed(place: str, counts: Counter[str]) -> bool:
        plain = sum(
            count
            for text, count in counts.items()
            if all(map(is_word, text.split())) and text == folded(text)
        )
        kinds = Counter(map(folded, counts.elements()))
        slots = 1 if place else 2  # levels pool the words of all their slots
        is_few = len(kinds) <= (_TINY if 2 * slots * marked[place] > counts.total() else _FEW)
        is_recurring = counts.total() >= _RECURS * (len(kinds) + 1) and [*kinds.values()].count(1) <= (
            len(kinds) > _TINY
        )
        is_short = all(len(text.split()) <= _NAME and all(map(is_word, text.split())) for text in kinds)
        return is_few and is_recurring and is_short and 2 * plain > counts.total()

    return {
        place: frozenset(map(folded, some)) for place, some in sorted(texts.items()) if is_closed(place, some)
    }


def _with_scope(grammar: Grammar, read: Read, private: Container[str], words: FunctionWords) -> Guards:
    subjects = _subjects(grammar.records, read)
    rows = [
        (subjects.get(seen.head, ""), [folded(seen.words[at]) for at in grammar.guard.wording.worded(seen)])
        for _, seen in read
    ]
    neutral = words.neutral | words.conjunctions
    scope = Scope(rows, neutral, names := _names(grammar, read) - neutral)
    sizes = Counter(subject for subject, _ in rows)
    scores = sorted(scope.score_alone(*row) for row in rows if sizes[row[0]] >= _SEVERAL) or [-math.inf]
    low = max(scores[int(_STRAY * len(scores))], _LOWEST)
    firsts = Counter("9" if seen.words[0].isdigit() else folded(seen.words[0]) for _, seen in read)
    starts = {word for word in firsts if is_word(word) and word not in private} - names
    starts.update(["9"] * (firsts["9"] > _STRAY * len(read)))
    return replace(
        grammar.guards or Guards(),
        scope={
            subject: scope.weights(subject, private)
            for subject in dict.fromkeys([*subjects.values(), *scope.counts])
        },
        least=round(min(low, low / 2, _HIGHEST), 1),
        conjunctions=words.conjunctions,
        said=frozenset(word for word in _said(read) if grammar.records and word not in private),
        markers=frozenset(word for word in _markers(read) if word not in private),
        starts=frozenset(starts if grammar.records else ()),
    )


def _markers(read: Read) -> set[str]:
    """The words outside the output after which, several times and always, comes a word of the output."""
    counts, others = Counter[str](), set[str]()
    for _, seen in read:
        written = {*words_in(folded(seen.output))}
        for word, following in pairwise(map(folded, seen.words)):
            counts[word] += is_word(word) and word not in written
            others.update([word] * (following not in written))
    return {word for word, count in counts.items() if count >= _MARKED} - others


def _names(grammar: Grammar, read: Read) -> set[str]:
    """The words that free text often holds, and that are no rule's. Elsewhere too they are one of many that might
    stand there, as a second author is beside the first.
    """
    copied, worded = Counter[str](), Counter[str]()
    for _, seen in read:
        outside = grammar.guard.wording.worded(seen)
        copied.update(folded(seen.words[at]) for at in seen.slotted.difference(outside))
        worded.update(folded(seen.words[at]) for at in outside)
    ruled = set(map(folded, grammar.vocabulary))
    return {word for word, count in copied.items() if count >= _COPIED * worded[word]} - ruled


def _said(read: Read) -> set[str]:
    """The words that several outputs have, and always with their commands, though no slot copies them."""
    counts, others = Counter[str](), set[str]()
    for _, seen in read:
        written, copied = {*words_in(folded(seen.output))}, {folded(seen.words[at]) for at in seen.slotted}
        counts.update(word for word in written - copied if is_word(word))
        others |= written.difference(map(folded, seen.words))
    return {word for word, count in counts.items() if count >= _MARKED} - others


def _subjects(records: Records | None, read: Read) -> dict[str, str]:
    """For each head, the first word that it writes and that not all do."""
    written = {
        head.name: re.findall(r"\w+", outline(head.form.template, " "))
        for head in (records.heads if records else ())
    }
    counts = Counter(word for _, seen in read for word in set(written.get(seen.head, ())))
    return {
        name: next((word for word in some if counts[word] < NEARLY_ALL * len(read)), "")
        for name, some in written.items()
    }


def _relaxed(grammar: Grammar, read: Read) -> Grammar:
    """The grammar with its guards loosened until they refuse no example: a phrase that one shows to be harmless
    becomes idle, and any other guard that one contradicts is weakened or dropped.
    """
    guards = grammar.guards or Guards()
    refused = [one for text, seen in read for one in islice(grammar.guard.refusals(seen, text), 1)]
    counts = Counter(one.phrase for one in refused)
    scores = sorted(one.score for one in refused if one.guard == "starts" and counts[one.phrase] == 1)
    if len(scores) > (allowed := int(_SELDOM * len(read)) + 1):  # its commands often have several clauses
        guards = replace(guards, second=round(max(scores[-allowed - 1] + 0.1, guards.second), 1))
        grammar = replace(grammar, guards=guards)
    for text, seen in read:
        while refusal := next(grammar.guard.refusals(seen, text), None):
            guards = _without(guards, refusal)
            grammar = replace(grammar, guards=guards)
        if typos := grammar.guard.typos_in(text, seen):
            grammar = replace(
                grammar, guards=(guards := replace(guards, idle=guards.idle.union(map(hashed, typos))))
            )
    return grammar


def _without(guards: Guards, refusal: Refusal) -> Guards:
    if refusal.guard == "scope":
        return replace(guards, least=math.floor(10 * refusal.score - 0.5) / 10)
    if refusal.guard == "closed":
        return replace(
            guards, closed={place: texts for place, texts in guards.closed.items() if place != refusal.phrase}
        )
    if refusal.guard in ("markers", "said"):
        return replace(guards, markers=guards.markers - {refusal.phrase}, said=guards.said - {refusal.phrase})
    if refusal.phrase:
        return replace(guards, idle=guards.idle | {refusal.phrase})
    return replace(guards, starts=frozenset(), second=Guards.second)
