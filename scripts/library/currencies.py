"""The names of common currencies, read and written, and the reader `money`."""

from collections.abc import Iterator

from babel.numbers import get_currency_name, get_currency_symbol

from scripts.library.languages import Language
from scripts.library.number_writers import NUMBERING, spelled
from scripts.library.schema import Schema, lookup, names_reader, naming, plain, refusing, table
from scripts.library.unit_names import conjunction

CURRENCIES = """
USD EUR GBP JPY CNY INR CHF CAD AUD NZD HKD SGD KRW RUB UAH PLN CZK SEK NOK DKK TRY BRL MXN ARS IDR THB VND IRR SAR AED
EGP ZAR
""".split()  # noqa: SIM905
_SIGNS = {
    "$": "USD",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY",
}  # where the language gives them to no other currency
_COUNTS = (1, 2, 3, 5, 11, 100)  # between them, they have each plural category
_MONEY = """\
use number
use currency

phrases{options}
  $n:main -> $n
  $n:main [{joiners}] $c:cents -> ${{$n + within($c, 0, 0.99)}}
  $n:number $u:currency {before_bare}$c:number -> ${{whole($n) + within(whole($c), 10, 99) / 100}}
  $n:cents -> $n

  $n:number $u:currency -> ${{$n + 0}} : main
  $u:currency $n:number -> ${{$n + 0}} : main
  $n:number $u:cent -> ${{$n / 100}} : cents
"""


def _names(language: Language) -> dict[str, list[str]]:
    names = {}
    for code in CURRENCIES:
        counted = (get_currency_name(code, count, language.locale) for count in (*_COUNTS, None))
        names[code] = [
            *counted,
            *language.names.get(code, []),
            code,
            get_currency_symbol(code, language.locale),
        ]
    for sign, code in _SIGNS.items():
        if not any(sign in others for others in names.values()):
            names[code].append(sign)
    return names


def _money(language: Language) -> Schema:
    cents = language.names.get("cent", ["¢"])
    joiners = "|".join([conjunction(language), *language.joiners])
    options = " @compounds" * language.attaches_and
    before_bare = f"[{joiners}] " * language.bare_parts
    lines = [
        *_MONEY.format(options=options, joiners=joiners, before_bare=before_bare).splitlines(),
        *naming([*cents, "¢"], 1, "cent"),
        *language.more_rules("money"),
        *table("whole", [("$n if $n % 1 == 0", "$n")]),
    ]
    euros, point = plain(get_currency_name("EUR", 20, language.locale)), language.symbol("decimal")
    examples = [(f"{spelled(language, NUMBERING, [20])[0][1]} {euros}", "20"), (f"20 {euros} 50", "20.5")]
    examples += [
        (f"5{point}20 €", "5.2"),
        (f"${point.join('05')}", "0.5"),
        ("USD 40", "40"),
        ("12 CHF", "12"),
    ]
    examples += [
        (f"20 {euros} 5 {cents[-1]}", "20.05"),
        (f"99 {cents[0]}", "0.99"),
        *language.more_examples("money"),
    ]
    return Schema(
        "money", "A sum of money, in its main unit", lines, [*examples, *refusing("20", euros, "5 kg")]
    )


def currencies(language: Language) -> Iterator[Schema]:
    names = _names(language)
    yield names_reader(
        "currency", "A currency's name, symbol or code, as its code", names, ["5 USD", "5", "xyz"]
    )
    yield lookup("currency_name", "A currency's name", [(c, plain(names[c][0])) for c in names], ["$", "XYZ"])
    yield _money(language)
