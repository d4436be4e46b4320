"""What the guard of an exported grammar sees of a command, as `Grammar.seen` has it."""

from typing import Any

from mirage.grammar.tokens import Text
from mirage.parsing.reduction import first_written
from mirage.trust.guarding.readings import Seen, of_branch, of_levels, of_record


def seen_in_record(rules: Any, command: Text) -> Seen:
    words = rules.tokenize(command)
    reading, values, whole = first_written(rules, rules.tagger, words, rules.tokenizer.gaps(command))
    return of_record(rules.finished(whole), words, rules.records, reading, values)


def seen_in_chart(rules: Any, command: Text) -> Seen:
    words, gaps = rules.tokenize(command), rules.tokenizer.gaps(command)
    return of_branch(rules.answer(words, gaps), words, gaps, rules.best(words))


def seen_in_levels(rules: Any, command: Text) -> Seen:
    words = rules.tokenize(command)
    return of_levels(rules.answer(words, rules.tokenizer.gaps(command)), words, rules.vocabulary)
