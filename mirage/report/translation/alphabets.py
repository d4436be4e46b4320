"""The characters on which Python, DuckDB, PostgreSQL and LibreOffice agree, as they are written in brackets."""

import re

from mirage.report.translation.terms import EngineTerm, walk

CLASSED = (
    r"\t\n\r -~\xa0-ɏΑ-ΡΣ-ώЀ-џ‐-‧‰-⁞₠-₿™ぁ-ゖァ-ヺ一-鿕"  # on which of them are letters, capitals and spaces
)
CASED = r"\t\n\r -~\xa0-´¶-įĲ-ňŊ-žЀ-џ‐-‧‰-⁞₠-₿™"  # and also on their other case
USUAL = (
    r"^\x01\x0b\x0c\x1c-\x1f\x85\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff␟"  # no rare spaces
)
SPACE, LETTER, CAPITAL, SMALL = r"\s\xa0", r"\p{L}²³¹¼-¾", r"\p{Lu}", r"\p{Ll}ªº"
OPEN, CLOSE, OPEN_VALUE, CLOSE_VALUE = MARKERS = "⟦⟧⟪⟫"  # in neither alphabet, so free for marking places


def alphabet_for(root: EngineTerm) -> str:
    """The widest one on which a term is exact, or nothing if it is so on all text."""
    terms = list(walk(root))
    texts = "\n".join(text for one in terms for text in one.arguments if isinstance(text, str))
    if "(?i)" in texts or any(one.name in ("upper", "lower", "translate") for one in terms):
        return CASED
    return CLASSED if re.search(rf"\\[ps]|[{MARKERS}]", texts) else ""


def foreign(text: str, alphabet: str) -> list[str]:
    """The characters of a text that an alphabet lacks."""
    return re.findall(f"(?s)(?![{alphabet}]).", text)
