import pytest

from scheduling import submission
from scheduling.standards.levels import all_standards, set_levels
from scheduling.standards.standard import Level
from scheduling.submission import CheckFailed
from tests.tags.offline.support import query
from tests.workshop import canvas
from workbench.projects.models import AuditEntry

PAGE = "/p/shop/standards/"
SQL = "SELECT customer\nFROM {} WHERE region = NULL"
KINDS = {
    "node": {"kind": "sql", "code": "script", "sql": "SELECT 1; " + SQL.format("${catalog}.orders")},
    "dataset": query(sql=SQL.format("shop.orders")),
    "canvas": canvas({"id": "few", "op": "sql", "sql": SQL.format("raw")}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_standard_warns_until_the_project_makes_it_block_or_turns_it_off(shop, kind):
    shop.load()
    job = shop.publish(KINDS[kind])

    def check(level):
        set_levels(shop.user, shop.project, {"null_comparison": level})
        job.project.refresh_from_db()
        return submission.run_checks(shop.user, job, job.shown.definition)

    subject = check(Level.WARNING)
    [(name, finding)] = subject.warnings
    assert (name, subject.code[0].text[slice(*finding.span)]) == ("Standard Check", "region = NULL")
    assert "Line 2: “region = NULL” is never true. Write IS NULL" in finding.message
    assert check(Level.OFF).warnings == []
    with pytest.raises(CheckFailed) as failed:
        check(Level.BLOCKING)
    assert (failed.value.check, failed.value.findings) == ("Standard Check", [finding])


def test_the_editor_of_a_node_is_given_its_warnings(shop, browse):
    shop.load()
    status = browse(shop.user).get(shop.publish(KINDS["node"]).url("sql_edit")).context["config"]["status"]
    assert [(each["warning"], each["message"][:7]) for each in status["findings"]] == [(True, "Line 2:")]


def test_all_see_the_levels_and_only_admins_change_them(shop, teammate, visitor, browse):
    levels = {each.code: each.default for each in all_standards()} | {"select_star": "blocking"}
    assert Level.BLOCKING not in [each.default for each in all_standards()]
    assert browse(teammate).post(PAGE, levels).status_code == 403
    assert "not one of the available" in browse(shop.user).post(PAGE, levels | {"unused_cte": "loud"}).text
    assert browse(shop.user).post(PAGE, levels).status_code == 302
    shop.project.refresh_from_db()
    assert shop.project.standards == {"select_star": "blocking"}
    assert "“No SELECT * in a write” from warning to blocking" in AuditEntry.objects.latest("pk").action
    page = browse(visitor).get(PAGE).text
    assert ">Blocking<" in page
    assert 'type="radio"' not in page
