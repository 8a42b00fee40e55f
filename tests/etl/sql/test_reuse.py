from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from etl.canvas.previews import NodePreview, Question
from scheduling import definition_files, deleting
from scheduling.environments import releases, twins
from scheduling.functions import rights
from scheduling.submitting import gate
from tests.etl.sql.support import (
    LOG,
    apply,
    findings,
    function,
    lines,
    node,
    numbers,
    resource,
    result,
    run,
    template,
)
from tests.workshop import DAY, canvas, workflow
from workbench.engine.conditions import parse_condition
from workbench.engine.errors import Invalid, UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.limits import Limits
from workbench.ui.budgets import preview_budget

NET = "CREATE OR REPLACE TABLE t AS SELECT net(amount, 0.5) AS n FROM orders WHERE amount = 5"
FLOORED = f"{LOG} INSERT INTO log SELECT amount FROM orders WHERE amount > ${{floor}}"


def test_a_function_carries_its_arguments_lineage(shop):
    shop.publish(function())
    assert result(shop, NET.replace("net(", "${catalog}.net("), "t") == [(Decimal("2.5"),)]
    assert [each.columns for each in shop.job("script").derivations.all()] == [[["amount", "n"]]]


def test_republishing_a_function_reaches_all_above_it_but_no_run_that_was_queued(shop):
    apply(
        shop,
        workflow({"id": "a", "job": "script"}),
        node(NET),
        function(sql="price * rest(rate)"),
        function("rest", "1 - r", ["r"]),
    )
    queued = shop.queue("script")
    shop.publish(function("rest", "2 - r", ["r"]))
    shop.run("nightly")
    assert shop.rows("t") == [(Decimal("7.5"),)]
    queued.refresh_from_db()
    assert queued.definition.pins["net"].definition.pins["rest"].number == 1


def test_a_function_that_is_used_cannot_break_its_users_or_go(shop):
    net = shop.publish(function())
    shop.publish(node(NET))
    with pytest.raises(Invalid, match=r"would break shop.script.*Call it as net\(price\)"):
        shop.publish(function(sql="price", parameters=["price"]))
    with pytest.raises(UserError, match=r"used by shop\.script"):
        deleting.delete_job(shop.user, net)


def test_functions_neither_recurse_nor_hide_built_in_ones(shop):
    shop.publish(function("f", "x", ["x"]))
    shop.publish(function("g", "f(x)", ["x"]))
    with pytest.raises(Invalid, match="cannot call itself"):
        shop.publish(function("f", "g(x)", ["x"]))
    with pytest.raises(Invalid, match="“upper” is a function or a word of SQL"):
        shop.publish(function("upper"))


def test_an_offline_dataset_calls_functions(shop):
    shop.publish(function())
    sql = "SELECT customer, net(amount, 0) AS n FROM orders WHERE amount = 5"
    entity = {"type": "customer", "field": "customer"}
    shop.publish({"kind": "dataset", "code": "d", "method": "sql", "sql": sql, "entity": entity})
    run(shop, code="d")
    assert shop.rows("d", DAY) == [(1, 5)]


def test_another_projects_function_takes_a_grant_for_both_accounts_at_every_run(shop, outsider):
    lab, script = shop.elsewhere(outsider, "lab"), node(NET.replace("net(", "lab.net("))
    net, service = lab.publish(function()), shop.project.service_account
    access.grant(outsider, net, shop.user, Action.VIEW)
    [(cells, verdict, said)] = [e for e in lines(shop, "Permission Check", script) if "Function" in e[0]]
    assert (cells[0], verdict, len(said)) == ("lab.net", "Failed", 1)
    with pytest.raises(Invalid, match=r"may not use the function lab\.net"):
        shop.publish(script)
    access.grant(outsider, net, service, Action.VIEW)
    shop.publish(script)
    run(shop)
    access.revoke(outsider, net, service, Action.VIEW)
    assert "may not use the function" in run(shop, state="failed").error
    rights.set_authentication(outsider, lab.project, False)
    run(shop)


def calling_canvas(name="net"):
    return canvas(
        {"id": "f", "op": "formula", "columns": {"half": f"{name}(amount, 0.5)"}},
        {"id": "q", "op": "sql", "sql": f"SELECT sum({name}(half, 0.5)) AS n, sum(amount) AS whole FROM f"},
    )


def test_a_canvas_calls_functions_by_hand_and_in_its_workflow_and_follows_their_changes(shop):
    node = {"id": "add", "etl": "clean", "outputs": {"out": {"dataset": "history"}}}
    apply(shop, workflow(node), calling_canvas(), function())
    run(shop, code="clean")
    [(quarter, whole)] = shop.rows("sales")
    assert quarter * 4 == whole > 0
    shop.publish(function(sql="price * (1.5 - rate)"))
    run(shop, code="nightly")
    assert shop.rows("history") == [(whole, whole)]
    with pytest.raises(Invalid, match=r"shop\.clean"):
        shop.publish(function(sql="sum(price * rate)"))


