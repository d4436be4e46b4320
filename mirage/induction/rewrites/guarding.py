"""The marks that untouched text may not bring into what rewrites write around it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from mirage.errors import SolveError
from mirage.grammar.rewrites import LetterRule, Rewrites, stray_marks
from mirage.induction.escaping import refused_marks
from mirage.induction.rewrites.glance import is_code
from mirage.values.quoting import BARE, Quoting
from mirage.values.templates import outline

_MARKUP = "<>&"


def guarded(rewrites: Rewrites, pairs: Sequence[tuple[str, str]]) -> Rewrites:
    """The rewrites, made to refuse the marks that could forge or close their tags, quotes or code, unless an example
    keeps such a mark.
    """
    texts = (
        rule.text if isinstance(rule, LetterRule) else outline(rule.phrase.template)
        for rule in rewrites.rules
    )
    written, usual = "".join(texts), refused_marks(pairs, Quoting())
    is_markup = "<" in written and ">" in written
    refused = {quote: usual[quote] for quote in "\"'" if quote in written and quote in usual}
    refused[BARE] = _MARKUP if is_markup else usual.get(BARE, "") * is_code(pairs)
    for quote, marks in rewrites.refused:
        refused[quote] = marks + refused.get(quote, "")
    shown = Counter[tuple[str, str]]()
    for command, output in pairs if any(refused.values()) else ():
        with suppress(SolveError):
            result, changes = rewrites.by_pass(command)
            shown.update(set(stray_marks(refused.items(), command, changes)) if result == output else ())
    kept = {
        quote: "".join(m for m in dict.fromkeys(marks) if not shown[quote, m])
        for quote, marks in refused.items()
    }
    return replace(rewrites, refused=tuple(sorted((quote, marks) for quote, marks in kept.items() if marks)))
