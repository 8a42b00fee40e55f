import json

import pytest

from scheduling import jobs, submission
from scheduling.definition_files import apply
from scheduling.models import GlobalParameter
from scheduling.publishing import Publication
from scheduling.submission import CheckFailed
from scheduling.submitting import gate
from scheduling.submitting.models import Proposal
from scheduling.submitting.sections import sections
from tests.scheduling.submitting.support import COPY, go_through, outcome, script, text_of
from tests.workshop import SPEND, activity, canvas, definition, tag


@pytest.fixture(autouse=True)
def orders(shop):
    return shop.load()


def test_the_nine_steps_come_in_order_and_end_in_a_revision(shop):
    steps = go_through(shop.submit(script(), ask=True))
    assert [step.name for step in steps] == [
        "Configuration Check",
        "Parameter Settings",
        "Syntax Check",
        "Object Check",
        "Permission Check",
        "Standard Check",
        "Dependency Check",
        "Code Review",
        "Operation Execution",
    ]
    job = shop.job("script")
    assert (job.published.definition.sql, hasattr(job, "draft")) == (COPY, False)
    assert not Proposal.objects.exists()


@pytest.mark.parametrize(
    "data",
    [
        script(),
        script("CREATE TABLE IF NOT EXISTS t (a INT); INSERT INTO t SELECT customer FROM orders"),
        activity(),
        canvas(),
    ],
    ids=["sql", "registering", "form", "canvas"],
)
def test_with_nothing_to_report_one_click_publishes(shop, data):
    assert isinstance(shop.submit(data), Publication)


def test_a_new_field_needs_no_consent_and_a_removed_one_does(shop):
    shop.publish(activity())
    assert isinstance(shop.submit(activity(metrics=[SPEND, SPEND | {"name": "more"}])), Publication)
    proposal = shop.submit(activity())
    assert gate.outlook(proposal).impact.changes == {"activity": ["Removed: more (integer)"]}
    assert shop.job().published.number == 2


@pytest.mark.parametrize(
    ("data", "check", "said"),
    [
        (script("SELECT 1" + " " * 100_000), "Configuration Check", "this has 100,008"),
        (script("SELECT ${floor}"), "Parameter Settings", "${floor} has no value"),
        (script("SELECT 1;\nSELECT (1"), "Syntax Check", "Line 2"),
        (canvas({"id": "q", "op": "sql", "sql": "SELECT (1"}), "Syntax Check", "Node “q”: Line 1"),
        (script("SELECT 1 FROM nothing"), "Object Check", "no dataset shop.nothing"),
        (script("SELECT nothing FROM orders"), "Object Check", "“nothing”"),
        (canvas({"id": "q", "op": "sql", "sql": "SELECT nothing FROM raw"}), "Object Check", "“nothing”"),
        (script(depends=[{"job": "nothing"}]), "Dependency Check", "nothing"),
        (script("CREATE OR REPLACE TABLE orders AS SELECT 1 AS a"), "Dependency Check", "is taken"),
    ],
    ids=range(9),
)
def test_each_fault_is_found_by_its_own_check(shop, data, check, said):
    last = go_through(shop.submit(data, ask=True))[-1]
    assert (last.name, last.report.verdict) == (check, "Failed")
    assert said in last.report.blocking[0].message
    job = shop.job(data["code"])
    assert (job.published, job.draft.definition.code) == (None, data["code"])
    with pytest.raises(CheckFailed) as refusal:
        shop.publish(data)
    assert refusal.value.check == check


def test_each_variable_is_listed_with_its_type_and_value(shop):
    GlobalParameter.objects.create(name="site", value="east")
    data = script("SELECT ${floor}, '${site}', ${bizdate}, ${later}", parameters={"floor": 5, "later": None})
    report = gate.take_step(shop.submit(data, ask=True), "Parameter Settings").report
    assert [list(line.cells) for line in report.lines] == [
        ["${floor}", "Local", "5"],
        ["${site}", "Global", "east"],
        ["${bizdate}", "Time macro", f"{shop.project.yesterday():%Y%m%d}"],
        ["${later}", "Local", "Given by each run"],
    ]


def test_the_tables_and_fields_that_it_reads_are_listed(shop):
    data = script("SELECT amount FROM ${catalog}.orders WHERE customer = 1")
    report = gate.take_step(shop.submit(data, ask=True), "Object Check").report
    assert [line.cells for line in report.lines] == [
        ["shop.orders", "Physical table"],
        ["shop.orders: customer, amount", "Field"],
    ]


def test_a_check_that_crashes_counts_as_failed(shop, monkeypatch):
    proposal = shop.submit(script(), ask=True)
    monkeypatch.setitem(submission.CHECKS, "Syntax Check", lambda subject: 1 / 0)
    assert outcome(proposal) == ("Syntax Check", "Failed")
    assert gate.take_step(proposal, gate.EXECUTION).report.verdict == "Failed"
    assert shop.job("script").published is None


def test_an_edit_after_the_checks_is_never_submitted_with_them(shop, teammate):
    proposal = shop.submit(script(), ask=True)
    jobs.save_draft(teammate, shop.project, definition(script("SELECT 2")), shop.job("script").stamp)
    report = gate.take_step(proposal, gate.EXECUTION).report
    assert "teammate changed" in report.blocking[0].message
    assert shop.job("script").published is None