def test_a_canvas_takes_a_grant_on_another_projects_function_in_previews_and_runs(shop, outsider):
    net = shop.elsewhere(outsider, "lab").publish(function())
    for account in (shop.user, shop.project.service_account):
        access.grant(outsider, net, account, Action.VIEW)
    job = shop.publish(calling_canvas("lab.net"))

    def preview(id):
        question = Question(node=id, business_date=date(2024, 3, 10))
        return NodePreview(shop.user, job, question, preview_budget()).facts()

    assert preview("q").total == 1
    access.revoke(outsider, net, shop.user, Action.VIEW)
    assert preview("raw").total > 1
    with pytest.raises(UserError, match="may not use the function"):
        preview("q")
    assert "may not use the function" in run(shop, code="clean", state="failed").error


def test_a_private_part_of_another_project_answers_as_one_that_is_not_there(shop, outsider, browse):
    client, entity = browse(shop.user), {"type": "customer", "field": "customer"}
    query = "SELECT customer, lab.net(amount) AS n FROM orders"
    dataset = {"kind": "dataset", "code": "d", "method": "sql", "sql": query, "entity": entity}
    callers = [node(query), function("f", "lab.net(x)", ["x"]), dataset]

    def answers():
        for caller in callers:
            with pytest.raises(Invalid, match=r"no published function “lab\.net”") as refused:
                shop.publish(caller)
            yield str(refused.value), lines(shop, "Object Check", caller)
            job = shop.job(caller["code"])
            yield job.draft.definition.pins
            asked = {
                "sql": ("sql_draft", {"stamp": job.stamp}),
                "function": ("sql_function_try", {"arguments": ["1"]}),
            }
            if job.kind_name in asked:
                route, more = asked[job.kind_name]
                answer = client.post(job.url(route), {"definition": caller} | more, "application/json").json()
                assert "lab.net" in str(answer)
                yield answer | {"stamp": None}

    lab, before = shop.elsewhere(outsider, "lab"), list(answers())
    lab.publish(function())
    assert list(answers()) == before


def test_publishing_lets_a_project_use_a_function_of_ones_own(shop, teammate):
    shop.elsewhere(shop.user, "lab").publish(function())
    script = node(NET.replace("net(", "lab.net("))
    assert list(gate.subject_of(shop.submit(script, ask=True)).definition.pins) == ["lab.net"]
    shop.publish(script)
    run(shop)
    assert "may not use the function" in findings(shop.by(teammate), "SELECT lab.net(1, 2)")[0][0]


def test_resources_nest_and_bring_their_tables_and_functions(shop):
    apply(
        shop,
        node("CREATE OR REPLACE TABLE t AS FROM log", code="after"),
        node("include COMMON; INSERT INTO log VALUES (2)", parameters={"n": 4}),
        resource("INCLUDE made; INSERT INTO log SELECT net(${n}, 0) -- the last line"),
        resource(LOG, "made"),
        function(),
    )
    run(shop)
    assert numbers(shop) == [4, 2]
    dumped = definition_files.dump(shop.user, shop.project)
    assert {each.summary for each in definition_files.apply(shop.user, dumped.encode())} == {"unchanged"}


def test_a_fault_points_at_the_including_line_and_names_the_resources_own(shop):
    shop.publish(resource("SELECT 1;\n\nSELECT amont FROM orders"))
    [(inner, at), (outer, own)] = findings(shop, "SELECT 1;\nINCLUDE common;\nSELECT nope FROM orders")
    assert inner.startswith("Line 2, in the resource common, line 3: There is no field “amont”")
    assert (at, outer[:7], own) == ("INCLUDE common", "Line 3:", "nope")
    assert findings(shop, "INCLUDE gone") == [
        ("Line 1: There is no published resource “gone”.", "INCLUDE gone")
    ]


def test_limits_hold_with_resources_included(shop):
    shop.publish(resource("SELECT 1 -- " + "x" * 60_000))
    shop.publish(resource("INCLUDE b", "a"))
    shop.publish(resource("INCLUDE a", "b"))
    assert "at most 100,000 characters" in findings(shop, "INCLUDE common; INCLUDE common")[0][0]
    assert "a → b → a" in findings(shop, "INCLUDE a")[0][0]
    many = ";".join(f"INCLUDE r{n}" for n in range(101))
    assert "at most 100 resources; this has 101" in findings(shop, many)[0][0]


def test_nobody_gains_a_write_by_editing_a_resource(shop, teammate):
    shop.elsewhere(shop.user, "lab").load()
    shop.publish(resource("SELECT 1"))
    apply(shop, function(), node("INCLUDE common; SELECT net(1, 0)"))
    with pytest.raises(UserError, match=r"would break shop\.script"):
        apply(shop.by(teammate), function(sql="price"), resource("INSERT OVERWRITE lab.orders FROM orders"))


