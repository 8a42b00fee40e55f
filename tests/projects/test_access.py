import pytest

from tests.workshop import Workshop, activity
from workbench.engine.errors import UserError
from workbench.projects import access, services
from workbench.projects.access import Action
from workbench.projects.models import Role, User


def allowed(user, asset):
    return {action for action, may in access.abilities(user, asset).items() if may}


def test_roles_give_their_actions(shop, teammate, visitor, outsider, administrator):
    table = shop.by(teammate).load()
    other = User.objects.create_user("other")
    services.set_role(shop.user, shop.project, other, Role.DEVELOPER)
    everything = {"view", "read", "write", "own"}
    assert (
        allowed(teammate, table) == allowed(shop.user, table) == allowed(administrator, table) == everything
    )
    assert allowed(other, table) == {"view", "read", "write"}
    assert allowed(visitor, table) == {"view"}
    assert allowed(outsider, table) == set()


@pytest.mark.parametrize(
    ("granted", "gives"),
    [
        ("view", {"view"}),
        ("read", {"view", "read"}),
        ("write", {"view", "write"}),
        ("own", {"view", "read", "write", "own"}),
    ],
)
def test_a_grant_gives_its_action_until_it_is_revoked(shop, outsider, granted, gives):
    table, other = shop.load(), shop.load(code="other")
    access.grant(shop.user, table, outsider, Action(granted))
    assert (allowed(outsider, table), allowed(outsider, other)) == (gives, set())
    access.revoke(shop.user, table, outsider, Action(granted))
    assert allowed(outsider, table) == set()


def test_a_page_that_knows_a_role_gives_everyone_the_same_answers_in_fewer_queries(
    shop, teammate, visitor, outsider, django_assert_num_queries
):
    plain, closed = shop.load(), shop.load(code="closed")
    closed.restricted = True
    closed.save()
    elsewhere = Workshop(services.create_project(outsider, "other"), outsider, shop.folder).load()
    assets, people = (
        (plain, closed, elsewhere, shop.publish(activity())),
        (shop.user, teammate, visitor, outsider),
    )
    expected = [allowed(user, asset) for user in people for asset in assets]
    for reader in people:
        with access.knowing(reader, shop.project, access.role_in(reader, shop.project)):
            assert [allowed(user, asset) for user in people for asset in assets] == expected
    with access.knowing(teammate, shop.project, Role.DEVELOPER), django_assert_num_queries(0):
        assert access.can(teammate, Action.READ, plain)


def test_only_an_owner_grants(shop, teammate, outsider):
    with pytest.raises(access.Forbidden):
        access.grant(teammate, shop.load(), outsider, Action.READ)


def test_someone_who_is_removed_loses_what_they_owned(shop, teammate):
    table = shop.by(teammate).load()
    services.set_role(shop.user, shop.project, teammate, None)
    assert allowed(teammate, table) == set()


def test_an_owner_who_becomes_a_visitor_only_views(shop, teammate):
    table = shop.by(teammate).load()
    services.set_role(shop.user, shop.project, teammate, Role.VISITOR)
    assert allowed(teammate, table) == {"view"}


def test_a_deactivated_user_may_do_nothing(shop, administrator):
    administrator.is_active = False
    assert allowed(administrator, shop.load()) == set()


def test_a_service_account_reaches_its_own_project_alone(shop, outsider):
    theirs = shop.elsewhere(outsider, "theirs").load()
    assert "read" in allowed(shop.project.service_account, shop.load())
    assert allowed(shop.project.service_account, theirs) == set()


def test_the_last_admin_cannot_step_down(project, owner):
    with pytest.raises(UserError, match="needs an admin"):
        services.set_role(owner, project, owner, Role.VISITOR)
    assert access.role_in(owner, project) is Role.ADMIN
