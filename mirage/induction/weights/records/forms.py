"""Reading outputs whose structure is not that of a record: each form that they take is a head, with slots."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from networkx.utils import UnionFind

from mirage.induction.rarities import rare_words
from mirage.induction.weights.records.items import Sample
from mirage.induction.weights.records.layout import FormLayout, FormPiece, name_from
from mirage.induction.weights.records.reading import Outputs

_COPIED = re.compile(r"""(?<=")[^"]+(?=")|(?<=')[^']+(?=')|(?<![\w.$])[^\W\d_]*\d+(?:\.\d+)?(?!\w)""")
_ATOM = re.compile(r"""("[^"]*"|'[^']*'|\w+(?:[.-]\w+)*)""")
_WORD = re.compile(r"[^\W_]+")
_CONTEXT = 40  # characters, in which a field's name is looked for


class _Hole(NamedTuple):
    """A stretch of an output. Those of one `kind` are one field, unless an output has several with different texts."""

    start: int
    stop: int
    kind: Hashable


def as_sentences(samples: Sequence[Sample]) -> Outputs:
    """A head for each output, less the quoted texts, numerals, codes and rare words that its command has.

    This suits outputs with too much structure for their number, of which most recur (Finegan-Dollak et al. 2018).
    """

    rare = rare_words(sample.said for sample in samples)

    def holes(sample: Sample) -> Iterator[_Hole]:
        kinds, spans = (
            dict[str, str](),
            [f.span() for f in _COPIED.finditer(sample.text) if _is_said(f[0], sample)],
        )
        words = (
            f.span() for f in _WORD.finditer(sample.text) if f[0].lower() in rare and _is_said(f[0], sample)
        )
        spans += [
            word for word in words if not any(start < word[1] and word[0] < stop for start, stop in spans)
        ]
        for start, stop in sorted(spans):
            yield _Hole(
                start, stop, kinds.setdefault(sample.text[start:stop], _name_after(sample.text[:start]))
            )

    return _with_heads(samples, map(holes, samples))


def as_skeletons(samples: Sequence[Sample]) -> Outputs:
    """A head for each sequence of marks. Words that take each other's place between the same marks are values.

    This suits outputs whose parts wrap around others, or do not: `sum(rate(errors[5m]))` beside `sum(memory)`.
    """
    cuts, places = [_ATOM.split(sample.text) for sample in samples], defaultdict[Hashable, set[str]](set)
    for cut in cuts:
        for at in range(1, len(cut), 2):
            places[tuple(cut[::2]), at].add(cut[at])
    values = {word for words in places.values() if len(words) > 1 for word in words}
    said = Counter[str]()
    for sample, cut in zip(samples, cuts, strict=True):
        for word in cut[1::2]:
            said[word] += 1 if _is_said(word.strip("\"'"), sample) or re.search(r"\b\d", word) else -1
    values |= {word for word, count in said.items() if count > 0 and not word[0].isalpha()}
    rare = rare_words(sample.said for sample in samples)
    values |= {word for word in said if not rare.isdisjoint(_WORD.findall(word.lower()))}
    kinds: UnionFind[Hashable] = UnionFind()
    holes = [list[_Hole]() for _ in samples]
    for cut, its in zip(cuts, holes, strict=True):
        for at in (at for at in range(1, len(cut), 2) if cut[at] in values):
            key = cut[at - 2] if at > 1 and cut[at - 2] not in values else ""
            place, start = (
                (key, cut[at - 1].strip()[-1:], cut[at + 1][:1].strip(",)]}")),
                len("".join(cut[:at])),
            )
            # a word of the notation keeps its kind anywhere
            kinds.union(place, *[cut[at]] * (said[cut[at]] < 0))
            its.append(_Hole(start, start + len(cut[at]), place))
    return _with_heads(samples, ([hole._replace(kind=kinds[hole.kind]) for hole in its] for its in holes))


def _is_said(text: str, sample: Sample) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(text.lower())}(?!\w)", sample.said))


def _name_after(text: str) -> str:
    return name_from(re.split(r"[.,{]", text)[-1][-_CONTEXT:])


def _with_heads(samples: Sequence[Sample], holes: Iterable[Iterable[_Hole]]) -> Outputs:
    outputs, forms = Outputs([], {}, FormLayout()), defaultdict[tuple[FormPiece, ...], list[Sample]](list)
    for sample, its in zip(samples, holes, strict=True):
        pieces, fields, end = list[FormPiece](), defaultdict[Hashable, dict[str, list[FormPiece]]](dict), 0
        for start, stop, kind in its:
            if (text := sample.text[start:stop]) not in fields[kind]:
                path, name = (kind, len(fields[kind])), _name_after(sample.text[end:start])
                fields[kind][text] = outputs.layout.field([sample._replace(text=text)], path, name)
            pieces, end = [*pieces, sample.text[end:start], *fields[kind][text]], stop
        forms[(*pieces, sample.text[end:])].append(sample)
    for form, some in sorted(forms.items(), key=lambda one: -len(one[1])):
        outputs.add(some, outputs.layout.name(("head", len(outputs.heads)), "form"), form)
    return outputs
