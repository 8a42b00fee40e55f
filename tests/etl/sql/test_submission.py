import pytest

from scheduling import definition_files
from scheduling.models import GlobalParameter
from scheduling.yaml_text import difference, parse_yaml, yaml_text
from tests.etl.sql.support import DAILY, LOG, TODAYS, findings, node, numbers, result, run
from tests.scheduling.nights import Nights
from tests.workflows.support import apply, refusal, upstreams
from tests.workshop import canvas, workflow
from workbench.projects import access
from workbench.projects.access import Action

# A statement, the text that is blamed, and part of what is said.
REFUSED = [
    ("DROP TABLE orders", "DROP TABLE", "“DROP TABLE” cannot be used"),
    ("delete from orders", "delete", "“DELETE” cannot be used"),
    ("WITH a AS (SELECT 1) UPDATE orders SET amount = 1", "UPDATE", "“UPDATE” cannot be used"),
    ("CREATE OR REPLACE VIEW v AS SELECT 1", "CREATE OR REPLACE VIEW", "cannot be used"),
    ("CREATE", "CREATE", "cannot be used"),
    ("SET threads = 1", "threads", "has no settings"),
    ("DROP TABLE IF EXISTS t", "DROP TABLE", "Write CREATE OR REPLACE TABLE."),
    ("SELECT amount \uff0cregion FROM orders", "\uff0c", "Write “,”"),
    ("SELECT 1\uff1b", "\uff1b", "Write “;”"),
    ("SELECT `amount` FROM orders", "`", "not backticks"),
    ("SELECT * FROM orders insert into daily SELECT 1, 'a'", "insert", "with a semicolon"),
    ("SELECT 1 /* a /* b */", "/* a /* b */", "never closed"),
    ("SELECT nvl(amount, 0) FROM orders", "nvl(amount, 0)", "Use coalesce."),
    ("SELECT shop.orders.amount FROM shop.orders", "shop.orders.amount", "Write only “orders”"),
    ("SELECT * FROM 'orders.csv'", "'orders.csv'", "datasets alone"),
    ("INSERT OVERWRITE LOCAL DIRECTORY 'out' SELECT 1", "INSERT OVERWRITE", "no files"),
    ("INSERT INTO orders (day) SELECT ${bizdate}", "orders", "DATE '${yyyy-MM-dd}'"),
    ("CREATE TABLE t (a INT, PRIMARY KEY (a))", "PRIMARY", "primary key"),
    ("INSTALL httpfs", "INSTALL", "cannot be used"),
    ("COPY orders TO 'out.csv'", "COPY", "cannot be used"),
    ("${bizdate}", "${bizdate}", "cannot be used"),
    ("SELECT * FROM read_csv('orders.csv')", "read_csv('orders.csv')", "cannot be used"),
    ("SELECT * FROM './orders.csv'", "'./orders.csv'", "datasets alone"),
    ("SELECT * FROM information_schema.tables", "information_schema.tables", "There is no dataset"),
    ("SELECT * FROM a.b.orders", "a.b.orders", "datasets alone"),
    ("SELECT current_setting('threads')", "current_setting('threads')", "works on the system"),
    ("SELECT * FROM ${name}", "${name}", "cannot name a table"),
    ("INSERT INTO ${name} SELECT 1", "${name}", "cannot name a table"),
    ("SELECT amount FROM orders WHERE", "WHERE", "Something is missing"),
    ("SELECT 'open; SELECT 1", "'open; SELECT 1", "never closed"),
    ("SELECT * FROM ordrs", "ordrs", "There is no dataset shop.ordrs"),
    ("SELECT '雪😀', amont FROM ${catalog}.orders", "amont", "Did you mean “amount”?"),
    ("SELECT ${nobody}", "${nobody}", "has no value"),
    ("INSERT INTO nowhere SELECT 1", "nowhere", "There is no dataset shop.nowhere"),
    ("INSERT INTO daily", "daily", "Write a SELECT, or VALUES"),
    ("INSERT INTO daily SELECT 1", "daily", "gives 1 field, but shop.daily takes 2 here: n, ds"),
    ("INSERT INTO daily (m, ds) SELECT 1, 2", "m", "has no field “m”"),
    ("INSERT INTO daily (n, N) SELECT 1, 2", "N", "named twice"),
    ("INSERT INTO daily (n) SELECT 1", "daily", "“ds” is a partition field"),
    ("INSERT INTO daily SELECT day, region FROM orders", "daily", "“day” is date"),
    ("INSERT INTO daily VALUES (1, 'a') RETURNING n", "RETURNING", "not expected"),
    ("INSERT OVERWRITE daily PARTITION (n = 1) SELECT 'a'", "n", "not a partition field"),
    ("INSERT OVERWRITE daily PARTITION (ds = upper('a')) SELECT 1", "upper", "a text, a number or a macro"),
    ("CREATE TABLE t (a BLOB)", "BLOB", "Write a type"),
    ("CREATE TABLE t (a DECIMAL(40, 2))", "DECIMAL(40, 2)", "1 to 38 digits"),
    ("CREATE TABLE t (a INT NOT NULL)", "NOT", "not expected"),
    ("CREATE TABLE t (a INT) PARTITIONED BY (b)", "b", "has no field"),
    ("CREATE TABLE t AS SELECT amount, amount FROM orders", "amount", "two fields"),
    ("CREATE TABLE orders (a INT)", "orders", "exists already"),
    ("CREATE TABLE script (a INT)", "script", "is taken by the SQL node script"),
    ("CREATE OR REPLACE TABLE orders AS SELECT 1", "orders", "is taken by a loaded table"),
    ("CREATE OR REPLACE TABLE t AS SELECT * FROM t", "t", "cannot use it before"),
    ("CREATE TABLE other.t AS SELECT 1", "other.t", "only in its own project"),
    ("SELECT * FROM t; CREATE TABLE t (a INT)", "t", "Create it first"),
]


