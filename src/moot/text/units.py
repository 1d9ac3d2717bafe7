"""Units and currencies: which words are units, and when two amounts are equal."""

import re
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

CURRENCY_SIGNS = {"US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD", "HK$": "HKD"}
CURRENCY_SIGNS |= {"S$": "SGD", "R$": "BRL", "$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "₩": "KRW"}
CURRENCY_CODES = frozenset(
    {*CURRENCY_SIGNS.values(), "CHF", "CNY", "SEK", "NOK", "DKK", "PLN", "CZK", "MXN", "ZAR", "TRY", "AED", "ILS"}
)

# Common spellings, so that most panels never load pint. Each symbol here is one that pint reads, or a currency.
_SPELLINGS = {
    "USD": "dollar,us dollar,buck",
    "CAD": "canadian dollar",
    "AUD": "australian dollar",
    "EUR": "euro",
    "GBP": "pounds sterling,pound sterling,british pound",
    "JPY": "yen,円",
    "CNY": "yuan,元",
    "INR": "rupee",
    "CHF": "swiss franc",
    "¢": "cent",
    "pesos": "peso",
    "pence": "pence,penny",
    "%": "percent,per cent,pct,prozent",
    "points": "percentage point",
    "bp": "basis point",
    "business days": "business day,working day",
    "km": "kilometre,kilometer,km,公里",
    "m": "metre,meter,米",
    "cm": "centimetre,centimeter",
    "mm": "millimetre,millimeter",
    "mi": "mile",
    "yd": "yard",
    "ft": "foot,feet,ft",
    "inch": "inch,inches",
    "kg": "kilogram,kilogramm,kilo,kg,公斤",
    "g": "gram,gramm,gramme",
    "mg": "milligram",
    "µg": "microgram,mcg,ug,μg",
    "t": "tonne,metric ton",
    "lb": "pound,lb",
    "oz": "ounce",
    "L": "litre,liter,l",
    "mL": "millilitre,milliliter,ml",
    "gal": "gallon",
    "ms": "millisecond",
    "s": "second,sec,秒",
    "min": "minute,min,minuten,分",
    "h": "hour,hr,stunde,stunden,heure,hora,時間,小时",
    "day": "day,tag,tage,jour,día,天",
    "week": "week,woche,wochen,semaine,semana",
    "month": "month,monat,monate,mois,meses",
    "year": "year,yr,jahr,jahre,año",
    "°C": "°c,° c,celsius,degree celsius,degrees celsius,degrees c,degrees centigrade",
    "°F": "°f,° f,fahrenheit,degree fahrenheit,degrees fahrenheit,degrees f",
    "K": "kelvin",
    "°": "degree,°,deg",
    "km/h": "kph,kmh,km/h,kilometres per hour,kilometers per hour",
    "mi/h": "mph,miles per hour",
    "m/s": "metres per second,meters per second",
    "bit": "bit",
    "B": "byte",
    "kB": "kilobyte",
    "MB": "megabyte",
    "GB": "gigabyte",
    "TB": "terabyte",
    "W": "watt",
    "kW": "kilowatt",
    "kWh": "kilowatt hour,kilowatt-hour",
    "V": "volt",
    "A": "ampere,amp",
    "J": "joule",
    "Hz": "hertz",
    "BC": "bc,bce",
    "AD": "ad,ce",
}
_BY_SPELLING = {spelling: symbol for symbol, spellings in _SPELLINGS.items() for spelling in spellings.split(",")}
_BY_SYMBOL = {symbol: symbol for symbol in (*_SPELLINGS, *CURRENCY_CODES)} | CURRENCY_SIGNS
_BY_SYMBOL |= {"F": "°F", "C": "°C", "KB": "kB"} | {code.lower(): code for code in ("USD", "EUR", "GBP", "CHF")}
_PREFIXED = re.compile(r"[pnμucdkmMGT]i?(?:m|g|s|L|l|B|b|W|Wh|V|A|J|N|Pa|Hz|eV|mol|cal|bps|Ω)|N|Pa|eV|mol|cal|Ω|psi|ha")
_CALENDAR = ("day", "week", "month", "quarter", "year")
_SIMPLE_UNIT = re.compile(r"([^\W\d_]{1,24}|°[CF]?|%)(?:\^([23]))?")
_POWERS = {"square": "^2", "sq": "^2", "cubic": "^3"}
NO_CONVERSION = CURRENCY_CODES | {"BC", "AD", "th", "¢", "points", "bp", "pence", "pesos"}


def unit_symbol(words: str) -> str | None:
    """The symbol for a unit as written (`kilometres`, `mg/dL`, `square feet`), or None if it is no known unit."""
    lower = words.lower()
    lower = lower.removeprefix("calendar ")
    if known := _BY_SYMBOL.get(words) or _BY_SPELLING.get(lower) or _BY_SPELLING.get(lower.removesuffix("s")):
        return None if lower == "ls" else known
    if _PREFIXED.fullmatch(words):
        return words
    power, _, rest = words.partition(" ")
    if power in _POWERS and (base := unit_symbol(rest)):
        return base + _POWERS[power]
    if rate := re.fullmatch(r"(.+?)(?:/| per )(\S+)", words):
        above = unit_symbol(rate[1])
        return above and f"{above}/{unit_symbol(rate[2]) or rate[2].lower()}"
    if raised := re.fullmatch(r"([a-z]+)\^?([23])", words):
        base = unit_symbol(raised[1])
        return base and f"{base}^{raised[2]}"
    return None


def same_amount(one: Fraction, one_unit: str, other: Fraction, other_unit: str) -> bool:
    """Whether two amounts are exactly equal once converted. Currencies are never converted."""
    if one_unit == other_unit:
        return one == other
    if ("/" in one_unit) != ("/" in other_unit):
        shorter = without_basis(one_unit), without_basis(other_unit)
        if shorter != (one_unit, other_unit):
            return same_amount(one, shorter[0], other, shorter[1])
    if {one_unit, other_unit} == {"¢", "USD"}:
        return one * 100 == other if one_unit == "USD" else one == other * 100
    if one_unit in NO_CONVERSION or other_unit in NO_CONVERSION:
        return False
    return in_base_units(one, one_unit) == in_base_units(other, other_unit)


def without_basis(unit: str) -> str:
    """Less what an answer may leave out, as in "$420 a month" or "15 min per call". A speed is no distance."""
    measure, _, basis = unit.partition("/")
    if not basis or measure in CURRENCY_CODES or basis in _CALENDAR or _to_base(basis) is None:
        return measure
    return unit


def in_base_units(amount: Fraction, unit: str) -> tuple[Fraction, str]:
    """An amount whose unit cannot be converted stays as it is."""
    base = None if not unit or unit in NO_CONVERSION else _to_base(unit)
    return (amount, unit) if base is None else (amount * base[1] + base[2], base[0])


def is_rare_unit(noun: str) -> bool:
    """Whether a counted noun, such as "furlongs", is really a unit of measure."""
    return len(noun) > 3 and (base := _to_base(noun)) is not None and base[0] != "count"


@lru_cache(maxsize=1024)
def _to_base(unit: str) -> tuple[str, Fraction, Fraction] | None:
    """A unit's base units, scale and offset. pint evaluates expressions, so it is only ever given single names."""
    import pint

    registry = _registry()
    try:
        combined = None
        for part in unit.split("/"):
            if not (simple := _SIMPLE_UNIT.fullmatch(part)):
                return None
            factor = registry.Unit(registry.get_name(simple[1]))
            factor = factor ** int(simple[2]) if simple[2] else factor
            combined = factor if combined is None else combined / factor
        zero, one = (registry.Quantity(Fraction(amount), combined).to_base_units() for amount in (0, 1))
        return repr(sorted(one.unit_items())), Fraction(one.magnitude - zero.magnitude), Fraction(zero.magnitude)
    except (pint.PintError, TypeError, ValueError):
        return None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)
