"""Making and changing projects, and their members."""

from functools import cache
from zoneinfo import available_timezones

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.names import NAME_LENGTH, check_code
from workbench.projects import access, audit
from workbench.projects.models import Membership, Project, Role, SiteSettings, User

DEFAULT_TIMEZONE = "UTC"


@cache
def timezones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def _check_timezone(timezone: str) -> None:
    if timezone not in timezones():
        raise Invalid(
            [
                Finding(
                    ("timezone",),
                    gettext("“{timezone}” is not a time zone, such as Europe/London.").format(
                        timezone=timezone
                    ),
                )
            ]
        )


@transaction.atomic
def create_project(
    user: User, code: str, *, name: str = "", timezone: str = DEFAULT_TIMEZONE, description: str = ""
) -> Project:
    _check_timezone(timezone)
    if Project.objects.filter(code=check_code(code)).exists():
        raise Invalid(
            [
                Finding(
                    ("code",),
                    gettext("Another project has the code “{code}”. Choose another.").format(code=code),
                )
            ]
        )
    # No person's username can hold a colon.
    account = User.objects.create_user(
        f"service:{code}", first_name=f"Service account of {code}", is_service=True
    )
    project = Project.objects.create(
        code=code, name=name or code, timezone=timezone, description=description, service_account=account
    )
    Membership.objects.create(project=project, user=user, role=Role.ADMIN)
    audit.record(user, project, "Created the project")
    return project


@transaction.atomic
def create_twin(user: User, project: Project) -> Project:
    """An empty development environment, with the same members."""
    access.require_role(user, project, Role.ADMIN)
    code = f"{project.code}_dev"
    if project.twin:
        raise UserError(gettext("{code} is a Dev-Prod project already.").format(code=project.home.code))
    if len(code) > NAME_LENGTH or Project.objects.filter(code=code).exists():
        raise UserError(
            gettext(
                "Its development environment needs the code “{code}”, which is taken or too long."
            ).format(code=code)
        )
    twin = create_project(
        user, code, name=project.name, timezone=project.timezone, description=project.description
    )
    twin.production = project
    twin.save()
    twin.memberships.all().delete()
    Membership.objects.bulk_create(
        Membership(project=twin, user_id=each.user_id, role=each.role, by_group=each.by_group)
        for each in project.memberships.all()
    )
    audit.record(user, project, f"Added the development environment {code}")
    return twin


def set_binned(project: Project, code: str, binned: bool) -> None:
    """In the bin it has a code that no project can be given, which frees its own and its account's."""
    project.code, project.binned = code, binned
    project.save()
    User.objects.filter(pk=project.service_account_id).update(
        username=f"service:{code}", is_active=not binned
    )


def both(project: Project) -> QuerySet[Project]:
    """It and its twin, which share their name, time zone and members."""
    return Project.objects.filter(Q(pk=project.pk) | Q(production=project) | Q(development=project))


def ensure_project(user: User, code: str) -> Project:
    return Project.objects.filter(code=code).first() or create_project(user, code)


@transaction.atomic
def change_project(user: User, project: Project, **values: str) -> None:
    """Sets any of name, description and timezone."""
    project.refresh_from_db()
    changed = {key: value for key, value in values.items() if getattr(project, key) != value}
    if not changed:
        return
    access.require_role(user, project, Role.ADMIN)
    if "timezone" in changed:
        _check_timezone(changed["timezone"])
        if both(project).filter(timezone_fixed=True).exists():
            message = gettext("The time zone stays {timezone}: loaded times were converted to it.").format(
                timezone=project.timezone
            )
            raise Invalid([Finding(("timezone",), message)])
    both(project).update(**changed)
    project.refresh_from_db()
    audit.record(user, project, f"Changed the project's {' and '.join(changed)}")


def fix_timezone(project: Project, timezone: str) -> None:
    """Called with the commit of times that were converted to `timezone`."""
    if not Project.objects.filter(pk=project.pk, timezone=timezone).update(timezone_fixed=True):
        raise UserError(f"The time zone of {project.code} was changed during the load. Load the file again.")


@transaction.atomic
def set_role(actor: User, project: Project, user: User, role: Role | None, by_group: bool = False) -> None:
    """No role removes the member, unless a group of theirs gives them one."""
    access.require_role(actor, project, Role.ADMIN)
    if role is None and not by_group and (role := role_by_groups(project, user)):
        if project.memberships.filter(user=user, by_group=True).exists():
            said = gettext("%(name)s is a member through a group. A site administrator can change that.")
            raise UserError(said % {"name": user})
        by_group = True
    store_role(actor, project, user, role, by_group)
    if not project.memberships.filter(role=Role.ADMIN).exists():
        raise UserError(gettext("A project needs an admin. Make someone else an admin first."))


def store_role(actor: User, project: Project, user: User, role: Role | None, by_group: bool) -> None:
    for each in both(project):
        if role is None:
            each.memberships.filter(user=user).delete()
        else:
            each.memberships.update_or_create(user=user, defaults={"role": role, "by_group": by_group})
    said = f"Made {user.username} {role}" if role else f"Removed {user.username}"
    audit.record(actor, project, f"{said}, as their groups say" if by_group else said)


def role_by_groups(project: Project, user: User) -> Role | None:
    given = set(project.home.group_roles.filter(group__user=user).values_list("role", flat=True))
    return next((role for role in Role if role in given), None)


@transaction.atomic
def set_preview_as_owner(user: User, enabled: bool) -> None:
    access.require_administrator(user)
    if SiteSettings.current().preview_as_owner != enabled:
        SiteSettings(id=1, preview_as_owner=enabled).save()
        action = f"Turned previews with the ETL owner's permissions {'on' if enabled else 'off'}"
        for project in Project.objects.all():
            audit.record(user, project, action)


def possible_owners(project: Project) -> QuerySet[User]:
    builders = project.memberships.filter(role__in=Role.DEVELOPER.and_above())
    return access.people().filter(Q(pk__in=builders.values("user")) | Q(is_superuser=True))
