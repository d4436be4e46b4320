"""The built-in proposers, by name. Each is imported when it is asked for, since most load numba."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from mirage.errors import MirageError

if TYPE_CHECKING:
    from mirage.induction.levels.task import Proposer

PROPOSERS = {
    "edits": ("annealing.proposer", "EditProposer"),
    "synthesis": ("synthesis", "SynthesisProposer"),
    "lexicon": ("descending", "LexiconProposer"),
    "categories": ("descending", "CategoryProposer"),
    "arithmetic": ("arithmetic", "ArithmeticProposer"),
    "cscg": ("cscg.proposer", "CSCGProposer"),
}


def proposers_for(choice: "str | Proposer | Sequence[str | Proposer] | None") -> "list[Proposer]":
    if choice is None:
        from mirage.induction.levels.proposers.annealing.proposer import EditProposer

        return [EditProposer(waits=True), *map(_named, ("lexicon", "categories", "arithmetic"))]
    choices = [choice] if isinstance(choice, str) or not isinstance(choice, Sequence) else choice
    proposers = [_named(one) if isinstance(one, str) else one for one in choices]
    if not proposers or not all(hasattr(one, "propose") and hasattr(one, "attempts") for one in proposers):
        raise MirageError("a proposer is a name, or an object with the methods `attempts` and `propose`")
    return proposers


def _named(name: str) -> "Proposer":
    if name not in PROPOSERS:
        raise MirageError(f"there is no proposer {name!r}; choose from {', '.join(PROPOSERS)}")
    module, class_name = PROPOSERS[name]
    proposer: Proposer = getattr(import_module(f"mirage.induction.levels.proposers.{module}"), class_name)()
    return proposer