def test_what_is_refused_is_told_with_its_line_and_its_place(shop):
    for statement, blamed, said in REFUSED:
        [(message, marked)] = findings(shop, f"{DAILY}\n\n{statement}")
        assert (message[:8], marked) == ("Line 3: ", blamed), message
        assert said in message
    assert not shop.project.datasets.filter(code="daily").exists()


def test_a_script_pasted_from_hive_runs(shop):
    sql = (
        "\ufeffCREATE TABLE IF NOT EXISTS Notes (Note STRING COMMENT 'a;b') COMMENT '备注'\r\n"
        "PARTITIONED BY (ds STRING COMMENT 'day') STORED AS ORC;;\r\n"
        "/* INSERT INTO notes SELECT /*+ hint */ 'old', 'x'; it's off */\r\n"
        "INSERT OVERWRITE TABLE notes PARTITION (ds='${bizdate}') SELECT /* a /* b */ it's */ '`/*\uff1b';"
    )
    assert result(shop, sql, "notes") == [("`/*\uff1b", "20240310")]


def test_every_faulty_statement_is_told_but_not_those_that_follow_from_one(shop):
    sql = "CREATE TABLE t AS SELECT a FROM orders;\nSELECT * FROM t;\nSELECT b FROM orders"
    assert [marked for _, marked in findings(shop, sql)] == ["a", "b"]


@pytest.mark.parametrize(
    ("sql", "said"), [("-- soon", "no statement"), ("SELECT 1" + " " * 99_993, "at most 100,000")], ids=[0, 1]
)
def test_a_script_is_neither_empty_nor_too_long(shop, sql, said):
    assert said in findings(shop, sql)[0][0]


def test_deep_nesting_is_refused(shop):
    assert "deeply" in findings(shop, "SELECT " + "(" * 900 + "1" + ")" * 900)[0][0]


def test_another_jobs_output_is_not_written(shop):
    shop.publish(canvas())
    assert "output of a job" in findings(shop, "INSERT INTO sales SELECT * FROM orders")[0][0]


