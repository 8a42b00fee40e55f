import pytest

from scheduling import deleting, publishing
from scheduling.submission import CheckFailed
from tests.workshop import activity, definition, tag
from workbench.catalog import reading
from workbench.projects import access, services
from workbench.projects.access import Action
from workbench.projects.models import Role


@pytest.fixture
def payroll(shop):
    """A table in another project, of which only the shop's owner is a member."""
    return shop.elsewhere(shop.user, "finance").load(code="payroll")


def can_read(user, shop, code):
    return access.can(user, Action.READ, shop.dataset(code))


def test_reading_a_closed_table_closes_the_result_its_tags_and_what_is_made_from_it(
    shop, payroll, teammate, visitor
):
    shop.build()
    access.grant(shop.user, shop.dataset("spend"), visitor, Action.READ)
    closing = definition(activity(source="finance.payroll"))
    notes = publishing.publish(shop.user, shop.project, closing, shop.job().stamp).notes
    assert "only owner" in notes[-1]
    assert can_read(teammate, shop, "activity")
    shop.run()
    shop.publish(
        activity(
            code="next",
            source="activity",
            date=None,
            metrics=[{"name": "n", "function": "max", "field": "spend"}],
        )
    )
    shop.run("next")
    for code in ("activity", "spend", "next"):
        assert [can_read(user, shop, code) for user in (shop.user, teammate, visitor)] == [True, False, False]
    access.grant(shop.user, shop.dataset("activity"), teammate, Action.READ)
    shop.run()
    assert can_read(teammate, shop, "activity")


def test_a_table_that_every_developer_may_read_closes_nothing(shop, payroll, teammate):
    access.grant(shop.user, payroll, teammate, Action.READ)
    shop.publish(activity(source="finance.payroll"))
    shop.run()
    assert can_read(teammate, shop, "activity")


def test_a_project_admin_cannot_open_a_closed_dataset(shop, payroll, teammate):
    services.set_role(shop.user, shop.project, teammate, Role.ADMIN)
    shop.publish(activity(source="finance.payroll"))
    shop.run()
    shop.load()
    with pytest.raises(access.Forbidden):
        access.grant(teammate, shop.dataset("activity"), teammate, Action.READ)
    for takeover in (activity(source="finance.payroll", owner="teammate"), activity(owner="teammate"), tag()):
        with pytest.raises(CheckFailed):
            shop.by(teammate).publish(takeover)


def test_a_reader_cannot_lend_a_table_to_the_service_account(shop, payroll, teammate):
    access.grant(shop.user, payroll, teammate, Action.READ)
    with pytest.raises(CheckFailed, match="Service account of shop has no “read” permission"):
        shop.by(teammate).publish(activity(source="finance.payroll"))


def test_revoking_the_service_account_fails_the_next_run(shop, payroll):
    shop.publish(activity(source="finance.payroll"))
    access.revoke(shop.user, payroll, shop.project.service_account, Action.READ)
    assert shop.run().state == "failed"


def test_revoking_it_also_ends_a_tag_in_another_project(shop):
    shop.build()
    other = shop.elsewhere(shop.user, "other")
    other.publish(tag(dataset="shop.activity"))
    assert other.rows("spend") == [(1, 7), (2, 11)]
    access.revoke(shop.user, shop.dataset("activity"), other.project.service_account, Action.READ)
    with pytest.raises(access.Forbidden):
        reading.read(shop.user, other.dataset("spend"))


def test_an_error_that_quotes_data_is_shown_only_to_those_who_may_read_it(shop, teammate, browse):
    shop.elsewhere(shop.user, "finance").load("customer,day,amount\n1,secret,5\n", code="payroll")
    shop.publish(activity(source="finance.payroll", date={"field": "day", "format": "yyyymmdd"}))
    url = shop.run().get_absolute_url()
    assert "secret" in browse(shop.user).get(url).text
    assert "secret" not in browse(teammate).get(url).text


def test_owning_a_tag_or_a_job_gives_no_way_into_a_dataset_that_closes_later(shop, payroll, teammate):
    shop.load()
    shop.publish(activity())
    theirs = shop.by(teammate)
    theirs.publish(tag())
    theirs.publish(
        activity(
            code="copy",
            source="activity",
            date=None,
            metrics=[{"name": "n", "function": "max", "field": "spend"}],
        )
    )
    shop.publish(activity(source="finance.payroll"))
    shop.run()
    with pytest.raises(access.Forbidden):
        theirs.rows("spend")
    assert "teammate has no “read” permission" in theirs.run("copy").error


def test_an_admin_can_delete_a_closed_job_that_they_cannot_read(shop, payroll, teammate):
    services.set_role(shop.user, shop.project, teammate, Role.ADMIN)
    shop.publish(activity(source="finance.payroll"))
    shop.run()
    deleting.delete_job(teammate, shop.job())
    assert not shop.project.datasets.exists()


def test_a_job_that_has_lost_its_access_does_not_hold_a_table_in_place(shop, payroll):
    shop.publish(activity(source="finance.payroll"))
    access.revoke(shop.user, payroll, shop.project.service_account, Action.READ)
    deleting.delete_table(shop.user, payroll)
    assert "no dataset finance.payroll" in shop.run().error
