from datetime import date
from decimal import Decimal

import pytest

from scheduling import committing, undoing
from tests.etl.sql.support import DAILY, LOG, TODAYS, node, numbers, result, run
from workbench.engine.engines import Engine

on_both_engines = pytest.mark.parametrize("engine", [Engine.PANDAS, Engine.DUCKDB])


@on_both_engines
def test_the_named_partition_is_replaced_even_with_no_rows(shop, engine):
    sql = f"{DAILY} INSERT OVERWRITE TABLE daily PARTITION (ds = '${{bizdate}}') {TODAYS}"
    shop.publish(node(sql + " AND amount > ${floor}", parameters={"floor": 0}))
    assert shop.rows("daily") == []
    for day in (10, 9, 10):
        run(shop, day, engine=engine)
    assert sorted(shop.rows("daily")) == [(7, "20240309"), (11, "20240310"), (13, "20240310")]
    run(shop, engine=engine, parameters={"floor": "99"})
    assert shop.rows("daily") == [(7, "20240309")]


@on_both_engines
@pytest.mark.parametrize("clause", ["PARTITION (ds)", ""])
def test_dynamic_partitions_replace_those_that_are_produced(shop, engine, clause):
    result(shop, f"{DAILY} INSERT OVERWRITE daily VALUES (1, 'a'), (2, ''), (3, NULL), (4, 'd')", "daily")
    sql = f"INSERT OVERWRITE daily {clause} VALUES (5, 'a'), (6, NULL)"
    assert sorted(result(shop, sql, "daily", engine=engine)) == [(2, ""), (4, "d"), (5, "a"), (6, None)]


@on_both_engines
def test_static_and_dynamic_partitions_mix(shop, engine):
    sql = """CREATE TABLE t (day DATE, n INT) PARTITIONED BY (day, hour INT);
        INSERT INTO t VALUES ('2024-03-10', 1, 1), ('2024-03-10', 2, 2), ('2024-03-09', 3, 1);
        INSERT OVERWRITE t PARTITION (day = ${bizdate}, hour) SELECT 4, 1;
        INSERT INTO t PARTITION (hour = -1, day = NULL) (n) VALUES (5)"""
    assert {n: (day and day.day, hour) for day, n, hour in result(shop, sql, "t", engine=engine)} == {
        2: (10, 2),
        3: (9, 1),
        4: (10, 1),
        5: (None, -1),
    }


@on_both_engines
def test_a_rerun_replaces_all_that_it_added_in_one_version(shop, engine):
    shop.publish(node(f"{LOG} INSERT INTO log {TODAYS}; INSERT INTO log VALUES (0)"))
    for day in (10, 9, 10):
        last = run(shop, day, engine=engine)
    assert numbers(shop) == [7, 0, 11, 13, 0]
    [version] = last.written.all()
    assert (version.number, version.counts) == (4, (3, 0, 3))


def test_a_rerun_takes_back_rows_of_statements_that_are_gone(shop):
    result(shop, f"{LOG} INSERT INTO log VALUES (1); INSERT INTO log VALUES (2)", "log")
    assert result(shop, "INSERT INTO log VALUES (3)", "log") == [(3,)]


def test_a_rerun_does_not_see_the_rows_that_it_takes_back(shop):
    shop.publish(node(f"{LOG} INSERT INTO log {TODAYS} AND amount NOT IN (SELECT n FROM log)"))
    for day in (9, 10, 10):
        run(shop, day)
    assert sorted(numbers(shop)) == [7, 11, 13]


def test_a_rerun_keeps_the_rows_that_it_only_rewrote(shop):
    shop.load("n\n1\n2\n", "log")
    shop.publish(
        node("INSERT OVERWRITE log SELECT n FROM log WHERE n > 1 ORDER BY n; INSERT INTO log VALUES (9)")
    )
    run(shop), run(shop)
    assert numbers(shop) == [2, 9]


def test_other_parameters_are_another_run(shop):
    shop.publish(node(f"{LOG} INSERT INTO log VALUES (${{n}})", parameters={"n": None}))
    for n in "121":
        run(shop, parameters={"n": n})
    assert numbers(shop) == [2, 1]


@on_both_engines
def test_later_statements_see_what_earlier_ones_wrote(shop, engine):
    sql = f"""{LOG} CREATE TABLE staged AS {TODAYS};
        INSERT INTO staged VALUES (1);
        INSERT INTO log SELECT sum(amount) FROM ${{catalog}}.staged;
        WITH last AS (SELECT max(n) AS n FROM shop.log) INSERT INTO log SELECT n + 1 FROM last;
        CREATE OR REPLACE TABLE staged AS SELECT count(*) AS rows, '${{catalog}}' AS home FROM log"""
    shop.publish(node(sql))
    run(shop, engine=engine), run(shop, engine=engine)
    assert (numbers(shop), shop.rows("staged")) == ([25, 26], [(2, "shop")])
    shop.publish(node(sql))


