from datetime import date, timedelta

import pytest

from scheduling.calendars import editing
from scheduling.calendars.national import find_national
from scheduling.kinds import DatedInput
from tags.offline.computation import compute
from tags.offline.editors.form import FormEditor
from tags.offline.kind import OfflineKind
from tags.offline.lowering import Lowering
from tags.offline.windows import Days, days_of
from tests.engine.support import on_both_engines, stored
from tests.scheduling.calendars.support import shop_days
from tests.tags.offline.support import logic_of, metric
from tests.workshop import SPEND, activity, definition, tag
from workbench.engine.errors import Invalid, UserError
from workbench.engine.macros import Macros
from workbench.engine.passes.prune_files import prune_files
from workbench.engine.plan import Scan
from workbench.engine.types import DATE, INTEGER, TEXT

AFTER_EASTER = date(2024, 4, 2)
FIVE_WORKDAYS = {"workdays": 5, "calendar": "GB"}
SALES = {"labelled": 2, "label": "Sale", "calendar": "shop_days"}
EDIT = "/p/shop/offline-datasets/activity/edit/"


def window(written):
    return logic_of(metric(window=written)).metrics[0].window


def daily(folder, length, day=DATE):
    """A row on each day up to a little past the business date, holding its distance from that."""
    rows = [("a", AFTER_EASTER - timedelta(back), back) for back in range(-3, length)]
    spelled = rows if day == DATE else [(id, f"{when:%Y%m%d}", back) for id, when, back in rows]
    return stored(folder, {"id": TEXT, "day": day, "amount": INTEGER}, spelled)


@pytest.fixture
def sales(administrator, shop):
    shop_days(administrator)
    for day, label in ((1, "Sale"), (9, "Fair"), (10, "Sale"), (11, "Sale")):
        editing.set_label(administrator, "shop_days", date(2024, 3, day), label, "")
    shop.load()
    return lambda written: shop.publish(activity(metrics=[SPEND | {"window": written}]))


@pytest.mark.parametrize(
    ("written", "until", "expected"),
    [
        (FIVE_WORKDAYS, "04-02", [("03-25", "03-28"), ("04-02", "04-02")]),
        (FIVE_WORKDAYS, "04-01", [("03-22", "03-22"), ("03-25", "03-28")]),
        ({"workdays": 2, "calendar": "CN"}, "02-04", [("02-02", "02-02"), ("02-04", "02-04")]),
        ({"labelled": 2, "calendar": "GB"}, "04-02", [("03-29", "03-29"), ("04-01", "04-01")]),
        ({"labelled": 1, "label": "Good Friday", "calendar": "GB"}, "04-02", [("03-29", "03-29")]),
    ],
)
def test_only_the_dates_that_qualify_count(written, until, expected):
    def day(text):
        return date.fromisoformat(f"2024-{text}")

    assert days_of(window(written), day(until), find_national) == [Days(*map(day, ends)) for ends in expected]


def test_running_out_of_covered_dates_names_the_calendar_and_the_date():
    with pytest.raises(UserError, match=r"5 workdays up to 2001-01-03 .* “CN” does not cover 2000-12-31"):
        days_of(window({"workdays": 5, "calendar": "CN"}), date(2001, 1, 3), find_national)


@pytest.mark.parametrize(
    "written",
    [
        {"workdays": 5},
        FIVE_WORKDAYS | {"workdays": 0},
        FIVE_WORKDAYS | {"label": "a"},
        SALES | {"labelled": 1001},
    ],
)
def test_a_wrong_window_is_refused_at_the_window(written):
    with pytest.raises(Invalid) as refusal:
        window(written)
    assert refusal.value.findings[0].place[:3] == ("metrics", 0, "window")


@on_both_engines
def test_lines_5wd_passes_over_the_weekend_and_the_bank_holidays(tmp_path, engine):
    logic = logic_of(metric("count", FIVE_WORKDAYS, name="lines_5wd"), metric("sum", FIVE_WORKDAYS))
    computed = compute(logic, daily(tmp_path, 8), Macros(AFTER_EASTER), engine)
    assert computed.table.to_pylist() == [{"id": "a", "lines_5wd": 4, "sum": 0 + 5 + 6 + 7}]
    assert computed.notes() == ["4 of the window's 5 days had data."]


