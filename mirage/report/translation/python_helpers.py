"""What a short Python export copies, where no method of `str` does an operator's work. Marks are patterns here."""

import datetime
import decimal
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


def capitals(text: str) -> str:
    armenian = "\u0530"  # only Latin, Greek and Cyrillic letters come before it
    return "".join(letter for letter in text if letter.isupper() and letter < armenian)


def number(text: str) -> decimal.Decimal:
    if len(text) > 4000 or not re.fullmatch(r"[+-]?([0-9]+(\.[0-9]+)?|\.[0-9]+)", text):
        raise ValueError(f"{text!r} is not a number")
    return decimal.Decimal(text)


def pad(text: str, width: int) -> str:
    if len(text) > 4000 or not (found := re.fullmatch(r"([+-]?)(?=\.?[0-9])([0-9]*)(\.[0-9]+|)", text)):
        raise ValueError(f"{text!r} is not a number")
    return found[1] + found[2].zfill(width) + found[3]


def from_base(text: str, base: int) -> str:
    if not re.fullmatch("-?[0-9a-zA-Z]{1,1000}", text) or int(max(text.lower()), 36) >= base:
        raise ValueError(f"{text!r} is not a whole number in base {base}")
    return str(int(text, base))


def read_date(text: str, pattern: str, codes: str) -> datetime.datetime:
    if len(text) > 1000 or not (found := re.fullmatch(pattern, text.strip(), re.IGNORECASE | re.DOTALL)):
        raise ValueError(f"{text!r} is not written as the rule's dates and times are")
    return datetime.datetime.strptime(" ".join(found.groups()), codes)


def copied(text: str, refused: str) -> str:
    if found := re.search(refused, text):
        raise ValueError(f"the copied text {text!r} has {found[0]!r}, which could break out of its place")
    return text
