"""`mirage.ask`."""

import time
from collections.abc import Iterable
from typing import Any

from mirage.corpus import as_corpus, as_text
from mirage.errors import MirageError
from mirage.induction.api import induce
from mirage.parsing.sampling import sample_examples

_SAMPLED = 600  # commands drawn from the grammar where there is no pool
_SHORTEST_LIMIT = 7  # tokens: room for two operators to meet


def ask(
    pairs: Iterable[Any], pool: Iterable[str] | None = None, n: int = 1, seed: int = 0, **options: Any
) -> list[str]:
    """The `n` commands whose answers would best separate the grammars that fit `pairs`; fewer as doubt runs out.

    They come from `pool`, or else from the grammar. `options` are those of `induce`.
    """
    from mirage.induction.encoding import Distinct  # these load numba
    from mirage.induction.questions import choose, least_certain
    from mirage.induction.rivals import rivals_of
    from mirage.induction.scoring import Scorer
    from mirage.induction.task import Stop
    from mirage.induction.tokenization import output_tokenizer
    from mirage.induction.values import learnable

    if n < 1 or isinstance(pool, str):
        raise MirageError("ask takes a list of commands as its pool, and an n of at least 1")
    corpus = as_corpus(pairs)
    result = induce(corpus, seed, **options)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    grammar = result.grammar
    sampled = pool is None  # then a word never seen is only a stand-in that copies through
    if pool is None:
        seen_longest = max(len(grammar.tokenizer.split(command)) for command in corpus.inputs)
        longest = max(_SHORTEST_LIMIT, min(seen_longest, 4 * _SHORTEST_LIMIT))
        pool = [command for command, _ in sample_examples(grammar, _SAMPLED, seed, max_length=longest)]

    def keys(command: Any) -> tuple[str, ...]:
        return tuple(map(grammar.tokenizer.key, grammar.tokenizer.split(command)))

    answered = set(map(keys, corpus.inputs))
    seen = frozenset().union(*answered)
    commands = {
        words: as_text(command) for command in pool if (words := keys(command)) and words not in answered
    }
    if grammar.weights:
        return least_certain(list(commands.values()), grammar, n)
    usable, _ = learnable(corpus, grammar.values)
    distinct = Distinct.of(usable.inputs, usable.outputs, seed)
    cut = output_tokenizer(distinct, grammar.tokenizer)
    examples, _ = distinct.encode(grammar.tokenizer, cut, grammar.values, grammar)
    new_words = [frozenset() if sampled else frozenset(words) - seen for words in commands]
    limit = options.get("time_limit")
    rivals = rivals_of(
        grammar, Scorer(examples), seed, Stop() if limit is None else Stop(time.time() + limit)
    )
    return choose(list(commands.values()), new_words, rivals, n, seed)