@on_both_engines
@pytest.mark.parametrize("day", [DATE, TEXT])
def test_the_longest_window_counts_each_of_its_dates_beside_a_plain_one(tmp_path, engine, day):
    logic = logic_of(
        metric("sum", FIVE_WORKDAYS | {"workdays": 1000}),
        metric("count", 30),
        date={"field": "day", "format": "yyyymmdd"},
    )
    computed = compute(logic, daily(tmp_path, 1600, day), Macros(AFTER_EASTER), engine)
    working = [
        back for back in range(1600) if find_national("GB").day(AFTER_EASTER - timedelta(back)).workday
    ]
    assert computed.table.to_pylist() == [{"id": "a", "sum": sum(working[:1000]), "count": 30}]


@pytest.mark.parametrize("workdays", [5, 100])
def test_files_of_other_dates_are_not_read(tmp_path, workdays):
    days = (date(2020, 1, 6), date(2024, 3, 28), date(2024, 3, 29), date(2024, 4, 3))
    source = stored(
        tmp_path, {"id": TEXT, "day": DATE, "amount": INTEGER}, *([("a", day, 1)] for day in days)
    )
    logic = logic_of(metric("sum", FIVE_WORKDAYS | {"workdays": workdays}))
    plan = prune_files(Lowering(logic, source, Macros(AFTER_EASTER), find_national).metrics())
    while not isinstance(plan, Scan):
        plan = plan.input
    assert len(plan.files) == 1


def test_a_run_knows_exactly_the_days_that_it_covers():
    stated = definition(activity(metrics=[SPEND | {"window": FIVE_WORKDAYS}, metric("count", 2)]))
    spans = ((date(2024, 3, 25), date(2024, 3, 28)), (date(2024, 4, 1), AFTER_EASTER))
    assert OfflineKind().dated_inputs(stated, AFTER_EASTER) == [DatedInput("orders", "day", None, spans)]
    assert OfflineKind().dated_inputs(definition(activity(date=None)), AFTER_EASTER) == []


def test_a_run_counts_a_custom_calendars_labelled_dates_and_the_pages_say_so(sales, shop, browse):
    jobs = [sales(SALES), shop.publish(tag())]
    shop.run()
    assert shop.rows("activity") == [(1, 5), (2, 11)]
    for job in jobs:
        page = browse(shop.user).get(job.get_absolute_url())
        assert "last 2 dates labelled “Sale” of the calendar shop_days" in page.text


def test_an_unknown_calendar_is_refused_at_submission(sales):
    with pytest.raises(UserError, match=r"metrics\[0\]\.window\.calendar: There is no calendar “XX”"):
        sales({"workdays": 5, "calendar": "XX"})


@pytest.mark.parametrize("written", [FIVE_WORKDAYS, SALES, {"labelled": 2, "calendar": "shop_days"}])
def test_the_form_gives_back_the_window_that_it_opened(sales, shop, browse, written):
    values = FormEditor.values_of(shop.user, shop.project, sales(written)) | {"business_date": "2024-03-10"}
    posted = {name: value for name, value in values.items() if value is not None} | {"action": "preview"}
    page = browse(shop.user, htmx=True).post(EDIT, posted)
    assert page.context["editor"].logic().metrics[0].window == window(written)
    assert " days had data." in page.context["preview"].notes[0]


@pytest.mark.parametrize(
    ("name", "value"), [("count", ""), ("window_calendar", ""), ("window_calendar", "XX")]
)
def test_the_form_marks_the_field_at_fault(sales, shop, browse, name, value):
    values = FormEditor.values_of(shop.user, shop.project, sales(SALES)) | {
        f"m0-{name}": value,
        "action": "preview",
    }
    page = browse(shop.user, htmx=True).post(EDIT, {k: v for k, v in values.items() if v is not None})
    assert list(page.context["editor"].metrics[0].errors) == [name]
