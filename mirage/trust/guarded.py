"""Rules with their parsers and their guard: what `Grammar` and an exported module have in common."""

from collections.abc import Callable
from functools import cached_property

from mirage.grammar.guards import Guards
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text
from mirage.parsing.plain import GrammarParsers, PlainGrammar
from mirage.parsing.reduction import Parse, first_written, parse_of, solved
from mirage.trust.guarding.guard import Guard
from mirage.trust.guarding.readings import Seen, seen_in_chart, seen_in_levels, seen_in_record


class GuardedRules(RuleSet):
    """Rules that solve with only the standard library. `Grammar` puts in the compiled parsers, and any encoder."""

    @cached_property
    def parsers(self) -> GrammarParsers:
        return PlainGrammar(self)

    @property
    def encoder_fault(self) -> str | None:
        """Why the encoder that the grammar names is not used, if it is not."""
        return "an exported module holds only the rules" if self.encoding else None

    @property
    def _nearest_word(self) -> Callable[[str], str | None] | None:
        """With an encoder, a function that gives a known word of like meaning for an unknown one."""
        return None

    @cached_property
    def guard(self) -> Guard:
        guards = self.guards or Guards()
        return Guard(guards, self.seen, self.vocabulary, self.held_vocabulary, self._nearest_word)

    def guarded_output(self, command: Text) -> str:
        """The output for a command, or a `SolveError` if the rules have none or the guards refuse it."""
        if self.guards:
            return self.guard.checked(command).output
        return (self.seen if self.records else self.parsed)(command).output  # `seen` works out no chances

    def parsed(self, command: Text) -> Parse:
        """The rules' derivation of a command, whatever the guards say."""
        return self.parsers.parse(command) if self.weights else solved(self, command)

    def seen(self, command: Text) -> Seen:
        """The rules' derivation of a command, in the form that a guard checks."""
        words, gaps = self.tokenize(command), self.tokenizer.gaps(command) if self.weights else []
        if self.records:
            reading, values, whole = first_written(self, self.parsers.tagger, words, gaps)
            return seen_in_record(self.render(whole), words, self.records, reading, values)
        if self.weights:
            best = self.parsers.best(words)
            return seen_in_chart(parse_of(self, best, words, gaps).output, words, gaps, best)
        return seen_in_levels(solved(self, command).output, words, self.vocabulary)
