"""`mirage.ask`."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mirage.corpus import Corpus, as_corpus, as_text
from mirage.errors import MirageError
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text
from mirage.induction.options import Options
from mirage.induction.result import Result
from mirage.induction.stop import Stop
from mirage.interface import Grammar
from mirage.parsing.sampling import plausible_commands
from mirage.values.text import Words

if TYPE_CHECKING:
    from mirage.induction.levels.questions import Rival

_SAMPLED = 600  # commands drawn from the grammar where there is no pool
_SURE = 0.97  # a confidence from which an answer is not worth a question
_SHORTEST_LIMIT = 7  # tokens: room for two operators to meet


def ask(
    pairs: Iterable[Any], pool: Iterable[str] | None = None, n: int = 1, seed: int = 0, **options: Any
) -> list[str]:
    """The `n` commands whose answers would best separate the grammars that fit `pairs`; fewer as doubt runs out.

    They come from `pool`, or else from the grammar, and are then like the examples. One to which `pairs` gives
    two outputs, equally often, comes first; an example that the grammar does not explain, last.
    `options` are those of `induce`.
    """
    from mirage.induction.levels.questions import choose, least_certain
    from mirage.induction.pipeline import run  # these load numba

    if n < 1 or isinstance(pool, str):
        raise MirageError("ask takes a list of commands as its pool, and an n of at least 1")
    corpus, checked = as_corpus(pairs), Options.checked(seed, **options)
    result = run(corpus, replace(checked, may_fold=False))
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    grammar = result.grammar
    given = defaultdict[Words, Counter[str]](Counter)
    for command, output in corpus:
        given[_keys(grammar, command)][as_text(output)] += 1
    offered = [*corpus.inputs, *_invented(result, corpus, seed)] if pool is None else pool
    commands = {words: as_text(command) for command in offered if (words := _keys(grammar, command))}
    questions = [commands[words] for words in given if words in commands and _is_tied(given[words], grammar)]
    new = {words: command for words, command in commands.items() if words not in given}
    if grammar.records or grammar.rewrites:
        questions += _most_doubted(list(new.values()), grammar)
    elif grammar.weights:
        questions += least_certain(list(new.values()), grammar, n)
    else:
        seen = frozenset().union(*given)
        # In an invented command, a word never seen is only a stand-in that copies through.
        new_words = [frozenset() if pool is None else frozenset(words) - seen for words in new]
        stop = Stop() if checked.time_limit is None else Stop(time.time() + checked.time_limit)
        questions += choose(list(new.values()), new_words, _rivals(result, corpus, seed, stop), n, seed)
    suspects = (_keys(grammar, example.input) for example in result.unexplained)
    questions += [commands[words] for words in suspects if words in commands and given[words].total() == 1]
    return questions[:n]


def _most_doubted(commands: Sequence[str], grammar: Grammar) -> list[str]:
    """One command for each distinct doubt that the grammar has about these commands, the least confident first."""
    firsts, general = dict[str, str](), grammar.answerer.general_doubt
    answers = zip(commands, grammar.answer_many(commands), strict=True)
    for command, answer in sorted(answers, key=lambda one: (one[1].confidence, len(one[0]))):
        if answer.confidence < _SURE and answer.doubts and answer.doubts[0] != general:
            firsts.setdefault(answer.doubts[0], command)
    return list(firsts.values())


def _is_tied(outputs: Counter[str], grammar: Grammar) -> bool:
    (first, most), *others = outputs.most_common()
    return any(count == most and not grammar.explains(first, other) for other, count in others)


def _keys(grammar: RuleSet, command: Text) -> Words:
    return tuple(map(grammar.tokenizer.key, grammar.tokenizer.split(command)))


def _invented(result: Result, corpus: Corpus, seed: int) -> list[str]:
    seen_longest = max(len(result.grammar.tokenizer.split(command)) for command in corpus.inputs)
    longest = max(_SHORTEST_LIMIT, min(seen_longest, 4 * _SHORTEST_LIMIT))
    return [*result.undecided.values(), *plausible_commands(result.grammar, _SAMPLED, seed, longest)]


def _rivals(result: Result, corpus: Corpus, seed: int, stop: Stop) -> Sequence["Rival"]:
    """The grammars that fit the corpus about equally well, each with its bits. The result's own comes first."""
    from mirage.induction.data import Distinct
    from mirage.induction.levels.encoding import encoded
    from mirage.induction.levels.questions import Rival
    from mirage.induction.levels.rivals import rivals_of
    from mirage.induction.levels.scoring import Scorer
    from mirage.induction.tokenization import output_tokenizer
    from mirage.induction.values import learnable

    grammar = replace(result.grammar, experience=None)
    usable, _ = learnable(corpus, grammar.values)
    distinct = Distinct.of(usable.inputs, usable.outputs, seed)
    cut = output_tokenizer(distinct, grammar.tokenizer)
    examples, _, _ = encoded(distinct, grammar.tokenizer, cut, grammar.values, grammar)
    scored = [Rival(rival.grammar, rival.bits) for rival in rivals_of(grammar, Scorer(examples), seed, stop)]
    return [*scored, *(Rival(rival, scored[0].bits) for rival in result.rivals)]