def test_a_node_stays_on_its_templates_version_and_is_told_of_the_next(shop):
    made = node("", template={"code": "pattern", "version": 1}, parameters={"floor": 15})
    apply(shop, made, template(FLOORED, parameters={"floor": None}))
    changed = template(FLOORED.replace(">", "<"), parameters={"floor": 6})
    with pytest.raises(Invalid, match="Write version: 2"):
        shop.publish(changed)
    shop.publish(changed | {"version": 2})
    run(shop)
    assert (numbers(shop), shop.job("script").published.number) == ([17], 1)
    [(_, verdict, [said])] = [e for e in lines(shop, "Configuration Check", made) if e[2]]
    assert (verdict, "has changed from 1 to 2" in said) == ("Warning", True)
    shop.publish(node("", template={"code": "pattern", "version": 2}))
    run(shop)
    assert numbers(shop) == [5]
    assert (
        "has no version 3. It has 1, 2."
        in findings(shop, "", template={"code": "pattern", "version": 3})[0][0]
    )


def test_a_twin_gets_the_versions_in_use_and_production_only_what_is_released(shop):
    apply(shop, function(), template(NET), node("", template={"code": "pattern", "version": 1}))
    shop.publish(template("SELECT 1", version=2))
    assert twins.add_development(shop.user, shop.project, with_rows=True) == []
    twin = replace(shop, project=shop.project.development)
    net = twin.publish(function(sql="price + rate"))
    run(twin), run(shop)
    assert (twin.rows("t"), shop.rows("t")) == ([(Decimal("5.5"),)], [(Decimal("2.5"),)])
    releases.release(shop.user, shop.project, [net.published_id])
    run(shop)
    assert shop.rows("t") == [(Decimal("5.5"),)]


def test_a_function_is_tried_on_samples(shop, browse):
    url, client = shop.publish(function()).get_absolute_url() + "try/", browse(shop.user)

    def tried(*arguments):
        asked = {"definition": function(), "arguments": arguments}
        return client.post(url, asked, content_type="application/json").json()

    assert tried("10", "0.25")["value"] == "7.50"
    assert tried("10", "")["value"] is None
    assert "cannot hold a query" in tried("(SELECT amount FROM orders)", "1")["error"]


def test_production_calls_no_function_of_development(shop):
    twins.add_development(shop.user, shop.project, with_rows=False)
    replace(shop, project=shop.project.development).publish(function())
    with pytest.raises(UserError, match=r"shop_dev\.net is in development"):
        apply(shop, node("SELECT shop_dev.net(1, 0)"))


@pytest.mark.parametrize("change", ["revoked", "narrowed"])
def test_publishing_a_function_accepts_no_change_of_grants_in_the_name_of_its_users(shop, outsider, change):
    table, service = shop.elsewhere(shop.user, "lab").load(), shop.project.service_account
    (kit := shop.elsewhere(outsider, "kit")).publish(function())
    rights.set_authentication(outsider, kit.project, False)
    shop.publish(node("SELECT kit.net(amount, 0) FROM lab.orders"))
    if change == "revoked":
        access.revoke(shop.user, table, service, Action.READ)
    else:
        east = parse_condition({"field": "region", "op": "eq", "value": "east"})
        access.grant(shop.user, table, service, Action.READ, Limits.of(condition=east))
    with pytest.raises(Invalid, match="would break a job"):
        kit.publish(function(sql="price"))
    run(shop, state="failed")


def test_nobody_unmasks_data_that_they_may_not_read_by_editing_a_function(shop, teammate, outsider):
    shop.elsewhere(shop.user, "lab").load()
    (kit := shop.elsewhere(outsider, "kit")).publish(function("blank", "0", ["x"]))
    rights.set_authentication(outsider, kit.project, False)
    apply(shop, function("mask", "kit.blank(x)", ["x"]), node("SELECT mask(amount) FROM lab.orders"))
    with pytest.raises(Invalid, match=r"would break shop\.script"):
        shop.by(teammate).publish(function("mask", "x", ["x"]))
    kit.publish(function("blank", "-1", ["x"]))
    assert shop.job("script").published.number == 2


def test_a_dump_holds_the_older_versions_that_nodes_are_on(shop):
    shop.publish(template("CREATE OR REPLACE TABLE t AS SELECT 1 AS n"))
    shop.publish(node("", template={"code": "pattern", "version": 1}))
    shop.publish(template("SELECT 2", version=2))
    with pytest.raises(UserError, match="2 objects with the code"):
        apply(shop, template("SELECT 3", version=3), resource("SELECT 1", "pattern"))
    dumped = definition_files.dump(shop.user, shop.project)
    assert {each.summary for each in definition_files.apply(shop.user, dumped.encode())} == {"unchanged"}
    fresh = shop.elsewhere(shop.user, "fresh")
    definition_files.apply(shop.user, dumped.replace("project: shop", "project: fresh").encode())
    run(fresh)
    assert (fresh.rows("t"), fresh.job("pattern").shown.definition.version) == ([(1,)], 2)
