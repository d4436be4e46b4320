"""The styles of a workbook's cells: reading their number formats, and adding a style with another."""

import re
from html import escape, unescape

from mirage.corpus.sheet_xml import attribute, element

GENERAL = "General"
_FIRST_CUSTOM = 164  # lower numbers are those of the built-in formats


class Styles:
    """`xml` is the workbook's part for styles, with any that were added. A style is an index into its list."""

    def __init__(self, xml: str) -> None:
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        self.xml = xml
        styles, formats = (_items(xml, *tags) for tags in (("cellXfs", "xf"), ("numFmts", "numFmt")))
        self._styles = [(style[0], int(attribute(style, "numFmtId") or 0)) for style in styles]
        self._codes = dict(BUILTIN_FORMATS) | {
            int(attribute(found, "numFmtId")): unescape(attribute(found, "formatCode")) for found in formats
        }
        self._made: dict[tuple[int, int], int] = {}

    def number_format(self, style: int) -> str:
        """The code of a style's number format, such as `0.00`."""
        return self._codes.get(self._format_of(style), GENERAL)

    def with_format_of(self, style: int, model: int) -> int:
        """A style like `style`, but with the number format of `model`."""
        return self._with(style, self._format_of(model))

    def with_format(self, style: int, code: str) -> int:
        """A style like `style`, but with the number format `code`."""
        number = next((number for number, known in self._codes.items() if known == code), None)
        if number is None:
            number = max(_FIRST_CUSTOM, max(self._codes) + 1)
            self._codes[number] = code
            if not element("numFmts").search(self.xml):
                self.xml = re.sub(r"<(\w+:)?styleSheet\b[^>]*>", r"\g<0><\1numFmts/>", self.xml, count=1)
            self._append("numFmts", "numFmt", f'numFmtId="{number}" formatCode="{escape(code)}"/>')
        return self._with(style, number)

    def _format_of(self, style: int) -> int:
        return self._styles[style][1] if style < len(self._styles) else 0

    def _with(self, style: int, number: int) -> int:
        if self._format_of(style) == number or style >= len(self._styles):
            return style
        if (style, number) not in self._made:
            old = self._styles[style][0]
            rest = re.sub(r"""^<[\w:]+|\s(numFmtId|applyNumberFormat)\s*=\s*["']\w*["']""", "", old)
            self._made[style, number] = len(self._styles)
            new = self._append("cellXfs", "xf", f'numFmtId="{number}" applyNumberFormat="1"{rest}')
            self._styles.append((new, number))
        return self._made[style, number]

    def _append(self, parent: str, tag: str, rest: str) -> str:
        """Add an item to a list, given all of it that follows its tag, and return it whole."""
        found, count = element(parent).search(self.xml), len(_items(self.xml, parent, tag)) + 1
        if not found:
            return ""
        ns = found["prefix"]
        item = f"<{ns}{tag} {rest}"
        longer = f'<{ns}{parent} count="{count}">{found["body"] or ""}{item}</{ns}{parent}>'
        self.xml = self.xml[: found.start()] + longer + self.xml[found.end() :]
        return item


def _items(xml: str, parent: str, tag: str) -> list[re.Match[str]]:
    found = element(parent).search(xml)
    return list(element(tag).finditer(found["body"] or "")) if found else []
