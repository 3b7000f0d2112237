"""Amounts are integer hundredths ("cents") of a currency, also of one that has no such coin."""

from keytrack.errors import BadInput

# ISO 4217 gives these no minor unit.
_WHOLE_UNITS = frozenset(
    {
        "BIF",
        "CLP",
        "DJF",
        "GNF",
        "ISK",
        "JPY",
        "KMF",
        "KRW",
        "PYG",
        "RWF",
        "UGX",
        "UYI",
        "VND",
        "VUV",
        "XAF",
        "XOF",
        "XPF",
    }
)


def least_amount(currency: str) -> int:
    """The smallest amount that can be paid, in cents: 1 for dollars, and 100 for yen."""
    return 100 if currency in _WHOLE_UNITS else 1


def format_amount(cents: int, currency: str = "USD", thousands: str = "") -> str:
    """1200 cents as "12.00" dollars, or "12" yen."""
    units, rest = divmod(cents, 100)
    return f"{units:{thousands}}" + (f".{rest:02}" if rest or least_amount(currency) == 1 else "")


def check_payable(currency: str, *amounts: int) -> None:
    for cents in amounts:
        if cents % least_amount(currency):
            raise BadInput(
                f"{format_amount(cents, currency)} {currency} cannot be paid, since {currency} has only "
                "whole units. In the API and the commands, one of them is 100 cents."
            )
