"""Giving a grammar its experience: what its examples showed, and odds that are fitted to held-out examples."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np

from mirage.errors import SolveError
from mirage.grammar.experience import BASE, Experience
from mirage.grammar.guards import Guards
from mirage.grammar.rewrites import as_line, single_tags, untagged
from mirage.grammar.tokens import Text
from mirage.grammar.writing import count_table_lines
from mirage.induction.data import stride
from mirage.induction.rarities import PUBLIC_FROM, Rarities
from mirage.induction.result import Pairs, Result, Trial
from mirage.induction.stop import Stop
from mirage.induction.verdict import is_hopeless
from mirage.interface import Grammar
from mirage.parsing.familiarity import count_gaps, count_slots
from mirage.parsing.ragged import Floats
from mirage.parsing.skeletons import Skeleton
from mirage.trust.answers import USUAL_BASE, amounts, usual_penalties
from mirage.trust.rewrites import RewriteDoubter
from mirage.values.operators import Operator
from mirage.values.slices import Ref

_SPREAD, _SHORTEST = 1000, 100  # examples whose derivations are read: from all over, and the short ones
_MOST_WORDS = 50_000  # in those
_MOST_PAIRS = 4000  # of words
_AT_ONCE = 25  # examples, between looks at the clock
_BASE_SPREAD, _PENALTY_SPREAD = 1.5, 0.4  # of the priors; the second is a share of the usual penalty
_HIGHEST = 5.0  # log odds
_SHIFT = 0.3  # log odds: cues fit the examples' wording, and new commands stray further than held-out ones
_UNCHECKED_WEIGHTS = 0.85  # the most confidence in weights that nothing checked, since they can fit anything
# examples beyond one for each rule; and log odds, that plain rules gain from those
_SPARE, _BY_CHANCE = 3, 1.5
_FROM_FEW = {"combination": 0.2, "one-example": 1.5, "order": 3.0}  # penalties
_SURE_AND_WRONG = 0.03  # of the held-out answers, at most
_UNSURE = 0.89  # a confidence that stays under 0.9 when the odds are rounded
_STEPS = 25  # of Newton's method, each of at most 1, which is enough to cross the range of the odds


def with_experience(
    result: Result, pairs: Pairs, start: Grammar | None, guards: Guards, stop: Stop
) -> Grammar:
    """The result's grammar with a record of what its examples showed, and the log odds that give its confidence.
    `guards` has the function words, by which held-out answers are doubted.
    """
    grammar = result.grammar
    if grammar.tokenizer.joins:  # format 1 has no place for it
        return grammar
    stop = stop.with_grace()
    if start and start.experience and BASE in start.experience.odds:  # its answers stand, and so its record
        earlier = grammar.experience or start.experience
        return replace(grammar, experience=earlier.with_later(_experience(grammar, pairs, stop)))
    odds = _fitted(result, guards, stop) if result.held_out else _unchecked(result)
    if is_hopeless(result.verdict):
        odds[BASE] = min(odds[BASE], 0.0)
    rounded = {kind: round(value, 1) for kind, value in odds.items()}
    experience = _experience(grammar, pairs, stop)
    return replace(grammar, experience=replace(experience, checked=result.held_out, odds=rounded))


def _experience(grammar: Grammar, pairs: Pairs, stop: Stop) -> Experience:
    if doubter := grammar.answerer.rewrites:
        return _of_rewrites(doubter, pairs.inputs)
    by_length = sorted(range(len(pairs.inputs)), key=list(map(len, pairs.inputs)).__getitem__)
    rows = list(
        dict.fromkeys([*by_length[:_SHORTEST], *range(0, len(by_length), stride(len(by_length), _SPREAD))])
    )
    skeletons: list[Skeleton] = []
    for at in range(0, len(rows), _AT_ONCE):
        if at and (stop() or sum(len(one.words) for one in skeletons) > _MOST_WORDS):
            break
        some = rows[at : at + _AT_ONCE]
        found = zip(grammar.answerer.derivations([pairs.inputs[row] for row in some]), some, strict=True)
        skeletons += [one for (out, one), row in found if one and grammar.explains(out, pairs.outputs[row])]
    split, rare = grammar.tokenizer.split, Rarities(pairs, grammar.tokenizer)
    return Experience(
        longest=max(len(split(pairs.inputs[row])) for row in by_length[-_SHORTEST:]),
        words=frozenset(word for word in _unruled_words(grammar, pairs.inputs) if word not in rare),
        slots=count_slots(grammar, skeletons, PUBLIC_FROM),
        gaps=count_gaps(grammar, skeletons, rare) if grammar.weights else {},
        followers=_followers(grammar, pairs.inputs, rare),
    )


def _of_rewrites(doubter: RewriteDoubter, commands: Sequence[Text]) -> Experience:
    """The experience of a grammar of rewrites: the commands' alphabet, and the tags that several commands have. A
    rare tag is left out, since it may be private.
    """
    characters, tags = set[str](), Counter[str]()
    for command in set(map(as_line, commands)):
        with suppress(SolveError):
            text, some = untagged(command, doubter.rewrites.tags)
            characters.update(text)
            tags.update(single_tags(some))
    common = frozenset(tag for tag, count in tags.items() if count >= PUBLIC_FROM)
    return Experience(letters=frozenset(doubter.letters_in(" ".join(characters))), tags=common)


def _unruled_words(grammar: Grammar, commands: Sequence[Text]) -> frozenset[str]:
    tokenizer = grammar.tokenizer
    if tokenizer.tokens == "line":
        return frozenset()
    words = {word for command in commands for word in tokenizer.split(command)}
    return frozenset(tokenizer.key(word) for word in words if grammar.answerer.doubter.is_new(word))


def _followers(grammar: Grammar, commands: Sequence[Text], rare: Rarities) -> dict[str, frozenset[str]]:
    """For each word, the words that followed it in some command. It is empty unless cues make a word's meaning
    depend on its neighbours, and the pairs are few enough to list.
    """
    tokenizer, pairs = grammar.tokenizer, set[tuple[str, str]]()
    for command in commands if grammar.weights and grammar.weights.cues and not grammar.records else ():
        found = pairwise(map(tokenizer.key, tokenizer.split(command)))
        pairs.update(pair for pair in found if all(w in grammar.vocabulary or w not in rare for w in pair))
        if len(pairs) > _MOST_PAIRS:
            return {}
    return {word: frozenset(b for _, b in group) for word, group in groupby(sorted(pairs), itemgetter(0))}


def _unchecked(result: Result) -> dict[str, float]:
    """The base log odds, and perhaps some penalties, for a result with no held-out examples. Each rule may then be
    there for one example's sake, so only the other examples speak for the grammar.

    This is Laplace's rule of succession, with half an example taken off for each rule. But rules that only arrange
    words can hardly fit a spare example by chance; and so few examples cannot show every combination, so a new one
    says little.
    """
    grammar, fit = result.grammar, result.fit
    learned = sum(not rule.fixed for rule in grammar.listed_rules) + count_table_lines(grammar)
    is_plain = not (grammar.weights or grammar.computes or grammar.has_shapes or result.unexplained)
    if is_plain and (spare := fit.total - learned) >= _SPARE:
        return {BASE: min(_log_odds((spare + 1) / (spare + 2)) + _BY_CHANCE, USUAL_BASE), **_FROM_FEW}
    share = (max(fit.explained - learned / 2, 0) + 1) / (fit.total + 2)
    odds = _log_odds(min(share, _UNCHECKED_WEIGHTS if grammar.weights else 1))
    return {BASE: min(odds + _BY_CHANCE * (_is_strict(grammar) and fit.total > _SPARE), USUAL_BASE)}


def _is_strict(grammar: Grammar) -> bool:
    """Whether it is one program that reads a whole line as a date or a number, and so refuses what is unlike that."""
    if grammar.tokenizer.tokens != "line" or not grammar.output or len(grammar.output.cases) > 1:
        return False
    on_line = [call.function for call in grammar.output.calls if Ref(0) in call.arguments]
    cutting = (one for one in on_line if isinstance(one, Operator) and one.parameters[0] == "text")
    return bool(on_line) and all(one.name == "date" for one in cutting)


def _fitted(result: Result, guards: Guards, stop: Stop) -> dict[str, float]:
    """The base log odds and each doubt's penalty, by logistic regression on the held-out answers, with a prior
    around the usual values.
    """
    usual = usual_penalties(result.grammar)
    rows = [row for trial in result._trials for row in _observed(trial, guards, list(usual), stop)]
    observed = np.array(rows, np.float64).reshape(-1, 2 + len(usual))
    wrong = sum(example.expected is not None for example in result.unexplained)
    base = min(_log_odds((result.fit.explained + 1) / (result.fit.explained + wrong + 1.01)), USUAL_BASE)
    means = np.array([base, *usual.values()])
    spreads = np.array([_BASE_SPREAD, *(_PENALTY_SPREAD * means[1:])])
    fitted = _most_probable(observed[:, 1:], observed[:, 0], means, spreads)
    weights = result.grammar.weights
    fitted[0] = min(fitted[0], _HIGHEST) - _SHIFT * bool(weights and weights.cues)
    # wrong labels are wrong in training too
    allowed = (_SURE_AND_WRONG + 1 - result.fit.share) * len(observed)
    fitted[0] -= _excess(observed[:, 1:] @ fitted, observed[:, 0], allowed)
    if stop() and (held := result.held_out):  # some held-out answers were not looked at
        fitted[0] = min(fitted[0], _log_odds((held.explained + 1) / (held.total + 2)))
    return dict(zip((BASE, *usual), fitted.tolist(), strict=True))


def _excess(odds: Floats, right: Floats, allowed: float) -> float:
    """The log odds to take off every answer, so that at most `allowed` of these are both confident and wrong.

    Where no doubt tells the wrong answers from the right ones, as with irregular verbs, none is then confident.

    >>> round(_excess(np.array([2.5, 2.5, 2.5, 1.0]), np.array([1, 0, 0, 0]), allowed=1.5), 1)
    0.4
    """
    wrong = np.sort(odds[right == 0])[::-1]
    return max(float(wrong[int(allowed)]) - _log_odds(_UNSURE), 0.0) if len(wrong) > int(allowed) else 0.0


def _observed(trial: Trial, guards: Guards, kinds: Sequence[str], stop: Stop) -> Iterator[list[float]]:
    """For each held-out answer: whether it is right, and then what multiplies the base and each penalty."""
    if not trial.grammar.weights and trial.fit.share == 1:  # no doubt came true, so none need be looked for
        yield from [[1.0, 1.0, *[0.0] * len(kinds)]] * trial.fit.total
        return
    if stop():
        return
    experience = _experience(trial.grammar, trial.seen, stop)
    grammar = replace(trial.grammar, guards=guards, experience=replace(experience, odds={BASE: USUAL_BASE}))
    for (output, doubts, _), expected in zip(
        grammar.answerer.doubted(trial.held.inputs), trial.held.outputs, strict=True
    ):
        if output is not None:
            found = amounts(doubts)
            yield [grammar.explains(output, expected), 1.0, *(-found.get(kind, 0.0) for kind in kinds)]


def _most_probable(features: Floats, right: Floats, means: Floats, spreads: Floats) -> Floats:
    """The coefficients of a logistic regression with Gaussian priors, by Newton's method with short steps. All but
    the first are penalties, and stay at 0 or above.
    """
    fitted, lowest = means.copy(), np.array([-np.inf, *[0.0] * (len(means) - 1)])
    for _ in range(_STEPS):
        chances = (1 + np.tanh(features @ fitted / 2)) / 2
        slope = features.T @ (right - chances) - (fitted - means) / spreads**2
        bend = (features.T * chances * (1 - chances)) @ features + np.diag(spreads**-2)
        step = np.linalg.solve(bend, slope)
        fitted = np.maximum(fitted + step / max(1.0, np.abs(step).max()), lowest)
    return fitted


def _log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))