def test_what_would_break_downstream_is_listed_and_blocks(shop):
    shop.build()
    proposal = shop.submit(activity(metrics=[SPEND | {"name": "other"}]))
    outlook = gate.outlook(proposal)
    assert ([each.job for each in outlook.impact.breakages], outlook.stops) == (["shop.spend"], True)
    assert gate.take_step(proposal, gate.EXECUTION).report.verdict == "Failed"
    assert shop.job().published.number == 1


def test_a_change_is_shown_by_section_with_only_the_lines_near_it():
    lines = [f"SELECT {n};" for n in range(20)]
    old = script("\n".join(lines), parameters={"a": "1"})
    new = script("\n".join([*lines[:-1], "SELECT 99;"]), parameters={"a": "1"}, schedule={"at": "02:00"})
    changed = {section.title: section.lines for section in sections(old, new) if section.lines}
    assert list(changed) == ["Compute Code", "Scheduling Configuration"]
    assert [text.strip() for _, text in changed["Compute Code"]] == ["…", *lines[16:], "SELECT 99;"]


def test_the_dialog_keeps_a_comment_of_up_to_128_characters_with_the_revision(shop, browse, teammate):
    client, proposal = browse(shop.user, htmx=True), shop.submit(script(), ask=True)
    shown = text_of(client.get(proposal.log_url))
    for words in (
        "SQL node",
        "New",
        "Scheduling Dependencies",
        "Runtime Parameters",
        "Cross-node Parameters",
    ):
        assert words in shown
    assert "at most 128" in client.post(proposal.log_url, {"comment": "x" * 129}).text
    assert "Operation Execution" in client.post(proposal.log_url, {"comment": "x" * 128}).text
    assert browse(teammate).get(proposal.log_url).status_code == 404
    assert browse(teammate).post(f"{proposal.log_url}steps/8/").status_code == 404
    assert "Published as revision 1" in text_of(client.post(f"{proposal.log_url}steps/8/"))
    assert shop.job("script").published.comment == "x" * 128


def test_a_failed_precheck_keeps_the_checks_from_starting(shop, browse):
    proposal = shop.submit(script("SELECT ${floor}"), ask=True)
    page = browse(shop.user, htmx=True).post(proposal.log_url, {"comment": ""})
    assert "${floor} has no value" in page.text
    assert "Operation Execution" not in page.text


def test_the_dialog_tells_of_a_fault_in_the_code_without_its_key(shop, browse):
    proposal = shop.submit(script(f"SELECT 1 /* {'x' * 100_000} */"), ask=True)
    client = browse(shop.user, htmx=True)
    client.post(proposal.log_url, {"comment": ""})
    assert "<li>Code has at most 100,000 characters" in client.post(f"{proposal.log_url}steps/0/").text


def test_a_tag_passes_the_same_gate(shop):
    shop.publish(activity())
    assert outcome(shop.submit(tag(), ask=True)) == ("Operation Execution", "Success")


@pytest.mark.parametrize(
    ("selected", "reader", "cause"),
    [
        ("CAST(customer AS TEXT) AS customer, amount", "count(customer) AS n", "change from integer to text"),
        ("CAST(customer AS TEXT) AS customer, amount", "count(amount) AS n", ""),
        ("amount", "*", "“customer” of shop.copied, which would be removed"),
        ("customer, amount, region", "*", ""),
    ],
    ids=range(4),
)
def test_a_field_that_a_job_uses_is_neither_removed_nor_retyped(shop, selected, reader, cause):
    shop.publish(script())
    below = script(f"CREATE OR REPLACE TABLE below AS SELECT {reader} FROM copied", code="reader")
    shop.publish(below)
    changed = script(COPY.replace("customer, amount", selected))
    assert [cause in each.cause for each in shop.impact(changed).breakages] == [True] * bool(cause)
    apply(shop.user, json.dumps({"project": "shop", "objects": [changed, below]}).encode())
    assert shop.job("script").published.number == 2


def test_the_checks_name_the_tables_that_a_script_creates_and_writes(shop):
    sql = "CREATE TABLE IF NOT EXISTS kept (id INTEGER); INSERT INTO kept SELECT customer FROM orders"
    found = {
        step.name: [list(line.cells) for line in step.report.lines]
        for step in go_through(shop.submit(script(sql), ask=True))
    }
    assert found["Syntax Check"] == [["1 line"]]
    assert found["Object Check"] == [
        ["shop.orders", "Physical table"],
        ["shop.kept", "Physical table, which it creates"],
        ["shop.orders: customer", "Field"],
    ]
    assert found["Dependency Check"][1] == ["Output configuration", "kept"]


def test_a_cross_node_parameter_is_not_listed_as_a_runtime_parameter(shop, browse):
    proposal = shop.submit(script("SET total = 1", passes={"total": 0}), ask=True)
    shown = text_of(browse(shop.user, htmx=True).get(proposal.log_url))
    assert "Runtime Parameters It uses none" in shown
    assert "It passes total" in shown
