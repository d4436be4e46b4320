"""The readers `negation`, `function_word` and `vowel`, whose words are model-written."""

from collections.abc import Iterator

from scripts.library.languages import Language
from scripts.library.number_writers import NUMBERING, spelled
from scripts.library.schema import Schema, naming, refusing, word


def word_classes(language: Language) -> Iterator[Schema]:
    kinds = {"not": language.negation, "except": language.exception}
    rules = [line for kind, words in kinds.items() for line in naming(words, kind)]
    examples = [(text, kind) for kind, words in kinds.items() for text in words]
    first, three = language.negation[0], spelled(language, NUMBERING, [3])[0][1]
    examples += refusing(three, f"{first} {three}", "xyz")
    yield Schema("negation", "A word of negation or of exception", ["", "phrases", *rules], examples)
    kinds = {"and": language.conjunctions, "the": language.determiners.split(), "so": language.common.split()}
    kinds = {kind: words for kind, words in kinds.items() if words}
    rules = [line for kind, words in kinds.items() for line in naming(words, kind)]
    examples = [(text, kind) for kind, words in kinds.items() for text in words[:8]] + refusing("xyz")
    summary = "A conjunction, a determiner, or another word that says nothing of a subject"
    yield Schema("function_word", summary, ["", "phrases", *rules], examples)
    if vowels := language.vowels:
        rules = [f"  {word(vowel)} -> {vowel}" for vowel in vowels]
        examples = [(vowel, vowel) for vowel in vowels]
        examples += [(vowel.upper(), vowel) for vowel in vowels[:5] if vowel.upper().lower() == vowel]
        examples += refusing(vowels[:2], "k", "1")
        yield Schema("vowel", "A vowel letter, in lower case", ["", "phrases", *rules], examples)
