from datetime import date

import pytest

from tests.etl.sql.support import DAILY, LOG, TODAYS, findings, node, numbers, run
from tests.scheduling.staleness import late
from tests.workshop import DAY, definition


def test_an_older_date_leaves_a_later_dates_partition_and_writes_its_own(shop):
    writes = (f"INSERT OVERWRITE daily PARTITION (ds = '{ds}') {TODAYS};" for ds in ("latest", "${bizdate}"))
    shop.publish(node(DAILY + "".join(writes)))
    run(shop, 11)
    run(shop, 9, "superseded")
    assert sorted(shop.rows("daily")) == [(7, "20240309"), (17, "20240311"), (17, "latest")]
    run(shop, 9, insist=True)
    assert (7, "latest") in shop.rows("daily")
    run(shop, 12)
    run(shop, 11, "superseded")
    assert "latest" not in {ds for _, ds in shop.rows("daily")}


def test_a_rerun_that_cannot_take_its_rows_back_is_refused(shop):
    shop.publish(node(f"{LOG} INSERT INTO log {TODAYS}; INSERT OVERWRITE log SELECT DISTINCT n FROM log"))
    run(shop, 9)
    run(shop, 10)
    assert "would add them twice" in run(shop, 9, "failed").error
    run(shop, 9, insist=True)
    assert sorted(numbers(shop)) == [7, 11, 13]


def test_so_is_one_whose_rows_another_script_has_copied(shop):
    shop.publish(node(f"{LOG} INSERT INTO log {TODAYS}"))
    shop.publish(node("INSERT OVERWRITE log FROM log ORDER BY n", code="tidy"))
    run(shop), run(shop), run(shop, code="tidy")
    assert "would add them twice" in run(shop, state="failed").error
    run(shop, 9), run(shop, 9)
    assert numbers(shop) == [11, 13, 7]


@pytest.mark.parametrize("query", ["SELECT {}", "VALUES ({})", "SELECT NULL UNION ALL SELECT {} AS d"])
def test_the_business_dates_text_is_refused_for_a_date_field(shop, query):
    [(message, at)] = findings(shop, "CREATE TABLE t (d DATE); INSERT INTO t " + query.format("'${bizdate}'"))
    assert ("DATE '${yyyy-MM-dd}'" in message, at) == (True, "'${bizdate}'")


def test_a_misspelt_table_is_guessed(shop):
    assert "Did you mean “orders”?" in findings(shop, "FROM ordres")[0][0]


@pytest.mark.parametrize(
    ("test", "days"),
    [
        ("day = ${bizdate}", (10, 10)),
        ("amount > 0 AND CAST(o.day AS DATE) BETWEEN '${yyyy-MM-dd-6}' AND '${yyyy-MM-dd}'", (4, 10)),
        ("DATE '${yyyy-MM-dd}' - INTERVAL 2 DAY <= day AND day < '${yyyy-MM-dd+1}'", (8, 10)),
        ("day <= '${bizdate}'", (None, 10)),
        ("day = ${bizdate} OR amount > 0", None),
        ("day > '2024-03-01' AND amount > ${floor}", None),
    ],
)
def test_a_date_filter_is_recognised(shop, test, days):
    script = definition(node(f"SELECT * FROM orders o WHERE {test}"))
    found = [each.spans for each in shop.publish(node("SELECT 1")).kind.dated_inputs(script, DAY)]
    assert found == ([(tuple(day and date(2024, 3, day) for day in days),)] if days else [])


def test_late_rows_make_a_result_stale(shop):
    late.load(shop)
    shop.publish(
        node(f"{DAILY} INSERT OVERWRITE daily PARTITION (ds = ${{bizdate}}) {TODAYS.replace('day', 'DAY')}")
    )
    run(shop, 9)
    run(shop, 10)
    late.append(shop, 9)
    assert late.stale() == {("script", 9)}
