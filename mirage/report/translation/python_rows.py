"""The lines with which a short module's `solve` takes a row of cells, as `Grammar.solve` does."""

from collections.abc import Sequence

from mirage.values.strings import SEPARATOR

_JOINING = r"""if not isinstance(command, str) and (hasattr(command, "keys") or len(command) == {count}):
    cells = [command[name] for name in {columns}] if hasattr(command, "keys") else command
    cells = [re.sub("[\t\n\r\xa0\u2007\u202f\u2028\u2029]", " ", one).replace("\ufeff", "").strip().strip("\u200b ").strip() for one in cells]
    command = {joined}"""  # noqa: E501
_JOINED = (
    f'" ".join([word for one in cells for word in ("{SEPARATOR}", one) if word][1:])'
    f' if any(cells) and "{SEPARATOR}" not in "".join(cells) else ""'
)
APART = f'if "{SEPARATOR}" in answer:\n    raise ValueError("the rules would copy several cells as one")'


def joining(columns: Sequence[str]) -> list[str]:
    """Code that turns a `command` that is a row into text, which is empty if the row has no input."""
    joined = _JOINED if len(columns) > 1 else "cells[0]"
    return [_JOINING.format(count=len(columns), columns=list(columns), joined=joined)] * bool(columns)
