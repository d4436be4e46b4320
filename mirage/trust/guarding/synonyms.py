"""Reading an unknown word as the known one that an encoder puts nearest. It may be wrong, so it is a doubt."""

from collections.abc import Iterable

from mirage.grammar.encoding import WORD, Encoding

_NEAR = 0.5  # a cosine


def with_words(name: str, words: Iterable[str]) -> Encoding:
    """The encoding, with the vector of each known word added."""
    from mirage.parsing.encoder import encoder_named

    plain = sorted(filter(str.isalpha, words))
    found = encoder_named(name).vectors([([word], [""]) for word in plain])
    return Encoding(name, {WORD + word: one.whole for word, one in zip(plain, found, strict=True)})


def nearest(encoding: Encoding, word: str) -> str | None:
    from mirage.parsing.encoder import encoder_of

    known = {name.removeprefix(WORD): one for name, one in encoding.arrays.items() if name.startswith(WORD)}
    if not (known and (encoder := encoder_of(encoding))):
        return None
    vector = encoder.vectors([([word], [""])])[0].whole
    best = max(sorted(known), key=lambda other: float(known[other] @ vector))
    return best if known[best] @ vector >= _NEAR else None
