import re

import pytest

from etl import tasks
from etl.models import SqlTrial
from scheduling import tasks as scheduling_tasks
from scheduling.models import Trial
from tests.etl.sql.support import LOG, TODAYS, node, numbers, run
from tests.workshop import workflow
from workbench.projects import access
from workbench.projects.access import Action

HOME = "/p/shop/sql/script/"


@pytest.fixture
def post(shop, browse):
    shop.publish(node(f"{LOG} INSERT INTO log {TODAYS}"))

    def post(path, sql, user=shop.user, **more):
        definition = node(sql, parameters=more.pop("own", {}))
        return browse(user).post(HOME + path, {"definition": definition} | more, "application/json").json()

    return post


@pytest.fixture
def try_out(shop, post, browse):
    def try_out(sql, user=shop.user, **more):
        url = post("trials/", sql, user, business_date="2024-03-10", **more)["url"]
        tasks.try_sql(str(SqlTrial.objects.get().pk))
        answer = browse(user).get(url).json()
        return answer.get("error") or " ".join(re.sub("<[^>]*>", " ", answer["html"]).split())

    return try_out


def test_a_faulty_draft_is_kept_and_told_where(shop, post, browse):
    sql = "SELECT 1;\nSELECT amont FROM orders"
    answer = post("draft/", sql, stamp=shop.job("script").stamp)
    [finding] = answer["status"]["findings"]
    assert sql[slice(*finding["span"])] == "amont"
    assert "Did you mean" in browse(shop.user).get(HOME + "edit/").text
    assert "amont" not in browse(shop.user).get(HOME).text
    assert "theirStamp" in post("draft/", "SELECT 2", stamp=answer["stamp"] - 1)


def test_macros_are_shown_with_their_values(post):
    answer = post(
        "macros/", "SELECT ${a}, '${bizdate}', ${b}", own={"a": "${yyyy}"}, business_date="2024-03-10"
    )
    assert [each.get("value") for each in answer["used"]] == ["2024", "20240310", None]


def test_a_trial_tells_of_each_statement_and_writes_nothing(shop, try_out, storage):
    run(shop)
    files = set(storage.iterdir())
    told = try_out(
        """CREATE TABLE fresh AS SELECT * FROM range(150); INSERT INTO fresh VALUES (-1);
        INSERT INTO log VALUES (1); INSERT INTO log VALUES (2);
        SELECT sum(n) AS total FROM log; SELECT * FROM fresh;
        INSERT INTO log VALUES (0.5); SELECT 'never'"""
    )
    assert re.findall(r"(\d+) deleted 0 replaced (\d+) added (\d+) rows? after", told) == [
        ("0", "150", "150"),
        ("0", "1", "151"),
        ("2", "1", "1"),
        ("0", "1", "2"),
    ]
    assert "1 row. total integer 3" in told
    assert "The first 100 of 151 rows." in told
    assert re.search("Line 4: INSERT INTO log Would fail .* 0.5 does not fit", told)
    assert "never" not in told
    assert (numbers(shop), set(storage.iterdir())) == ([11, 13], files)
    assert not shop.project.datasets.filter(code="fresh").exists()


def test_a_trial_has_the_permissions_of_whoever_asks(shop, try_out, browse, visitor):
    access.grant(shop.user, shop.job("script"), visitor, Action.WRITE)
    for sql in ("SELECT * FROM orders", "INSERT OVERWRITE orders (amount) VALUES (1)"):
        told = try_out(sql, visitor)
        assert "no “read” permission" in told
        assert "east" not in told
    assert browse(shop.user).get(SqlTrial.objects.get().get_absolute_url()).status_code == 404


def test_a_trial_fails_a_write_that_could_not_be_published(shop, try_out, visitor):
    assert re.search("Would fail .* taken by a loaded table", try_out("CREATE TABLE orders AS SELECT 1"))
    SqlTrial.objects.all().delete()
    access.grant(shop.user, shop.job("script"), visitor, Action.WRITE)
    access.grant(shop.user, shop.dataset("log"), visitor, Action.READ)
    assert re.search("Would fail .* no “write” permission", try_out("INSERT INTO log VALUES (1)", visitor))


def test_the_overview_counts_the_tables_that_it_may_not_name(shop, browse, teammate):
    shop.elsewhere(shop.user, "other").load(code="pay")
    shop.publish(node("CREATE TABLE total AS SELECT sum(amount) FROM other.pay"))
    page = browse(teammate).get(HOME).text
    assert "1 dataset that you may not view" in page
    assert "/p/other/" not in page


def test_a_script_that_cannot_be_read_starts_no_trial(post):
    assert "Line 1" in post("trials/", "SELEC 1", business_date="2024-03-10")["error"]


def test_a_workflows_trial_rehearses_a_script(shop, browse):
    shop.publish(node(f"{LOG} INSERT INTO log {TODAYS}; INSERT INTO log VALUES (1)"))
    shop.publish(node("CREATE TABLE total AS SELECT sum(n) * 1111 FROM log", code="sums"))
    flow = workflow({"id": "a", "job": "script"}, {"id": "b", "job": "sums", "after": {"a": "success"}})
    shop.publish(flow)
    client, question = browse(shop.user), {"definition": flow, "business_date": "2024-03-10"}
    url = client.post("/p/shop/workflows/nightly/trials/", question, "application/json").json()["url"]
    scheduling_tasks.try_workflow(str(Trial.objects.get().pk))
    assert "27,775" in client.get(url).json()["html"]
    assert numbers(shop) == []
