"""A text file as it was saved, for changing a part of it and nothing else."""

import codecs
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Document:
    """A file's exact text, byte-order mark and line endings included."""

    text: str
    encoding: str

    @staticmethod
    def of(data: bytes, encoding: str) -> "Document":
        encoding = encoding.removesuffix("-sig")
        if encoding in ("utf-16", "utf-32"):
            encoding += "-be" if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le"
        return Document(data.decode(encoding), encoding)

    @property
    def newline(self) -> str:
        first = re.search(r"\r\n?|\n", self.text)
        return first[0] if first else "\n"

    def spliced(self, start: int, new: str, end: int) -> bytes:
        return self.encoded(self.text[:start] + new.replace("\n", self.newline) + self.text[end:])

    def encoded(self, text: str) -> bytes:
        """Text in this file's encoding, or in UTF-8 if that cannot hold it."""
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError:
            return text.encode("utf-8-sig", "replace")  # with the mark, by which Excel knows UTF-8
