"""Finding columns."""

from collections.abc import Sequence

from mirage.errors import CorpusError


def find_column(wanted: str | int, names: Sequence[str], source: str) -> int:
    if wanted in names:
        return names.index(wanted)
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise CorpusError(f"there is no column {wanted!r}", source)
