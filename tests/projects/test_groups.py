import pytest
from django.contrib.auth.models import Group

from scheduling import deleting, undeleting
from workbench.catalog.models import BinEntry
from workbench.engine.errors import UserError
from workbench.projects import access, groups, services
from workbench.projects.models import Role, User


@pytest.fixture
def group(administrator, project, outsider):
    group = groups.save(administrator, Group(), "Analysts", [outsider])
    groups.set_role(administrator, group, project, Role.VISITOR)
    return group


def test_a_role_comes_and_goes_with_the_group_in_both_environments(administrator, project, outsider, group):
    twin = services.create_twin(administrator, project)

    def roles():
        return {access.role_in(outsider, each) for each in (project, twin)}

    assert roles() == {Role.VISITOR}
    builders = groups.save(administrator, Group(), "Builders", [outsider])
    groups.set_role(administrator, builders, project, Role.DEVELOPER)
    assert roles() == {Role.DEVELOPER}
    groups.delete(administrator, builders)
    assert roles() == {Role.VISITOR}
    groups.save(administrator, group, "Analysts", [])
    assert roles() == {None}


def test_a_role_by_name_comes_first_and_outlasts_the_group(administrator, project, teammate, group):
    for theirs in ([group], []):
        groups.set_groups(administrator, teammate, theirs)
        assert access.role_in(teammate, project) is Role.DEVELOPER


def test_removing_a_member_leaves_what_their_group_gives(project, owner, outsider, group):
    services.set_role(owner, project, outsider, Role.DEVELOPER)
    services.set_role(owner, project, outsider, None)
    assert access.role_in(outsider, project) is Role.VISITOR
    with pytest.raises(UserError, match="through a group"):
        services.set_role(owner, project, outsider, None)


def test_a_group_is_made_and_given_a_role_on_its_page(browse, administrator, project, outsider):
    client, role = browse(administrator), {"project": project.pk, "role": "developer"}
    page = client.post("/admin/groups/new/", {"name": "Analysts", "people": [outsider.pk]}).url
    client.post(page, role)
    assert access.role_in(outsider, project) is Role.DEVELOPER
    client.post(page, role | {"remove": ""})
    assert access.role_in(outsider, project) is None
    assert client.post("/admin/groups/new/", {"name": "analysts"}).context["form"].errors.keys() == {"name"}


def test_a_project_comes_back_from_the_bin_with_those_who_are_in_the_group_now(
    administrator, project, owner, outsider, group
):
    deleting.delete_project(owner, project)
    groups.save(administrator, group, group.name, [newcomer := User.objects.create_user("newcomer")])
    restored = undeleting.restore(owner, BinEntry.objects.get())
    assert [access.role_in(each, restored) for each in (outsider, newcomer)] == [None, Role.VISITOR]