@pytest.mark.parametrize("write", [f"{LOG} INSERT OVERWRITE log", "CREATE OR REPLACE TABLE log AS"])
def test_a_full_write_never_replaces_a_later_dates(shop, write):
    copy = f"{DAILY} INSERT OVERWRITE daily PARTITION (ds = ${{bizdate}}) SELECT * FROM log"
    shop.publish(node(f"{write} {TODAYS}; INSERT INTO log VALUES (0); {copy}"))
    run(shop, 11), run(shop, 9, "superseded")
    assert numbers(shop) == [17, 0]
    assert sorted(n for n, ds in shop.rows("daily") if ds == "20240309") == [0, 7]
    run(shop, 9, insist=True)
    assert numbers(shop) == [7, 0]


def test_a_macro_in_a_comment_counts_for_nothing(shop):
    shop.publish(node(f"{LOG} -- for ${{bizdate}}; ${{nobody}}'s\nINSERT OVERWRITE log VALUES (1) /* ; */;;"))
    run(shop, 11), run(shop, 9)


@on_both_engines
@pytest.mark.parametrize(
    ("value", "named"), [("2.5", "2.5"), ("'007'", "“007”"), ("CAST(region AS INT)", "east")]
)
def test_a_value_that_does_not_fit_fails_the_whole_script(shop, engine, value, named):
    sql = f"{LOG} CREATE TABLE t AS SELECT 1; INSERT INTO log VALUES (1);"
    shop.publish(node(f"{sql}\nINSERT INTO log SELECT {value} FROM orders"))
    failed = run(shop, state="failed", engine=engine)
    assert failed.error.startswith("Line 2: ")
    assert named in failed.error
    assert (numbers(shop), shop.dataset("t").versions.count()) == ([], 0)


def test_fields_go_by_position_or_by_the_list(shop):
    sql = """create table T (a bigint, "B b" varchar(3), c numeric(5, 2),
            d datetime, e bool, f double precision);
        insert into t (C, "b b") values (1.5, 'it''s; --'), (null, null);
        insert into table t (a, c) (select amount, amount from orders where amount = 5)"""
    assert [row[:3] for row in result(shop, sql, "t")] == [
        (None, "it's; --", Decimal("1.50")),
        (None, None, None),
        (5, None, Decimal("5.00")),
    ]


def test_a_table_with_a_key_is_upserted(shop):
    table = shop.load("id,v\n1,a\n2,b\n", "keyed")
    table.primary_key = ["id"]
    table.save()
    sql = "INSERT INTO keyed VALUES (1, 'x'), (3, 'y'); INSERT INTO keyed VALUES (3, 'z')"
    assert sorted(result(shop, sql, "keyed")) == [(1, "x"), (2, "b"), (3, "z")]


def test_if_not_exists_as_fills_a_table_once(shop):
    shop.publish(node(f"CREATE TABLE IF NOT EXISTS log AS {TODAYS}"))
    run(shop, 9), run(shop, 11)
    assert numbers(shop) == [7]


def test_or_replace_with_fields_starts_from_nothing(shop):
    shop.publish(node(f"CREATE OR REPLACE TABLE log (n INT); INSERT INTO log {TODAYS}"))
    run(shop, 9), run(shop, 11)
    assert numbers(shop) == [17]


@on_both_engines
@pytest.mark.parametrize(
    "value", ["x'); DROP TABLE orders; --", "' OR ''='", "${bizdate}", "(SELECT 1)", "\\'"]
)
def test_a_value_is_only_a_value(shop, engine, value):
    sql = """CREATE TABLE t (a TEXT, b TEXT) PARTITIONED BY (c TEXT);
        INSERT OVERWRITE t PARTITION (c = '${v}') SELECT ${v}, '<${v}>'"""
    shop.publish(node(sql, parameters={"v": "usual"}))
    run(shop, engine=engine, parameters={"v": value})
    assert shop.rows("t") == [(value, f"<{value}>", value)]


def test_a_run_with_no_value_for_a_parameter_fails(shop):
    shop.publish(node("SELECT 1;\nSELECT ${n}", parameters={"n": None}))
    assert run(shop, state="failed").error.startswith("Line 2: The parameter ${n} has no value.")


def test_a_writer_that_came_first_is_merged_with(shop, monkeypatch):
    shop.publish(node(f"{LOG} INSERT INTO log VALUES (1); INSERT INTO log VALUES (2)"))
    prepare, rivals = committing.Commit.__init__, ["n\n7\n"]

    def overtaken(*arguments):
        prepare(*arguments)
        if rivals:
            shop.load(rivals.pop(), "log", "append")

    monkeypatch.setattr(committing.Commit, "__init__", overtaken)
    run(shop)
    assert numbers(shop) == [7, 1, 2]


def test_a_restore_undoes_the_whole_run(shop):
    shop.publish(node(f"{DAILY} INSERT INTO daily VALUES (1, 'a'); INSERT OVERWRITE daily VALUES (2, 'b')"))
    done = shop.run("script", date(2024, 3, 10))
    undoing.restore(shop.user, shop.dataset("daily").versions.get(number=1), 2)
    done.refresh_from_db()
    assert (done.undone, shop.rows("daily")) == (True, [])