def test_objects_come_in_any_order_and_depend_by_lineage(shop):
    outcomes = apply(
        shop,
        canvas(source="log"),
        node("INSERT INTO log SELECT * FROM total", code="adds"),
        node(f"{LOG} CREATE TABLE total AS SELECT sum(amount) FROM orders"),
        node("CREATE TABLE own (n INT); INSERT INTO own SELECT count(*) FROM own", code="counts"),
    )
    assert outcomes["shop.script"].notes == ["shop.log is registered, with no rows yet."]
    assert [upstreams(shop, code) for code in ("clean", "adds", "script", "counts")] == [
        {"adds": "current", "script": "current"},
        {"script": "current"},
        {},
        {"counts": "previous"},
    ]
    dumped = definition_files.dump(shop.user, shop.project)
    assert {each.summary for each in definition_files.apply(shop.user, dumped.encode())} == {"unchanged"}


@pytest.mark.parametrize(
    "sql", ["a\n  b\n", "a \n\tb", " a\nb", "a\r\nb", "a\n\n", "a\n  ", "a\n\n#b\n---\n", "a\n \n"]
)
def test_a_script_is_dumped_exactly(sql):
    data = {"objects": [{"sql": sql, "code": "x"}, {"sql": sql}]}
    assert parse_yaml(yaml_text(data).encode()) == data


def test_revisions_are_compared_by_line():
    assert difference({"sql": "a\nb\n"}, {"sql": "a\nc\n"})[1:] == [(" ", "  a"), ("-", "  b"), ("+", "  c")]


@pytest.mark.parametrize("around", ["\n{}", " {}", "{}\n\n", "-- \u00a0\n{}", "--\r\n{}"])
@pytest.mark.parametrize("hold", [lambda sql: {"sql": sql}, lambda sql: {"nodes": [{"sql": sql}]}])
def test_no_blank_or_odd_character_folds_a_script_into_one_line_of_a_diff(around, hold):
    lines = difference(*(hold(around.format(f"SELECT 'a'\nFROM {table}\nLIMIT 1")) for table in "xy"))
    assert [(sign, text.strip()) for sign, text in lines if sign != " "] == [("-", "FROM x"), ("+", "FROM y")]


def test_a_diff_shows_a_script_unquoted_and_names_what_cannot_be_printed():
    assert difference(None, {"sql": "SELECT '客户\u202e'"}) == [
        ("+", "sql:"),
        ("+", "  SELECT '客户⟨U+202E⟩'"),
    ]


def test_an_own_table_follows_its_script_unless_that_breaks_a_reader(shop):
    shop.publish(node("CREATE TABLE t AS SELECT amount FROM orders"))
    shop.publish(node("SELECT amount FROM t", code="reader"))
    assert result(shop, "CREATE TABLE t AS SELECT 1 AS amount, 2 AS more", "t") == [(1, 2)]
    assert "would break shop.reader" in refusal(shop.publish, node("CREATE TABLE t AS SELECT 1 AS other"))


def test_a_registered_table_keeps_its_fields(shop):
    shop.publish(node("CREATE TABLE log (n INT)"))
    assert "with other fields" in findings(shop, "CREATE TABLE log (n TEXT)")[0][0]
    [note] = apply(shop, node("CREATE TABLE IF NOT EXISTS log (n TEXT)"))["shop.script"].notes
    assert "does not change" in note


def test_a_parameter_is_the_runs_then_the_nodes_the_workflows_and_the_global_one(shop):
    GlobalParameter.objects.bulk_create(GlobalParameter(name=name, value="5") for name in "abcef")
    sql = f"{LOG} INSERT INTO log VALUES (${{a}}), (${{b}}), (${{c}}), (${{e}}), (${{f}})"
    shop.publish(node(sql, parameters=dict.fromkeys("abc", 3)))
    step = {"id": "sql", "job": "script", "parameters": dict.fromkeys("ab", 2)}
    shop.publish(workflow(step, parameters=dict.fromkeys("abce", 4)))
    run(shop, code="nightly", parameters={"a": "1"})
    assert numbers(shop) == [1, 2, 3, 4, 5]


