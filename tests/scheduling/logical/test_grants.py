import pytest
from django.urls import reverse

from tags.offline import previews
from tests.scheduling.logical.tables import PEOPLE, dimension, joined
from tests.workshop import DAY, definition
from workbench.catalog import discovery, reading
from workbench.engine.conditions import parse_condition
from workbench.engine.errors import UserError
from workbench.projects import access, services
from workbench.projects.access import Action
from workbench.projects.limits import WHOLE, Limits
from workbench.projects.models import Role


@pytest.fixture
def far(star, outsider):
    return star.elsewhere(outsider, "far")


def only(field, value, columns=None):
    return Limits.of(columns, parse_condition({"field": field, "op": "eq", "value": value}))


def grant(star, far, code, limits=WHOLE):
    for account in (far.user, far.project.service_account):
        access.grant(star.user, star.dataset(code), account, Action.READ, limits)


def test_a_grant_goes_by_its_own_names_and_opens_no_source(star, far):
    grant(star, far, "buyers", only("town", "Rome", ["id"]))
    assert star.by(far.user).rows("buyers") == [(3,)]
    with pytest.raises(access.Forbidden):
        star.by(far.user).rows("people")


@pytest.mark.parametrize("limits", [only("city", "Rome"), Limits.of(["id", "city"])], ids=["rows", "fields"])
def test_it_takes_all_of_its_source(star, far, limits):
    grant(star, far, "people", limits)
    with pytest.raises(UserError, match="only part"):
        far.publish(dimension(source="shop.people"))
    grant(star, far, "people")
    far.publish(dimension(source="shop.people"))
    grant(star, far, "people", limits)
    with pytest.raises(access.Forbidden):
        far.rows("buyers")


def test_new_rows_of_a_source_do_not_reach_a_developer_who_may_not_read_it(star, far, teammate):
    grant(star, far, "people")
    far.publish(dimension(source="shop.people"))
    services.set_role(far.user, far.project, teammate, Role.DEVELOPER)
    services.set_role(star.user, star.project, teammate, Role.VISITOR)
    star.load(PEOPLE + "9,Lima,e\n", "people")
    assert far.rows("buyers")[-1] == (9, "Lima")
    with pytest.raises(access.Forbidden):
        reading.read(teammate, far.dataset("buyers"))


def test_a_hidden_row_of_a_dimension_does_not_pass_for_a_missing_one(star, far):
    star.load(PEOPLE + "2,Lima,e\n", "people")
    grant(star, far, "facts")
    grant(star, far, "buyers", only("town", "Oslo"))
    far.publish(wanted := joined(source="shop.facts"))
    assert "only some rows of the dimension shop.buyers" in far.run().error
    with pytest.raises(UserError, match="only some rows of the dimension"):
        previews.preview(far.user, far.project, definition(wanted), DAY)
    grant(star, far, "facts", only("who", 1))
    far.publish(wanted)
    far.run()
    assert far.rows("activity") == [(1, 7, "Oslo")]


def test_a_locked_one_offers_a_request(star, far, browse):
    discovery.set_discoverable(star.user, star.dataset("facts"), True)
    chosen = {"action": "source", "source_project": "shop", "source_section": "retail", "source": "facts"}
    page = browse(far.user).post(reverse("offline_new", args=["far"]), chosen).text
    assert "Request Permission" in page
    assert "buyers" not in page
