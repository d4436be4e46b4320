"""The generated files of each folder of the library."""

from scripts.library.calendar_names import calendar_names
from scripts.library.languages import CODES, Language
from scripts.library.number_writers import number_writers
from scripts.library.units import unit_tables

FOLDERS = ["common", *CODES]
_SOURCES = (number_writers, calendar_names)


def generated_files(code: str) -> dict[str, str]:
    """The text of each, by its name."""
    if code == "common":
        schemas = list(unit_tables())
    else:
        language = Language.load(code)
        schemas = [one for source in _SOURCES for one in source(language) if one.name not in language.written]
    return {name: text for schema in schemas for name, text in schema.files().items()}
