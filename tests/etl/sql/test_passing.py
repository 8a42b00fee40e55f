import pytest

from scheduling import actions, deleting
from scheduling.models import GlobalParameter, Run
from tests.etl.sql.support import LOG, TODAYS, apply, findings, lines, node, numbers, run
from tests.scheduling.nights import Nights
from tests.workshop import activity, canvas, workflow
from workbench.catalog.models import Dataset
from workbench.engine.errors import Invalid, UserError
from workbench.projects import access

COUNT = "SET n = (SELECT count(*) FROM orders WHERE day = ${bizdate})"
TAKE = f"{LOG} INSERT INTO log VALUES (${{n}})"
AFTER = {"depends": [{"job": "up"}]}


def sender(sql=COUNT, **changes):
    return node(sql, **{"code": "up", "passes": {"n": -1}} | changes)


@pytest.fixture
def pair(shop):
    apply(shop, node(TAKE, **AFTER), sender())


def test_a_descendant_gets_the_value_of_its_date_or_the_default_and_reruns_replace(shop, pair, browse):
    run(shop)
    assert numbers(shop) == [-1]
    sent, _ = run(shop, code="up"), run(shop, 9, code="up")
    taken = run(shop)
    assert (numbers(shop), sent.passed) == ([2], {"n": "2"})
    assert f"from run {sent.pk}" in browse(shop.user).get(taken.get_absolute_url()).text
    run(shop, parameters={"n": "7"})
    assert numbers(shop) == [2, 7]


def test_a_value_is_only_ever_a_value(shop):
    shop.publish(sender("SET n='x''); ${$}{bizdate} --'; SET m = SELECT NULL", passes={"n": None, "m": "d"}))
    shop.publish(node("CREATE OR REPLACE TABLE t AS SELECT ${n} AS n, '${m}' AS m", **AFTER))
    run(shop, code="up")
    run(shop)
    assert shop.rows("t") == [("x'); ${bizdate} --", "d")]


def test_a_failed_run_passes_nothing(shop, pair):
    shop.publish(sender(f"SET n = 1; SET n = {TODAYS}"))
    failed = run(shop, code="up", state="failed")
    assert ("gives 2 rows" in failed.error, failed.passed) == (True, {})


def test_it_goes_only_to_direct_descendants_and_from_one_sender(shop, pair):
    assert "has no value" in findings(shop, TAKE, code="far", depends=[{"job": "script"}])[0][0]
    assert lines(shop, "Parameter Settings", node(TAKE, **AFTER)) == [
        (["${n}", "Cross-node", "From shop.up, or else -1"], "Success", [])
    ]
    shop.publish(sender(code="other"))
    both = {"depends": [{"job": "up"}, {"job": "other"}]}
    assert "passed by shop.up and shop.other" in findings(shop, TAKE, **both)[0][0]
    shop.publish(node(TAKE, parameters={"n": 5}, **both))
    run(shop)
    assert numbers(shop) == [5]


def test_one_that_is_used_cannot_be_removed(shop, pair):
    with pytest.raises(Invalid, match=r"would break shop\.script. It uses \$\{n\}"):
        shop.publish(sender("SELECT 1", passes={}))
    with pytest.raises(UserError, match=r"passes parameters to shop\.script"):
        deleting.delete_job(shop.user, shop.job("up"))


def test_a_value_is_as_restricted_as_what_it_is_made_of(shop, pair, teammate, browse):
    Dataset.objects.filter(code="orders").update(restricted=True)
    run(shop, code="up")
    taken = run(shop)
    assert shop.dataset("log").restricted
    assert "Received" not in browse(teammate).get(taken.get_absolute_url()).text
    assert "is made from shop.orders" in findings(shop.by(teammate), "SELECT ${n}", code="spy", **AFTER)[0][0]


def test_in_a_workflow_it_goes_along_an_edge(shop):
    nodes = {"id": "a", "job": "up"}, {"id": "b", "job": "script", "after": {"a": "success"}}
    apply(shop, sender(), node(TAKE, parameters={"n": None}), workflow(*nodes, schedule={"at": "02:00"}))
    run(shop, code="nightly")
    assert numbers(shop) == [2]
    with pytest.raises(Invalid, match=r"would break shop\.nightly"):
        shop.publish(sender("SELECT 1", passes={}))


def test_a_canvas_receives_from_the_writer_of_its_input(shop):
    shop.publish(sender("CREATE OR REPLACE TABLE t AS FROM orders; SET n = 12"))
    above = {"id": "above", "op": "filter", "filter": {"field": "amount", "op": "gt", "value": "${n}"}}
    shop.publish(canvas(above, source="t", schedule={"at": "02:00"}))
    run(shop, code="up"), run(shop, code="clean")
    assert [row[2] for row in shop.rows("sales")] == [13, 17]


