"""The units that the library knows, by CLDR's ids, with their exact sizes.

The sizes follow from the units' definitions: the SI, the yard and pound of 1959, and the US gallon of 231 cubic inches.
"""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from scripts.library.schema import Schema, lookup

_INCH, _POUND, _GRAVITY = Fraction("0.0254"), Fraction("453.59237"), Fraction("9.80665")
_FOOT, _MILE = 12 * _INCH, 63360 * _INCH
_GALLON = 231 * _INCH**3 * 1000
_POUND_FORCE = _POUND / 1000 * _GRAVITY
_MERCURY = Fraction("13595.1") * _GRAVITY  # pascals under a column of one metre

# The unit of size 1 is the dimension's base. Where two units have one name, the earlier keeps it.
SIZES: dict[str, dict[str, Fraction | int | str]] = {
    "length": {
        "meter": 1, "kilometer": 1000, "centimeter": "0.01", "millimeter": "0.001", "decimeter": "0.1",
        "micrometer": "1e-6", "nanometer": "1e-9", "inch": _INCH, "foot": _FOOT, "yard": 3 * _FOOT, "mile": _MILE,
        "nautical-mile": 1852,
    },
    "mass": {
        "gram": 1, "kilogram": 1000, "milligram": "0.001", "microgram": "1e-6", "tonne": 10**6,
        "ounce": _POUND / 16, "pound": _POUND, "stone": 14 * _POUND, "ton": 2000 * _POUND,
    },
    "duration": {
        "second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "millisecond": "0.001",
        "microsecond": "1e-6", "nanosecond": "1e-9",
    },
    "volume": {
        "liter": 1, "milliliter": "0.001", "centiliter": "0.01", "deciliter": "0.1", "hectoliter": 100,
        "cubic-meter": 1000, "cubic-centimeter": "0.001", "cubic-foot": _FOOT**3 * 1000, "cubic-inch": _GALLON / 231,
        "gallon": _GALLON, "gallon-imperial": "4.54609", "quart": _GALLON / 4, "pint": _GALLON / 8,
        "cup": _GALLON / 16, "fluid-ounce": _GALLON / 128, "tablespoon": _GALLON / 256, "teaspoon": _GALLON / 768,
    },
    "area": {
        "square-meter": 1, "square-kilometer": 10**6, "square-centimeter": "1e-4", "hectare": 10**4,
        "square-inch": _INCH**2, "square-foot": _FOOT**2, "square-yard": 9 * _FOOT**2, "acre": 43560 * _FOOT**2,
        "square-mile": _MILE**2,
    },
    "speed": {
        "meter-per-second": 1, "kilometer-per-hour": "5/18", "mile-per-hour": _MILE / 3600, "knot": "1852/3600",
    },
    "digital": {
        "byte": 1, "kilobyte": 10**3, "megabyte": 10**6, "gigabyte": 10**9, "terabyte": 10**12, "petabyte": 10**15,
        "bit": "1/8", "kilobit": 125, "megabit": 125 * 10**3, "gigabit": 125 * 10**6,
    },
    "temperature": {"celsius": 1, "fahrenheit": "5/9", "kelvin": 1},
    "pressure": {
        "pascal": 1, "hectopascal": 100, "kilopascal": 1000, "megapascal": 10**6, "bar": 10**5, "millibar": 100,
        "atmosphere": 101325, "pound-force-per-square-inch": _POUND_FORCE / _INCH**2,
        "millimeter-ofhg": _MERCURY / 1000,
    },
    "energy": {"joule": 1, "kilojoule": 1000, "calorie": "4.184", "kilocalorie": 4184, "kilowatt-hour": 3_600_000},
    "power": {
        "watt": 1, "kilowatt": 1000, "megawatt": 10**6, "gigawatt": 10**9, "horsepower": 550 * _FOOT * _POUND_FORCE,
    },
}  # fmt: skip
DIMENSIONS = {unit: dimension for dimension, units in SIZES.items() for unit in units}


def size(unit: str) -> Fraction:
    return Fraction(SIZES[DIMENSIONS[unit]][unit])


def numeral(value: Fraction) -> str:
    """A decimal numeral if one is exact, and otherwise a fraction such as `5/9`."""
    decimal = Decimal(value.numerator) / value.denominator
    return f"{decimal:f}" if decimal == value else str(value)


def unit_tables() -> Iterator[Schema]:
    sizes = [(unit, numeral(size(unit))) for unit in DIMENSIONS]
    yield lookup("unit_size", "A unit's exact size in its dimension's base unit", sizes, ["km", "month"])
    yield lookup("unit_dimension", "What a unit measures", list(DIMENSIONS.items()), ["km", "length"])
