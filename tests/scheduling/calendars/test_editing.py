from datetime import date

import pytest

from scheduling import jobs
from scheduling.calendars import editing
from scheduling.calendars.days import Day
from scheduling.calendars.finding import calendar_choices, find_calendar
from scheduling.calendars.usage import jobs_using
from tests.scheduling.calendars.support import settings, shop_days
from tests.workshop import SPEND, activity, definition
from workbench.engine.errors import Invalid, UserError

FRIDAY, SATURDAY = date(2024, 3, 8), date(2024, 3, 9)
CONDITION = {
    "when": {"field": "workday", "op": "eq", "value": False},
    "calendar": "shop_days",
    "type": "paused",
}
BY_WINDOW = {"metrics": [SPEND | {"window": {"workdays": 2, "calendar": "shop_days"}}]}
BY_SCHEDULE = {"schedule": {"at": "02:00", "conditions": [CONDITION]}}


def test_each_change_is_found_at_once(administrator):
    shop_days(administrator)
    assert list(map(find_calendar("shop_days").day, (FRIDAY, SATURDAY))) == [
        Day(True, False),
        Day(False, False),
    ]
    editing.set_workday(administrator, "shop_days", FRIDAY, False)
    editing.set_label(administrator, "shop_days", SATURDAY, "Sale", "")
    assert find_calendar("shop_days").day(FRIDAY) == Day(False, True)
    assert find_calendar("shop_days").day(SATURDAY) == Day(False, False, "Sale")
    assert calendar_choices()[0] == ("shop_days", "Shop days (shop_days)")


def test_a_calendar_made_again_has_nothing_of_the_deleted_one(administrator):
    shop_days(administrator)
    assert find_calendar("shop_days").day(FRIDAY).workday
    editing.delete(administrator, "shop_days")
    with pytest.raises(UserError, match="no calendar “shop_days”"):
        find_calendar("shop_days")
    shop_days(administrator, days_off=[5])
    assert not find_calendar("shop_days").day(FRIDAY).workday


def test_a_base_gives_its_dates_until_they_are_changed(administrator):
    shop_days(administrator, base="CN")
    editing.set_label(administrator, "shop_days", date(2024, 10, 1), "", "National Day")
    calendar = find_calendar("shop_days")
    assert calendar.day(date(2024, 2, 4)).workday
    assert calendar.day(date(2024, 10, 1)) == Day(False, True)
    with pytest.raises(UserError, match="“shop_days” does not cover 2025-01-01"):
        calendar.day(date(2025, 1, 1))


@pytest.mark.parametrize(
    "changes", [{"last_day": date(2023, 1, 1)}, {"base": "CN", "last_day": date(2090, 1, 1)}]
)
def test_coverage_that_cannot_be_is_refused_at_its_field(administrator, changes):
    with pytest.raises(Invalid) as refusal:
        shop_days(administrator, **changes)
    assert [finding.place for finding in refusal.value.findings] == [("last_day",)]


def test_two_editors_do_not_overwrite_each_other(administrator):
    opened = str(shop_days(administrator).stamp)
    editing.set_label(administrator, "shop_days", FRIDAY, "Sale", "")
    editing.set_workday(administrator, "shop_days", FRIDAY, False)
    with pytest.raises(editing.Conflict, match="“Sale”"):
        editing.set_label(administrator, "shop_days", FRIDAY, "Fair", "")
    with pytest.raises(editing.Conflict):
        editing.change_settings(administrator, "shop_days", settings(days_off=[]), opened)
    with pytest.raises(editing.Conflict):
        editing.set_days(administrator, "shop_days", [(FRIDAY, {"label": ""})], opened)
    assert find_calendar("shop_days").day(FRIDAY) == Day(False, True, "Sale")


@pytest.mark.parametrize("use", [BY_WINDOW, BY_SCHEDULE])
def test_a_published_job_keeps_its_calendar_from_being_deleted(administrator, shop, use):
    shop_days(administrator, last_day=date(2100, 1, 1))
    shop.load()
    shop.publish(activity(**use))
    with pytest.raises(UserError, match=r"used by shop\.activity"):
        editing.delete(administrator, "shop_days")
    shop.publish(activity(description="shop_days"))
    editing.delete(administrator, "shop_days")


def test_a_draft_is_named_but_does_not_stand_in_the_way(administrator, shop):
    shop_days(administrator)
    shop.load()
    jobs.save_draft(shop.user, shop.project, definition(activity(**BY_WINDOW)), jobs.NEW)
    assert jobs_using("shop_days").drafts == [shop.job()]
    editing.delete(administrator, "shop_days")
