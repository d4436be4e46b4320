"""How the section `guards` is written and read."""

from collections.abc import Iterator
from dataclasses import replace

from mirage.errors import GrammarError
from mirage.grammar.experience_syntax import listed
from mirage.grammar.guards import Guards
from mirage.grammar.spelling import quote
from mirage.grammar.weights_syntax import format_pairs, format_weight, read_pairs, read_weight, split_items

_SETS = ("negations", "exceptions", "conjunctions", "starts", "markers", "said", "idle", "neutral", "forms")


def format_guards(guards: Guards) -> Iterator[str]:
    yield from ("", "guards  # what is refused or forgiven; delete a line to do without it")
    yield from ["  typos"] * guards.typos + ["  once"] * guards.once
    yield from (f"  opposites {quote(one)} {quote(other)}" for one, other in guards.opposites.items())
    for place, texts in guards.closed.items():
        yield from listed(f"closed {quote(place)} ", texts)
    for name in _SETS:
        yield from listed(name, getattr(guards, name))
    yield from [f"  second {format_weight(guards.second)}"] * bool(guards.starts)
    yield from [f"  least {format_weight(guards.least)}"] * bool(guards.scope)
    for head, weights in guards.scope.items():
        yield from format_pairs(f"scope {quote(head)}  ", weights)


def with_guard(guards: Guards, line: str) -> Guards:
    """The guards with what one more line of the section `guards` says.

    >>> with_guard(Guards(), "opposites on off").opposites
    {'on': 'off'}
    """
    match split_items(line):
        case ["typos"]:
            return replace(guards, typos=True)
        case ["once"]:
            return replace(guards, once=True)
        case ["opposites", one, other]:
            return replace(guards, opposites={**guards.opposites, one: other})
        case ["closed", place, *texts] if texts:
            texts = [*map(str.casefold, texts), *guards.closed.get(place, ())]
            return replace(guards, closed={**guards.closed, place: frozenset(texts)})
        case ["least", score]:
            return replace(guards, least=read_weight(score))
        case ["second", score]:
            return replace(guards, second=read_weight(score))
        case ["scope", head, *pairs]:
            return replace(
                guards, scope={**guards.scope, head: {**guards.scope.get(head, {}), **read_pairs(pairs)}}
            )
        case [name, *words] if name in _SETS and all(words):
            return replace(guards, **{name: getattr(guards, name).union(map(str.casefold, words))})
    raise GrammarError(
        "a line here is `typos`, `once`, `opposites ONE OTHER`, `closed PLACE TEXT…`, `second SCORE`, `least SCORE`, "
        f"`scope HEAD WORD WEIGHT…`, or a list after one of {', '.join(_SETS)}; rules belong above `guards`"
    )
