"""What a short Python export copies, where no method of `str` does an operator's work. Marks are patterns here."""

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


def calculate(left: str, operation: str, right: str) -> str:
    if not all(re.fullmatch(r"[+-]?([0-9]+(\.[0-9]+)?|\.[0-9]+)", one) for one in (left, right)):
        raise ValueError(f"{left!r} and {right!r} are not both numbers")
    context = decimal.Context(len(left) + 40 if operation == "divide" else len(left + right) + 1)
    return f"{context.normalize(context.plus(getattr(context, operation)(*map(decimal.Decimal, (left, right))))):f}"


def grouped(number: str, separator: str, point: str) -> str:
    if not re.fullmatch(r"[+-]?([0-9]+(\.[0-9]+)?|\.[0-9]+)", number):
        raise ValueError(f"{number!r} is not a number")
    return f"{decimal.Decimal(number):,f}".translate({ord(","): separator, ord("."): point})


def copied(text: str, refused: str) -> str:
    if found := re.search(refused, text):
        raise ValueError(f"the copied text {text!r} has {found[0]!r}, which could break out of its place")
    return text
