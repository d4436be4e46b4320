"""Sentences annotated with an intent and slots, as Rasa, Snips and taggers keep them."""

import re
from collections.abc import Callable

from mirage.corpus.detection import is_in_out, is_json, sample_of
from mirage.corpus.intents.bio import is_tagged, read_bio
from mirage.corpus.intents.rasa_json import read_rasa_json
from mirage.corpus.intents.rasa_yaml import read_rasa_yaml
from mirage.corpus.intents.snips import is_snips, read_snips
from mirage.corpus.records import first_value
from mirage.corpus.source import SourceFile
from mirage.corpus.table import TextTable
from mirage.errors import CorpusError

READERS: dict[str, Callable[[SourceFile], TextTable]] = {
    "rasa-yaml": read_rasa_yaml,
    "rasa-json": read_rasa_json,
    "snips": read_snips,
    "bio": read_bio,
}
SUFFIXES = {".yml": "rasa-yaml", ".yaml": "rasa-yaml", ".conll": "bio", ".bio": "bio", ".iob": "bio"}
_NLU_KEY = re.compile(r"^nlu:[ \t]*(#.*)?$", re.MULTILINE)
_RASA_HEADING = re.compile(r"^## ?intent:.*\s+[-*+] ", re.MULTILINE)
_SEARCHED = 1 << 16  # characters, so that a large corpus of another kind is not slowed


def intent_format(source: SourceFile) -> str | None:
    """The name in READERS of the file's format; None if it has none of those."""
    if source.suffix in SUFFIXES:
        return SUFFIXES[source.suffix]
    sample = sample_of(source)
    if is_json(source, sample) and not is_in_out(sample):
        return json_intent_format(source)
    if _NLU_KEY.search(source.text, 0, _SEARCHED):
        return "rasa-yaml"
    if heading := _RASA_HEADING.search(source.text, 0, _SEARCHED):
        cause = "this is Rasa's Markdown, which is not read; make YAML of it with Rasa 2's `rasa data convert nlu`"
        raise CorpusError(cause, source.name, source.text.count("\n", 0, heading.start()) + 1)
    return "bio" if is_tagged(source) else None


def json_intent_format(source: SourceFile) -> str | None:
    """As `intent_format`, for a file that is known to be JSON."""
    top = first_value(source) if re.match(r"\s*\{", source.text) else {}
    return "rasa-json" if "rasa_nlu_data" in top else "snips" if is_snips(top) else None
