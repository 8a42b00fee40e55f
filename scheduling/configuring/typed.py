"""Operations Configuration as the browser holds it: JSON, which need not be valid yet."""

import json
import re
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.definitions import OPERATIONS_KEYS, JobDefinition
from scheduling.submission.configuration import check_on_site
from workbench.engine.errors import Finding, Invalid, UserError, value_at
from workbench.ui.words import Words

UNNAMED = "this_job_itself"
"""What a new job's dependency on itself names, since its code may still change."""
USUAL_SCHEDULE = {"at": "02:00"}
EXACT_DIGITS = 15
_IF_EMPTY: dict[str | int, Words] = {
    "at": _("Choose the time of day."),
    "deadline": _("Choose the time of day."),
    "cron": _("Enter a cron, such as 30 2 * * 1."),
    "start": _("Finish the start date, or clear it."),
    "end": _("Finish the end date, or clear it."),
}
_PLAIN = {
    r"greater than or equal to (\d+)": _("Enter {limit} or more."),
    r"less than or equal to (\d+)": _("Enter at most {limit}."),
    r"integer": _("Enter a whole number."),
    r"valid date": _("Enter a date, such as 2024-03-10."),
    r"at most (\d+) items": _("There can be at most {limit}."),
    r"": _("This value cannot be used here."),
}
"""For the validator's own messages."""
_BLANK = JobDefinition(kind="", code=UNNAMED)


def spell(definition: JobDefinition | None) -> str:
    """A manual job gets a schedule too, which is ready for when Periodic Update is chosen."""
    definition = definition or _BLANK
    typed = definition.model_dump(mode="json", include={"depends", "running", "data", "alerts"})
    typed["schedule"] = definition.schedule.dump() if definition.schedule else USUAL_SCHEDULE
    # JavaScript would round a long number, and a condition reads its text as the same value.
    exact = json.loads(json.dumps(typed), parse_int=lambda n: n if len(n) > EXACT_DIGITS else int(n))
    return json.dumps(exact)


def load(text: str | bytes) -> dict[str, Any]:
    try:
        typed = json.loads(text)
    except (ValueError, RecursionError):
        typed = None
    if not isinstance(typed, dict):
        raise UserError(gettext("These settings could not be read. Reload the page."))
    return typed


def parse(typed: dict[str, Any]) -> JobDefinition:
    """Only its Operations Configuration means anything."""
    stated = {key: typed[key] for key in OPERATIONS_KEYS if key in typed}
    findings = list(_unchosen_days(stated))
    try:
        definition = JobDefinition.parse(_BLANK.dump() | stated)
    except Invalid as invalid:
        raise Invalid(findings + [_plainer(finding, stated) for finding in invalid.findings]) from None
    findings += check_on_site(definition)
    if findings:
        raise Invalid(findings)
    return definition


def keys_of(definition: JobDefinition) -> dict[str, Any]:
    """Every key, so that laying them over a definition also clears what is back at its default."""
    return {"schedule": None, "depends": [], "running": {}, "data": {}, "alerts": {}} | {
        key: value for key, value in definition.dump().items() if key in OPERATIONS_KEYS
    }


def _unchosen_days(stated: dict[str, Any]) -> Iterator[Finding]:
    """A weekly schedule with no day ticked would be taken for a daily one."""
    for place in (("schedule", "weekdays"), ("schedule", "days")):
        if value_at(stated, place) == []:
            yield Finding(place, gettext("Choose at least one day."))


def _plainer(finding: Finding, stated: dict[str, Any]) -> Finding:
    value = value_at(stated, finding.place)
    if value is None and finding.place[3:] == ("when",):
        return Finding(finding.place, gettext("Say which dates this is for, or remove it."))
    if value == "":
        return Finding(finding.place, str(_IF_EMPTY.get(finding.place[-1], gettext("Fill this in."))))
    if re.match(r"(Input|List|String) should|Unable to", finding.message):
        plain = (
            text.format(limit=found[found.lastindex or 0])
            for key, text in _PLAIN.items()
            if (found := re.search(key, finding.message))
        )
        return Finding(finding.place, next(plain))
    return finding
