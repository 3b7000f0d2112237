"""What offers have in common on every market."""

HOURS_ALLOWED = 6  # From accepting a slot to handing it in.


def whole_units(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
