"""Grants that are limited to columns and rows, on every path to rows."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from etl.canvas.previews import NodePreview, Question
from etl.models import SqlTrial
from etl.sql import trials
from scheduling import errands, runs
from scheduling.models import Trial
from scheduling.staleness.fingerprints import Fingerprints
from scheduling.submission import CheckFailed
from tests.workshop import DAY, activity, canvas, tag
from workbench.catalog import reading
from workbench.engine.conditions import parse_condition
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.projects import access, services
from workbench.projects.access import Action
from workbench.projects.limits import WHOLE, Limits
from workbench.projects.models import Role
from workbench.ui.budgets import work_budget

MARKER = "SECRET"
PEOPLE = f"id,region,note,pay\n1,east,plain,{MARKER}1\n2,west,{MARKER},{MARKER}2\n3,west,plain,{MARKER}3\n"
SELECT = {"id": "few", "op": "sql", "sql": "SELECT id, note FROM raw"}


def limits(columns=None, *regions):
    test = {"field": "region", "op": "in", "value": list(regions)}
    return Limits.of(columns, parse_condition(test) if regions else None)


EAST, NO_PAY = limits(None, "east"), limits(["id", "region", "note"])
CORNER = limits(["id", "note"], "east")


@pytest.fixture
def people(shop):
    return shop.load(PEOPLE, "people")


@pytest.fixture
def lab(shop, outsider):
    return shop.elsewhere(outsider, "lab")


@pytest.fixture
def allow(shop, people, lab):
    def allow(granted, *accounts, **terms):
        for account in accounts or (lab.user, lab.project.service_account):
            access.grant(shop.user, people, account, Action.READ, granted, **terms)

    return allow


def script(query):
    return {"kind": "sql", "code": "script", "sql": f"CREATE OR REPLACE TABLE made AS {query}"}


def log_of(run):
    return "\n".join(run.log.values_list("text", flat=True))


def test_someone_limited_to_east_gets_one_row_on_every_page(allow, shop, visitor, browse):
    allow(CORNER, visitor)
    client, base = browse(visitor), "/p/shop/data/people/"
    by_pay = json.dumps({"field": "pay", "op": "contains", "value": "1"})
    paths = ["", "?sort=pay", f"?filter={by_pay}", "fields/", "rows.csv", "grants/", "versions/", "../"]
    paths += [f"{view}/?field={name}" for view in ("profile", "values") for name in ("note", "pay")]
    pages = {path: client.get(base + path if path != "../" else "/p/shop/data/") for path in paths}
    texts = {path: page.getvalue().decode() for path, page in pages.items()}
    assert [path for path, text in texts.items() if MARKER in text or "3 rows" in text] == []
    assert ">1 row<" in texts[""]
    assert texts["rows.csv"].lstrip("\ufeff").split() == ["id,note", "1,plain"]
    assert [each["count"] for each in json.loads(texts["values/?field=note"])["values"]] == [1]
    assert pages["versions/"].status_code == 403
    assert not access.can(visitor, Action.READ, shop.dataset("people"))


@pytest.mark.parametrize("engine", ["pandas", "duckdb"])
def test_runs_read_and_count_only_the_granted_rows(allow, lab, engine):
    allow(CORNER)
    lab.publish(canvas(SELECT, source="shop.people"))
    lab.publish(script("SELECT count(*) AS n, max(note) AS top FROM shop.people"))
    metrics = [{"name": "n", "function": "count", "field": "note"}]
    entity = {"type": "person", "field": "id"}
    lab.publish(activity(source="shop.people", date=None, entity=entity, metrics=metrics))
    for code in ("clean", "script", "activity"):
        run = lab.run(code, engine=engine)
        assert run.state == "succeeded", run.error
        assert "version 1: 1 row, all that a grant lets it read." in log_of(run)
        assert runs.may_read_log(lab.user, run)
    made = [lab.rows(code) for code in ("sales", "made", "activity")]
    assert made == [[(1, "plain")], [(1, "plain")], [(1, 1)]]
    assert lab.dataset("made").restricted


def test_a_log_is_shown_only_to_those_who_may_read_all_that_the_run_did(allow, lab, visitor):
    allow(WHOLE)
    lab.publish(script("SELECT id FROM shop.people"))
    run = lab.run("script")
    for granted in (EAST, NO_PAY):
        allow(granted, visitor)
        assert not runs.may_read_log(visitor, run)


def test_a_preview_leaves_out_what_is_not_granted_and_view_as_shows_what_both_may_read(
    allow, shop, lab, visitor
):
    allow(limits(["id", "region", "note"], "east", "west"), lab.user)
    allow(limits(["id", "pay"], "east"), visitor)
    services.set_role(lab.user, lab.project, visitor, Role.VISITOR)
    job = lab.publish(canvas(SELECT, source="shop.people"))

    def preview(node, **more):
        return NodePreview(lab.user, job, Question(node=node, business_date=DAY, **more), work_budget())

    assert [each.name for each in preview("raw").headings] == ["id", "region", "note"]
    assert list(preview("raw", view_as="visitor").first_rows().values) == [(1,)]
    facts = preview("raw", view_as="visitor").facts()
    assert (facts.total, facts.remarks[0].text) == (1, "Not shown, for lack of a grant: region, note, pay.")
    with pytest.raises(UserError, match=r"needs the field “note” of shop\.people"):
        preview("few", view_as="visitor").first_rows()


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM shop.people",
        "SELECT id FROM shop.people WHERE pay > ''",
        "SELECT count(*) AS n FROM (SELECT DISTINCT * FROM shop.people)",
        "SELECT a.id FROM shop.people a JOIN shop.people b USING (pay)",
        "SELECT id FROM shop.people ORDER BY pay LIMIT 1",
    ],
)
def test_a_hidden_field_stops_the_submission_and_the_run_however_it_is_used(allow, lab, query):
    allow(WHOLE)
    lab.publish(script(query))
    allow(NO_PAY)
    run = lab.run("script")
    assert "needs the field “pay”" in run.error
    assert MARKER not in log_of(run)
    with pytest.raises(CheckFailed, match=r"may not read “pay” of shop\.people"):
        lab.publish(script(query))


def test_removing_duplicates_is_not_done_on_fewer_fields_than_the_table_has(allow, lab):
    allow(limits(["region"]))
    with pytest.raises(CheckFailed, match="may not read “id”"):
        lab.publish(canvas({"id": "once", "op": "dedupe"}, source="shop.people"))


def test_a_run_gets_no_field_that_its_submitter_could_not_read_though_the_table_gains_it(allow, shop, lab):
    allow(WHOLE, lab.project.service_account)
    allow(limits(["id", "region", "note", "pay"]), lab.user)
    lab.publish(script("SELECT * FROM shop.people"))
    shop.load(f"id,region,note,pay,later\n1,east,a,b,{MARKER}\n", "people")
    assert "needs the field “later”" in lab.run("script").error


@pytest.mark.parametrize(("before", "after", "count"), [(WHOLE, EAST, 1), (EAST, WHOLE, 3)])
def test_a_run_whose_row_grants_have_changed_fails_until_it_is_submitted_again(
    allow, lab, before, after, count
):
    allow(before)
    lab.publish(job := script("SELECT id FROM shop.people"))
    allow(after)
    assert "row grants on shop.people have changed" in lab.run("script").error
    assert not lab.dataset("made").versions.exists()
    lab.publish(job)
    assert lab.run("script").state == "succeeded"
    assert len(lab.rows("made")) == count


def test_a_write_needs_the_whole_table(allow, shop, people, lab):
    for account in (lab.user, lab.project.service_account):
        access.grant(shop.user, people, account, Action.WRITE)
    allow(WHOLE)
    lab.publish(job := {"kind": "sql", "code": "script", "sql": "INSERT INTO shop.people (id) VALUES (4)"})
    allow(NO_PAY)
    assert "only part of the dataset shop.people" in lab.run("script").error
    with pytest.raises(CheckFailed, match=r"only part of the dataset shop\.people"):
        lab.publish(job)


@pytest.mark.parametrize(
    ("granted", "table", "cause"),
    [
        (EAST, "id,area\n1,east\n", "row condition tests a field that is gone"),
        (EAST, "id,region\n1,7\n", "row condition tests a field that is gone, or has changed"),
        (NO_PAY, "id,region\n1,east\n", "names the field “note”"),
    ],
)
def test_a_grant_that_no_longer_fits_reads_nothing(allow, shop, lab, granted, table, cause):
    allow(granted)
    with pytest.raises(access.Forbidden, match=cause):
        reading.read(lab.user, shop.load(table, "people"))


def test_a_tag_is_no_way_round_a_limit_and_can_have_limits_of_its_own(shop, lab):
    shop.build()
    first = Limits.of(None, parse_condition({"field": "customer", "op": "eq", "value": 1}))
    accounts = (lab.user, lab.project.service_account)
    for account in accounts:
        access.grant(shop.user, shop.dataset("activity"), account, Action.READ)
    lab.publish(theirs := tag(dataset="shop.activity"))
    for account in accounts:
        access.grant(shop.user, shop.dataset("activity"), account, Action.READ, first)
    for attempt in (lambda: lab.rows("spend"), lambda: lab.publish(theirs)):
        with pytest.raises(UserError, match=r"only part of the dataset shop\.activity"):
            attempt()
    large = Limits.of(["id"], parse_condition({"field": "value", "op": "gt", "value": 10}))
    access.grant(shop.user, shop.dataset("spend"), lab.user, Action.READ, large)
    assert rows(reading.read(lab.user, shop.dataset("spend")).relation.plan) == [(2,)]


def test_a_kept_answer_is_withheld_once_the_grant_is_narrowed(allow, people, lab):
    answer = Trial(answer={"rows": 1}, read=[[people.pk, EAST.dump()]])
    allow(limits(None, "east", "west"))
    assert errands.collect(answer, [lab.user]) == {"rows": 1}
    allow(CORNER)
    assert "narrowed" in errands.collect(answer, [lab.user])["error"]


def test_a_grant_ends_on_time(allow, people, lab, monkeypatch):
    allow(EAST, expires_at=(end := timezone.now() + timedelta(hours=1)))
    assert reading.read(lab.user, people).version.rows == 1
    monkeypatch.setattr(timezone, "now", lambda: end)
    assert not access.can(lab.user, Action.VIEW, people)
    with pytest.raises(access.Forbidden, match="has expired"):
        reading.read(lab.user, people)


def test_fingerprints_are_of_the_granted_part_and_are_not_shared_with_the_whole(allow, shop, people, lab):
    allow(CORNER)
    shop.load(PEOPLE.replace("3,west", "4,west").replace(f"{MARKER}1", "more"), "people")
    old, new = people.versions.order_by("number")
    prints = Fingerprints(work_budget())
    differs = [
        bool(prints.difference(user, people, old, new, None).changes) for user in (shop.user, lab.user)
    ]
    assert differs == [True, False]


def test_a_trial_run_shows_only_the_granted_rows(allow, lab):
    allow(CORNER)
    job = lab.publish({"kind": "sql", "code": "script", "sql": "SELECT id, note FROM shop.people"})
    question = {"definition": job.shown.data, "business_date": str(DAY)}
    answer, read = trials.work(SqlTrial(job=job, user=lab.user, question=question), work_budget())
    assert answer["nodes"][0]["shown"]["rows"] == [["1", "plain"]]
    assert [limits for _, limits in read] == [CORNER]
