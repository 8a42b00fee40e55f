from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from scheduling.calendars import editing, urls
from scheduling.calendars.days import Day
from scheduling.calendars.finding import find_calendar
from tests.scheduling.calendars.support import YEAR, shop_days

HOSTILE = "<script>x</script>"
FRIDAY = date(2024, 3, 8)
ONE, DAY = ["shop_days"], ["shop_days", "2024-03-08"]
FORM = {"name": "Mine", "code": "mine", **YEAR, "days_off": [7]}
OPEN = {
    "calendars": [],
    "calendar_choices": [],
    "calendar": ONE,
    "calendar_labels": ONE,
    "calendar_export": ONE,
}
CLOSED = {
    "calendar_new": [],
    "calendar_settings": ONE,
    "calendar_import": ONE,
    "calendar_workday": DAY,
    "calendar_label": DAY,
    "calendar_delete": ONE,
}


@pytest.fixture
def calendar(administrator):
    shop_days(administrator, name=HOSTILE, last_day=date(2024, 3, 20))
    editing.set_label(administrator, "shop_days", FRIDAY, HOSTILE, "")
    return editing.find_custom("shop_days")


def test_every_route_has_a_rule():
    assert {route.name for route in urls.urlpatterns} == {*OPEN, *CLOSED}


def test_signed_out_every_route_leads_to_the_password_form(calendar, client):
    for name, keys in (OPEN | CLOSED).items():
        assert client.get(reverse(name, args=keys)).url.startswith("/sign-in/"), name


def test_everyone_looks_and_only_administrators_change(calendar, browse, outsider, administrator):
    ordinary, admin = browse(outsider), browse(administrator)
    for name, keys in (OPEN | CLOSED).items():
        url = reverse(name, args=keys)
        ask = "post" if name == "calendar_workday" else "get"
        assert getattr(ordinary, ask)(url).status_code == (200 if name in OPEN else 403), name
        assert name in OPEN or ordinary.post(url, {"workday": "false"}).status_code == 403, name
        page = getattr(admin, ask)(url, {"workday": "false"})
        assert page.status_code == 200, name
        assert "html" not in page["Content-Type"] or HOSTILE not in page.text, name
    assert "hx-post" not in ordinary.get("/calendars/shop_days/").text


def test_a_built_in_calendar_is_read_only(browse, administrator):
    admin = browse(administrator)
    page = admin.get("/calendars/GB-SCT/?year=2024&month=1").text
    assert "New Year Holiday" in page
    assert "hx-post" not in page
    assert admin.post("/calendars/GB/days/2024-01-02/workday/", {"workday": "false"}).status_code == 404
    assert "/calendars/GB-SCT/" in admin.get("/calendars/?q=scotland&sort=-last_day").text


@pytest.mark.parametrize(
    "path", ["nowhere/", "shop_days/days/2024-02-30/label/", "shop_days/days/2025-01-01/label/"]
)
def test_what_there_is_not_answers_404(calendar, browse, administrator, path):
    assert browse(administrator).get(f"/calendars/{path}").status_code == 404


@pytest.mark.parametrize(("query", "month"), [("year=1&month=1", 1), ("year=2024&month=2", 2), ("year=x", 3)])
def test_the_grid_shows_the_nearest_covered_month(calendar, browse, outsider, query, month):
    page = browse(outsider).get(f"/calendars/shop_days/?{query}")
    assert page.context["month"].first == date(2024, month, 1)


def test_a_calendar_is_made_changed_and_deleted(browse, administrator):
    admin = browse(administrator)
    assert admin.post(reverse("calendar_new"), FORM).url == "/calendars/mine/"
    assert list(admin.post(reverse("calendar_new"), FORM).context["form"].errors) == ["code"]
    file = SimpleUploadedFile("a.csv", b"date,workday\n2024-03-08,no\n")
    admin.post("/calendars/mine/import/", {"file": file, "stamp": editing.find_custom("mine").stamp})
    admin.post("/calendars/mine/days/2024-03-08/label/", {"label": "Sale"})
    assert find_calendar("mine").day(FRIDAY) == Day(False, True, "Sale")
    assert admin.post("/calendars/mine/delete/").url == "/calendars/"


def test_a_stale_form_saves_only_after_its_user_was_told(calendar, browse, administrator):
    def save(stamp, **changes):
        return browse(administrator).post("/calendars/shop_days/settings/", FORM | changes | {"stamp": stamp})

    editing.set_workday(administrator, "shop_days", FRIDAY, False)
    told = save(save(calendar.stamp, name="").context["stamp"])
    assert "admin changed this calendar" in told.text
    assert find_calendar("shop_days").name == HOSTILE
    save(told.context["stamp"])
    assert find_calendar("shop_days").name == "Mine"