def test_a_condition_is_decided_when_the_upstream_has_finished(shop, time_machine):
    (nights := Nights(time_machine)).move_to("10T12:00")
    conditions = [
        {"name": "None", "when": {"field": "n", "op": "lt", "value": 1}, "type": "dry_run"},
        {"name": "Few", "when": {"field": "n", "op": "eq", "value": 1}, "type": "paused"},
    ]
    schedule = {"at": "01:00", "conditions": conditions}
    assert "no field “n”" in findings(shop, "SELECT 1", schedule=schedule)[0][0]
    apply(shop, sender(schedule={"at": "02:00"}), node(TAKE, schedule=schedule, **AFTER))
    nights.at("11T01:00")
    assert nights.states("script") == ["waiting"]
    for day in (11, 12, 13):
        nights.at(f"{day}T02:00")
    found = Run.objects.filter(job__code="script").order_by("pk")
    assert [(each.type, each.state) for each in found] == [
        ("normal", "succeeded"),
        ("paused", "paused"),
        ("dry_run", "succeeded"),
    ]
    actions.resume(shop.user, found[1])
    nights.work()
    assert numbers(shop) == [2, 1]


def test_a_restricted_parameter_is_not_passed_on(shop, administrator):
    secret = GlobalParameter.objects.create(name="salt", value="7")
    shop.publish(sender("SET n = ${salt}"))
    GlobalParameter.objects.update(restricted=True)
    for account in (shop.user, shop.project.service_account):
        access.grant(administrator, secret, account, access.Action.READ)
    assert "is restricted" in run(shop, code="up", state="failed").error
    [(said, at)] = findings(shop, "SELECT ${salt}; SET n = SELECT '${salt}'", passes={"n": 0})
    assert ("is restricted" in said, at) == (True, "${salt}")
    shop.publish(sender("SET n = ${salt}", parameters={"salt": 1}))


@pytest.fixture
def salt(shop, administrator):
    secret = GlobalParameter.objects.create(name="salt", value="12", restricted=True)
    for account in (shop.user, shop.project.service_account):
        access.grant(administrator, secret, account, access.Action.READ)
    return secret


SALTED = f"{LOG} INSERT INTO log VALUES (${{salt}})"
ABOVE_SALT = {"field": "amount", "op": "gt", "value": "${salt}"}


@pytest.mark.parametrize(
    ("job", "table"),
    [
        (node(SALTED), "log"),
        (node("CREATE OR REPLACE TABLE t AS SELECT ${salt} AS n"), "t"),
        (canvas({"id": "above", "op": "filter", "filter": ABOVE_SALT}), "sales"),
        (activity(filter=ABOVE_SALT), "activity"),
    ],
)
def test_what_is_made_with_a_restricted_parameter_is_restricted(shop, salt, teammate, job, table):
    shop.publish(job)
    run(shop, code=job["code"], parameters={"salt": "1"})
    assert access.can(teammate, access.Action.READ, shop.dataset(table))
    run(shop, code=job["code"])
    assert not access.can(teammate, access.Action.READ, shop.dataset(table))


def test_it_reaches_no_owner_of_a_table_or_a_job_who_has_no_grant(shop, salt, teammate, administrator):
    assert "has no “read” permission" in findings(shop, SALTED, owner=teammate.username)[0][0]
    shop.publish(node(SALTED))
    Dataset.objects.filter(code="log").update(owner=teammate)
    assert "goes only into a table whose owner" in run(shop, state="failed").error
    assert "goes only into a table whose owner" in findings(shop, f"{SALTED};")[0][0]
    Dataset.objects.filter(code="log").update(owner=shop.user)
    access.revoke(administrator, salt, shop.user, access.Action.READ)
    assert "restricted global parameter" in run(shop, state="failed").error


def test_it_is_not_passed_on_through_tables(shop, salt):
    sql = f"{SALTED}; CREATE OR REPLACE TABLE copied AS FROM log; SET n = SELECT max(n) FROM copied"
    [(said, at)] = findings(shop, sql, passes={"n": 0})
    assert ("${salt} is restricted" in said, at) == (True, "copied")


def test_a_value_stays_restricted_down_a_chain_and_along_a_workflows_edge(shop):
    Dataset.objects.filter(code="orders").update(restricted=True)
    relay = node("SET m = ${n}", code="relay", passes={"m": 0}, **AFTER)
    far = node("CREATE OR REPLACE TABLE far AS SELECT ${m} AS m", code="last", depends=[{"job": "relay"}])
    nodes = {"id": "a", "job": "first"}, {"id": "b", "job": "script", "after": {"a": "success"}}
    flow = sender(code="first"), node(TAKE, parameters={"n": None}), workflow(*nodes)
    apply(shop, sender(), relay, far, *flow)
    for code in ("up", "relay", "last", "nightly"):
        run(shop, code=code)
    assert [(numbers(shop, code), shop.dataset(code).restricted) for code in ("far", "log")] == [
        ([2], True)
    ] * 2