def test_a_workflow_orders_its_nodes_by_what_a_script_writes(shop):
    shop.publish(node(f"{LOG} INSERT INTO log {TODAYS}"))
    shop.publish(node("CREATE TABLE total AS SELECT sum(n) FROM log", code="sums"))
    first, second = {"id": "a", "job": "script"}, {"id": "b", "job": "sums"}
    assert "at the same time" in refusal(shop.publish, workflow(first, second))
    shop.publish(workflow(first, second | {"after": {"a": "success"}}))
    run(shop, code="nightly"), run(shop, code="nightly")
    assert (numbers(shop, "total"), upstreams(shop, "nightly")) == ([24], {})


@pytest.fixture
def theirs(shop, outsider):
    return shop.elsewhere(outsider, "other").load("n\n1\n", "secret")


def test_another_projects_table_takes_grants_for_the_user_and_the_service_account(shop, outsider, theirs):
    sql, runner = (
        "SELECT 1;\nINSERT INTO other.secret VALUES (2)",
        shop.project.service_account,
    )
    assert findings(shop, sql) == [("Line 2: There is no dataset other.secret.", "other.secret")]
    access.grant(outsider, theirs, shop.user, Action.VIEW)
    needed = [(user, action) for user in (shop.user, runner) for action in (Action.READ, Action.WRITE)]
    for at, (user, action) in enumerate(needed):
        found = findings(shop, sql)
        assert [(text[:7], marked) for text, marked in found] == [("Line 2:", "other.secret")] * (4 - at)
        access.grant(outsider, theirs, user, action)
    shop.publish(node("INSERT INTO other.secret VALUES (2)"))
    run(shop)
    access.revoke(outsider, theirs, runner, Action.WRITE)
    assert "no “write” permission" in run(shop, state="failed").error


def test_whoever_owns_a_table_lets_the_service_account_in(shop):
    other = shop.elsewhere(shop.user, "other")
    other.load("n\n1\n", "log")
    shop.publish(node("INSERT INTO other.log SELECT max(orders.amount) FROM shop.orders"))
    run(shop)
    assert numbers(other) == [1, 17]


def test_closed_rows_close_every_table_that_they_reach(shop, teammate, outsider, theirs):
    for user in (shop.user, shop.project.service_account):
        access.grant(outsider, theirs, user, Action.READ)
    shop.by(teammate).load("n\n1\n", "mates")
    staged = "CREATE TABLE staged AS SELECT n FROM other.secret;"
    [(message, marked)] = findings(shop, f"{staged} INSERT INTO mates SELECT * FROM staged")
    assert (marked, "whose owner is owner" in message) == ("mates", True)
    sql = f"""{staged} {LOG} INSERT INTO log SELECT * FROM staged;
        INSERT INTO log VALUES (2); INSERT INTO mates VALUES (3)"""
    result(shop, sql, "log")
    assert [shop.dataset(code).restricted for code in ("staged", "log", "mates")] == [True, True, False]
    assert "There is no dataset other.secret" in findings(shop.by(teammate), f"{sql}; SELECT 1")[0][0]


def test_a_scheduled_reader_waits_for_the_script_that_writes_its_table(shop, time_machine):
    nights = Nights(time_machine)
    nights.move_to("10T00:30")
    shop.publish(node(f"{LOG} INSERT INTO log {TODAYS}", schedule={"at": "03:00"}))
    shop.publish(node("CREATE TABLE total AS SELECT sum(n) FROM log", code="sums", schedule={"at": "01:00"}))
    for moment in ("10T01:00", "10T03:00", "11T01:00", "11T03:00"):
        nights.at(moment)
    assert nights.order == [("script", 9), ("sums", 9), ("script", 10), ("sums", 10)]
    assert numbers(shop, "total") == [31]


def test_a_visitor_who_may_edit_creates_no_table(shop, visitor):
    access.grant(shop.user, shop.publish(node("SELECT 1")), visitor, Action.WRITE)
    assert "needs the role developer" in findings(shop.by(visitor), LOG)[0][0]
