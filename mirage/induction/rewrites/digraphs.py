"""Letters that give their output together. Alignment makes one of `sz` silent, where a reader wants `sz -> s`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

_ALWAYS = 0.9  # of a letter's uses, from which it is silent by itself


def with_digraphs(
    texts: Sequence[str], outputs: Sequence[Sequence[str]], images: Sequence[Sequence[int]]
) -> list[list[int]]:
    """The images, with -1 between each letter that gives nothing and the neighbour that best accounts for that.

    >>> with_digraphs([" sza ", " za "], ["sa", "za"], [[0, 0, 1, 1, 2, 2], [0, 0, 1, 2, 2]])[0]
    [0, 0, -1, 1, 2, 2]
    """
    results, silent, seen = (
        defaultdict[str, Counter[Sequence[str]]](Counter),
        Counter[object](),
        Counter[object](),
    )
    for text, output, image in zip(texts, outputs, images, strict=True):
        for at in range(1, len(text) - 1):
            results[text[at]][output[image[at] : image[at + 1]]] += 1
            keys = [text[at], *((text[at], side, text[at + side]) for side in (-1, 1))]
            seen.update(keys)
            silent.update(keys * (image[at] == image[at + 1]))

    def tied(text: str, output: Sequence[str], image: Sequence[int]) -> list[int]:
        joined = list(image)
        for at in (at for at in range(1, len(text) - 1) if text[at].isalpha() and image[at] == image[at + 1]):
            keys = {side: (text[at], side, text[at + side]) for side in (-1, 1)}
            side = max(keys, key=lambda side: silent[keys[side]] ** 2 / seen[keys[side]])
            if text[other := at + side].isalpha():
                is_changed = (
                    output[image[other] : image[other + 1]] != results[text[other]].most_common(1)[0][0]
                )
                if is_changed or silent[text[at]] < _ALWAYS * seen[text[at]]:
                    joined[max(at, other)] = -1
        return joined

    return list(map(tied, texts, outputs, images))
