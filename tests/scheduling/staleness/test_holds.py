import re
from datetime import date

import pytest

from scheduling.context import RunContext
from scheduling.definition_files import apply
from scheduling.models import Run
from scheduling.staleness.days import name_days
from scheduling.staleness.holds import missing_data
from tests.test_docs import INVOICES, ROOT
from tests.workshop import SPEND, activity
from workbench.catalog.writing import Staging
from workbench.engine.budget import Budget

COMPLETE = {"complete_window": True}


def load(shop, days, spelling="2024-03-{:02}", **order):
    return shop.load("customer,day,amount\n" + "".join(f"1,{spelling.format(d)},1\n" for d in days), **order)


def lack(shop, trigger=Run.Trigger.SCHEDULE, waived=False):
    run = shop.queue()
    run.trigger, run.waived = trigger, waived
    found = missing_data(RunContext(run, run.job.runner, Staging(Budget()), pytest.fail, pytest.fail))
    assert not run.inputs.exists()
    return found


@pytest.mark.parametrize(
    ("spelling", "format"),
    [("2024-03-{:02}", None), ("2024-03-{:02} 23:59:59", None), ("202403{:02}", "yyyymmdd")],
)
def test_a_scheduled_run_lacks_its_day_if_the_seven_before_have_rows(shop, spelling, format):
    table = load(shop, range(3, 10), spelling)
    shop.publish(activity(date={"field": "day", "format": format}))
    found = lack(shop)
    assert found.text.startswith("shop.orders has no rows for 2024-03-10, though")
    assert found.seen_version == table.versions.get().pk
    load(shop, [10], spelling, mode="append")
    assert lack(shop) is None


def test_a_source_with_gaps_is_not_waited_for(shop):
    load(shop, [1, 2, *range(4, 10)])
    shop.publish(activity())
    assert lack(shop) is None


def test_only_a_scheduled_run_waits_for_its_day_and_only_if_asked(shop):
    load(shop, range(1, 10))
    shop.publish(activity())
    assert [trigger for trigger in Run.Trigger if lack(shop, trigger)] == [Run.Trigger.SCHEDULE]
    assert lack(shop, waived=True) is None
    shop.publish(activity(data={"wait_for_day": False}))
    assert lack(shop) is None


def test_a_complete_window_names_each_missing_day_for_every_trigger(shop):
    load(shop, [1, 4, 8, 9, 11])
    shop.publish(activity(data=COMPLETE))
    for trigger in Run.Trigger:
        assert "no rows for 2024-03-05 to 2024-03-07 and 2024-03-10," in lack(shop, trigger).text
    assert lack(shop, waived=True) is None
    load(shop, [5, 6, 7, 10], mode="append")
    assert lack(shop) is None


def test_all_history_counts_from_its_first_day(shop):
    load(shop, [7, 9, 10])
    shop.publish(activity(data=COMPLETE, metrics=[SPEND | {"window": "all"}]))
    assert "no rows for 2024-03-08," in lack(shop).text
    load(shop, [11])
    assert "no rows for 2024-03-10," in lack(shop).text


def test_a_source_that_has_lost_its_date_field_is_left_to_the_run(shop):
    shop.load()
    shop.publish(activity(data=COMPLETE))
    shop.load("customer,amount\n1,1\n")
    assert lack(shop) is None


def test_a_long_list_of_days_is_cut_short():
    assert name_days(date(2024, 3, day) for day in range(1, 16, 2)).endswith("2024-03-09 and 3 more days")


def test_the_manuals_example_fails_a_run_by_hand_whose_window_is_incomplete(shop):
    retail = shop.elsewhere(shop.user, "retail")
    retail.load(INVOICES, code="invoices")
    [example] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/late-data.md").read_text(), re.DOTALL)
    apply(shop.user, example.encode())
    assert "retail.invoices has no rows for 2024-03-04 to 2024-03-09" in retail.run("weekly_quantity").error
