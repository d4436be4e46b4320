"""An exported grammar of facts. Their algebra and notation are those of `mirage/values/`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mirage.parsing.reduction import constructed, copied_text
from mirage.report.standalone_chart import WeightedRules, slot_parts
from mirage.values.facts import Construction, Graph, constant, slot
from mirage.values.notation import Notation
from mirage.values.text import Copied, Words, render


@dataclass(frozen=True, kw_only=True)
class FactRules(WeightedRules):
    """Templates are read as operators on facts, and `notation` says how facts are written."""

    notation: Notation

    def __post_init__(self) -> None:
        for wording in self.schemas:
            value = wording.apply([(slot(number),) for number in range(len(wording.slots))])
            vars(wording)["construction"] = Construction.parse(render(value))

    def answer(self, words: Words, gaps: Sequence[str]) -> str:
        return self.notation.write(self._graph_of(self.best(words), words, gaps))

    def _graph_of(self, branch: Any, words: Words, gaps: Sequence[str]) -> Graph:
        if branch.schema is None:
            text = copied_text(words, gaps, branch.start, branch.stop)
            return constant(self.quoting.written((Copied(text),)) if self.quoting else text, branch.start)
        arguments = [self._graph_of(part, words, gaps) for part in slot_parts(branch)]
        return constructed(branch.schema, arguments, branch)
