from datetime import date

from scheduling.calendars import editing

YEAR = {"first_day": date(2024, 1, 1), "last_day": date(2024, 12, 31)}


def settings(**changes):
    return editing.Settings(**{"name": "Shop days", **YEAR, "base": "", "days_off": [6, 7]} | changes)


def shop_days(administrator, **changes):
    return editing.create(administrator, "shop_days", settings(**changes))
