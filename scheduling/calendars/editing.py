"""Making and changing custom calendars, which only site administrators do."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import date
from uuid import uuid4

from django.db import transaction
from django.utils.translation import gettext

from scheduling.calendars.custom import Change
from scheduling.calendars.models import CustomCalendar
from scheduling.calendars.national import find_national
from scheduling.calendars.usage import jobs_using
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit
from workbench.projects.models import User

EARLIEST, LATEST = date(1900, 1, 1), date(2199, 12, 31)


class Conflict(UserError):
    """Someone else saved first. Saving again, now that this is known, goes through."""


@dataclass(frozen=True)
class Settings:
    name: str
    first_day: date
    last_day: date
    base: str
    days_off: list[int]


def find_custom(code: str) -> CustomCalendar:
    if calendar := CustomCalendar.objects.filter(code=code).first():
        return calendar
    raise access.NotFound(gettext("There is no custom calendar “{code}”.").format(code=code))


@transaction.atomic
def create(user: User, code: str, settings: Settings) -> CustomCalendar:
    access.require_administrator(user)
    findings = list(_check(settings))
    if CustomCalendar.objects.filter(code=code).exists():
        findings.append(
            Finding(
                ("code",),
                gettext("There is already a calendar “{code}”. Choose another code.").format(code=code),
            )
        )
    if findings:
        raise Invalid(findings)
    audit.record(user, None, f"Made the calendar {code}")
    return CustomCalendar.objects.create(code=code, saved_by=user, **asdict(settings))


def change_settings(user: User, code: str, settings: Settings, stamp: str) -> None:
    """Dates that are no longer covered keep their changes, in case they are covered again."""
    with _changing(user, code, stamp) as calendar:
        if findings := list(_check(settings)):
            raise Invalid(findings)
        for name, value in asdict(settings).items():
            setattr(calendar, name, value)


def set_workday(user: User, code: str, day: date, workday: bool) -> None:
    """It states the outcome and touches nothing else, so it cannot undo what another editor did."""
    with _changing(user, code) as calendar:
        _apply(calendar, day, {"workday": workday})


def set_label(user: User, code: str, day: date, label: str, seen: str) -> None:
    with _changing(user, code) as calendar:
        if (now := calendar.days.day(day).label or "") not in (seen, label):
            what = (
                gettext("Meanwhile someone labelled this date “{label}”. Save again to replace that.").format(
                    label=now
                )
                if now
                else gettext("Meanwhile someone took this date's label away. Save again to replace that.")
            )
            raise Conflict(what)
        _apply(calendar, day, {"label": label})


def set_days(user: User, code: str, changes: Iterable[tuple[date, Change]], stamp: str) -> None:
    with _changing(user, code, stamp) as calendar:
        for day, change in changes:
            _apply(calendar, day, change)


@transaction.atomic
def delete(user: User, code: str) -> None:
    access.require_administrator(user)
    calendar = find_custom(code)
    if published := jobs_using(code).published:
        raise UserError(
            gettext("“{code}” cannot be deleted, since it is used by {names}.").format(
                code=code, names=", ".join(map(str, published))
            )
        )
    calendar.delete()
    audit.record(user, None, f"Deleted the calendar {code}")


@contextmanager
def _changing(user: User, code: str, stamp: str | None = None) -> Iterator[CustomCalendar]:
    """The transaction takes the write lock first, so the calendar that it reads is the latest."""
    access.require_administrator(user)
    with transaction.atomic():
        calendar = find_custom(code)
        if stamp is not None and stamp != str(calendar.stamp):
            raise Conflict(
                gettext(
                    "{who} changed this calendar after you opened this form, so nothing was saved. "
                    "Look at it first, or go ahead again to put yours over theirs."
                ).format(who=calendar.saved_by or gettext("Someone"))
            )
        yield calendar
        calendar.stamp, calendar.saved_by = uuid4(), user
        calendar.save()
        audit.record(user, None, f"Changed the calendar {code}")


def _apply(calendar: CustomCalendar, day: date, change: Change) -> None:
    """Keeps only what differs from the usual, so that the other dates follow a new weekend or base."""
    days = calendar.days
    days.require(day)
    usual = days.usual(day)
    unchanged = {"workday": usual.workday, "label": usual.label or ""}
    wanted = calendar.changes.pop(day.isoformat(), {}) | change
    if different := {key: value for key, value in wanted.items() if value != unchanged[key]}:
        calendar.changes[day.isoformat()] = different


def _check(settings: Settings) -> Iterator[Finding]:
    first, last, limit = EARLIEST, LATEST, gettext("Calendars cover")
    if settings.base:
        base = find_national(settings.base)
        first, last = max(first, base.first_day), min(last, base.last_day)
        limit = gettext("One that starts from {code} covers").format(code=base.code)
    for name, day in (("first_day", settings.first_day), ("last_day", settings.last_day)):
        if not first <= day <= last:
            yield Finding(
                (name,),
                gettext("{limit} at most {first} to {last}. Choose a date between them.").format(
                    limit=limit, first=first, last=last
                ),
            )
    if settings.last_day < settings.first_day:
        yield Finding(
            ("last_day",),
            gettext("Choose {first_day}, the first day, or a later one.").format(
                first_day=settings.first_day
            ),
        )
