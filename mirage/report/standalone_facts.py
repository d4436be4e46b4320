"""The sections that are added to those of `standalone_chart.py`, or take their place, for a grammar of facts.

The algebra and the notation are copied from `mirage/values/`.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from mirage.parsing.reduction import graph_of
from mirage.report.standalone import _render
from mirage.report.standalone_chart import _SCHEMAS
from mirage.values.facts import Construction, slot
from mirage.values.notation import Notation

# What facts are made of.


def dataclass(**options: Any) -> Callable[[type], type]:
    """The standard one, without its reading of annotations, which fails if this module is not in `sys.modules`."""

    def decorate(cls: type) -> type:
        cls.__annotations__ = dict.fromkeys(cls.__annotations__, object)
        return dataclasses.dataclass(**options)(cls)

    return decorate


# The grammar.

NOTATION: dict[str, Any] = {}

# The answer.


def _compile(schema: Any) -> None:
    """Read a wording's template as operators on facts."""
    slots = [(slot(schema.ranks.index(rank)),) for rank in range(len(schema.ranks))]
    schema.construction = Construction.parse(_render(schema.meaning.build(*slots)))


for _schema in _SCHEMAS:
    _compile(_schema)
_NOTATION = Notation(**NOTATION)


def _answer(best: Any, words: tuple[str, ...], gaps: Sequence[str]) -> str:
    return _NOTATION.write(graph_of(best, words, gaps))
