"""The generated files of each folder of the library."""

from scripts.library.calendar_names import calendar_names
from scripts.library.clocks import clocks
from scripts.library.currencies import currencies
from scripts.library.languages import CODES, Language
from scripts.library.number_readers import number_readers
from scripts.library.number_writers import number_writers
from scripts.library.unit_names import unit_names
from scripts.library.units import unit_tables
from scripts.library.word_classes import word_classes

FOLDERS = ["common", *CODES]
_SOURCES = (number_writers, number_readers, calendar_names, clocks, unit_names, currencies, word_classes)


def generated_files(code: str) -> dict[str, str]:
    """The text of each, by its name."""
    if code == "common":
        schemas = list(unit_tables())
    else:
        language = Language.load(code)
        schemas = [one for source in _SOURCES for one in source(language) if one.name not in language.written]
    return {name: text for schema in schemas for name, text in schema.files().items()}
