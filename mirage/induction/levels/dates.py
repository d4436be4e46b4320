"""Schemas that only rearrange the numbers of a date are made to check it."""

from dataclasses import replace

from mirage.corpus import Corpus, as_text
from mirage.induction.result import Result, unexplained_by
from mirage.induction.synthesis.date_assembly import assembled, date_format

_LOOKED_AT = 200  # outputs


def with_dates_checked(result: Result, corpus: Corpus) -> Result:
    """The result with its schemas made to build dates by `date_of`. It is unchanged if the outputs have no dates, or
    if that would lose an example.
    """
    grammar, format = result.grammar, date_format(map(as_text, corpus.outputs[:_LOOKED_AT]))
    if not format:
        return result
    levels = tuple(
        replace(
            level,
            schemas=tuple(replace(one, template=assembled(one.template, format)) for one in level.schemas),
        )
        for level in grammar.precedence.levels
    )
    if levels == grammar.precedence.levels:
        return result
    checking = replace(grammar, precedence=replace(grammar.precedence, levels=levels))
    is_as_good = len(unexplained_by(checking, corpus, range(len(corpus)))) <= len(result.unexplained)
    return replace(result, grammar=checking) if is_as_good else result
