"""Units of measure, their spellings, and conversion between them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Unit:
    name: str
    dimension: str
    size: float = 1


_YEAR = 365
_UNITS = {
    Unit("percent", "share"): "%|percent|per cent|pct|percentage",
    Unit("usd", "usd"): "$|us$|usd|dollar|dollars|us dollars|u.s. dollars",
    Unit("eur", "eur"): "€|eur|euro|euros",
    Unit("gbp", "gbp"): "£|gbp|pounds",
    Unit("minutes", "time", 1 / 1440): "min|mins|minute|minutes",
    Unit("hours", "time", 1 / 24): "h|hr|hrs|hour|hours",
    Unit("days", "time"): "d|day|days|night|nights|hospital days|inpatient days|more days|full days",
    Unit("weeks", "time", 7): "wk|wks|week|weeks",
    Unit("months", "time", _YEAR / 12): "mo|mos|month|months",
    Unit("years", "time", _YEAR): "y|yo|y/o|yr|yrs|year|years",
    Unit("mcg", "mass", 1e-3): "mcg|ug|µg|μg|microgram|micrograms",
    Unit("mg", "mass"): "mg|mgs|milligram|milligrams",
    Unit("g", "mass", 1e3): "g|gm|gram|grams",
    Unit("kg", "weight"): "kg|kilogram|kilograms",
    Unit("ml", "volume"): "ml|cc|millilitres|milliliters",
    Unit("l", "volume", 1e3): "l|litre|litres|liter|liters",
    Unit("units", "units"): "iu|unit|units",
    Unit("meq", "meq"): "meq",
    Unit("stage", "stage"): "stage",
}
SPELLINGS = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings.split("|")}


def unit_named(name: str) -> Unit:
    """A unit that is not known here converts to nothing but itself."""
    return SPELLINGS.get(name.lower()) or Unit(name.lower(), name.lower())


def convert(value: float, source: Unit, target: Unit) -> float:
    if source == target:
        return value
    if target.name == "weeks" and source.size > target.size:
        # Clinics count 52 weeks to the year, so that three months are 13 weeks.
        return round(value * source.size / _YEAR * 52, 12)
    return round(value * source.size / target.size, 12)
