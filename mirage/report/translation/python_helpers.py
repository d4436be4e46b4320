"""What a short Python export copies, where no method of `str` does an operator's work. Marks are patterns here."""

import re


def before(text: str, pattern: str, index: int) -> str:
    places = list(re.finditer(pattern, text))
    return text[: places[index].start()] if -len(places) <= index < len(places) else text


def after(text: str, pattern: str, index: int) -> str:
    places = list(re.finditer(pattern, text))
    return text[places[index].end() :] if -len(places) <= index < len(places) else text


def through(text: str, pattern: str, index: int) -> str:
    places = list(re.finditer(pattern, text))
    return text[: places[index].end()] if -len(places) <= index < len(places) else text


def starting(text: str, pattern: str, index: int) -> str:
    places = list(re.finditer(pattern, text))
    return text[places[index].start() :] if -len(places) <= index < len(places) else ""
